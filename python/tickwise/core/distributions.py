"""Distributions of times and sizes. `scv` is the variance over the squared mean."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tickwise import _native
from tickwise._native import Dimension
from tickwise.core.arguments import Quantity, number, quantity, seed_of, whole
from tickwise.core.description import Description
from tickwise.core.errors import InputError


class Distribution(Description):
    """A distribution of numbers that are not negative, in seconds or bytes if given a unit."""

    _native: _native.Distribution
    _dimension = Dimension.none

    @property
    def mean(self) -> float:
        return self._native.mean

    @property
    def variance(self) -> float:
        return self._native.variance

    def sample(self, n: int, *, seed: int = 0) -> NDArray[np.float64]:
        """Draw `n` values. The same seed gives the same values."""
        return self._native.sample(whole(n, "n", bits=30), seed_of(seed))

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
        if not isinstance(values, Iterable) or not isinstance(cumulative, Iterable):
            raise InputError("PiecewiseLinear: values and cumulative must be sequences")
        values, cumulative = tuple(values), tuple(cumulative)
        super().__init__(type(self), values=values, cumulative=cumulative)
        self._native = _native.Distribution.piecewise_linear(
            [self._read(value, "a value") for value in values],
            [number(share, "PiecewiseLinear: a probability") for share in cumulative],
        )
