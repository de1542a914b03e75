"""Regular topologies. `bandwidth` and `latency` are per link and direction."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import ArrayLike

from tickwise import _native
from tickwise.core import plotting
from tickwise.core.arguments import (
    Quantity,
    bits_per_second,
    instance,
    number,
    optional_whole,
    seconds,
    sequence,
    whole,
)
from tickwise.core.description import Description
from tickwise.core.errors import InputError
from tickwise.net import drawing

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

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
        """A row for each link: source, destination, bandwidth and latency.

        A platform's links also have a name and fat_pipe, and their ends only if it has switches.
        """
        import pandas as pd

        columns = self._native.links()
        table = {"bandwidth": columns["bandwidth"], "latency": columns["latency"]}
        if "target" in columns:
            nodes = np.array([*self._native.node_names(), ""], dtype=object)
            loopbacks = np.full(self.link_count - len(columns["target"]), -1)
            sources = np.repeat(np.arange(len(nodes) - 1), np.diff(columns["first_link"]))
            ends = {"source": sources, "destination": columns["target"]}
            table = {end: nodes[np.append(it, loopbacks)] for end, it in ends.items()} | table
        if (names := self._native.link_names()) is not None:
            table = {
                "name": np.array(names, dtype=object),
                **table,
                "fat_pipe": columns["fat_pipe"],
            }
        return pd.DataFrame(table, copy=False).rename_axis("link")

    def route(self, source: int, destination: int) -> list[int]:
        """The rows of `links` on the deterministic route between two hosts."""
        route = self._native.route(whole(source, "source"), whole(destination, "destination"))
        if route is None:
            raise InputError(f"there is no route from host {source} to host {destination}")
        return route

    def plot(self, *, load: ArrayLike | None = None, ax: Axes | None = None) -> Axes:
        """Draw hosts as circles and switches as squares. `load` is a utilization for each link.

        A link has the half of its cable at which it starts. Without switches, links are squares.
        """
        ax = plotting.axes(ax)
        drawing.draw(self, load, cast("tuple[int, ...]", self._arguments.get("dimensions", ())), ax)
        return ax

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


def torus(
    dimensions: Iterable[int] | str,
    *,
    hosts_per_switch: int = 1,
    bandwidth: Quantity = BANDWIDTH,
    latency: Quantity = LATENCY,
) -> Topology:
    """Rings of switches, as (4, 4, 8) or "4x4x8". Routes take them in order, the short way."""
    is_text = isinstance(dimensions, str | int)
    sizes = re.split("[x,X]", str(dimensions)) if is_text else sequence(dimensions, "dimensions")
    shape = tuple(whole(size, "a dimension") for size in sizes)
    native = _native.torus(
        shape, whole(hosts_per_switch, "hosts_per_switch"), _link(bandwidth, latency)
    )
    return Topology(
        native,
        torus,
        dimensions=shape,
        hosts_per_switch=hosts_per_switch,
        bandwidth=bandwidth,
        latency=latency,
    )


def dragonfly(
    *,
    groups: int,
    routers_per_group: int,
    hosts_per_router: int,
    global_links_per_router: int | None = None,
    routes: str = "minimal",
    bandwidth: Quantity = BANDWIDTH,
    latency: Quantity = LATENCY,
    global_bandwidth: Quantity | None = None,
    global_latency: Quantity | None = None,
) -> Topology:
    """Fully connected groups of fully connected routers.

    `global_links_per_router` is by default the fewest that join all the groups. Each pair of
    groups gets the same number of cables. `routes` is "minimal", or "valiant" to go through a
    group that is drawn at random.
    """
    arguments = locals().copy()
    if instance(routes, str, "routes").lower() not in ("minimal", "valiant"):
        raise InputError(f'routes must be "minimal" or "valiant", got "{routes}"')
    native = _native.dragonfly(
        whole(groups, "groups"),
        whole(routers_per_group, "routers_per_group"),
        whole(hosts_per_router, "hosts_per_router"),
        optional_whole(global_links_per_router, "global_links_per_router"),
        routes.lower() == "valiant",
        _link(bandwidth, latency),
        _link(_given(global_bandwidth, bandwidth), _given(global_latency, latency), "global_"),
    )
    return Topology(native, dragonfly, **arguments)
