"""The simulation that Python processes run in."""

import math
import os
import textwrap
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tickwise import _native
from tickwise._processes import Event, SimulationCore
from tickwise.core.arguments import Quantity, instance, optional_seconds, period, seconds, seed_of
from tickwise.core.errors import DeadlockError, InputError, StopSimulation
from tickwise.core.progress import progress_bar
from tickwise.kernel.ctrl_c import DeferredCtrlC
from tickwise.kernel.schedule import Schedule
from tickwise.kernel.stream import Stream
from tickwise.kernel.waiting import Waiting
from tickwise.kernel.wording import annotated, describe

_BUILT_IN = {"step": SimulationCore.step, "schedule": SimulationCore.schedule}


class _Shadowable[T]:
    """A property that gives way if a model stores something of its own under that name."""

    def __init__(self, getter: Callable[[Any], T]) -> None:
        self._getter = getter
        self.__doc__ = getter.__doc__

    def __get__(self, owner: object, kind: type | None = None) -> T:
        return self if owner is None else self._getter(owner)  # type: ignore[return-value]


class Simulation(SimulationCore):
    """A clock, and the events and processes that wait on it, as in SimPy's `Environment`.

    Args:
        initial_time: What `now` shows at the start.
        seed: Selects the random streams, and with them the sample path.
        replication: Selects one of the seed's independent sample paths.
        tick: The resolution of time: by default 1 ns, or 1 ps once a network is attached.
        warm_up: The statistics of resources leave out this much time from the start.
        timeline: Record what happens, for `write_timeline`.
    """

    def __init__(
        self,
        initial_time: Quantity = 0,
        *,
        seed: int = 0,
        replication: int = 0,
        tick: Quantity | None = None,
        warm_up: Quantity = 0,
        timeline: bool = False,
    ) -> None:
        origin = seconds(initial_time, "initial_time")
        if not math.isfinite(origin):
            raise InputError(f"initial_time must be finite, got {initial_time}")
        self.__seed = seed_of(seed, replication)
        self.__streams: dict[str, Stream] = {}
        self.__counts: Counter[str] = Counter()
        self.__goal: Event | None = None
        self.__has_reached_goal = False
        self.__has_timeline = instance(timeline, bool, "timeline")
        self._default_warm_up = period(warm_up, "warm_up")
        tick = optional_seconds(tick, "tick")
        self._runtime = _native.Runtime(origin, self.__seed, tick, timeline)
        self._runtime.schedule_is_overridden = self.__overrides("schedule")
        self.__ctrl_c = DeferredCtrlC(self._runtime.pause)
        super().__init__(self._runtime)

    def run(self, until: Quantity | Event | None = None) -> Any:
        """Run until no event is left, until just before a time, or until an event.

        For an event, returns its value, or raises `DeadlockError` if it can no longer happen.
        Ctrl-C pauses the run, and calling this again resumes it.
        """
        try:
            if isinstance(until, Event):
                return self.__run_to_event(until)
            end = math.inf if until is None else seconds(until, "until")
            if not end > self.now:
                raise InputError(
                    f"until ({until}) must be greater than the current simulation time ({self.now})"
                )
            self.__run_to(end, None)
        except StopSimulation as stop:
            return stop.args[0] if stop.args else None
        return None

    @_Shadowable
    def waiting(self) -> Waiting:
        """The processes that are blocked, rather than asleep. It prints what each waits for."""
        return Waiting(self._runtime.processes())

    def stream(self, name: str) -> Stream:
        """The random stream of that name, which nothing else in the model can disturb."""
        if instance(name, str, "the name of a stream") not in self.__streams:
            self.__streams[name] = Stream(self.__seed, name)
        return self.__streams[name]

    def reset_stats(self) -> None:
        """End the warm-up of every resource now."""
        self._runtime.reset_statistics()

    def write_timeline(self, path: str | os.PathLike[str]) -> None:
        """Save what has happened as a Chrome trace, which ui.perfetto.dev opens."""
        if not self.__has_timeline:
            raise InputError("no timeline was recorded; ask for one with Simulation(timeline=True)")
        Path(path).write_bytes(b"")  # for Python's own errors about the path
        self._runtime.write_timeline(path)
        if self._runtime.timeline_is_full:
            warnings.warn("the timeline ends early, at its limit of 10 million", stacklevel=2)

    def _numbered(self, kind: str) -> str:
        self.__counts[kind] += 1
        return f"{kind} {self.__counts[kind]}"

    def _name_component(self, kind: str) -> str:
        """A name of its own for something that is about to be attached."""
        if self._runtime.started:
            raise InputError(
                "attach the network before the first run, step or peek, which fixes the parts of "
                "the simulation and its tick="
            )
        return self._numbered(kind).removesuffix(" 1")

    @property
    def _queue(self) -> Schedule:
        return Schedule(self._runtime)

    @property
    def _now(self) -> float:
        return self.now

    def __overrides(self, name: str) -> bool:
        return name in self.__dict__ or getattr(type(self), name) is not _BUILT_IN[name]

    def __run_to_event(self, goal: Event) -> Any:
        if goal.env is not self:
            raise InputError(f"until: {goal} belongs to another simulation")
        if goal.callbacks is None:
            return goal.value
        if self.__stop not in goal.callbacks:  # a resumed run keeps its place among them
            goal.callbacks.append(self.__stop)
        self.__run_to(math.inf, goal)
        if not self.__has_reached_goal:
            raise DeadlockError(
                'No scheduled events left but "until" event was not triggered: '
                f"deadlock at {self.now}, waiting for {describe(goal)}\n"
                + textwrap.indent(repr(Waiting(self._runtime.processes())), "  ")
            )
        if not goal.ok:
            raise annotated(goal)
        return goal.value

    def __stop(self, event: Event) -> None:
        if event is self.__goal:
            self.__has_reached_goal = True
            if not event.ok:
                event.defused = True  # `run` raises its exception
            self._runtime.pause()

    def __run_to(self, end: float, goal: Event | None) -> None:
        runtime = self._runtime
        runtime.schedule_is_overridden = self.__overrides("schedule")
        runtime.aim_at(end)
        start = self.now
        self.__goal, self.__has_reached_goal = goal, False
        try:
            with self.__ctrl_c:
                if self.__overrides("step"):
                    while self.peek() < end and not self.__is_over():
                        self.step()
                if self.__is_over() or runtime.advance() or self.__is_over():
                    return
                with progress_bar(100, "%") as show:
                    while not (runtime.advance() or self.__is_over()):
                        if end < math.inf:
                            show(int(100 * (self.now - start) / (end - start)))
        finally:
            self.__goal = None

    def __is_over(self) -> bool:
        return self.__has_reached_goal or self.__ctrl_c.pressed
