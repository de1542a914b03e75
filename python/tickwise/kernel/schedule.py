"""The pending events, in the form that tracing recipes for SimPy read."""

from collections.abc import Sequence
from typing import Any

from tickwise import _native


class Schedule(Sequence[Any]):
    """A read-only heap of (time, priority, serial number, event), whose first entry is next."""

    def __init__(self, runtime: _native.Runtime) -> None:
        self._runtime = runtime

    def __len__(self) -> int:
        return self._runtime.scheduled_count()

    def __getitem__(self, index: int | slice) -> Any:
        positions = range(len(self))[index]
        if isinstance(positions, int):
            return self._runtime.scheduled(positions)
        return [self._runtime.scheduled(position) for position in positions]

    def __repr__(self) -> str:
        return repr(self[:])
