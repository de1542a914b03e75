"""Finds a distribution for measured samples."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tickwise import _native
from tickwise.core import distributions
from tickwise.core.arguments import Quantity, sequence
from tickwise.core.distributions import Distribution, Empirical
from tickwise.core.errors import InputError, located


@dataclass(frozen=True)
class Goodness:
    """How well a fitted distribution matches its samples.

    Attributes:
        samples: How many there were.
        distance: The largest gap between its CDF and theirs (Kolmogorov-Smirnov).
        correlation: Between successive samples. The fit has none, so if this is far from 0, it
            will understate queues: replay a `Trace` instead.
        candidates: The named distributions that were tried, best first, each with its distance.
    """

    samples: int
    distance: float
    correlation: float
    candidates: tuple[tuple[Distribution, float], ...]

    def __str__(self) -> str:
        text = f"fitted to {self.samples:,} samples, KS distance {self.distance:.2g}"
        if self.distance < self.candidates[0][1]:
            nearest, distance = self.candidates[0]
            text = f"no family fits; the nearest is {nearest}, at KS distance {distance:.2g}"
        if abs(self.correlation) > max(0.05, 3 / self.samples**0.5):
            text += f", but successive samples correlate by {self.correlation:.2g}"
        return text


def _rounded(parameters: dict[str, float]) -> dict[str, float]:
    digits = {name: 4 if name in ("scv", "shape") else 7 for name in parameters}
    rounded = {name: float(f"{value:.{digits[name]}g}") for name, value in parameters.items()}
    return {name: int(value) if name == "phases" else value for name, value in rounded.items()}


def fit(samples: Iterable[Quantity]) -> Distribution:
    """The simplest named distribution that fits, or else `Empirical(samples)`.

    It has the samples' mean, and its `goodness` says how well it fits.
    """
    with located("fit"):
        listed = sequence(samples, "samples")
        if any(isinstance(it, float) and math.isnan(it) for it in listed):
            raise InputError("some samples are missing (NaN); drop them first")
        measured = Empirical(listed)
    values = np.array(measured._arguments["values"])
    found, correlation = _native.fit(values)
    candidates = tuple(
        (getattr(distributions, family)(**_rounded(parameters)), distance)
        for family, parameters, distance, _ in found
    )
    best, distance = candidates[0] if found[0][-1] else (measured, 0.0)
    best = copy.copy(best)
    best.goodness = Goodness(len(values), distance, correlation, candidates)
    return best
