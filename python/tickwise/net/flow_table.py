"""The table of flows that every network model takes."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tickwise import _native
from tickwise.core.arguments import bits_per_second, byte_count, period, whole
from tickwise.core.errors import InputError, located
from tickwise.core.tables import as_frame, find_headings, read_column, refuse_near_misses

if TYPE_CHECKING:
    import pandas as pd

ENDS = {
    "source": ("source", "src", "from", "sender"),
    "destination": ("destination", "dst", "dest", "to", "target", "receiver"),
}
COLUMNS = {
    **ENDS,
    "size": ("size", "bytes", "flowsize"),
    "start": ("start", "starttime", "arrival", "arrivaltime", "time", "timestamp"),
}
CAP = {"max_rate": ("maxrate", "ratecap", "ratelimit")}
REQUIRED = ("source", "destination", "size")


def _host(value: object, what: str) -> int:
    if isinstance(value, str) and value[:1].isalpha():
        raise InputError(f'{what} must be a number, as in topology.hosts.index("{value:.40}")')
    return whole(value, what)


def refuse_thousands(value: object, what: str) -> None:
    if isinstance(value, str) and re.fullmatch(r"\s*[1-9]\d{0,2}\.\d{3}\s*B?", value):
        raise InputError(f'{what} "{value}" is ambiguous; write it without a thousands separator')


def _size(value: object, what: str) -> int:
    refuse_thousands(value, what)
    return byte_count(value, what)


def _whole_below(limit: float) -> Callable[[NDArray[np.float64]], NDArray[np.bool_]]:
    return lambda values: (values >= 0) & (values < limit) & (values == np.floor(values))


def _rate(value: object, what: str) -> float:
    refuse_thousands(value, what)
    if not (rate := bits_per_second(value, what)) > 0:
        raise InputError(f"{what} must be positive, or empty for none, got {value}")
    return rate


_READERS = {
    "source": (_host, _whole_below(2**31), np.int64),
    "destination": (_host, _whole_below(2**31), np.int64),
    "size": (_size, _whole_below(2**53), np.int64),
    "start": (period, lambda values: (values >= 0) & np.isfinite(values), np.float64),
    "max_rate": (_rate, lambda values: values > 0, np.float64),
}


def flow_table(
    table: object,
    *,
    name: str = "flows",
    place: Callable[[int], str] = lambda row: f"flow {row}",
    start_unit: str | None = None,
) -> pd.DataFrame:
    """A checked copy with our columns first, in seconds, bytes and b/s. Others are kept."""
    import pandas as pd

    frame = as_frame(table, name)
    with located(name):
        headings = find_headings(frame.columns, COLUMNS | CAP)
        others = frame.drop(columns=[heading.label for heading in headings.values()])
        for column in REQUIRED:
            if column not in headings:
                raise InputError(f"there is no {column} column among {list(frame.columns)!s:.200}")
        refuse_near_misses(frame.columns, headings, {"start": "start|time|arriv|begin|^ts?$"})

    columns: dict[str, NDArray[Any]] = {}
    for column, heading in headings.items():
        convert, is_valid, dtype = _READERS[column]
        unit = heading.unit or (start_unit if column == "start" else None)
        if unit is not None:
            with located(f'{name}, column "{heading.label}"'):
                convert(f"1{unit}", column)
        cells = frame[heading.label]
        if column in CAP:
            is_empty = cells.isna() | cells.isin([""])
            cells = cells.astype(float if cells.dtype.kind in "iuf" else object).mask(
                is_empty, np.inf
            )
        values = read_column(cells, column, convert, unit=unit, place=place, is_valid=is_valid)
        columns[column] = values.astype(dtype, copy=False)
    ours = {column: columns.get(column, np.zeros(len(frame))) for column in COLUMNS} | columns
    return pd.concat([pd.DataFrame(ours, index=frame.index, copy=False), others], axis=1)


def native_flows(table: pd.DataFrame | None) -> _native.Flows:
    """What `flow_table` returned, or no flows."""
    if table is None:
        return _native.Flows([], [], [], [], None)
    source, destination, size, start = (table[name].to_numpy() for name in COLUMNS)
    caps = table["max_rate"].to_numpy() if "max_rate" in table else None
    return _native.Flows(source, destination, size, start, caps)
