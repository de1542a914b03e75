"""Puts events into words, for errors, `Simulation.waiting` and timelines."""

import inspect
import math
import reprlib
import traceback
from typing import Any

from tickwise._processes import (
    Claim,
    Condition,
    Event,
    Get,
    Initialize,
    Process,
    Request,
    Timeout,
)
from tickwise.core.errors import ProcessError
from tickwise.kernel.values import all_events

_MAX_LISTED = 4


def name_of(process: Process) -> str:
    return f"{process.name} {process._number}"


def summarize(event: Event) -> str:
    """The inside of an event's `repr`."""
    inside = ""
    if isinstance(event, Timeout):
        inside = f"{event._delay}" + ("" if event._value is None else f", value={event._value}")
    elif isinstance(event, Process):
        inside = event.name
    elif isinstance(event, Condition):
        inside = f"{getattr(event._evaluate, '__name__', event._evaluate)}, {event._events}"
    return f"{type(event).__name__}({inside})"


def is_endless(event: Event) -> bool:
    return isinstance(event, Timeout) and event._delay == math.inf


def describe(event: Event, depth: int = 0) -> str:
    """What completes "waits for ...". An event's `description` overrides it."""
    if description := getattr(event, "description", None):
        return str(description)
    if isinstance(event, Timeout):
        return "an infinite timeout" if is_endless(event) else "a timeout"
    if isinstance(event, Claim):
        verb = "a get from" if isinstance(event, Get) else "a put into"
        return f'{"a turn at" if isinstance(event, Request) else verb} "{event.resource._label}"'
    if isinstance(event, Process):
        return f"the end of {name_of(event)}"
    if isinstance(event, Condition) and depth < _MAX_LISTED:
        left = [part for part in event._events if not part.processed]
        parts = [describe(part, depth + 1) for part in left[:_MAX_LISTED]]
        parts += [f"{len(left) - _MAX_LISTED} more"] if len(left) > _MAX_LISTED else []
        return (" and " if event._evaluate is all_events else " or ").join(parts) or "a condition"
    return "its start" if isinstance(event, Initialize) else "an event"


def annotated(failed: Event) -> BaseException:
    """The exception of a failed event, with a note on where in the simulation it came from."""
    error = failed._value
    if not isinstance(error, BaseException):
        return ProcessError(f"{failed} failed with {reprlib.repr(error)}, which is no exception")
    place = f'in process "{name_of(failed)}"' if isinstance(failed, Process) else "from an event"
    error.add_note(f"{place} at time {failed.env.now}")
    return error


def invalid_yield(generator: Any, value: object) -> str:
    hint = "a process must yield events, such as sim.timeout(1)"
    if isinstance(value, Event):
        hint = "that event belongs to another simulation"
    elif inspect.isgenerator(value):
        hint = 'pass it to sim.process(), or use "yield from"'
    frame = getattr(generator, "gi_frame", None)
    place = "".join(traceback.format_stack(frame, limit=1)) if frame else ""
    return f'Invalid yield value "{value!s:.80}": {hint}\n{place}'.rstrip()
