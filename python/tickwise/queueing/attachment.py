"""Stations that the processes of a simulation visit."""

import copy
import itertools
from dataclasses import dataclass

from tickwise import _native
from tickwise.core.arguments import Quantity, instance, period
from tickwise.core.errors import InputError
from tickwise.events import Event
from tickwise.kernel.simulation import Simulation
from tickwise.queueing.arguments import name_of
from tickwise.queueing.network import Network
from tickwise.queueing.result import Result, result_of


@dataclass(frozen=True, slots=True)
class Departure:
    """What `visit` gives. A job is `lost` if it was dropped, balked or gave up."""

    lost: bool
    response_time: float


class Visiting(Event):
    """Happens when the job has left the network."""

    _station: str

    @property
    def description(self) -> str:
        return f'a visit to "{self._station}"'


class Stations:
    """What `attach` returns."""

    def __init__(
        self, sim: Simulation, model: Network, warm_up: Quantity | None, *, records: bool
    ) -> None:
        self._sim = instance(sim, Simulation, "the first argument")
        self._model = copy.copy(instance(model, Network, "model"))
        self._records = instance(records, bool, "records")
        self._tickets = itertools.count()
        self._visiting: dict[int, Visiting] = {}
        self._entrances: dict[tuple[str, str | None], int] = {}
        self._native = _native.PythonStations(
            sim._runtime,
            model._native,
            sim._name_component("queueing"),
            sim._default_warm_up if warm_up is None else period(warm_up, "warm_up"),
            records,
            self._hear,
        )

    def visit(self, station: str, job_class: str | None = None) -> Visiting:
        """Send a job in at `station`. It follows its class's routing until it leaves or is lost.

        The class is an open one, and can be left out if the network has no other.
        """
        try:
            entrance = self._entrances[station, job_class]
        except KeyError, TypeError:
            entrance = self._entrances[station, job_class] = self._entrance(station, job_class)
        ticket = next(self._tickets) % 2**32
        self._native.visit(entrance, ticket)
        visiting = self._visiting[ticket] = Visiting(self._sim)
        visiting._station = station
        return visiting

    def result(self) -> Result:
        """The tables so far, of the visits and of the network's own jobs. Call it between runs."""
        return result_of(self._native.result(), self._model, records=self._records)

    def _entrance(self, station: str, job_class: str | None) -> int:
        classes = self._model.classes
        if job_class is None and len(classes) > 1:
            raise InputError(f"a visit needs a class, one of {', '.join(classes[:20])}")
        chosen = classes[0] if job_class is None else job_class
        return self._native.entrance(name_of(station, "station"), name_of(chosen, "job_class"))

    def _hear(self, ticket: int, lost: bool, response_time: float) -> None:
        self._visiting.pop(ticket).succeed(Departure(lost, response_time))


def attach(
    sim: Simulation, model: Network, *, warm_up: Quantity | None = None, records: bool = False
) -> Stations:
    """Add the stations of a network, and its own arrivals and populations, to a simulation.

    Args:
        sim: It must not have run yet.
        model: A class that only gets visits has `arrivals={}`.
        warm_up: The time that the result leaves out; by default that of `sim`.
        records: Keep `Result.jobs` and `Result.visits`.
    """
    return Stations(sim, model, warm_up, records=records)
