"""Draws a topology, coloured by load."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tickwise.core.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from tickwise.net.topology import Topology

_MOST_LINKS = 200_000
_MOST_LABELS = 24
_MOST_ROUTES = 20_000
_MOST_SPREAD = 1_200

Points = NDArray[np.float64]
Numbers = NDArray[np.int64]


def draw(topology: Topology, load: ArrayLike | None, grid: Sequence[int], ax: Axes) -> None:
    """`grid` is the dimensions of a torus, or empty."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.collections import LineCollection
    from matplotlib.colors import Normalize
    from matplotlib.ticker import PercentFormatter

    if topology.link_count > _MOST_LINKS:
        raise InputError(f"a topology of more than {_MOST_LINKS:,} links is too large to draw")
    hosts = topology.host_count
    columns = topology._native.links()
    shares = _shares(load, topology.link_count)
    scale = ScalarMappable(Normalize(0, max(shares.max(initial=0), 1e-9)), "turbo")
    colours = np.array(
        scale.to_rgba(shares) if load is not None else [[0.5] * 3 + [1]] * len(shares)
    )
    if "target" in columns:
        ports = np.diff(columns["first_link"])
        sources, targets = np.repeat(np.arange(len(ports)), ports), columns["target"]
        points = _positions(len(ports), hosts, sources, targets, grid)
        # Each direction colours the half of its cable at which it starts. The busiest go on top.
        order = np.argsort(shares[: len(sources)], kind="stable")
        lines = np.stack([points[sources], (points[sources] + points[targets]) / 2], axis=1)[order]
        line_colours, node_colours = colours[order], np.array([[0.2, 0.2, 0.2, 1]])
    else:  # without switches the links are the nodes, joined where routes go from one to the next
        sources, targets = _successions(topology)
        count = hosts + topology.link_count
        drawn = np.union1d(np.arange(hosts), sources)  # which leaves out loopbacks
        points = np.full((count, 2), np.nan)
        ends = np.searchsorted(drawn, sources), np.searchsorted(drawn, targets)
        is_small = len(drawn) <= _MOST_SPREAD
        points[drawn] = (
            _spread(len(drawn), *ends) if is_small else _positions(len(drawn), hosts, *ends, ())
        )
        ax.set_title("Hosts are circles, and links are squares", fontsize="small")
        lines = np.stack([points[sources], points[targets]], axis=1)
        line_colours, node_colours = np.array([[0.75, 0.75, 0.75, 1]]), colours

    size = float(np.clip(2500 / len(points), 1, 70))
    ax.add_collection(
        LineCollection(
            list(lines),
            colors=line_colours,
            linewidths=np.clip(30 / (1 + len(lines)) ** 0.5, 0.3, 2),
        )
    )
    ax.scatter(points[hosts:, 0], points[hosts:, 1], s=size, c=node_colours, marker="s", zorder=2)
    ax.scatter(
        points[:hosts, 0],
        points[:hosts, 1],
        s=size,
        c="white",
        edgecolors="0.2",
        linewidths=0.6,
        zorder=2,
    )
    for name, point in zip(topology.hosts if hosts <= _MOST_LABELS else (), points, strict=False):
        label = name.removeprefix("host").partition(".")[0] or name
        ax.annotate(
            label,
            point,
            (0, -8),
            textcoords="offset points",
            ha="center",
            va="top",
            size="x-small",
            rotation=45 if len(label) > 3 else 0,
            parse_math=False,
        )
    ax.margins(0.05, 0.1)
    ax.set_axis_off()
    if load is not None:
        ax.figure.colorbar(
            scale, ax=ax, label="utilization", format=PercentFormatter(1), shrink=0.8
        )


def _shares(load: ArrayLike | None, count: int) -> NDArray[np.float64]:
    try:
        shares = np.zeros(count) if load is None else np.asarray(load, dtype=np.float64)
    except TypeError, ValueError:
        shares = np.zeros((0, 0))
    if shares.shape != (count,) or not np.isfinite(shares).all():
        raise InputError(f"load must be a number for each of the {count} links")
    return shares


