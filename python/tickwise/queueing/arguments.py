"""Checks the kinds of argument that only queueing networks have."""

import reprlib
from collections.abc import Callable, Mapping
from typing import Any

from tickwise import _native
from tickwise._native import Dimension
from tickwise.core.distributions import Distribution
from tickwise.core.errors import InputError, located

Target = str | tuple[str, str] | None
"""A node, a node and the class to switch to, or None to leave."""


def name_of(value: object, what: str) -> str:
    if not isinstance(value, str) or not value or not value.replace("\n", " ").isprintable():
        raise InputError(f"{what} must be printable text, not empty, got {reprlib.repr(value)}")
    return str(value)


def target_of(value: object) -> tuple[str, str]:
    if isinstance(value, tuple) and len(value) == 2:
        return name_of(value[0], "a station"), name_of(value[1], "a class")
    return "" if value is None else name_of(value, "a station"), ""


def member_of[T](kind: type[T], value: object, what: str) -> T:
    """The member of one of the native enums that has that name."""
    members: Mapping[str, T] = kind.__members__  # type: ignore[attr-defined]
    if not isinstance(value, str) or value.lower() not in members:
        raise InputError(f"{what} must be one of {', '.join(members)}, got {reprlib.repr(value)}")
    return members[value.lower()]


def time_of(value: object) -> _native.Distribution:
    if not isinstance(value, Distribution):
        raise InputError(
            "it must be a distribution, such as tw.Exponential(mean=...) or tw.Deterministic(...), "
            f"got {reprlib.repr(value)}"
        )
    if value._dimension not in (Dimension.none, Dimension.time):
        raise InputError(f"it must be a distribution of times, got {value}")
    return value._native


def by_name[T](table: object, what: str, convert: Callable[[Any], T]) -> dict[str, T]:
    """Converts the values of a dict. `what` is such as "service at"."""
    if table is None:
        return {}
    if not isinstance(table, Mapping):
        raise InputError(f"{what.split()[0]} must be a dict by name, got {reprlib.repr(table)}")
    converted = {}
    with located(lambda: f'{what} "{name}"'):
        for name, value in table.items():
            converted[name_of(name, "a name")] = convert(value)
    return converted
