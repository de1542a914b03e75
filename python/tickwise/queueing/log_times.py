"""Reads the instants and durations in the columns of a log."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tickwise.core.arguments import seconds
from tickwise.core.errors import InputError
from tickwise.core.tables import read_column

if TYPE_CHECKING:
    import pandas as pd

Place = Callable[[int], str]
Times = NDArray[np.float64]

_DAY = 86_400
_CLOCK = r"\d{1,3}:\d\d(?::\d\d(?:\.\d+)?)?"
_ZONE = r":\d\d.*(?:Z|UTC|[+-]\d\d(?::?\d\d)?)$"
_UNITS = {
    "ns": "ns|nsecs?|nanos|nanoseconds",
    "us": "us|µs|usecs?|micros|microseconds",
    "ms": "ms|msecs?|millis|milliseconds",
    "s": "s|secs?|seconds",
    "min": "mins?|minutes",
    "h": "h|hrs?|hours",
}


def _unit_in(heading: object) -> str | None:
    """The unit that ends a heading such as "cost_ms", "Cost (MS)" or "durationMillis"."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(heading)))
    last = words[-1] if words else ""
    return next(
        (unit for unit, it in _UNITS.items() if re.fullmatch(it, last, re.IGNORECASE)), None
    )


class Clock:
    """Gives instants in seconds from the first that it reads."""

    def __init__(self, place: Place, units: Mapping[str | None, str], form: str | None) -> None:
        """`units` is by heading, with that for all other columns under None."""
        self._place, self._units, self._form = place, units, form
        self._kind: str | None = None
        self._origin: Any = None
        self._first: Times | None = None
        self.time_of_day: float | None = None
        """That of the first instant, in the log's own zone, unless it is a bare number."""

    def refuse_where(self, is_bad: NDArray[np.bool_], cause: str) -> None:
        if is_bad.any():
            raise InputError(f"{self._place(int(is_bad.argmax()))}: {cause}")

    def durations(self, column: pd.Series[Any]) -> Times:
        name = f'"{column.name}"'
        if column.dtype.kind not in "iufm" and ":" in str(column.iloc[0]):
            return self._clock_times(column, needs_seconds=True)
        values = read_column(
            column, name, seconds, unit=self._unit(column), place=self._place, is_valid=np.isfinite
        )
        self.refuse_where(~np.isfinite(values), f"{name} must be finite")
        return values

    def instants(self, column: pd.Series[Any]) -> Times:
        self.refuse_where(column.isna().to_numpy(), f'"{column.name}" is missing')
        first = str(column.iloc[0]).strip()
        is_date = self._form or column.dtype.kind == "M" or re.search(r"\d[-/.]\w+[-/.]\d", first)
        kind = "dates" if is_date else "times of day" if re.fullmatch(_CLOCK, first) else "numbers"
        if self._kind not in (None, kind):
            raise InputError(f'{self._place(0)}: "{column.name}" must hold {self._kind} too')
        self._kind = kind
        read = {"dates": self._dates, "times of day": self._times_of_day, "numbers": self._numbers}
        return read[kind](column)

    def _unit(self, column: pd.Series[Any]) -> str | None:
        return self._units.get(str(column.name)) or _unit_in(column.name) or self._units.get(None)

    def _clock_times(self, column: pd.Series[Any], *, needs_seconds: bool = False) -> Times:
        text = column.astype(str).str.strip()
        is_bad = ~text.str.fullmatch(_CLOCK) | (needs_seconds & (text.str.count(":") < 2))
        self.refuse_where(is_bad.to_numpy(), f'"{column.name}" must be like 09:30:00')
        parts = text.str.split(":", expand=True).fillna("0").to_numpy(dtype=np.float64)
        return np.asarray(parts @ np.array([3600.0, 60, 1])[: parts.shape[1]])

    def _times_of_day(self, column: pd.Series[Any]) -> Times:
        """Rows, and the columns of a row, are taken to be less than half a day out of order."""
        times = self._clock_times(column)
        if self._first is None:
            self.time_of_day = float(times[0])
            times += _DAY * np.cumsum(np.diff(times, prepend=times[0]) < -_DAY / 2)
            self._first = times
        else:
            times += _DAY * np.ceil((self._first - times) / _DAY - 0.5)
        return np.asarray(np.round(times - self._first[0], 9))

    def _numbers(self, column: pd.Series[Any]) -> Times:
        unit, is_plain = self._unit(column), column.dtype.kind in "iuf"
        size = abs(column.iloc[0]) if is_plain else 0
        at = f'{self._place(0)}: "{column.name}"'
        if unit is None and size > 1e11:
            raise InputError(f'{at} is too large for seconds; give unit=, such as "ms"')
        is_assumed = str(column.name) not in self._units and not _unit_in(column.name)
        if is_assumed and unit not in (None, "s") and 1e9 < size < 4e9:
            raise InputError(f"{at} looks like seconds since 1970; give unit= as a dict by column")
        # Whole nanoseconds since 1970 have more digits than a float, so they are shifted first.
        is_whole = column.dtype.kind in "iu" and column.max() < 2**63
        if self._origin is None:
            self._origin = int(column.iloc[0]) if is_whole else 0, unit
        shift, first_unit = self._origin
        if unit == first_unit and is_plain:
            return self.durations(column.astype("int64" if is_whole else "float64") - shift)
        return self.durations(column) - seconds(f"{shift}{first_unit or 's'}", "a time")

    def _dates(self, column: pd.Series[Any]) -> Times:
        import pandas as pd

        form = self._form or "ISO8601"
        has_zone = np.full(1, getattr(column.dtype, "tz", None) is not None)
        if column.dtype.kind != "M":
            column = column.astype(str).str.strip()
            has_zone = column.str.contains(_ZONE).to_numpy()
        try:
            dates = pd.to_datetime(column, format=form, utc=True, errors="coerce")
        except ValueError as error:
            raise InputError(f"time_format: {error}") from None
        if (is_bad := dates.isna().to_numpy()).any():
            form = self._form or 'ISO 8601; give its time_format=, such as "%d/%m/%Y %H:%M:%S"'
            value = column.iloc[is_bad.argmax()]
            self.refuse_where(is_bad, f'"{column.name}" is "{value}", which is not {form}')
        if self._origin is None:
            local = pd.to_datetime(column.iloc[:1], format=form).iloc[0].tz_localize(None)
            self.time_of_day = (local - local.normalize()).total_seconds()
            self._origin = dates.iloc[0], has_zone[0]
        origin, is_zoned = self._origin
        self.refuse_where(has_zone != is_zoned, "some times have a zone, and others do not")
        return np.asarray((dates - origin) / pd.Timedelta(seconds=1), dtype=np.float64)