def _successions(topology: Topology) -> tuple[Numbers, Numbers]:
    """Pairs that follow each other on a sample of the routes. Links count on from the hosts."""
    hosts = topology.host_count
    pairs: set[tuple[int, int]] = set()
    for distance in range(1, hosts, max(hosts * hosts // _MOST_ROUTES, 1)):
        for source in range(hosts):
            destination = (source + distance) % hosts
            if route := topology._native.route(source, destination):
                pairs.update(pairwise([source, *(hosts + link for link in route), destination]))
    ends = np.array(sorted(pairs | {(b, a) for a, b in pairs}), dtype=np.int64).reshape(-1, 2)
    return ends[:, 0], ends[:, 1]


def _spread(count: int, sources: Numbers, targets: Numbers) -> Points:
    """As far apart as in the graph, by stress majorisation (Gansner, Koren and North, 2004)."""
    adjacent = np.zeros((count, count), np.float32)
    adjacent[sources, targets] = 1
    apart, reached = np.zeros((count, count)), np.eye(count, dtype=bool)
    while True:
        apart += ~reached
        if not (more := (reached @ adjacent > 0) & ~reached).any():
            break
        reached |= more
    weight = 1 / np.maximum(apart, 1) ** 2
    points = np.random.default_rng(0).normal(size=(count, 2))
    for _ in range(100):
        squares = (points**2).sum(1)
        distance = np.sqrt(np.maximum(squares[:, None] + squares - 2 * points @ points.T, 1e-9))
        pull = weight * apart / distance
        wanted = weight @ points + pull.sum(1, keepdims=True) * points - pull @ points
        points = wanted / weight.sum(1, keepdims=True)
    return points


def _positions(
    count: int, hosts: int, sources: Numbers, targets: Numbers, grid: Sequence[int]
) -> Points:
    """In tiers by distance from the hosts; or, if all switches have hosts, on a grid or a ring."""
    tier = np.where(np.arange(count) < hosts, 0, -1)
    while (reached := targets[(tier[sources] == tier.max()) & (tier[targets] < 0)]).size:
        tier[reached] = tier.max() + 1
    tier[tier < 0] = tier.max() + 1
    switches = count - hosts
    own = np.zeros(count, dtype=np.int64)  # each host's switch
    own[sources] = targets
    is_direct = tier.max() == 1 and switches > 2 and (np.bincount(sources)[:hosts] == 1).all()
    if is_direct:
        return _around_switches(own[:hosts] - hosts, switches, grid)

    points = np.column_stack([np.arange(count, dtype=np.float64), tier])
    for level in range(tier.max() + 1):
        members = np.flatnonzero(tier == level)
        below = tier[targets] == tier[sources] - 1
        pull = np.bincount(sources[below], points[targets[below], 0], count)
        order = pull[members] / np.maximum(np.bincount(sources[below], minlength=count)[members], 1)
        points[members[np.argsort(order.round(9), kind="stable")], 0] = (
            np.arange(len(members)) + 0.5
        ) / len(members)
    return points


def _around_switches(switch_of_host: Numbers, switches: int, grid: Sequence[int]) -> Points:
    hosts = len(switch_of_host)
    if len(grid) > 1:
        # Further dimensions slant away, and each row sags so that its wrap-around cable shows.
        places = np.array(np.unravel_index(np.arange(switches), grid, order="F"), dtype=np.float64)
        steps = [(1.0, 0.0), (0.0, 1.0)]
        steps += [(0.6 / size / i**2, 0.45 / size / i) for i, size in enumerate(grid[2:], 1)]
        centres = places.T @ np.array(steps)
        centres += 0.25 * np.sin(np.pi * places[1::-1].T / np.maximum(np.array(grid[1::-1]) - 1, 1))
        each = hosts // switches
        angles = np.pi * (1.25 + 0.4 * (np.arange(hosts) % each - (each - 1) / 2) / each)
        return np.vstack([centres[switch_of_host] + 0.2 * _on_circle(angles), centres])
    place = np.argsort(np.argsort(switch_of_host, kind="stable"))
    outer = 1.2 * _on_circle(math.tau * (place + 0.5) / hosts)
    return np.vstack([outer, _on_circle(math.tau * (np.arange(switches) + 0.5) / switches)])


def _on_circle(angles: NDArray[np.floating]) -> Points:
    return np.column_stack([np.cos(angles), np.sin(angles)])
