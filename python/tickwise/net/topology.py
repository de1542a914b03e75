"""Regular topologies. `bandwidth` and `latency` are per link and direction."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from tickwise import _native
from tickwise.core.arguments import Quantity, bits_per_second, number, seconds, whole
from tickwise.core.description import Description

if TYPE_CHECKING:
    import pandas as pd

BANDWIDTH = "100Gbps"
LATENCY = "1us"


class Topology(Description):
    """Hosts, numbered from 0, and the links and switches between them."""

    def __init__(
        self, native: _native.Topology, maker: Callable[..., Topology], /, **arguments: object
    ) -> None:
        super().__init__(maker, **arguments)
        self._native = native

    @property
    def host_count(self) -> int:
        return self._native.host_count

    @property
    def switch_count(self) -> int:
        return self._native.node_count - self.host_count

    @property
    def link_count(self) -> int:
        """A cable counts twice, once for each direction."""
        return self._native.link_count

    @property
    def hosts(self) -> list[str]:
        """The name of each host, in order of number."""
        return self._native.node_names()[: self.host_count]

    @property
    def links(self) -> pd.DataFrame:
        """A row for each link: source, destination, bandwidth and latency."""
        import pandas as pd

        names = np.array(self._native.node_names(), dtype=object)
        columns = self._native.links()
        table = {
            "source": np.repeat(names, np.diff(columns["first_link"])),
            "destination": names[columns["target"]],
            "bandwidth": columns["bandwidth"],
            "latency": columns["latency"],
        }
        return pd.DataFrame(table, copy=False).rename_axis("link")

    def __repr__(self) -> str:
        counts = f"{self.host_count} hosts, {self.switch_count} switches, {self.link_count} links"
        return f"<{super().__repr__()}: {counts}>"


def _link(bandwidth: Quantity, latency: Quantity, prefix: str = "") -> _native.LinkSpec:
    return _native.LinkSpec(
        bits_per_second(bandwidth, f"{prefix}bandwidth"), seconds(latency, f"{prefix}latency")
    )


def _given(value: Quantity | None, otherwise: Quantity) -> Quantity:
    return otherwise if value is None else value


def fat_tree(
    k: int,
    *,
    oversubscription: float = 1,
    bandwidth: Quantity = BANDWIDTH,
    latency: Quantity = LATENCY,
) -> Topology:
    """Three tiers of `k`-port switches, with k**3 / 4 hosts.

    `oversubscription` multiplies the hosts under each edge switch, and leaves the rest as it is.
    """
    arguments = locals().copy()
    native = _native.fat_tree(
        whole(k, "k"), number(oversubscription, "oversubscription"), _link(bandwidth, latency)
    )
    return Topology(native, fat_tree, **arguments)


def leaf_spine(
    *,
    leaves: int,
    spines: int,
    hosts_per_leaf: int,
    bandwidth: Quantity = BANDWIDTH,
    latency: Quantity = LATENCY,
    uplink_bandwidth: Quantity | None = None,
    uplink_latency: Quantity | None = None,
) -> Topology:
    """Every leaf switch has one cable to every spine, by default like the hosts' cables."""
    arguments = locals().copy()
    native = _native.leaf_spine(
        whole(leaves, "leaves"),
        whole(spines, "spines"),
        whole(hosts_per_leaf, "hosts_per_leaf"),
        _link(bandwidth, latency),
        _link(_given(uplink_bandwidth, bandwidth), _given(uplink_latency, latency), "uplink_"),
    )
    return Topology(native, leaf_spine, **arguments)


def star(hosts: int, *, bandwidth: Quantity = BANDWIDTH, latency: Quantity = LATENCY) -> Topology:
    """All hosts on one switch."""
    arguments = locals().copy()
    native = _native.star(whole(hosts, "hosts"), _link(bandwidth, latency))
    return Topology(native, star, **arguments)


def dumbbell(
    pairs: int,
    *,
    bandwidth: Quantity = BANDWIDTH,
    latency: Quantity = LATENCY,
    bottleneck_bandwidth: Quantity | None = None,
    bottleneck_latency: Quantity | None = None,
) -> Topology:
    """Two switches joined by one cable. Host i on the left faces host `pairs` + i on the right."""
    arguments = locals().copy()
    link = _link(bandwidth, latency)
    bottleneck = _link(
        _given(bottleneck_bandwidth, bandwidth), _given(bottleneck_latency, latency), "bottleneck_"
    )
    return Topology(
        _native.dumbbell(whole(pairs, "pairs"), link, bottleneck), dumbbell, **arguments
    )
