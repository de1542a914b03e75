"""What simulating or solving a queueing network returns."""

from __future__ import annotations

import copy
import html
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tickwise import _native
from tickwise.core.arguments import number
from tickwise.core.errors import InputError
from tickwise.core.tables import same_table
from tickwise.queueing import plots, summary
from tickwise.queueing.network import Network

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_OUTCOMES = ("finished", "lost", "abandoned", "unfinished")


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Tables in seconds. A simulated column has a twin, such as `jobs_ci`, with the half-width of
    its 95% interval. With `window=` or `times=`, the tables' index starts with the time.

    Attributes:
        stations: By station and class, and for "all" classes: jobs, utilization, throughput,
            response_time, waiting_time and loss.
        classes: From end to end: jobs, throughput, response_time, loss, and if simulated the
            percentiles response_time_p50, _p95 and _p99.
        exact: Whether it was solved rather than simulated.
        method: "recursion", "ctmc" or "kernel" if simulated, and "mva" or "ctmc" if solved.
        converged: Whether the precision was reached or, if none was asked for, the run settled.
        unstable: The stations and regions whose queues grow without end. Their means are infinite.
        counters: completions, and the jobs that arrived, finished, were lost and are present, with
            the warm-up and in all replications. A chain has its states.
        duration: The simulated time of a replication, with its `warm_up`.
        residual: For a chain, the share of all flow that is out of balance.
        jobs: With `records=True`, a row for each job, or each cycle of a closed one.
        visits: Likewise, a row for each visit to a station.
    """

    model: Network
    stations: pd.DataFrame
    classes: pd.DataFrame
    exact: bool
    method: str
    converged: bool
    unstable: list[str]
    counters: dict[str, int]
    duration: float
    warm_up: float
    replications: int
    residual: float
    jobs: pd.DataFrame | None
    visits: pd.DataFrame | None
    _response_times: dict[str, _native.Tally]

    def percentile(self, level: float) -> pd.Series[float]:
        """That percentile of each class's response time, such as 99.9, to within 0.4%."""
        import pandas as pd

        if self.exact:
            raise InputError("an exact solution has only means; simulate for percentiles")
        if not 0 <= (share := number(level, "a percentile") / 100) <= 1:
            raise InputError(f"a percentile must be from 0 to 100, got {level}")
        return pd.Series({name: it.quantile(share) for name, it in self._response_times.items()})

    def plot(
        self, kind: plots.Kind | None = None, *, column: str = "jobs", ax: Axes | None = None
    ) -> Axes:
        """Draw "utilization", "response_time", the "network", or a `column` by "time"."""
        return plots.draw(self, kind, column, ax)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Result)
            and (self.counters, self.unstable) == (other.counters, other.unstable)
            and all(
                same_table(getattr(self, name), getattr(other, name))
                for name in ("stations", "classes", "jobs", "visits")
            )
        )

    def __repr__(self) -> str:
        tables = (summary.table(rows).to_string() for rows in (self.stations, self.classes))
        return "\n\n".join(["\n".join(summary.headlines(self)), *tables])

    def _repr_html_(self) -> str:
        lines = "<br>".join(map(html.escape, summary.headlines(self)))
        tables = (summary.table(rows).to_html() for rows in (self.stations, self.classes))
        return f"<p>{lines}</p>{''.join(tables)}"


def result_of(
    native: _native.QueueingResult,
    model: Network,
    *,
    exact: bool = False,
    by_time: bool = False,
    records: bool = False,
) -> Result:
    classes = model.classes
    has_patience = any(part.options.get("patience") for part in model._parts)

    def table(
        stations: list[str] | None, names: list[str], columns: dict[str, Any]
    ) -> pd.DataFrame:
        import pandas as pd

        times = columns.pop("time")
        keys = {"time": times if by_time else None, "station": stations, "class": names}
        index = _index({level: it for level, it in keys.items() if it is not None}, classes)
        kept = {
            name: column
            for name, column in columns.items()
            if not (exact and (name.endswith("_ci") or "_p" in name))
            and (has_patience or not name.startswith("abandonment"))
        }
        return pd.DataFrame(kept, index=index)

    return Result(
        model=copy.copy(model),
        stations=table(*native.stations()),
        classes=table(None, *native.classes()[1:]),
        exact=exact,
        method=native.method,
        converged=native.converged,
        unstable=native.unstable,
        counters=native.counters,
        duration=native.duration,
        warm_up=native.warm_up,
        replications=native.replications,
        residual=native.residual,
        jobs=_records(native.jobs(), model, are_visits=False) if records else None,
        visits=_records(native.visits(), model, are_visits=True) if records else None,
        _response_times=dict(zip(classes, native.response_times(), strict=False)),
    )


def _index(keys: dict[str, Any], classes: list[str]) -> pd.Index[Any]:
    """Its codes rise with the rows, so pandas finds it sorted, with the names in our order."""
    import pandas as pd

    if len(keys) == 1:
        names: list[str] = keys["class"]
        return pd.Index(names, name="class")
    levels = [
        [*classes, "all"] if name == "class" else dict.fromkeys(it) for name, it in keys.items()
    ]
    numbers = [{key: code for code, key in enumerate(level)} for level in levels]
    codes = [[known[key] for key in it] for known, it in zip(numbers, keys.values(), strict=True)]
    return pd.MultiIndex(levels=[list(it) for it in levels], codes=codes, names=list(keys))


def _records(columns: dict[str, Any], model: Network, *, are_visits: bool) -> pd.DataFrame:
    import pandas as pd

    nodes = [part.name for part in model._of("station", "router", "fork", "join")]
    for name, labels in (("class", model.classes), ("station", nodes), ("outcome", _OUTCOMES)):
        columns[name] = pd.Categorical.from_codes(columns[name], pd.Index(labels))
    columns["response_time"] = columns["departure"] - columns["arrival"]
    if not are_visits:
        del columns["station"], columns["waiting_time"], columns["blocked_time"]
    return pd.DataFrame(columns, copy=False)
