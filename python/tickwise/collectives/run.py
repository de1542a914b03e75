"""Replays schedules on a network."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from tickwise import _native
from tickwise.collectives.placement import Placement, hosts_of_jobs
from tickwise.collectives.result import Result, result_of
from tickwise.collectives.schedule import Schedule
from tickwise.core.arguments import Quantity, instance, whole
from tickwise.core.progress import progress_bar
from tickwise.net.flow_table import flow_table, native_flows
from tickwise.net.link_changes import LinkChanges
from tickwise.net.models import FlowModel, LogGPModel, Model, native_model
from tickwise.net.run import end_time, run_options
from tickwise.net.topology import Topology

if TYPE_CHECKING:
    import pandas as pd

_TIMELINE_LIMITS = {None: None, False: 0, True: 20_000_000}


class Replay:
    """A replay to advance in stages. Ctrl-C pauses it, and `advance` resumes it.

    The arguments are those of `replay`.
    """

    def __init__(
        self,
        schedule: Schedule | Sequence[Schedule],
        topology: Topology | None = None,
        *,
        model: Model | None = None,
        placement: Placement = "linear",
        ranks_per_host: int = 1,
        background: pd.DataFrame | Mapping[str, Any] | None = None,
        link_changes: LinkChanges | None = None,
        timeline: bool | None = None,
        seed: int = 0,
        threads: int | None = None,
        tick: Quantity | None = None,
        queue_interval: Quantity | None = None,
        queue_links: Iterable[int] | None = None,
    ) -> None:
        jobs = schedule if isinstance(schedule, list | tuple) else [schedule]
        schedules = [instance(job, Schedule, "schedule")._native for job in jobs]
        self._topology = None if topology is None else instance(topology, Topology, "topology")
        self._background = None if background is None else flow_table(background, name="background")
        self._lock = threading.RLock()  # the engine runs without Python's own lock
        if model is None:
            model = LogGPModel() if topology is None else FlowModel()
        self._native = _native.Replay(
            list(zip(schedules, hosts_of_jobs(placement, len(jobs), topology), strict=True)),
            None if topology is None else topology._native,
            native_model(model),
            isinstance(placement, str) and placement.lower() == "random",
            whole(ranks_per_host, "ranks_per_host"),
            native_flows(self._background),
            run_options(topology, seed, threads, tick, queue_interval, queue_links, link_changes),
            _TIMELINE_LIMITS[None if timeline is None else instance(timeline, bool, "timeline")],
        )

    def advance(self, until: Quantity | None = None) -> Self:
        """Run to the time `until`, or to the end."""
        end = end_time(until)
        with self._lock, progress_bar(None, "step") as progress:
            self._native.advance(end, progress)
        return self

    def result(self) -> Result:
        """What has happened so far."""
        with self._lock:
            native = self._native.result()
        return result_of(native, self._topology, self._background)


def replay(
    schedule: Schedule | Sequence[Schedule],
    topology: Topology | None = None,
    *,
    model: Model | None = None,
    placement: Placement = "linear",
    ranks_per_host: int = 1,
    background: pd.DataFrame | Mapping[str, Any] | None = None,
    link_changes: LinkChanges | None = None,
    timeline: bool | None = None,
    until: Quantity | None = None,
    seed: int = 0,
    threads: int | None = None,
    tick: Quantity | None = None,
    queue_interval: Quantity | None = None,
    queue_links: Iterable[int] | None = None,
) -> Result:
    """Time a schedule, or a list of them that start together. A deadlock is a `DeadlockError`.

    Args:
        schedule: What the ranks do.
        topology: Where they are. LogGP needs none.
        model: By default `FlowModel()`, or without a topology `LogGPModel()`.
        placement: "linear" or "random", where jobs get hosts of their own; or the host of each
            rank, in a list for each job.
        ranks_per_host: For a linear or random placement. Each rank has a CPU of its own.
        background: A table of flows that share the network.
        timeline: Whether to record every step. By default, if there are at most 200,000.

    The others are as for `net.simulate`.
    """
    arguments = locals().copy()
    del arguments["until"]
    return Replay(**arguments).advance(until).result()
