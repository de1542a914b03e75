"""Runs a table of flows on a network."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from tickwise import _native
from tickwise.core.arguments import (
    Quantity,
    instance,
    optional_seconds,
    optional_whole,
    seconds,
    seed_of,
    whole,
)
from tickwise.core.errors import InputError
from tickwise.core.progress import progress_bar
from tickwise.net.flow_table import flow_table, native_flows
from tickwise.net.link_changes import LinkChanges, change_rows
from tickwise.net.models import Model, native_model
from tickwise.net.result import Result, result_of
from tickwise.net.topology import Topology

if TYPE_CHECKING:
    import pandas as pd


def run_options(
    topology: Topology | None,
    seed: int,
    threads: int | None,
    tick: Quantity | None,
    queue_interval: Quantity | None,
    queue_links: Iterable[int] | None,
    link_changes: LinkChanges | None,
) -> _native.RunOptions:
    if queue_links is not None:
        if queue_interval is None or not isinstance(queue_links, Iterable):
            raise InputError("queue_links must be a list of links, and needs queue_interval")
        queue_links = [whole(link, "a link in queue_links") for link in queue_links]
    return _native.RunOptions(
        seed_of(seed),
        optional_whole(threads, "threads"),
        optional_seconds(tick, "tick"),
        optional_seconds(queue_interval, "queue_interval"),
        None if queue_links is None else np.array(queue_links),
        change_rows(topology, link_changes),
    )


def end_time(until: Quantity | None) -> float:
    end = math.inf if until is None else seconds(until, "until")
    if not end >= 0:
        raise InputError(f"until must be at least 0, got {until}")
    return end


class Run:
    """A simulation to advance in stages. Ctrl-C pauses it, and `advance` resumes it.

    The arguments are those of `simulate`.
    """

    def __init__(
        self,
        topology: Topology,
        flows: pd.DataFrame | Mapping[str, Any],
        *,
        model: Model | None = None,
        link_changes: LinkChanges | None = None,
        seed: int = 0,
        threads: int | None = None,
        tick: Quantity | None = None,
        queue_interval: Quantity | None = None,
        queue_links: Iterable[int] | None = None,
    ) -> None:
        self._topology = instance(topology, Topology, "topology")
        self._flows = flow_table(flows)
        self._lock = threading.RLock()  # the engine runs without Python's own lock
        self._native = _native.Run(
            topology._native,
            native_flows(self._flows),
            native_model(model),
            run_options(topology, seed, threads, tick, queue_interval, queue_links, link_changes),
        )

    def advance(self, until: Quantity | None = None) -> Self:
        """Run to the time `until`, or until all flows have finished."""
        end = end_time(until)
        with self._lock, progress_bar(len(self._flows), "flow") as progress:
            self._native.advance(end, progress)
        return self

    def result(self) -> Result:
        """What has happened so far."""
        with self._lock:
            native = self._native.result()
        return result_of(native, self._topology, self._flows)


def simulate(
    topology: Topology,
    flows: pd.DataFrame | Mapping[str, Any],
    *,
    model: Model | None = None,
    link_changes: LinkChanges | None = None,
    until: Quantity | None = None,
    seed: int = 0,
    threads: int | None = None,
    tick: Quantity | None = None,
    queue_interval: Quantity | None = None,
    queue_links: Iterable[int] | None = None,
) -> Result:
    """Send the flows over the topology.

    Args:
        topology: Where they go.
        flows: The columns source, destination, size, start if not all 0, and perhaps max_rate.
        model: By default `PacketModel()`.
        link_changes: Rows of (time, link, bandwidth). A bandwidth of 0 fails the link, and None
            restores it. `link` is as for `Network.set_bandwidth`.
        until: Stop at this time, and count the flows that are left as unfinished.
        seed: Selects the ECMP hash.
        threads: By default all cores, while there is enough work. It never changes the result.
        tick: The resolution of time. The default of 1 ps reaches 106 days.
        queue_interval: Sample the queues this often, into `Result.queues`.
        queue_links: The rows of `topology.links` to sample; by default all.
    """
    arguments = locals().copy()
    del arguments["until"]
    return Run(**arguments).advance(until).result()
