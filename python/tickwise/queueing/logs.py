"""Reads the arrivals and service times of a production log."""

from __future__ import annotations

import html
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tickwise.core.arguments import Quantity, instance, optional_seconds, seconds
from tickwise.core.distributions import Trace
from tickwise.core.errors import InputError, located
from tickwise.core.files import FilePath, read_table, read_text
from tickwise.core.tables import as_frame, find_headings, read_column, same_table, unit_of, words_of
from tickwise.queueing.arguments import name_of
from tickwise.queueing.arrivals import Schedule

if TYPE_CHECKING:
    import pandas as pd

Place = Callable[[int], str]
_MOST_PERIODS = 1_000_000
_CLOCK = r"\d{1,2}:\d\d:\d\d(?:\.\d+)?"


@dataclass(frozen=True, eq=False, repr=False)
class Log:
    """Requests in order of arrival. A `job_class` of None stands for all of them.

    Attributes:
        requests: The class, the arrival in seconds from the first, and whichever of service_time,
            waiting_time and response_time the log gives.
    """

    requests: pd.DataFrame

    @property
    def classes(self) -> list[str]:
        return list(self.requests["class"].unique())

    def arrivals(self, job_class: str | None = None) -> Trace:
        """The gaps that replay the arrivals. The first is from the start of the log."""
        return Trace(np.diff(self._rows(job_class)["arrival"], prepend=0))

    def service(self, job_class: str | None = None, *, repeat: bool = False) -> Trace:
        """The service times, in order of arrival."""
        if "service_time" not in self.requests:
            raise InputError("the log has no service times; name start= and end=, or service=")
        return Trace(self._rows(job_class)["service_time"], repeat=repeat)

    def rates(self, window: Quantity = "1h") -> pd.DataFrame:
        """Arrivals a second: a row for each window from the first arrival, a column a class."""
        import pandas as pd

        starts, lengths = self._windows(window)
        counts = {name: self._counts(name, starts) / lengths for name in self.classes}
        return pd.DataFrame(counts, index=pd.Index(starts, name="time"))

    def schedule(
        self,
        job_class: str | None = None,
        *,
        window: Quantity = "1h",
        period: Quantity | None = None,
    ) -> Schedule:
        """Those rates, for `arrivals`. With a `period`, such as "24h", they are averaged over it."""
        starts, lengths = self._windows(window)
        counts = self._counts(job_class, starts)
        cycle = optional_seconds(period, "period")
        if cycle is None:
            cycle = starts[-1] + lengths[-1]
        else:
            slots = cycle / seconds(window, "window")
            if not 1 <= slots <= len(starts) or not math.isclose(slots, round(slots)):
                raise InputError("period must be a whole number of windows, and within the log")
            slot = np.arange(len(starts)) % round(slots)
            counts, lengths = np.bincount(slot, counts), np.bincount(slot, lengths)
        return Schedule(
            dict(zip(starts.tolist(), (counts / lengths).tolist(), strict=False)), period=cycle
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Log) and same_table(self.requests, other.requests)

    def __repr__(self) -> str:
        groups = self.requests.groupby("class", sort=False)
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
        if job_class not in self.classes:
            raise InputError(f"the log has no class {job_class!r}, only {self.classes[:20]}")
        return self.requests[self.requests["class"] == job_class]

    def _windows(self, window: Quantity) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Their starts and lengths. A last one that is mostly missing joins the one before."""
        length = seconds(window, "window")
        if not 0 < length < math.inf or not 0 < self._span / length < _MOST_PERIODS:
            raise InputError(f"a log of {self._span:g} s cannot be cut into windows of {window}")
        starts = length * np.arange(max(1, math.ceil(self._span / length - 0.1)), dtype=float)
        # The log goes on for about one more gap after its last arrival.
        return starts, np.diff(starts, append=self._span * (1 + 1 / (len(self.requests) - 1)))

    def _counts(self, job_class: str | None, starts: NDArray[np.float64]) -> NDArray[Any]:
        arrivals = self._rows(job_class)["arrival"].to_numpy()
        return np.diff(np.searchsorted(arrivals, starts), append=len(arrivals))


class _Clock:
    """Reads columns of instants as seconds from the first that it sees."""

    def __init__(self, place: Place, unit: str | None, time_format: str | None) -> None:
        self._place, self._unit, self._format = place, unit, time_format
        self._origins: dict[bool, Any] = {}

    def durations(self, column: pd.Series[Any]) -> NDArray[np.float64]:
        unit, name = unit_of(column.name) or self._unit, f'"{column.name}"'
        values = read_column(
            column, name, seconds, unit=unit, place=self._place, is_valid=np.isfinite
        )
        self.refuse_where(~np.isfinite(values), f"{name} must be finite")
        return values

    def instants(self, column: pd.Series[Any]) -> NDArray[np.float64]:
        import pandas as pd

        self.refuse_where(column.isna().to_numpy(), f'"{column.name}" is missing')
        first = str(column.iloc[0]).strip()
        if (
            self._format
            or column.dtype.kind == "M"
            or ":" in first
            or first[1:].count("-") > 1
            or "/" in first
        ):
            dates = self._dates(column)
            origin = self._origins.setdefault(True, dates.iloc[0])
            values = ((dates - origin) / pd.Timedelta(seconds=1)).to_numpy()
        else:
            values = self._numbers(column)
        if len(self._origins) > 1:
            raise InputError(
                f'{self._place(0)}: "{column.name}" and the arrivals must both be dates or both numbers'
            )
        return values

    def refuse_where(self, is_bad: NDArray[np.bool_], cause: str) -> None:
        if is_bad.any():
            raise InputError(f"{self._place(int(is_bad.argmax()))}: {cause}")

    def _numbers(self, column: pd.Series[Any]) -> NDArray[np.float64]:
        unit = unit_of(column.name) or self._unit
        if unit is None and column.dtype.kind in "iuf" and abs(column.iloc[0]) > 1e11:
            raise InputError(
                f'{self._place(0)}: "{column.name}" is too large for seconds; give unit=, such as "ms"'
            )
        # Whole nanoseconds since 1970 have more digits than a float, so they are shifted first.
        shift = int(column.iloc[0]) if column.dtype.kind == "i" else 0
        first, first_unit = self._origins.setdefault(False, (shift, unit))
        if unit == first_unit and column.dtype.kind in "if":
            return self.durations(column - first)
        return self.durations(column) - seconds(f"{first}{first_unit or 's'}", "a time")

    def _dates(self, column: pd.Series[Any]) -> pd.Series[Any]:
        import pandas as pd

        if column.dtype.kind != "M":
            column = column.astype(str).str.strip()
            if self._format is None and column.str.fullmatch(_CLOCK).all():
                return pd.Timestamp(0, tz="UTC") + pd.to_timedelta(column)
        try:
            dates = pd.to_datetime(
                column, format=self._format or "ISO8601", utc=True, errors="coerce"
            )
        except ValueError as error:
            raise InputError(f"time_format: {error}") from None
        if (is_bad := dates.isna().to_numpy()).any():
            form = self._format or 'ISO 8601; give its time_format=, such as "%d/%m/%Y %H:%M:%S"'
            value = column.iloc[is_bad.argmax()]
            self.refuse_where(is_bad, f'"{column.name}" is "{value}", which is not {form}')
        return dates


def _columns(source: object, wanted: Mapping[str, str]) -> tuple[dict[str, pd.Series[Any]], Place]:
    aliases = {label: ["".join(words_of(label)).lower()] for label in wanted.values()}
    if isinstance(source, str) or hasattr(source, "__fspath__"):
        frame, place = read_table(read_text(source), aliases, tuple(aliases))  # type: ignore[arg-type]
    else:
        frame, place = as_frame(source, "the log"), "row {}".format
    with located(place(0)):
        found = find_headings(list(frame.columns), aliases)
        if lacking := [label for label in aliases if label not in found]:
            raise InputError(f"the log has no column {', '.join(lacking)}")
        if frame.empty:
            raise InputError("the log has no requests")
    return {role: frame[found[label].label] for role, label in wanted.items()}, place


def read_log(
    path: FilePath | pd.DataFrame | Mapping[str, Any],
    *,
    arrival: str = "arrival",
    start: str | None = None,
    end: str | None = None,
    service: str | None = None,
    job_class: str | None = None,
    unit: str | None = None,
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
        unit: Of numbers, such as "ms", unless the heading has one. The default is seconds.
        time_format: For dates in another form, as for `strptime`.
    """
    import pandas as pd

    named = {
        "arrival": arrival,
        "start": start,
        "end": end,
        "service": service,
        "job_class": job_class,
    }
    wanted = {
        role: name_of(label, role)
        for role, label in named.items()
        if label is not None or role == "arrival"
    }
    if unit is not None:
        seconds(f"1{instance(unit, str, 'unit')}", "unit")
    columns, place = _columns(path, wanted)
    clock = _Clock(
        place, unit, None if time_format is None else name_of(time_format, "time_format")
    )
    times = {
        role: clock.instants(columns[role])
        for role in ("arrival", "start", "end")
        if role in columns
    }
    table: dict[str, Any] = {
        "class": "requests",
        "arrival": times["arrival"] - times["arrival"].min(),
    }
    if "job_class" in columns:
        clock.refuse_where(columns["job_class"].isna().to_numpy(), f'"{job_class}" is missing')
        table["class"] = columns["job_class"].astype(str).str.strip().to_numpy()
    for name, first, last in (
        ("waiting_time", "arrival", "start"),
        ("service_time", "start", "end"),
        ("response_time", "arrival", "end"),
    ):
        if first in times and last in times:
            table[name] = times[last] - times[first]
            clock.refuse_where(table[name] < 0, f'"{wanted[last]}" is before "{wanted[first]}"')
    if "service" in columns:
        table["service_time"] = clock.durations(columns["service"])
        clock.refuse_where(table["service_time"] < 0, f'"{service}" is negative')
    return Log(pd.DataFrame(table).sort_values("arrival", kind="stable", ignore_index=True))
