"""How a network behaves."""

import math
import reprlib

from tickwise import _native
from tickwise._native import Dimension
from tickwise.core.arguments import (
    Quantity,
    byte_count,
    instance,
    optional_seconds,
    quantity,
    with_a_unit,
)
from tickwise.core.description import Description
from tickwise.core.errors import InputError


class Model(Description):
    """Any of the three. To change fidelity, change this one argument."""

    _native: _native.NetworkModel


def _routing(name: str) -> _native.Routing:
    known = _native.Routing.__members__
    if instance(name, str, "routing").lower() not in known:
        raise InputError(f'routing must be one of {", ".join(known)}, got "{name}"')
    return known[name.lower()]


class FlowModel(Model):
    """A message waits for its route's latency, and then moves at its max-min fair rate.

    Args:
        routing: "ecmp" or "deterministic", which give the routes that packets would take.
    """

    def __init__(self, *, routing: str = "ecmp") -> None:
        super().__init__(type(self), routing=routing)
        self._native = _native.FlowModel(_routing(routing))


class LogGPModel(Model):
    """Costs at the two ends and a latency between them, as in LogGOPSim and with its defaults.

    Args:
        L: The latency.
        o: The CPU's time for a message, at each end.
        g: The NIC's time for a message, at each end.
        G: The NIC's time for each byte after the first.
        O: The CPU's time for each byte after the first.
        eager_limit: The sender of a larger message is done only when the receiver takes it. It may
            be `math.inf`.
    """

    def __init__(
        self,
        *,
        L: Quantity = "2500ns",
        o: Quantity = "1500ns",
        g: Quantity = "1000ns",
        G: Quantity = "6ns/B",
        O: Quantity = "0ns/B",  # noqa: E741
        eager_limit: Quantity = 65_535,
    ) -> None:
        super().__init__(type(self), L=L, o=o, g=g, G=G, O=O, eager_limit=eager_limit)
        is_unlimited = quantity(eager_limit, "eager_limit").value == math.inf
        self._native = _native.LogGPModel(
            with_a_unit(L, Dimension.time, "L"),
            with_a_unit(o, Dimension.time, "o"),
            with_a_unit(g, Dimension.time, "g"),
            with_a_unit(G, Dimension.time_per_byte, "G"),
            with_a_unit(O, Dimension.time_per_byte, "O"),
            None if is_unlimited else byte_count(eager_limit, "eager_limit"),
        )


class PacketModel(Model):
    """Every packet, through store-and-forward switches.

    Args:
        transport: "newreno" or "dctcp", which are TCP over drop-tail queues with ECN; or
            "lossless", where a packet moves only when the next buffer has room. That has no
            use for `initial_window`, `ecn_threshold` or `min_rto`.
        mtu: The size of a full packet, `header` included.
        header: The bytes added to each packet, and the size of an acknowledgement.
        buffer: Of each output port or, if lossless, each input port and virtual channel, as
            "100pkt" or "150kB". By default four times the port's bandwidth-delay product, and at
            least 100 packets.
        initial_window: In packets or bytes.
        ecn_threshold: In packets or bytes. By default half the bandwidth-delay product, at least
            20 packets and at most half the buffer.
        min_rto: The shortest retransmission timeout. By default twice the round trip through
            full buffers.
        routing: How to choose among equal routes: "ecmp" for each connection, "deterministic" by
            the destination, or "spray" for each packet.
    """

    def __init__(
        self,
        *,
        transport: str = "newreno",
        mtu: Quantity = 1500,
        header: Quantity = 40,
        buffer: str | None = None,
        initial_window: str = "10pkt",
        ecn_threshold: str | None = None,
        min_rto: Quantity | None = None,
        routing: str = "ecmp",
    ) -> None:
        super().__init__(
            type(self),
            transport=transport,
            mtu=mtu,
            header=header,
            buffer=buffer,
            initial_window=initial_window,
            ecn_threshold=ecn_threshold,
            min_rto=min_rto,
            routing=routing,
        )
        self._native = _native.PacketModel(
            instance(transport, str, "transport").lower(),
            _routing(routing),
            byte_count(mtu, "mtu"),
            byte_count(header, "header"),
            None if buffer is None else quantity(buffer, "buffer"),
            quantity(initial_window, "initial_window"),
            None if ecn_threshold is None else quantity(ecn_threshold, "ecn_threshold"),
            optional_seconds(min_rto, "min_rto"),
        )


def native_model(model: Model | None) -> _native.NetworkModel:
    if model is not None and not isinstance(model, Model):
        kinds = "a PacketModel, FlowModel or LogGPModel"
        raise InputError(f"model must be {kinds}, got {reprlib.repr(model)}")
    return (model or PacketModel())._native
