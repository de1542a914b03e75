"""Sample paths: the jobs of each class at each station, step by step."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tickwise import _native
from tickwise.core import plotting
from tickwise.core.arguments import instance, optional_whole, seed_of, sequence, whole
from tickwise.core.errors import InputError
from tickwise.core.progress import progress_bar
from tickwise.queueing.network import Network, random_network

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NETWORKS = 1_000_000
_MOST_LINES = 8


@dataclass(frozen=True, eq=False)
class Path:
    """`counts[step, station, class]` holds from `times[step]`. Row 0 is the state at time 0."""

    stations: list[str]
    classes: list[str]
    times: NDArray[np.float64]
    counts: NDArray[np.signedinteger[Any]] = field(repr=False)

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the jobs at the fullest stations over time."""
        ax = plotting.axes(ax)
        totals = self.counts.sum(axis=2)
        for station in sorted(np.argsort(-totals.mean(axis=0))[:_MOST_LINES]):
            label = self.stations[station]
            ax.step(self.times, totals[:, station], where="post", linewidth=1, label=label)
        ax.set(title="A sample path", xlabel="time (s)", ylabel="jobs", ylim=(0, None))
        ax.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        plotting.add_legend(ax, ax.lines)
        return ax

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Path) and _same_arrays(self, other)


@dataclass(frozen=True, eq=False)
class Paths:
    """The paths of many networks. Stations and classes that a network lacks hold 0.

    Attributes:
        times: By network and step.
        counts: By network, step, station and class. It has 8 bits if no count can pass 127.
        disciplines: By network and station, and "empty" where there is none.
        servers: Likewise, and 0 where there is none.
    """

    times: NDArray[np.float64] = field(repr=False)
    counts: NDArray[np.signedinteger[Any]] = field(repr=False)
    disciplines: NDArray[np.str_]
    servers: NDArray[np.int64] = field(repr=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Paths) and _same_arrays(self, other)


def _same_arrays(a: Path | Paths, b: Path | Paths) -> bool:
    return np.array_equal(a.times, b.times) and np.array_equal(a.counts, b.counts)


def _sample(
    models: list[Network], steps: int, seed: int, threads: int | None, *, compact: bool
) -> tuple[NDArray[Any], NDArray[Any]]:
    natives = [instance(model, Network, "a model")._native for model in models]
    count, cores = whole(steps, "steps"), optional_whole(threads, "threads")
    with progress_bar(len(models), " paths") as progress:
        return _native.sample_paths(natives, count, seed_of(seed), cores, compact, progress)


def sample_path(model: Network, *, steps: int, seed: int = 0) -> Path:
    """The state at time 0 and after each of `steps` changes.

    A step is a job's arrival, departure or change of station or class, with any moves that it sets
    off at once. A job that loops back to its own station makes none.
    """
    times, counts = _sample([model], steps, seed, 1, compact=False)
    return Path(model.stations, model.classes, times[0], counts[0])


def sample_paths(
    models: Iterable[Network], *, steps: int, seed: int = 0, threads: int | None = None
) -> Paths:
    """An independent path of each network, on all cores by default."""
    listed = sequence(models, "models")
    times, counts = _sample(listed, steps, seed, threads, compact=True)
    disciplines = np.full((len(listed), counts.shape[2]), "empty", dtype=object)
    servers = np.zeros(disciplines.shape, dtype=np.int64)
    for row, model in enumerate(listed):
        for column, (_, discipline, count) in enumerate(model._native.stations()):
            disciplines[row, column], servers[row, column] = discipline, count
    return Paths(times, counts, disciplines.astype(str), servers)


def random_networks(count: int, *, seed: int = 0) -> list[Network]:
    """Closed networks of 2 to 4 stations and 1 to 3 classes, to learn to tell policies apart."""
    if whole(count, "count") > _MOST_NETWORKS:
        raise InputError(f"count must be at most {_MOST_NETWORKS:,}, got {count}")
    return [random_network(seed_of(seed, index)) for index in range(int(count))]
