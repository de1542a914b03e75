"""Simulates and solves queueing networks."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from tickwise import _native
from tickwise._native import Dimension
from tickwise.core.arguments import (
    Quantity,
    instance,
    number,
    numbers,
    optional_seconds,
    optional_whole,
    seed_of,
    sequence,
    whole,
)
from tickwise.core.errors import Error, InputError
from tickwise.core.progress import progress_bar
from tickwise.queueing.arguments import name_of
from tickwise.queueing.network import Network
from tickwise.queueing.result import Result, result_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Measure = str | tuple[str, str] | tuple[str, str, str]


def _measure(given: object, model: Network) -> tuple[str, str | None, str | None]:
    names = [name_of(it, "a measure") for it in (given if isinstance(given, tuple) else [given])]
    match names:
        case [column]:
            return column, None, None
        case [name, column]:
            return (column, None, name) if name in model.classes else (column, name, "all")
        case [station, job_class, column]:
            return column, station, job_class
    raise InputError(f"a measure has one to three names, got {reprlib.repr(given)}")


def simulate(
    model: Network,
    *,
    precision: float | None = None,
    measures: Iterable[Measure] | str | None = None,
    completions: int | None = None,
    until: Quantity | None = None,
    window: Quantity | None = None,
    warm_up: Quantity | None = None,
    replications: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    engine: Literal["recursion", "ctmc", "kernel"] | None = None,
    tick: Quantity | None = None,
    records: bool = False,
) -> Result:
    """Estimate how the network performs, with 95% confidence intervals.

    With no length given, it aims at a precision of 0.02 within 100 million completions. A model
    whose arrivals end runs until it is empty, and windows cover one period of the schedules.

    Args:
        model: The network.
        precision: The half-width to reach, relative to each measure. `completions` and `until`
            then only limit the run.
        measures: By default each class's mean response time. Each is a column, for all rows, or
            `(class, column)`, `(station, column)` or `(station, class, column)`.
        completions: Services finished, in all replications together and with the warm-up.
        until: The simulated time of each replication.
        window: Report period by period, with no warm-up removed.
        warm_up: The time to leave out. By default it is found from the run.
        replications: Independent runs. By default 1, or 10 if there is no steady state.
        seed: Selects the sample path.
        threads: For the replications; by default all cores. It never changes the result.
        engine: By default the fastest that is exact for the model.
        tick: The kernel's resolution; by default a millionth of the shortest mean time.
        records: Keep `Result.jobs` and `Result.visits`.
    """
    instance(model, Network, "model")
    named = [measures] if isinstance(measures, str) else [] if measures is None else measures
    count = optional_whole(completions, "completions", bits=62)
    with progress_bar(count, " completions") as progress:
        native = _native.simulate_queues(
            model._native,
            None if precision is None else number(precision, "precision"),
            [_measure(it, model) for it in sequence(named, "measures")],
            count,
            optional_seconds(until, "until"),
            optional_seconds(window, "window"),
            optional_seconds(warm_up, "warm_up"),
            optional_whole(replications, "replications"),
            optional_whole(threads, "threads"),
            seed_of(seed),
            None if engine is None else name_of(engine, "engine").lower(),
            optional_seconds(tick, "tick"),
            instance(records, bool, "records"),
            progress,
        )
    return result_of(native, model, by_time=window is not None, records=records)


def solve(
    model: Network,
    *,
    method: Literal["mva", "ctmc"] | None = None,
    times: Iterable[Quantity] | None = None,
    max_states: int = _native.DEFAULT_MAX_STATES,
) -> Result:
    """The exact figures. If the model allows no exact method, the error says why.

    Args:
        model: The network.
        method: "mva" for a product form, open, closed or mixed, or "ctmc" to solve the Markov
            chain. By default the first that applies.
        times: Give the figures at these instants instead of the steady state.
        max_states: A larger chain is refused.
    """
    instants = [] if times is None else sorted(set(numbers(times, "times", Dimension.time)))
    if times is not None and not instants:
        raise InputError("times must not be empty")
    with progress_bar(None, " states") as progress:
        native = _native.solve_queues(
            instance(model, Network, "model")._native,
            None if method is None else name_of(method, "method").lower(),
            instants,
            whole(max_states, "max_states"),
            progress,
        )
    return result_of(native, model, exact=True, by_time=times is not None)


@dataclass(frozen=True, eq=False)
class MarkovChain:
    """The chain that `solve` builds.

    Attributes:
        counts: The jobs by state, station and class. States that differ only in order or phase
            have the same counts.
        initial: The probability of each state at time 0.
    """

    stations: list[str]
    classes: list[str]
    counts: NDArray[np.int32] = field(repr=False)
    initial: NDArray[np.float64] = field(repr=False)
    _rows: tuple[NDArray[np.float64], NDArray[np.int32], NDArray[np.int32]] = field(repr=False)

    def generator(self) -> csr_array:
        """The rates from each state to each other, as a SciPy array whose rows sum to 0."""
        try:
            from scipy.sparse import csr_array
        except ImportError:
            raise Error("the generator is a SciPy array; pip install scipy") from None
        return csr_array(self._rows, shape=(len(self.initial), len(self.initial)), copy=True)


def markov_chain(model: Network, *, max_states: int = _native.DEFAULT_MAX_STATES) -> MarkovChain:
    """The states and the generator of a network's Markov chain."""
    instance(model, Network, "model")
    with progress_bar(None, " states") as progress:
        arrays = _native.markov_chain(model._native, whole(max_states, "max_states"), progress)
    stations, classes = model.stations, model.classes
    counts = arrays["counts"].reshape(-1, len(stations), len(classes))
    rows = arrays["values"], arrays["columns"], arrays["starts"]
    return MarkovChain(stations, classes, counts, arrays["initial"], rows)
