"""Turns what users pass into plain numbers. `what` names the argument in errors."""

import math
import reprlib
from collections.abc import Iterable, Mapping
from datetime import timedelta
from numbers import Integral, Real
from typing import Any

import numpy as np

from tickwise import _native
from tickwise._native import Dimension
from tickwise.core.errors import InputError

Quantity = str | float
"""Text with a unit, such as "1.5us", or a number in seconds, bytes or bits per second."""


def quantity(value: object, what: str) -> _native.Quantity:
    if isinstance(value, str):
        return _native.Quantity.parse(value.encode(errors="replace").decode(), what)
    if isinstance(value, timedelta):
        return _native.Quantity(value / timedelta(seconds=1), Dimension.time)
    if isinstance(value, np.timedelta64):
        return _native.Quantity(value / np.timedelta64(1, "s"), Dimension.time)
    if isinstance(value, Real) and not isinstance(value, bool):
        try:
            return _native.Quantity(float(value), Dimension.none)
        except OverflowError, TypeError:
            pass
    raise InputError(f"{what} must be a number or text with a unit, got {reprlib.repr(value)}")


def number(value: object, what: str) -> float:
    return quantity(value, what).value_in(Dimension.none, what)


def sequence(values: object, what: str) -> list[Any]:
    """The items of a list, an array or the like. Text and dicts are not sequences here."""
    array = np.asarray(values) if hasattr(values, "__array__") else None
    if array is not None and array.ndim > 0:
        return list(array.astype(float).tolist() if array.dtype.kind in "iuf" else array)
    if (
        array is not None
        or isinstance(values, str | bytes | Mapping)
        or not isinstance(values, Iterable)
    ):
        raise InputError(f"{what} must be a sequence, got {reprlib.repr(values)}")
    return list(values)


def numbers(values: object, what: str, dimension: Dimension = Dimension.none) -> tuple[float, ...]:
    return tuple(
        quantity(value, what).value_in(dimension, what) for value in sequence(values, what)
    )


def seconds(value: object, what: str) -> float:
    if type(value) is float or (type(value) is int and abs(value) < 2**1000):
        return float(value)
    return quantity(value, what).value_in(Dimension.time, what)


def optional_seconds(value: object, what: str) -> float | None:
    return None if value is None else seconds(value, what)


def period(value: object, what: str) -> float:
    """Seconds that are finite and not negative."""
    length = seconds(value, what)
    if not 0 <= length < math.inf:
        raise InputError(f"{what} must be finite and at least 0, got {value}")
    return length


def bits_per_second(value: object, what: str) -> float:
    return quantity(value, what).value_in(Dimension.rate, what)


def with_a_unit(value: object, dimension: Dimension, what: str) -> float:
    """For where a bare number, other than 0, invites a mistake."""
    given = quantity(value, what)
    if given.dimension is Dimension.none and given.value != 0:
        example = "6ns/B" if dimension is Dimension.time_per_byte else "1.5us"
        raise InputError(f'{what} needs a unit, as in "{example}", got {value}')
    if (given.dimension, dimension) == (Dimension.rate, Dimension.time_per_byte) and given.value:
        return 8 / given.value
    return given.value_in(dimension, what)


def byte_count(value: object, what: str) -> int:
    return quantity(value, what).to_bytes(what)


def whole(value: object, what: str, *, bits: int = 31) -> int:
    """A whole number from 0 to below 2**bits."""
    if type(value) is int and 0 <= value < 1 << bits:
        return value
    try:
        exact = int(value) if isinstance(value, Integral) else number(value, what)
    except InputError, TypeError:
        exact = -1
    if isinstance(value, bool) or not 0 <= exact < 2**bits or exact != int(exact):
        rule = f"a whole number, not negative and below 2^{bits}"
        raise InputError(f"{what} must be {rule}, got {reprlib.repr(value)}")
    return int(exact)


def optional_whole(value: object, what: str, *, bits: int = 31) -> int | None:
    return None if value is None else whole(value, what, bits=bits)


def seed_of(seed: object, replication: object = 0) -> _native.Seed:
    return _native.Seed(whole(seed, "seed", bits=64), whole(replication, "replication", bits=64))


def instance[T](value: object, kind: type[T], what: str) -> T:
    if not isinstance(value, kind):
        raise InputError(f"{what} must be of type {kind.__name__}, got {reprlib.repr(value)}")
    return value


def show(value: float, dimension: Dimension) -> str:
    """Short text in a unit that suits the value, such as "1.5us"."""
    return str(_native.Quantity(value, dimension))


def show_briefly(value: float, dimension: Dimension) -> str:
    """To three digits, for a table."""
    return "-" if math.isnan(value) else show(float(f"{value:.3g}"), dimension)
