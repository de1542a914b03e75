"""Arrivals beyond a plain distribution of gaps, and numbers that change with time."""

import re
import reprlib
from collections.abc import Mapping
from typing import Any

from tickwise import _native
from tickwise._native import Dimension
from tickwise.core.arguments import Quantity, instance, number, numbers, optional_seconds, whole
from tickwise.core.description import Description
from tickwise.core.distributions import Distribution, Exponential
from tickwise.core.errors import InputError, located
from tickwise.queueing.arguments import time_of


def _off_the_clock(time: object) -> object:
    found = re.fullmatch(r"(\d{1,3}):([0-5]\d)", time) if isinstance(time, str) else None
    return 3600 * int(found[1]) + 60 * int(found[2]) if found else time


class Schedule(Description):
    """The servers on duty, or a rate, by the time from which each holds: `{0: 2, "8:30": 5}`.

    With a `period` it all repeats, and otherwise the last value stays.
    """

    def __init__(
        self, steps: Mapping[Quantity, Quantity], *, period: Quantity | None = None
    ) -> None:
        if not hasattr(steps, "items"):
            raise InputError(f"Schedule: steps must be a dict by time, got {reprlib.repr(steps)}")
        self._steps = dict(steps.items())
        super().__init__(type(self), steps=self._steps, period=period)
        starts = numbers(list(map(_off_the_clock, self._steps)), "Schedule: a time", Dimension.time)
        values = numbers(list(self._steps.values()), "Schedule: a value", Dimension.frequency)
        ordered = sorted(zip(starts, values, strict=True))
        self._native = _native.Schedule(
            [start for start, _ in ordered],
            [value for _, value in ordered],
            optional_seconds(period, "Schedule: period"),
        )


class Arrivals(Description):
    """Arrivals in batches, or at a rate that changes with time.

    Args:
        gaps: The time between batches. With a `rate`, it is only their shape, and by default
            exponential.
        rate: A `Schedule` of batches a second.
        batch: The jobs that arrive together, or a dict of the probability of each number.
    """

    def __init__(
        self,
        gaps: Distribution | None = None,
        *,
        rate: Schedule | None = None,
        batch: int | Mapping[int, float] | None = None,
    ) -> None:
        with located("Arrivals"):
            given: Any = 1 if batch is None else batch
            is_table = hasattr(given, "items")
            sizes = dict(given.items()) if is_table else {whole(given, "batch"): 1}
            super().__init__(type(self), gaps=gaps, rate=rate, batch=sizes if is_table else batch)
            if gaps is None and rate is None:
                raise InputError("give the gaps, a rate=, or both")
            with located("gaps"):
                law = time_of(Exponential(mean=1) if gaps is None else gaps)
            self._native = _native.Arrivals(
                law,
                None if rate is None else instance(rate, Schedule, "rate")._native,
                {
                    whole(size, "batch"): number(odds, "a probability")
                    for size, odds in sizes.items()
                },
            )
