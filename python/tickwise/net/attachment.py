"""A network that the processes of a simulation send and receive over."""

from __future__ import annotations

import dataclasses
import itertools
import math
import reprlib
from array import array
from collections.abc import Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from tickwise import _native
from tickwise.core.arguments import Quantity, byte_count, instance, whole
from tickwise.core.errors import InputError
from tickwise.events import Event
from tickwise.kernel.simulation import Simulation
from tickwise.net.flow_table import flow_table, native_flows
from tickwise.net.link_changes import Link, LinkFinder
from tickwise.net.models import Model, native_model
from tickwise.net.result import Result, result_of
from tickwise.net.topology import Topology

if TYPE_CHECKING:
    import pandas as pd

Tag = int | str
_COLUMNS = {"source": "q", "destination": "q", "size": "q", "start": "d", "finish": "d"}


@dataclasses.dataclass(slots=True, eq=False)
class Message:
    """What `receive` gives. `size` is in bytes, and `sent` and `arrived` are times."""

    source: int
    destination: int
    size: int
    payload: Any
    tag: Tag
    sent: float
    arrived: float = math.nan


class Sending(Event):
    """Happens when the sender's buffer is free. `delivered` gives the message on arrival."""

    _code: int
    message: Message
    delivered: Event

    @property
    def description(self) -> str:
        return f"a send from host {self.message.source} to host {self.message.destination}"


class Receiving(Event):
    """Happens when it has a message. In a with block, it is cancelled at the end if it has none."""

    _network: Network
    _number: int
    host: int
    tag: Tag | None

    @property
    def description(self) -> str:
        wanted = "" if self.tag is None else f" with tag {self.tag!r}"
        return f"a message{wanted} at host {self.host}"

    def cancel(self) -> None:
        """Leave the next message to others."""
        if self._network._receiving.pop(self._number, None) is not None:
            self._network._matcher.cancel(self.host, _code_of(self.tag), self._number)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()


def _code_of(tag: object) -> int | None:
    """Numbers stand for themselves, and text takes the negative codes."""
    if tag is None:
        return None
    if isinstance(tag, str):
        return hash(tag) | -(2**63)
    if isinstance(tag, int | Integral):
        return whole(tag, "tag", bits=63)
    raise InputError(f"tag must be text or a whole number, got {reprlib.repr(tag)}")


class Network:
    """What `attach` returns."""

    def __init__(
        self, sim: Simulation, topology: Topology, model: Model | None, background: object
    ) -> None:
        self._sim = instance(sim, Simulation, "the first argument")
        self.topology = instance(topology, Topology, "topology")
        name = sim._name_component("net")
        self._host_count = topology.host_count
        self._background = None if background is None else flow_table(background, name="background")
        self._links = LinkFinder(topology)
        self._matcher = _native.Matcher()
        self._numbers = itertools.count()
        self._log: dict[str, array[Any]] = {name: array(code) for name, code in _COLUMNS.items()}
        self._sending: dict[int, Sending] = {}
        self._in_flight: dict[int, Sending] = {}
        self._unreceived: dict[int, Message] = {}
        self._receiving: dict[int, Receiving] = {}
        self._unreachable = 0
        self._native = _native.PythonNetwork(
            sim._runtime,
            topology._native,
            native_model(model),
            native_flows(self._background),
            name,
            self._hear,
        )

    def send(
        self,
        source: int,
        destination: int,
        size: Quantity,
        *,
        payload: Any = None,
        tag: Tag = 0,
        channel: int = 0,
    ) -> Sending:
        """Start a message now. It goes whether or not a process waits for the event returned.

        `payload` is any object, and does not count towards `size`. Messages between two hosts on
        one `channel` share a connection, and arrive in the order sent.
        """
        source, destination = self._host(source, "source"), self._host(destination, "destination")
        size = size if type(size) is int and 0 <= size < 2**53 else byte_count(size, "size")
        channel = whole(channel, "channel")
        if (code := _code_of(tag)) is None:
            raise InputError("a message needs a tag; leave it out to get 0")
        now = self._sim.now
        row = len(self._log["start"])
        self._native.send(source, destination, channel, size, row)
        values = source, destination, size, now, math.nan
        for column, value in zip(self._log.values(), values, strict=True):
            column.append(value)
        sending = self._sending[row] = self._in_flight[row] = Sending(self._sim)
        sending.message = Message(source, destination, size, payload, tag, now)
        sending.delivered, sending._code = Event(self._sim), code
        return sending

    def receive(self, host: int, *, tag: Tag | None = None) -> Receiving:
        """An event whose value is the oldest message at `host`, of those with `tag` if given."""
        receiving = Receiving(self._sim)
        receiving.host, receiving.tag = self._host(host, "host"), tag
        receiving._network, receiving._number = self, next(self._numbers)
        message = self._matcher.post(receiving.host, _code_of(tag), receiving._number)
        if message is None:
            self._receiving[receiving._number] = receiving
        else:
            receiving.succeed(self._unreceived.pop(message))
        return receiving

    def set_bandwidth(self, link: Link, bandwidth: Quantity | None) -> None:
        """Change a link from now on. None gives it its own bandwidth back.

        `link` is a row of `topology.links`, which is one direction; the names of two nodes, for
        both directions; or the name of a platform's link.
        """
        for row, rate in self._links.bandwidths(link, bandwidth):
            self._native.set_bandwidth(row, rate)

    def fail(self, link: Link) -> None:
        """Messages take another of their equal routes, or else wait until it is restored."""
        self.set_bandwidth(link, 0)

    def restore(self, link: Link) -> None:
        self.set_bandwidth(link, None)

    def result(self) -> Result:
        """The links, the background flows and the messages so far. Call it between runs."""
        import pandas as pd

        messages = pd.DataFrame({name: np.array(column) for name, column in self._log.items()})
        messages["completion_time"] = messages["finish"] - messages["start"]
        result = result_of(self._native.result(), self.topology, self._background)
        counters = {
            "undelivered": len(self._in_flight) + self._unreachable,
            "unreceived": len(self._unreceived),
        }
        return dataclasses.replace(result, messages=messages, counters=result.counters | counters)

    def _host(self, host: int, what: str) -> int:
        if (host := whole(host, what)) >= self._host_count:
            raise InputError(f"{what} must be from 0 to {self._host_count - 1}, got {host}")
        return host

    def _hear(self, kind: int, row: int) -> None:
        if kind == _native.RELEASED:
            self._sending.pop(row).succeed()
            return
        sending = self._in_flight.pop(row)
        message = sending.message
        if kind == _native.FAILED:
            self._unreachable += 1
            route = f"from host {message.source} to host {message.destination}"
            error = InputError(f"there is no route {route}")
            sending.delivered.fail(error).defused = True
            self._sending.pop(row).fail(error)
            return
        message.arrived = self._log["finish"][row] = self._sim.now
        sending.delivered.succeed(message)
        number = next(self._numbers)
        taker = self._matcher.arrive(message.destination, sending._code, number)
        if taker is None:
            self._unreceived[number] = message
        else:
            self._receiving.pop(taker).succeed(message)


def attach(
    sim: Simulation,
    topology: Topology,
    *,
    model: Model | None = None,
    background: pd.DataFrame | Mapping[str, Any] | None = None,
) -> Network:
    """Add a network to a simulation that has not run yet.

    Args:
        sim: Its tick becomes 1 ps, unless it was given one.
        topology: Where messages go.
        model: By default `PacketModel()`.
        background: A table of flows, as for `simulate`, that share the network. Their times, and
            those of the result's links, count from the simulation's start.
    """
    return Network(sim, topology, model, background)
