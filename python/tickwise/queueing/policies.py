"""Routing that looks at the stations. A policy stands in place of a row of probabilities.

A station's *accomplishment* is the number of jobs that the policy has sent it, plus one. With
`memory=`, that counts only about so many of the latest arrivals. Ties fall at random.
"""

from collections.abc import Iterable
from typing import Literal

from tickwise import _native
from tickwise._native import Merit, Rule
from tickwise.core.arguments import instance, number, optional_whole, sequence, whole
from tickwise.core.description import Description
from tickwise.core.errors import InputError, located
from tickwise.queueing.arguments import Target, member_of, target_of

By = Literal["speed", "accomplishment"]


class Policy(Description):
    """Chooses among `stations`."""

    def __init__(self, rule: Rule, stations: Iterable[Target], /, **options: object) -> None:
        with located(type(self).__name__):
            self.stations = tuple(sequence(stations, "stations"))
            super().__init__(type(self), stations=self.stations, **options)
            by = options.get("by")
            merit = Merit.none if by is None else member_of(Merit, by, "by")
            self._native = _native.Policy(rule, [target_of(it) for it in self.stations], merit)
            self._native.sample = optional_whole(options.get("d"), "d")
            self._native.memory = optional_whole(options.get("memory"), "memory")
            self._native.idle_first = instance(options.get("idle_first", False), bool, "idle_first")


class RoundRobin(Policy):
    """Each in turn."""

    def __init__(self, stations: Iterable[Target]) -> None:
        super().__init__(Rule.round_robin, stations)


class ShortestQueue(Policy):
    """The fewest jobs, of all stations or of `d` picked at random (the power of d choices).

    With `by`, a station is picked in proportion to its speed or accomplishment.
    """

    def __init__(
        self,
        stations: Iterable[Target],
        *,
        d: int | None = None,
        by: By | None = None,
        memory: int | None = None,
    ) -> None:
        super().__init__(Rule.shortest_queue, stations, d=d, by=by, memory=memory)


class IdleQueue(Policy):
    """The station that has been empty longest, or with `by` the best empty one. Else any."""

    def __init__(
        self, stations: Iterable[Target], *, by: By | None = None, memory: int | None = None
    ) -> None:
        super().__init__(Rule.idle_queue, stations, by=by, memory=memory)


class ShortestDelay(Policy):
    """The least expected delay, of all stations or of `d` picked at random.

    By "accomplishment", that stands in for speed once `easing` jobs have come (20,000 by default).
    """

    def __init__(
        self,
        stations: Iterable[Target],
        *,
        d: int | None = None,
        by: By | None = None,
        memory: int | None = None,
        easing: int | None = None,
    ) -> None:
        super().__init__(Rule.shortest_delay, stations, d=d, by=by, memory=memory, easing=easing)
        if easing is not None:
            self._native.easing = whole(easing, "ShortestDelay: easing", bits=62)


class TwoPools(Policy):
    """The fewest jobs of `d` picked from the `fast` best stations and `d_slow` from the others.

    Both are 2 by default. With the two probabilities, an empty fast station wins. Failing that, an
    empty slow one is used with `slow_if_idle`, and if all are busy the fast one with
    `fast_if_busy`.
    """

    def __init__(
        self,
        stations: Iterable[Target],
        *,
        fast: int,
        d: int | None = None,
        d_slow: int | None = None,
        by: By = "speed",
        memory: int | None = None,
        slow_if_idle: float | None = None,
        fast_if_busy: float | None = None,
    ) -> None:
        odds = {"slow_if_idle": slow_if_idle, "fast_if_busy": fast_if_busy}
        super().__init__(
            Rule.two_pools, stations, fast=fast, d=d, d_slow=d_slow, by=by, memory=memory, **odds
        )
        with located("TwoPools"):
            if by is None:
                raise InputError("by must be speed or accomplishment")
            self._native.fast_pool = whole(fast, "fast")
            pools = self._native.fast_pool, len(self.stations) - self._native.fast_pool
            self._native.sample = min(2, pools[0]) if d is None else whole(d, "d")
            self._native.slow_sample = (
                min(2, pools[1]) if d_slow is None else whole(d_slow, "d_slow")
            )
            for name, value in odds.items():
                setattr(self._native, name, None if value is None else number(value, name))


class FastestService(Policy):
    """JMT's rule: the least mean service time that the class has had there so far."""

    def __init__(self, stations: Iterable[Target], *, idle_first: bool = False) -> None:
        super().__init__(Rule.fastest_service, stations, idle_first=idle_first)


class ShortestResponseTime(Policy):
    """JMT's rule: the least mean response time that the class has had there so far."""

    def __init__(self, stations: Iterable[Target], *, idle_first: bool = False) -> None:
        super().__init__(Rule.shortest_response, stations, idle_first=idle_first)
