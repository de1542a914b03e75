"""What processes wait for, under the names of `simpy.events`."""

from collections.abc import Callable, Generator
from typing import Any

from tickwise._processes import (
    AllOf,
    AnyOf,
    Condition,
    Event,
    Initialize,
    Interruption,
    Process,
    Timeout,
)
from tickwise.kernel.values import PENDING, ConditionValue, Interrupt, all_events, any_events

EventPriority = int
URGENT = 0
NORMAL = 1

EventCallback = Callable[[Event], None]
EventCallbacks = list[EventCallback]
ProcessGenerator = Generator[Event, Any, Any]

Condition.all_events = staticmethod(all_events)
Condition.any_events = staticmethod(any_events)

__all__ = [
    "NORMAL",
    "PENDING",
    "URGENT",
    "AllOf",
    "AnyOf",
    "Condition",
    "ConditionValue",
    "Event",
    "EventCallback",
    "EventCallbacks",
    "EventPriority",
    "Initialize",
    "Interrupt",
    "Interruption",
    "Process",
    "ProcessGenerator",
    "Timeout",
]
