"""Schedules, and their GOAL text."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from tickwise import _native
from tickwise.core.arguments import instance
from tickwise.core.description import Description
from tickwise.core.errors import located
from tickwise.core.files import FilePath, read_text, require_path

KINDS = ("send", "receive", "compute")


class Schedule(Description):
    """What each rank sends, receives and computes, and which step waits for which."""

    def __init__(
        self, native: _native.StepSchedule, maker: Callable[..., Schedule], /, **arguments: object
    ) -> None:
        super().__init__(maker, **arguments)
        self._native = native

    @property
    def ranks(self) -> int:
        return self._native.ranks

    def to_goal(self) -> str:
        """The text that LogGOPSim reads. Computations are rounded to whole nanoseconds."""
        return self._native.to_goal(False)


class StoredSchedule(Schedule):
    """One that no formula makes. It compares and pickles as its text."""

    def __init__(self, native: _native.StepSchedule) -> None:
        super().__init__(native, parse_goal)

    def __repr__(self) -> str:
        return f"<a schedule of {self.ranks:,} ranks>"

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_goal, self._key()

    def _key(self) -> tuple[object, ...]:
        return (self._native.to_goal(True),)


def parse_goal(text: str) -> Schedule:
    """The schedule in GOAL text."""
    valid = instance(text, str, "text").replace("\xa0", " ").encode(errors="replace")
    return StoredSchedule(_native.parse_goal(valid.decode()))


def read_goal(path: FilePath) -> Schedule:
    """The schedule in a GOAL text file, as LogGOPSim's tools write them."""
    file = read_text(path)
    with located(file.name):
        return parse_goal(file.text)


def write_goal(schedule: Schedule, path: FilePath) -> None:
    require_path(path)
    Path(path).write_text(instance(schedule, Schedule, "schedule").to_goal())
