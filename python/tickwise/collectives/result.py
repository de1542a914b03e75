"""What a replay returns."""

from __future__ import annotations

import html
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tickwise import _native, net
from tickwise._native import Dimension
from tickwise.collectives import plots
from tickwise.collectives.schedule import KINDS
from tickwise.core.arguments import show, show_briefly
from tickwise.core.errors import InputError
from tickwise.core.files import FilePath, require_path
from tickwise.core.tables import same_table
from tickwise.net import result as net_result

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Tables in seconds and bytes. Times are NaN for what a stopped run had not finished.

    Attributes:
        makespan: When the last rank finished.
        ranks: The job, rank, host and finish of each.
        timeline: If it was recorded, a row for each step, with its job, rank, kind, peer, tag,
            size, start and end.
        unreceived: The messages that arrived, and that no receive took.
        counters: The messages sent, those unreceived, and the ranks that are unfinished.
        network: The links, the background flows and the network's own counters.
    """

    makespan: float
    ranks: pd.DataFrame
    timeline: pd.DataFrame | None
    unreceived: pd.DataFrame
    counters: dict[str, int]
    network: net.Result

    @property
    def threads(self) -> int:
        """The most that ran at once."""
        return self.network.threads

    @property
    def jobs(self) -> pd.DataFrame:
        """For each job its ranks, and when its first, its median and its last rank finished."""
        import pandas as pd

        finish = self.ranks.groupby("job")["finish"]
        whole_job = finish.count() == finish.size()
        return pd.DataFrame(
            {
                "ranks": finish.size(),
                "first": finish.min(),
                "median": finish.median().where(whole_job),
                "finish": finish.max().where(whole_job),
            }
        )

    def plot(self, kind: plots.Kind | None = None, *, ax: Axes | None = None) -> Axes:
        """Draw the timeline as a Gantt chart or, if there is none, each rank's finish."""
        kind = kind or ("finish" if self.timeline is None else "timeline")
        return plots.draw(self, kind, ax)

    def write_timeline(self, path: FilePath) -> None:
        """Save the timeline as a Chrome trace, which ui.perfetto.dev opens."""
        require_path(path)
        steps = self._steps().sort_values(["job", "rank", "start"], kind="stable")
        steps["kind"] = steps["kind"].cat.codes
        Path(path).write_bytes(b"")  # for Python's own errors about the path
        names = ("job", "rank", "kind", "peer", "size", "start", "end")
        _native.save_trace(path, *(steps[name].to_numpy() for name in names))

    def _steps(self) -> pd.DataFrame:
        if self.timeline is None:
            raise InputError("there is no timeline; timeline=True records up to 20 million steps")
        return self.timeline

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Result):
            return NotImplemented
        names = ("ranks", "timeline", "unreceived")
        return (self.counters, self.network) == (other.counters, other.network) and all(
            same_table(getattr(self, name), getattr(other, name)) for name in names
        )

    def __repr__(self) -> str:
        return f"{self._headline()}\n{self._summary().to_string()}"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self._headline())}</p>{self._summary().to_html()}"

    def _headline(self) -> str:
        counters = self.counters
        text = f"{len(self.ranks):,} ranks, {counters['messages']:,} messages: "
        if counters["unfinished"]:
            return f"{text}stopped with {counters['unfinished']:,} ranks unfinished"
        text += f"finished in {show(self.makespan, Dimension.time)}"
        if counters["unreceived"]:
            _, source, destination, tag, _ = self.unreceived.iloc[0]
            text += (
                f"; {counters['unreceived']:,} never received, the first from rank {source} "
                f"to rank {destination} with tag {tag}"
            )
        return text

    def _summary(self) -> pd.DataFrame:
        jobs = self.jobs
        times = jobs.drop(columns="ranks").map(lambda time: show_briefly(time, Dimension.time))
        return jobs[["ranks"]].join(times).reset_index().set_axis([""] * len(jobs))


def result_of(
    native: _native.ReplayResult, topology: net.Topology | None, background: pd.DataFrame | None
) -> Result:
    import pandas as pd

    timeline = None
    if (steps := native.timeline()) is not None:
        timeline = pd.DataFrame(steps, copy=False)
        timeline["kind"] = pd.Categorical.from_codes(steps["kind"], pd.Index(KINDS))
    ranks = pd.DataFrame(native.ranks(), copy=False)
    unreceived = pd.DataFrame(native.unreceived(), copy=False)
    counters = {
        "messages": native.messages,
        "unreceived": len(unreceived),
        "unfinished": int(ranks["finish"].isna().sum()),
    }
    network = net_result.result_of(native.network, topology, background)
    return Result(native.makespan, ranks, timeline, unreceived, counters, network)
