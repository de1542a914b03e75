"""How a network behaves."""

from tickwise import _native
from tickwise.core.arguments import Quantity, byte_count, instance, optional_seconds, quantity
from tickwise.core.description import Description
from tickwise.core.errors import InputError


class PacketModel(Description):
    """Store-and-forward switches with drop-tail queues and ECN, and TCP at the hosts.

    Args:
        transport: "newreno" or "dctcp".
        mtu: The size of a full packet, `header` included.
        header: The bytes added to each packet, and the size of an acknowledgement.
        buffer: Of each output port, as "100pkt" or "150kB". By default four times the port's
            bandwidth-delay product, and at least 100 packets.
        initial_window: In packets or bytes.
        ecn_threshold: In packets or bytes. By default half the bandwidth-delay product, at least
            20 packets and at most half the buffer.
        min_rto: The shortest retransmission timeout. By default twice the round trip through
            full buffers.
        routing: "ecmp", which keeps each flow on one of the shortest paths.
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
        )
        if instance(routing, str, "routing").lower() != "ecmp":
            raise InputError(f'routing must be "ecmp", got "{routing}"')
        self._native = _native.PacketModel(
            instance(transport, str, "transport").lower(),
            byte_count(mtu, "mtu"),
            byte_count(header, "header"),
            None if buffer is None else quantity(buffer, "buffer"),
            quantity(initial_window, "initial_window"),
            None if ecn_threshold is None else quantity(ecn_threshold, "ecn_threshold"),
            optional_seconds(min_rto, "min_rto"),
        )


def native_model(model: PacketModel | None) -> _native.NetworkModel:
    return instance(PacketModel() if model is None else model, PacketModel, "model")._native
