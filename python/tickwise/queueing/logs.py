"""Reads the arrivals and service times of a production log."""

from __future__ import annotations

import html
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from tickwise.core.arguments import Quantity, instance, seconds
from tickwise.core.distributions import Trace
from tickwise.core.errors import InputError, located
from tickwise.core.files import FilePath, read_table, read_text
from tickwise.core.tables import as_frame, find_headings, same_table, words_of
from tickwise.queueing.arguments import by_name, name_of
from tickwise.queueing.arrivals import Schedule
from tickwise.queueing.log_times import Clock, Place, Times

if TYPE_CHECKING:
    import pandas as pd

_MOST_RATES = 50_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Log:
    """Requests in order of arrival. A `job_class` of None stands for all of them.

    Attributes:
        requests: The class, the arrival in seconds from the first, and whichever of service_time,
            waiting_time and response_time the log gives.
        start: The time of day of the first arrival, in seconds, or 0 if the log has only numbers.
            Rates and schedules count from the midnight before it.
    """

    requests: pd.DataFrame
    start: float

    @property
    def classes(self) -> list[str]:
        return list(self.requests["class"].cat.categories)

    def arrivals(self, job_class: str | None = None, *, from_midnight: bool = False) -> Trace:
        """The gaps that replay the arrivals, from the first of the log or from midnight."""
        zero = -self.start if instance(from_midnight, bool, "from_midnight") else 0
        return Trace(np.diff(self._rows(job_class)["arrival"], prepend=zero))

    def service(self, job_class: str | None = None, *, repeat: bool = False) -> Trace:
        """The service times, in order of arrival."""
        if "service_time" not in self.requests:
            raise InputError("the log has no service times; name start= and end=, or service=")
        return Trace(self._rows(job_class)["service_time"], repeat=repeat)

    def rates(self, window: Quantity = "1h") -> pd.DataFrame:
        """Arrivals a second: a row for the start of each window, and a column for each class."""
        import pandas as pd

        length, width = seconds(window, "window"), len(self.classes)
        covered = self._covered(length, width)
        cells = self._windows(self.requests, length) * width + self.requests["class"].cat.codes
        counts = np.bincount(cells, minlength=len(covered) * width).reshape(-1, width)
        seen = np.flatnonzero(covered)
        index = pd.Index(seen * length, name="time")
        return pd.DataFrame(counts[seen] / covered[seen, None], index=index, columns=self.classes)

    def schedule(
        self,
        job_class: str | None = None,
        *,
        window: Quantity = "1h",
        period: Quantity | None = None,
    ) -> Schedule:
        """Those rates, for `arrivals`, and 0 outside the log. A `period` averages and repeats."""
        length = seconds(window, "window")
        covered = self._covered(length, 1)
        counts = np.bincount(self._windows(self._rows(job_class), length), minlength=len(covered))
        slots = len(covered) + 1 if period is None else seconds(period, "period") / length
        if not 1 <= slots < _MOST_RATES or not math.isclose(slots, round(slots)):
            raise InputError(f"period must be a whole number of windows, got {period}")
        slot = np.arange(len(covered)) % round(slots)
        totals, times = (
            np.bincount(slot, it, round(slots)) for it in (counts * (covered > 0), covered)
        )
        rates = np.divide(totals, times, out=np.zeros(len(times)), where=times > 0)
        return Schedule({i * length: rate for i, rate in enumerate(rates.tolist())}, period=period)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Log)
            and self.start == other.start
            and same_table(self.requests, other.requests)
        )

    def __repr__(self) -> str:
        groups = self.requests.groupby("class", sort=False, observed=True)
        table = groups.mean().drop(columns="arrival").add_prefix("mean ")
        table.insert(0, "requests", groups.size())
        return (
            f"{len(self.requests):,} requests in {self._span:g} s\n{table.to_string(max_rows=40)}"
        )

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    @property
    def _span(self) -> float:
        return float(self.requests["arrival"].iloc[-1])

    def _rows(self, job_class: str | None) -> pd.DataFrame:
        if job_class is None:
            return self.requests
        if name_of(job_class, "job_class") not in self.requests["class"].cat.categories:
            raise InputError(f"the log has no class {job_class!r}, only {self.classes[:20]}")
        return self.requests[self.requests["class"] == job_class]

    def _windows(self, rows: pd.DataFrame, length: float) -> Any:
        return ((rows["arrival"].to_numpy() + self.start) // length).astype(np.int64)

    def _covered(self, length: float, width: int) -> Times:
        """The time that the log covers in each window. A sliver at either end counts as none."""
        last = self.start + self._span
        if not (0 < length < math.inf and self._span > 0 and last / length * width < _MOST_RATES):
            raise InputError(
                f"a log of {self._span:g} s cannot be cut into windows of {length:g} s"
            )
        end = last + self._span / (len(self.requests) - 1)  # it goes on for about one more gap
        edges: Times = np.clip(length * np.arange(last // length + 2), self.start, end)
        covered = np.diff(edges)
        return np.where(covered > 0.1 * covered.max(), covered, 0)


def _columns(source: object, wanted: Mapping[str, str]) -> tuple[dict[str, pd.Series[Any]], Place]:
    """By their roles, and under the names that the user gave."""
    aliases = {label: ["".join(words_of(label)).lower()] for label in wanted.values()}
    if isinstance(source, str | os.PathLike):
        text = [wanted["job_class"]] if "job_class" in wanted else []
        frame, place = read_table(read_text(source), aliases, tuple(aliases), as_typed=text)
    else:
        frame, place = as_frame(source, "the log"), "row {}".format
        if frame.index.name in aliases.keys() - set(frame.columns):
            frame = frame.reset_index()
    with located(place(0)):
        found = find_headings(list(frame.columns), aliases)
        if lacking := [label for label in aliases if label not in found]:
            raise InputError(f"the log has no column {', '.join(lacking)}")
        if frame.empty:
            raise InputError("the log has no requests")
    columns = {}
    for role, label in wanted.items():
        heading = found[label]
        columns[role] = frame[heading.label].rename(heading.label if heading.unit else label)
    return columns, place


def _unit_of(unit: object) -> str:
    seconds(f"1{name_of(unit, 'unit')}", "unit")
    return str(unit)


def read_log(
    path: FilePath | pd.DataFrame | Mapping[str, Any],
    *,
    arrival: str = "arrival",
    start: str | None = None,
    end: str | None = None,
    service: str | None = None,
    job_class: str | None = None,
    unit: str | Mapping[str, str] | None = None,
    time_format: str | None = None,
) -> Log:
    """Read requests from the named columns of a CSV file or a table, in any order.

    Args:
        path: The file or the table.
        arrival: When each request came: a number, a time of day, or an ISO 8601 date and time.
        start: When its service began.
        end: When it was done.
        service: How long it was served, in place of `start`.
        job_class: What kind it is. Without this, all are of the class "requests".
        unit: Of numbers whose heading has none, such as "ms", or a dict by column. The default is
            seconds.
        time_format: For dates in another form, as for `strptime`.
    """
    import pandas as pd

    named = {"start": start, "end": end, "service": service, "job_class": job_class}
    wanted = {role: name_of(label, role) for role, label in named.items() if label is not None}
    wanted["arrival"] = name_of(arrival, "arrival")
    units: dict[Any, str] = (
        {None: _unit_of(unit)} if isinstance(unit, str) else by_name(unit, "unit of", _unit_of)
    )
    columns, place = _columns(path, wanted)
    clock = Clock(
        place, units, None if time_format is None else name_of(time_format, "time_format")
    )
    times = {it: clock.instants(columns[it]) for it in ("arrival", "start", "end") if it in columns}
    first = times["arrival"].min()
    table: dict[str, Any] = {"class": "requests", "arrival": times["arrival"] - first}
    if "job_class" in columns:
        clock.refuse_where(columns["job_class"].isna().to_numpy(), f'"{job_class}" is missing')
        table["class"] = columns["job_class"].astype(str).str.strip().to_numpy()
    for name, earlier, later in (
        ("waiting_time", "arrival", "start"),
        ("service_time", "start", "end"),
        ("response_time", "arrival", "end"),
    ):
        if earlier in times and later in times:
            table[name] = times[later] - times[earlier]
            clock.refuse_where(table[name] < 0, f'"{wanted[later]}" is before "{wanted[earlier]}"')
    if "service" in columns:
        table["service_time"] = clock.durations(columns["service"])
        clock.refuse_where(table["service_time"] < 0, f'"{service}" is negative')
        if "end" in times and table["service_time"].sum() > 1.5 * table["response_time"].sum():
            raise InputError(f'"{service}" is longer than the requests took; is its unit right?')
    requests = pd.DataFrame(table).sort_values("arrival", kind="stable", ignore_index=True)
    requests["class"] = pd.Categorical(requests["class"], categories=requests["class"].unique())
    return Log(
        requests, 0 if clock.time_of_day is None else float(clock.time_of_day + first) % 86_400
    )
