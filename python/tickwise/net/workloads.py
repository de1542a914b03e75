"""Generates tables of flows, with the columns source, destination, size and start."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from tickwise import _native
from tickwise._native import Dimension
from tickwise.core.arguments import Quantity, byte_count, instance, number, seconds, seed_of, whole
from tickwise.core.distributions import Deterministic, Distribution
from tickwise.net.sizes import web_search_sizes
from tickwise.net.topology import Topology

if TYPE_CHECKING:
    import pandas as pd


def _table(columns: Mapping[str, object]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(dict(columns), copy=False)


def _unwrap(topology: Topology) -> _native.Topology:
    return instance(topology, Topology, "topology")._native


def poisson_flows(
    topology: Topology,
    *,
    sizes: Distribution | Quantity | None = None,
    load: float,
    duration: Quantity,
    seed: int = 0,
) -> pd.DataFrame:
    """Each host starts flows at random for `duration`, to other hosts chosen evenly.

    `load` is the offered payload as a share of each host's link rate. `sizes` is a distribution or
    one size, and by default `web_search_sizes()`.
    """
    if sizes is None:
        sizes = web_search_sizes()
    elif not isinstance(sizes, Distribution):
        sizes = Deterministic(byte_count(sizes, "sizes"))
    _native.Quantity(sizes.mean, sizes._dimension).value_in(Dimension.size, "the mean of sizes")
    offered, span = number(load, "load"), seconds(duration, "duration")
    return _table(
        _native.poisson_flows(_unwrap(topology), sizes._native, offered, span, seed_of(seed))
    )


def permutation_flows(topology: Topology, *, size: Quantity, seed: int = 0) -> pd.DataFrame:
    """Each host sends one flow and receives one, and none sends to itself."""
    return _table(
        _native.permutation_flows(_unwrap(topology), byte_count(size, "size"), seed_of(seed))
    )


def incast_flows(
    topology: Topology,
    *,
    size: Quantity,
    senders: int | None = None,
    destination: int = 0,
    seed: int = 0,
) -> pd.DataFrame:
    """`senders` hosts chosen at random, by default all the others, send to one at once."""
    columns = _native.incast_flows(
        _unwrap(topology),
        byte_count(size, "size"),
        whole(destination, "destination"),
        None if senders is None else whole(senders, "senders"),
        seed_of(seed),
    )
    return _table(columns)


def all_to_all_flows(topology: Topology, *, size: Quantity) -> pd.DataFrame:
    """Each host sends `size` to every other at once."""
    return _table(_native.all_to_all_flows(_unwrap(topology), byte_count(size, "size")))
