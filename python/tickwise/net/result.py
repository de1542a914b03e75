"""What a network simulation returns."""

from __future__ import annotations

import html
import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from tickwise import _native
from tickwise._native import Dimension
from tickwise.core.arguments import Quantity, byte_count, number, show, show_briefly
from tickwise.core.errors import InputError
from tickwise.core.tables import same_table
from tickwise.net import plots
from tickwise.net.flow_table import REQUIRED, flow_table
from tickwise.net.topology import Topology

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Tables in seconds and bytes. Results are equal if all but their `threads` are.

    Attributes:
        flows: The input, in order, with finish, completion_time and slowdown (NaN while
            unfinished) and the bytes delivered.
        links: The topology's links, with bytes, utilization, drops, marks and queue lengths.
            Under LogGP there are none.
        queues: If asked for, the bytes queued: a row for each time, a column for each link.
        counters: Totals such as packet_hops, events, drops and unfinished.
        settings: The base_rtt and min_rto that a packet model used.
        duration: From time 0 until the last byte arrived, or until the run was stopped.
        threads: The most threads that ran at once.
        topology: What it ran on, unless a replay needed none.
        messages: For an attached network, what processes sent, with start, finish and
            completion_time. `flows` is then the background, and `counters` has the messages
            that are undelivered, and those that arrived but are unreceived.
    """

    flows: pd.DataFrame
    links: pd.DataFrame
    queues: pd.DataFrame | None
    counters: dict[str, int]
    settings: dict[str, float]
    duration: float
    threads: int
    topology: Topology | None
    messages: pd.DataFrame | None = None

    def by_size(
        self,
        *,
        bins: Iterable[Quantity] = ("1kB", "10kB", "100kB", "1MB", "10MB", "100MB"),
        percentiles: Iterable[float] = (50, 95, 99),
    ) -> pd.DataFrame:
        """Percentiles of completion time and slowdown over the finished flows of each size.

        `bins` are the upper ends of the ranges of size. Ranges without flows are left out.
        """
        import pandas as pd

        if any(isinstance(it, str) or not isinstance(it, Iterable) for it in (bins, percentiles)):
            raise InputError("bins and percentiles must be lists")
        ends = sorted({byte_count(end, "a bin") for end in bins if end not in (0, math.inf)})
        levels = [number(level, "a percentile") for level in percentiles]
        if not all(0 <= level <= 100 for level in levels):
            raise InputError(f"percentiles must be from 0 to 100, got {levels}")

        groups = self.flows.groupby(np.searchsorted(ends, self.flows["size"]))
        table = pd.DataFrame({"flows": groups.size()})
        table["unfinished"] = table["flows"] - groups["finish"].count()
        for column in ("completion_time", "slowdown"):
            for level in levels:
                table[f"{column}_p{level:g}"] = groups[column].quantile(level / 100)
        names = [show(end, Dimension.size) for end in ends]
        labels = ["all"]
        if names:
            between = [f"{low} to {high}" for low, high in pairwise(names)]
            labels = [f"up to {names[0]}", *between, f"over {names[-1]}"]
        return table.set_axis(pd.Index([labels[i] for i in table.index], name="size"))

    def plot(self, kind: plots.Kind = "slowdown", *, ax: Axes | None = None) -> Axes:
        """Draw slowdown by flow size, the load on the links, the topology or the longest queues."""
        return plots.draw(self, kind, ax)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Result):
            return NotImplemented
        names = ("flows", "links", "queues", "messages")
        return (self.counters, self.settings, self.duration) == (
            other.counters,
            other.settings,
            other.duration,
        ) and all(same_table(getattr(self, name), getattr(other, name)) for name in names)

    def __repr__(self) -> str:
        table = self._summary()
        return self._headline() + (f"\n{table.to_string()}" if len(table) else "")

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self._headline())}</p>{self._summary().to_html()}"

    def _headline(self) -> str:
        counters = self.counters
        messages = ""
        if self.messages is not None:
            messages = f"{len(self.messages):,} messages, {counters['undelivered']:,} undelivered; "
        packets = ""
        if counters["packet_hops"]:
            packets = (
                f": {counters['packet_hops']:,} packet hops, {counters['drops']:,} drops, "
                f"{counters['timeouts']:,} timeouts"
            )
        return (
            f"{messages}{len(self.flows):,} flows, {counters['unfinished']:,} unfinished"
            + (f" ({counters['unreachable']:,} with no route)" if counters["unreachable"] else "")
            + f", in {show_briefly(self.duration, Dimension.time)}{packets}"
        )

    def _summary(self) -> pd.DataFrame:
        """`by_size`, as text that fits a terminal."""
        import pandas as pd

        columns = {}
        for name, values in self.by_size().rename_axis(None).items():
            figure, _, level = str(name).rpartition("_")
            dimension = Dimension.time if figure == "completion_time" else Dimension.none
            shown = (
                values.map(lambda value, d=dimension: show_briefly(value, d)) if figure else values
            )
            columns[figure.replace("_", " "), level] = shown
        return pd.DataFrame(columns)


def result_of(
    native: _native.Result, topology: Topology | None, flows: pd.DataFrame | None
) -> Result:
    import pandas as pd

    trace = native.queues()
    queues = None
    if len(trace["times"]):
        queues = pd.DataFrame(
            trace["bytes"].reshape(len(trace["times"]), len(trace["links"])),
            index=pd.Index(trace["times"], name="time"),
            columns=pd.Index(trace["links"], name="link"),
        )
    if flows is None:
        flows = flow_table({name: [] for name in REQUIRED})
    links = pd.DataFrame(native.links(), copy=False).rename_axis("link")
    if topology is not None and len(links):
        links = pd.concat([topology.links, links], axis=1)
    return Result(
        flows=flows.assign(**native.flows()),
        links=links,
        queues=queues,
        counters=native.counters,
        settings=native.settings,
        duration=native.duration,
        threads=native.threads,
        topology=topology,
    )
