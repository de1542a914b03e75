"""Reads the columns of a user's table, however they are spelled."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tickwise._native import Dimension
from tickwise.core.arguments import quantity
from tickwise.core.errors import InputError, located

if TYPE_CHECKING:
    import pandas as pd

Aliases = Mapping[str, Sequence[str]]
"""For each of our column names, the lower-case words that users may head it with."""

_UNIT_WORDS = {"bytes": "B", "seconds": "s", "sec": "s"}


@dataclass(frozen=True)
class Heading:
    label: Any
    unit: str | None


def as_frame(table: object, what: str) -> pd.DataFrame:
    """A DataFrame, from one or from a dict of arrays."""
    import pandas as pd

    if isinstance(table, pd.DataFrame):
        return table
    if not isinstance(table, Mapping):
        raise InputError(
            f"{what} must be a DataFrame or a dict of arrays, got a {type(table).__name__}"
        )
    try:
        return pd.DataFrame(dict(table))
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{what} is not a table: {error}") from None


def same_table(a: pd.DataFrame | None, b: pd.DataFrame | None) -> bool:
    return a is b or (a is not None and b is not None and a.equals(b))


def words_of(label: object) -> list[str]:
    return re.findall(r"[^\s_()\[\]#%-]+", str(label))


def find_headings(labels: Collection[object], aliases: Aliases) -> dict[str, Heading]:
    """Match headings such as "Src", "start_us" or "Size (kB)" to our names.

    A heading that is exactly one of our names wins over any other spelling.
    """
    exact = {label: Heading(label, None) for label in aliases if list(labels).count(label) == 1}
    found = dict(exact)
    for label in labels:
        words = words_of(label)
        for name in aliases.keys() - exact.keys():
            if "".join(words).lower() in aliases[name]:
                heading = Heading(label, None)
            elif "".join(words[:-1]).lower() in aliases[name] and (unit := _as_unit(words[-1])):
                heading = Heading(label, unit)
            else:
                continue
            if name in found:
                raise InputError(f'columns "{found[name].label}" and "{label}" both mean {name}')
            found[name] = heading
    return found


def refuse_near_misses(
    labels: Iterable[object], found: Mapping[str, Heading], hints: Mapping[str, str]
) -> None:
    """Refuse to use a default for an optional column if some heading matches its hint."""
    for label in set(labels) - {heading.label for heading in found.values()}:
        for name in hints.keys() - found.keys():
            if re.search(hints[name], str(label), re.IGNORECASE):
                raise InputError(f'if column "{label}" holds the {name}, name it "{name}"')


def with_unit(cell: object, unit: str | None) -> str:
    """The cell as text, with `unit` if it has none of its own."""
    text = str(cell).strip()
    return text + unit if unit and (text[-1:].isdigit() or text.endswith(".")) else text


def _as_unit(word: str) -> str | None:
    if re.fullmatch("[kmgtKMGT]b", word):
        raise InputError(
            f'the unit "{word}" could mean bits or bytes; write it like "kB" or "Mbps"'
        )
    unit = _UNIT_WORDS.get(word.lower(), word)
    try:
        return None if quantity(f"1 {unit}", "unit").dimension is Dimension.none else unit
    except InputError:
        return None


def read_column(
    column: pd.Series[Any],
    name: str,
    convert: Callable[[object, str], float],
    *,
    unit: str | None = None,
    place: Callable[[int], str],
    is_valid: Callable[[NDArray[np.float64]], NDArray[np.bool_]],
) -> NDArray[np.float64]:
    """The column as `convert` reads it. Bare numbers are in `unit`; `place` names a row.

    `is_valid` picks out, all at once, the plain numbers that `convert` would leave as they are.
    """
    import pandas as pd

    missing = np.flatnonzero(column.isna())
    if len(missing):
        raise InputError(f"{place(int(missing[0]))}: {name} is missing")
    if column.dtype.kind == "m":
        column, unit = pd.Series(column.to_numpy() / np.timedelta64(1, "s")), None

    values = np.empty(len(column))
    rows = np.arange(len(column))
    if column.dtype.kind in "iuf":
        values = column.to_numpy(dtype=np.float64, copy=True)
        if unit is not None:
            values = _scaled(values, unit, name, convert)
        rows = np.flatnonzero(~is_valid(values))

    known: dict[object, float] = {}
    with located(lambda: place(row)):
        for row, cell in zip(rows.tolist(), column.iloc[rows].tolist(), strict=True):
            key = cell if isinstance(cell, str) else repr(cell)
            if key not in known:
                known[key] = convert(with_unit(cell, unit) if unit else cell, name)
            values[row] = known[key]
    return values


def _scaled(
    values: NDArray[np.float64], unit: str, name: str, convert: Callable[[object, str], float]
) -> NDArray[np.float64]:
    scale = convert(f"1{unit}", name)
    # Dividing by 1e6 gives the nearest number; multiplying by 1e-6 does not.
    return values * scale if scale >= 1 else values / round(1 / scale)
