"""Draws a network as boxes and arrows, from left to right."""

from __future__ import annotations

import textwrap
from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tickwise.core import plotting
from tickwise.queueing.arguments import target_of
from tickwise.queueing.policies import Policy

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from tickwise.queueing.network import Network

_MOST_ROWS = 7
_MOST_COLUMNS = 9
_IN, _OUT = "\0in", "\0out"  # no node has such a name


def _edges(network: Network) -> dict[str, dict[str, None]]:
    """For each node, those that follow it in any class."""
    edges: dict[str, dict[str, None]] = defaultdict(dict)
    forks = {part.name for part in network._of("fork")}
    joins = [part.name for part in network._of("join")]
    for kind, _, options in network._of("open_class", "closed_class"):
        edges[_IN].update(dict.fromkeys(options.get("arrivals") or ()))
        given = options["routing"] or {}
        rows = {**{name: {} for name in (*options["service"], *joins)}, **given}
        for name, row in rows.items():
            if isinstance(row, Policy | str):
                row = dict.fromkeys(row.stations if isinstance(row, Policy) else [row], 1)
            for to, weight in row.items():
                if float(weight) > 0:
                    edges[name][target_of(to)[0] or _OUT] = None
            leaves = sum(map(float, row.values())) < 1 - 1e-9 and name not in forks
            if leaves and kind == "open_class":
                edges[name][_OUT] = None
    return edges


def _columns(network: Network, edges: Mapping[str, Mapping[str, None]]) -> list[list[str]]:
    """By distance from the arrivals, or from the starts of the closed classes."""
    starts = [part.options["start"] for part in network._of("closed_class")]
    nodes = [part.name for part in network._of("station", "router", "fork", "join")]
    depths: dict[str, int] = {}
    for root in [_IN] * bool(edges.get(_IN)) + starts + nodes:
        if root not in depths:
            depths[root] = 0
            reached = [root]
            for name in reached:
                for to in edges.get(name, ()):
                    if to not in depths and to != _OUT:
                        depths[to] = depths[name] + 1
                        reached.append(to)
    columns: list[list[str]] = [[] for _ in range(max(depths.values(), default=0) + 1)]
    for name, depth in depths.items():
        columns[depth].append(name)
    return columns + [[_OUT]] * any(_OUT in it for it in edges.values())


def _label(kind: str, name: str, options: Mapping[str, Any], load: float | None, width: int) -> str:
    lines = textwrap.wrap(name, width, break_long_words=False, max_lines=3, placeholder="…")
    name = "\n".join(it if len(it) <= width + 5 else it[: width + 4] + "…" for it in lines)
    if kind != "station":
        return name
    discipline, servers = options["discipline"].lower(), options["servers"]
    lines = [
        name,
        discipline + (f" x {servers}" if isinstance(servers, int) and servers > 1 else ""),
    ]
    return "\n".join(
        lines + ([] if load is None or discipline == "delay" else [f"{load:.0%} busy"])
    )


def draw(network: Network, ax: Axes | None, utilization: Mapping[Any, float] | None = None) -> Axes:
    from matplotlib import colormaps

    ax = plotting.axes(ax)
    edges = _edges(network)
    columns = _columns(network, edges)
    hidden = sum(map(len, columns))
    columns = [column[:_MOST_ROWS] for column in columns[:_MOST_COLUMNS]]
    hidden -= sum(map(len, columns))
    described = {part.name: part for part in network._of("station", "router", "fork", "join")}
    regions = {part.name[:12]: part.options["stations"] for part in network._of("region")}
    places, boxes = {}, {}
    for x, column in enumerate(columns):
        for row, name in enumerate(column):
            places[name] = x, (len(column) - 1) / 2 - row
            load = (utilization or {}).get(name)
            style = {"boxstyle": "round", "facecolor": "white", "edgecolor": "none"}
            if name in described:
                is_station = described[name].kind == "station"
                fill: Any = colormaps["YlOrRd"](0.6 * (load or 0)) if is_station else "0.93"
                style = {"boxstyle": "square" if is_station else "round", "facecolor": fill}
            text = name[1:]
            if name in described:
                text = _label(*described[name], load, max(6, 44 // len(columns)))
                text += "".join(f"\n[{it}]" for it, members in regions.items() if name in members)
            size = 9 if len(columns) < 6 else 7
            boxes[name] = ax.text(
                *places[name],
                text,
                ha="center",
                va="center",
                bbox=style,
                size=size,
                parse_math=False,
            )
    for name, (x, y) in places.items():
        for to in edges.get(name, {}).keys() & places.keys():
            arrow: dict[str, Any] = {"arrowstyle": "-|>", "color": "0.35", "linewidth": 0.9}
            if to == name:
                loop = {**arrow, "connectionstyle": "arc3,rad=1.2"}
                box = boxes[name]
                ax.annotate("", (0.25, 1.1), (0.75, 1.1), box, box, arrowprops=loop)
                continue
            is_straight = places[to][0] == x + 1 and name not in edges.get(to, ())
            bend = 0.4 if y < 0 and places[to][0] > x + 1 else -0.4  # away from the middle
            arrow["connectionstyle"] = f"arc3,rad={0 if is_straight else bend}"
            arrow |= {"patchA": boxes[name].get_bbox_patch(), "patchB": boxes[to].get_bbox_patch()}
            ax.annotate("", places[to], (x, y), arrowprops=arrow, zorder=4)
    height = max(3, *map(len, columns)) / 2
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(-height, height))
    ax.set_title("The network" + (f" ({hidden:,} more nodes are not shown)" if hidden else ""))
    ax.set_axis_off()
    return ax
