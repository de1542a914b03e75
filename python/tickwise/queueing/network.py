"""The description of a queueing network."""

from __future__ import annotations

import functools
import html
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from tickwise import _native
from tickwise.core.arguments import sequence
from tickwise.core.distributions import Distribution, Exponential
from tickwise.core.errors import InputError
from tickwise.queueing import diagram, parts, summary
from tickwise.queueing.arguments import Target, name_of
from tickwise.queueing.arrivals import Arrivals, Schedule
from tickwise.queueing.policies import Policy

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Routing = Mapping[str, Mapping[Target, float] | Mapping[str, float] | Policy | str]
_LISTS = ("speed", "load_speeds", "stations")
_CLASS_KINDS = ("open_class", "closed_class")


class Part(NamedTuple):
    """A call of `Network.add_<kind>`."""

    kind: str
    name: str
    options: dict[str, Any]


def _copy(value: object, *, is_list: bool, holds_lists: bool = False) -> Any:
    """Later changes to the caller's data must not reach the description. A Series may be either."""
    if hasattr(value, "items") and not is_list:
        return {key: _copy(item, is_list=holds_lists) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return tuple(sequence(value, "an argument"))
    return value


class Network:
    """Stations, and the classes of jobs that visit them. Add a node before what names it.

    Attributes:
        notes: What a reader of a file had to say about it. Results repeat them.
    """

    def __init__(self) -> None:
        self._native = _native.QueueingNetwork()
        self._parts = []
        self.notes: tuple[str, ...] = ()

    def add_station(
        self,
        name: str,
        *,
        discipline: str = "fcfs",
        servers: int | Schedule | None = None,
        speed: float | Iterable[float] = 1,
        load_speeds: Iterable[float] = (1,),
        capacity: int | None = None,
        when_full: Literal["drop", "block", "wait"] = "drop",
    ) -> None:
        """Add a place where jobs are served.

        Args:
            name: Its row in results.
            discipline: "fcfs", "lcfs", "siro", "hol", "hol_lcfs", "sept", "lept", "sjf", "ljf",
                "preemptive_priority", "preemptive_lcfs", "srpt", "ps", "dps", "gps" or "delay".
            servers: How many, or a `Schedule`. The default is 1, or one for each speed.
            speed: Divides service times. Give a list for servers of unequal speeds.
            load_speeds: Multiplies the speed while 1, 2, ... jobs are present. The last holds on.
            capacity: The most jobs present, those in service included.
            when_full: A job that finds no room is dropped, blocks the server that it has just
                finished at, or waits outside. One of a closed class blocks rather than be dropped.
        """
        self._add("station", locals())

    def add_router(self, name: str) -> None:
        """Add a point where jobs are routed in no time, such as a dispatcher."""
        self._add("router", locals())

    def add_fork(self, name: str) -> None:
        """Add a point that splits a job. Its routing row counts the tasks of each branch."""
        self._add("fork", locals())

    def add_join(self, name: str, *, quorum: int | None = None) -> None:
        """Add a point that gives a job back when all its tasks have come, or `quorum` of them."""
        self._add("join", locals())

    def add_region(
        self,
        name: str,
        *,
        stations: Iterable[str],
        capacity: int | None = None,
        limits: Mapping[str, int] | None = None,
        when_full: Literal["drop", "wait"] | Mapping[str, str] = "wait",
    ) -> None:
        """Limit the jobs in several stations and routers together, and by class with `limits`.

        `when_full` can be a dict by class. A job of a closed class always waits.
        """
        self._add("region", locals())

    def add_open_class(
        self,
        name: str,
        *,
        arrivals: Mapping[str, Distribution | Schedule | Arrivals],
        service: Mapping[str, Distribution],
        routing: Routing | None = None,
        priority: float | Distribution = 0,
        weights: Mapping[str, float] | None = None,
        patience: Mapping[str, Distribution] | None = None,
        balking: Mapping[str, Iterable[float]] | None = None,
        initial: Mapping[str, int] | None = None,
    ) -> None:
        """Add jobs that come from outside and leave. Each dict is by the name of a node.

        Args:
            name: Its row in results.
            arrivals: The gaps between arrivals, a `Schedule` of Poisson rates, or `Arrivals`.
            service: The service time at each station that the class visits.
            routing: For each node, the probability of each next one, a single name, or a policy.
                What a row leaves over departs. A key `(station, class)` switches class.
            priority: The lower goes first. A distribution gives each job its own.
            weights: For "dps" and "gps". The default is 1.
            patience: How long a job waits for its service to begin, before it gives up.
            balking: The probability of turning away on finding 0, 1, ... jobs. The last holds on.
            initial: The jobs present at time 0.
        """
        self._add("open_class", locals())

    def add_closed_class(
        self,
        name: str,
        *,
        population: int,
        start: str,
        service: Mapping[str, Distribution],
        routing: Routing,
        priority: float | Distribution = 0,
        weights: Mapping[str, float] | None = None,
        patience: Mapping[str, Distribution] | None = None,
        balking: Mapping[str, Iterable[float]] | None = None,
        initial: Mapping[str, int] | None = None,
    ) -> None:
        """Add `population` jobs that go round for ever. A cycle ends on arriving at `start`.

        They begin there, but for those that `initial` places. One that gives up goes back there.
        The other arguments are those of `add_open_class`.
        """
        self._add("closed_class", locals())

    @property
    def stations(self) -> list[str]:
        return [name for name, _, _ in self._native.stations()]

    @property
    def classes(self) -> list[str]:
        return [part.name for part in self._of(*_CLASS_KINDS)]

    def with_station(self, name: str, /, **changes: Any) -> Network:
        """A copy in which that station has other arguments, such as `servers=4`."""
        return self._edited(("station",), name, changes)

    def with_class(self, name: str, /, **changes: Any) -> Network:
        """A copy in which that class has other arguments. A dict changes only what it names."""
        return self._edited(_CLASS_KINDS, name, changes)

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the nodes and the routes between them."""
        return diagram.draw(self, ax)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Network) and self._parts == other._parts

    def __copy__(self) -> Network:
        twin = Network()
        twin._native, twin._parts, twin.notes = self._native.copy(), list(self._parts), self.notes
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        return _built_from, (self._parts, self.notes)

    def __repr__(self) -> str:
        return summary.of_network(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    @functools.cached_property
    def _parts(self) -> list[Part]:
        """Only a network from `random_networks` gets here. It was made in C++."""
        copy = Network()
        for name, discipline, servers in self._native.stations():
            copy.add_station(name, discipline=discipline, servers=servers)
        for rank, (name, jobs, means, rows) in enumerate(self._native.random_classes()):
            service = {station: Exponential(mean=mean) for station, mean in means.items()}
            copy.add_closed_class(
                name,
                population=jobs,
                start=copy.stations[0],
                service=service,
                routing=rows,
                priority=rank,
            )
        return copy._parts

    def _of(self, *kinds: str) -> Iterator[Part]:
        return (part for part in self._parts if part.kind in kinds)

    def _add(self, kind: str, arguments: Mapping[str, Any]) -> None:
        added = self._parts
        name = name_of(arguments["name"], "name")
        options = {
            key: _copy(it, is_list=key in _LISTS, holds_lists=key == "balking")
            for key, it in arguments.items()
            if key not in ("self", "name")
        }
        parts.add(self._native, kind, name, options)
        added.append(Part(kind, name, options))

    def _edited(self, kinds: tuple[str, ...], name: str, changes: Mapping[str, Any]) -> Network:
        name = name_of(name, "name")
        old = next((part for part in self._of(*kinds) if part.name == name), None)
        if old is None:
            names = ", ".join(part.name for part in list(self._of(*kinds))[:20])
            raise InputError(f'there is no {kinds[0].rpartition("_")[2]} "{name}", only {names}')
        options = dict(old.options)
        if "population" in changes and "population" in options:
            options["initial"] = None  # that was for the old population
        for key, value in changes.items():
            if key not in options:
                raise InputError(f'"{name}" has no {key}, only {", ".join(options)}')
            merges = isinstance(options[key], dict) and isinstance(value, Mapping)
            options[key] = {**options[key], **value} if merges else value
        new = old._replace(options=options)
        return _built_from([new if part is old else part for part in self._parts], self.notes)


def _built_from(added: Iterable[Part], notes: tuple[str, ...]) -> Network:
    network = Network()
    network.notes = notes
    for kind, name, options in added:
        network._add(kind, {"name": name, **options})
    return network


def random_network(seed: _native.Seed) -> Network:
    network = Network()
    network._native = _native.QueueingNetwork.random(seed)
    del network._parts  # worked out if they are asked for
    return network
