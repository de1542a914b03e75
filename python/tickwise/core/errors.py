"""The exceptions that Tickwise raises."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Error(Exception):
    """The base of every Tickwise error."""


class InputError(Error, ValueError):
    """An argument or a file breaks a rule. The message names the place, the value and the rule."""


class DeadlockError(Error, RuntimeError):
    """A run waits for something that can no longer happen."""


class TimeOverflowError(Error, OverflowError):
    """A time does not fit in 64 bits of ticks. A coarser `tick=` reaches further."""


@contextmanager
def located(place: str | Callable[[], str]) -> Iterator[None]:
    """Put `place` in front of any `InputError` raised inside.

    Around a loop, pass a function: it is called only if there is an error.
    """
    try:
        yield
    except InputError as error:
        raise InputError(f"{place() if callable(place) else place}: {error}") from None
