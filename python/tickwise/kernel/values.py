"""The plain objects and functions that the compiled events use."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from tickwise.core.arguments import seconds
from tickwise.core.errors import ProcessError

if TYPE_CHECKING:
    from tickwise._processes import Event, Process

PENDING = object()
"""The `_value` of an event that has not been triggered."""


class SimPyException(Exception):
    """The base of `Interrupt`, which is a signal and not a `tickwise.Error`."""


class Interrupt(SimPyException):
    """Raised inside a process, at the `yield` where it was interrupted."""

    def __init__(self, cause: Any = None) -> None:
        super().__init__(cause)

    @property
    def cause(self) -> Any:
        return self.args[0]

    def __str__(self) -> str:
        return f"{type(self).__name__}({self.cause!r})"


@dataclass(eq=False)
class Preempted:
    """The cause of the interrupt when a process loses a `PreemptiveResource`."""

    by: Process | None
    usage_since: float | None
    resource: Any


class ConditionValue:
    """The events of a condition that had been processed when it was, and their values."""

    __slots__ = ("events",)

    def __init__(self) -> None:
        self.events: list[Event] = []

    def __contains__(self, event: object) -> bool:
        return event in self.events

    def __getitem__(self, event: Event) -> Any:
        if event not in self.events:
            raise KeyError(event)
        return event.value

    def __iter__(self) -> Iterator[Event]:
        return iter(self.events)

    keys = __iter__

    def values(self) -> Iterator[Any]:
        return map(attrgetter("value"), self.events)

    def items(self) -> Iterator[tuple[Event, Any]]:
        return zip(self.events, self.values(), strict=True)

    def todict(self) -> dict[Event, Any]:
        return dict(self.items())

    def __eq__(self, other: object) -> bool:
        if isinstance(other, ConditionValue):
            return self.events == other.events
        return self.todict() == other

    def __repr__(self) -> str:
        return f"<ConditionValue {self.todict()}>"


class SortedQueue(list[Any]):
    """Requests in the order of their `key`, and at most `maxlen` of them."""

    def __init__(self, maxlen: int | None = None) -> None:
        super().__init__()
        self.maxlen = maxlen

    def append(self, item: Any) -> None:
        if self.maxlen is not None and len(self) >= self.maxlen:
            raise ProcessError(f"Cannot append event. Queue is full, with {self.maxlen} waiting.")
        super().append(item)
        self.sort(key=attrgetter("key"))


def all_events(events: tuple[Event, ...], count: int) -> bool:
    return count == len(events)


def any_events(events: tuple[Event, ...], count: int) -> bool:
    return count > 0 or not events


def accept_any(item: object) -> bool:
    return True


def delay_in(value: object) -> float:
    return seconds(value, "a delay")


delay_in_text = functools.lru_cache(maxsize=1024)(delay_in)
