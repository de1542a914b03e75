"""Distributions of times and sizes. `scv` is the variance over the squared mean."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tickwise import _native
from tickwise._native import Dimension
from tickwise.core.arguments import (
    Quantity,
    instance,
    number,
    numbers,
    quantity,
    seed_of,
    sequence,
    whole,
)
from tickwise.core.description import Description
from tickwise.core.errors import InputError, located

if TYPE_CHECKING:
    from tickwise.core.fitting import Goodness

Rows = Iterable[Iterable[float]]


class Distribution(Description):
    """A distribution of numbers that are not negative, in seconds or bytes if given a unit."""

    _native: _native.Distribution
    _dimension = Dimension.none
    goodness: Goodness | None = None
    """Set by `fit`."""

    @property
    def mean(self) -> float:
        return self._native.mean

    @property
    def variance(self) -> float:
        return self._native.variance

    def sample(self, n: int, *, seed: int = 0) -> NDArray[np.float64]:
        """Draw `n` values. The same seed gives the same values."""
        return self._native.sample(whole(n, "n", bits=30), seed_of(seed))

    def __repr__(self) -> str:
        return super().__repr__() + (f"  # {self.goodness}" if self.goodness else "")

    def __reduce__(self) -> tuple[Any, ...]:
        return *super().__reduce__(), {"goodness": self.goodness, "_dimension": self._dimension}

    def _read_all(self, values: Iterable[Quantity]) -> tuple[float, ...]:
        """Read samples, quickly if they are plain numbers."""
        what = f"{type(self).__name__}: values"
        listed = sequence(values, what)
        if all(type(value) is float for value in listed):
            return tuple(listed)
        return tuple(self._read(value, "a value") for value in listed)

    def _read(self, value: Quantity, name: str) -> float:
        """Read a parameter that has the dimension of the samples."""
        what = f"{type(self).__name__}: {name}"
        parsed = quantity(value, what)
        if self._dimension is Dimension.none:
            self._dimension = parsed.dimension
        return parsed.value_in(self._dimension, what)


class Deterministic(Distribution):
    """Always `value`."""

    def __init__(self, value: Quantity) -> None:
        super().__init__(type(self), value=value)
        self._native = _native.Distribution.deterministic(self._read(value, "value"))


class Exponential(Distribution):
    """Give its `mean` or its `rate`, such as "200/s"."""

    def __init__(self, *, mean: Quantity | None = None, rate: Quantity | None = None) -> None:
        super().__init__(type(self), mean=mean, rate=rate)
        if mean is not None and rate is None:
            self._native = _native.Distribution.exponential(self._read(mean, "mean"))
        elif rate is not None and mean is None:
            parsed = quantity(rate, "Exponential: rate")
            if not 0 < parsed.value_in(Dimension.frequency, "Exponential: rate") < math.inf:
                raise InputError(f"Exponential: rate must be positive and finite, got {parsed}")
            if parsed.dimension is Dimension.frequency:
                self._dimension = Dimension.time
            self._native = _native.Distribution.exponential(1 / parsed.value)
        else:
            raise InputError("Exponential: give either mean= or rate=")


class Erlang(Distribution):
    """The sum of `phases` equal exponentials."""

    def __init__(self, *, mean: Quantity, phases: int) -> None:
        super().__init__(type(self), mean=mean, phases=phases)
        self._native = _native.Distribution.erlang(
            self._read(mean, "mean"), whole(phases, "Erlang: phases")
        )


class HyperExponential(Distribution):
    """A mixture of two exponentials that contribute equally to the mean. `scv` is at least 1."""

    def __init__(self, *, mean: Quantity, scv: float) -> None:
        super().__init__(type(self), mean=mean, scv=scv)
        self._native = _native.Distribution.hyperexponential(
            self._read(mean, "mean"), number(scv, "HyperExponential: scv")
        )


class LogNormal(Distribution):
    """`mean` and `scv` are those of the samples, not of their logarithm."""

    def __init__(self, *, mean: Quantity, scv: float) -> None:
        super().__init__(type(self), mean=mean, scv=scv)
        self._native = _native.Distribution.lognormal(
            self._read(mean, "mean"), number(scv, "LogNormal: scv")
        )


class Uniform(Distribution):
    """Even between `low` and `high`."""

    def __init__(self, *, low: Quantity, high: Quantity) -> None:
        super().__init__(type(self), low=low, high=high)
        self._native = _native.Distribution.uniform(
            self._read(low, "low"), self._read(high, "high")
        )


class Pareto(Distribution):
    """A power-law tail. `shape` is above 1, and up to 2 the variance is infinite."""

    def __init__(self, *, mean: Quantity, shape: float) -> None:
        super().__init__(type(self), mean=mean, shape=shape)
        self._native = _native.Distribution.pareto(
            self._read(mean, "mean"), number(shape, "Pareto: shape")
        )


class PiecewiseLinear(Distribution):
    """The CDF through the given points, joined by straight lines. `cumulative` ends at 1."""

    def __init__(self, *, values: Iterable[Quantity], cumulative: Iterable[float]) -> None:
        values = tuple(sequence(values, "PiecewiseLinear: values"))
        cumulative = tuple(sequence(cumulative, "PiecewiseLinear: cumulative"))
        super().__init__(type(self), values=values, cumulative=cumulative)
        self._native = _native.Distribution.piecewise_linear(
            [self._read(value, "a value") for value in values],
            [number(share, "PiecewiseLinear: a probability") for share in cumulative],
        )


class Gamma(Distribution):
    """Its shape is 1 / `scv`."""

    def __init__(self, *, mean: Quantity, scv: float) -> None:
        super().__init__(type(self), mean=mean, scv=scv)
        self._native = _native.Distribution.gamma(
            self._read(mean, "mean"), number(scv, "Gamma: scv")
        )


class Weibull(Distribution):
    """A `shape` below 1 gives a heavier tail than the exponential."""

    def __init__(self, *, mean: Quantity, shape: float) -> None:
        super().__init__(type(self), mean=mean, shape=shape)
        self._native = _native.Distribution.weibull(
            self._read(mean, "mean"), number(shape, "Weibull: shape")
        )


class Empirical(Distribution):
    """Each of `values` with equal probability."""

    def __init__(self, values: Iterable[Quantity]) -> None:
        values = self._read_all(values)
        super().__init__(type(self), values=values)
        self._native = _native.Distribution.empirical(values)


class Trace(Distribution):
    """`values` in order. Unless it repeats, the samples after the last are infinite."""

    def __init__(self, values: Iterable[Quantity], *, repeat: bool = False) -> None:
        values, repeat = self._read_all(values), instance(repeat, bool, "Trace: repeat")
        super().__init__(type(self), values=values, repeat=repeat or None)
        self._native = _native.Distribution.trace(values, repeat)


class PhaseType(Distribution):
    """The time until a Markov chain leaves its phases. `generator` has the rates among them."""

    def __init__(self, *, initial: Iterable[float], generator: Rows) -> None:
        initial = numbers(initial, "PhaseType: initial")
        rates = _matrix(generator, "PhaseType: generator")
        super().__init__(type(self), initial=initial, generator=rates)
        self._native = _native.Distribution.phase_type(initial, rates)


class MAP(Distribution):
    """The gaps of a Markovian arrival process. The transitions in `d1` bring an arrival."""

    def __init__(self, *, d0: Rows, d1: Rows) -> None:
        silent, arriving = _matrix(d0, "MAP: d0"), _matrix(d1, "MAP: d1")
        super().__init__(type(self), d0=silent, d1=arriving)
        self._native = _native.Distribution.markovian_arrivals(silent, arriving)


class MMPP(Distribution):
    """The gaps of Poisson arrivals whose rate depends on a phase.

    `switching[i][j]` is the rate of going from phase i to phase j. Its diagonal is ignored.
    """

    def __init__(self, *, rates: Iterable[Quantity], switching: Rows) -> None:
        rates = numbers(rates, "MMPP: rates", Dimension.frequency)
        rows = _matrix(switching, "MMPP: switching")
        super().__init__(type(self), rates=rates, switching=rows)
        if any(len(row) != len(rates) for row in (rows, *rows)):
            raise InputError(f"MMPP: switching must be {len(rates)} by {len(rates)}, like rates")
        silent = np.array(rows).reshape(len(rates), len(rates))
        np.fill_diagonal(silent, 0)
        np.fill_diagonal(silent, -silent.sum(axis=1) - rates)
        with located("MMPP"):
            self._native = _native.Distribution.markovian_arrivals(
                silent.tolist(), np.diag(rates).tolist()
            )


def _matrix(rows: Rows, what: str) -> tuple[tuple[float, ...], ...]:
    return tuple(numbers(row, what) for row in sequence(rows, what))
