"""The exceptions that Tickwise raises."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class Error(Exception):
    """The base of every Tickwise error."""


class InputError(Error, ValueError):
    """An argument or a file breaks a rule. The message names the place, the value and the rule."""


class DeadlockError(Error, RuntimeError):
    """A run waits for something that can no longer happen."""


class TimeOverflowError(Error, OverflowError):
    """A time does not fit in 64 bits of ticks. A coarser `tick=` reaches further."""


class ProcessError(Error, RuntimeError):
    """An event, a process or a simulation is used in a way that its state does not allow."""


class EmptySchedule(Error):
    """`Simulation.step` found no event."""


class StopSimulation(Exception):
    """Raised in a callback, it makes `Simulation.run` return its argument."""

    @classmethod
    def callback(cls, event: Any) -> None:
        """Add this to an event's callbacks, to stop there."""
        raise cls(event.value) if event.ok else event.value


@contextmanager
def located(place: str | Callable[[], str]) -> Iterator[None]:
    """Put `place` in front of any `InputError` raised inside.

    Around a loop, pass a function: it is called only if there is an error.
    """
    try:
        yield
    except InputError as error:
        raise InputError(f"{place() if callable(place) else place}: {error}") from None
