"""Topologies of any shape."""

import numbers
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from tickwise import _native
from tickwise.core.arguments import Quantity, bits_per_second, seconds, whole
from tickwise.core.errors import InputError, located
from tickwise.core.files import FilePath, read_table, read_text
from tickwise.core.tables import as_frame, find_headings, refuse_near_misses, with_unit
from tickwise.net.flow_table import ENDS
from tickwise.net.topology import BANDWIDTH, LATENCY, Topology

Node = int | str
_Edge = tuple[str, str, float, float]

_COLUMNS = {
    **ENDS,
    "bandwidth": ("bandwidth", "rate", "speed", "capacity", "bw"),
    "latency": ("latency", "delay"),
}


def from_edges(
    edges: Iterable[Sequence[Any]] | Mapping[str, Any],
    *,
    hosts: int | Iterable[Node] | None = None,
    bandwidth: Quantity = BANDWIDTH,
    latency: Quantity = LATENCY,
) -> Topology:
    """Any graph of full-duplex cables, routed by ECMP over the paths of fewest hops.

    An edge is `(a, b)`, `(a, b, bandwidth)` or `(a, b, bandwidth, latency)`, or a row of a table
    with the columns source, destination, bandwidth and latency. Nodes are numbers or names.

    `hosts` lists the nodes that are hosts, in order, or counts them if they are nodes 0, 1, ....
    By default they are the nodes on exactly one edge, in natural order ("h2" before "h10").
    """
    if isinstance(edges, Mapping) or hasattr(edges, "columns"):
        edges = _rows_of(edges)
    elif isinstance(edges, str) or not isinstance(edges, Iterable):
        raise InputError("edges must be a table or a list of pairs; for a file use read_edges")
    return _build(_checked(edges, bandwidth, latency, lambda row: f"edge {row}"), hosts)


def read_edges(
    path: FilePath,
    *,
    hosts: int | Iterable[Node] | None = None,
    bandwidth: Quantity = BANDWIDTH,
    latency: Quantity = LATENCY,
) -> Topology:
    """`from_edges` for a CSV file."""
    table, place = read_table(read_text(path), _COLUMNS, tuple(ENDS))
    with located(str(path)):
        rows = _rows_of(table)
    edges = _checked(rows, bandwidth, latency, place)
    with located(str(path)):
        return _build(edges, hosts)


def _rows_of(table: object) -> Iterable[Sequence[object]]:
    frame = as_frame(table, "edges")
    headings = find_headings(frame.columns, _COLUMNS)
    if any(name not in headings for name in ENDS):
        raise InputError("a table of edges needs the columns source and destination")
    hints = {"bandwidth": "band|speed|rate|capac|bps", "latency": "laten|delay"}
    refuse_near_misses(frame.columns, headings, hints)

    def cells(name: str) -> list[object]:
        if name not in headings:
            return [None] * len(frame)
        column, unit = frame[headings[name].label], headings[name].unit
        return [
            None if absent else with_unit(cell, unit) if unit else cell
            for cell, absent in zip(column.tolist(), column.isna(), strict=True)
        ]

    return zip(*map(cells, _COLUMNS), strict=True)


def _name(node: object) -> str:
    if isinstance(node, str) and node.strip():
        return node.strip()
    if isinstance(node, numbers.Real):
        return str(whole(node, "a node"))
    if node is None or isinstance(node, str):
        raise InputError("a node is missing")
    return str(node)


def _checked(
    edges: Iterable[Any], bandwidth: Quantity, latency: Quantity, place: Callable[[int], str]
) -> tuple[_Edge, ...]:
    usual_rate, usual_delay = bits_per_second(bandwidth, "bandwidth"), seconds(latency, "latency")
    checked: list[_Edge] = []
    with located(lambda: place(len(checked))):
        for edge in edges:
            if isinstance(edge, str) or not hasattr(edge, "__len__") or not 2 <= len(edge) <= 4:
                raise InputError(f"it must be (a, b, [bandwidth, [latency]]), got {edge!r:.60}")
            a, b, rate, delay = (*edge, None, None)[:4]
            if isinstance(attributes := rate, Mapping):  # as NetworkX lists them
                rate, delay = attributes.get("bandwidth"), attributes.get("latency")
            rate = usual_rate if rate is None else bits_per_second(rate, "bandwidth")
            delay = usual_delay if delay is None else seconds(delay, "latency")
            checked.append((_name(a), _name(b), rate, delay))
    return _one_per_cable(checked, place)


def _one_per_cable(edges: list[_Edge], place: Callable[[int], str]) -> tuple[_Edge, ...]:
    """A list with both directions of each cable, such as `Topology.links`, keeps one of them."""
    pairs = {edge[:2] for edge in edges}
    if not any((b, a) in pairs and a != b for a, b in pairs):
        return tuple(edges)
    counts = Counter(edges)
    for row, (a, b, rate, delay) in enumerate(edges):
        if counts[a, b, rate, delay] != counts[b, a, rate, delay]:
            raise InputError(
                f'{place(row)}: some edges are listed in both directions, but "{a}" to "{b}" has '
                "no equal one back; list every cable once, or every cable both ways"
            )
    return tuple(edge for edge in edges if edge[0] <= edge[1])


def _natural_order(name: str) -> list[tuple[int, str]]:
    return [(len(part) if part.isdigit() else 0, part) for part in re.split(r"(\d+)", name)]


def _build(edges: tuple[_Edge, ...], hosts: int | Iterable[Node] | None) -> Topology:
    degrees = Counter(node for edge in edges for node in edge[:2])
    if not edges:
        raise InputError("there are no edges")
    if hosts is None:
        names = sorted((node for node in degrees if degrees[node] == 1), key=_natural_order)
        if not names:
            raise InputError("no node is on exactly one edge, so say which are hosts with hosts=")
        for number, name in enumerate(names):
            if name.isdecimal() and int(name) != number:
                raise InputError(
                    f"node {name} would be host {number} in tables of flows; number the hosts "
                    "from 0, or accept that by listing them in order with hosts="
                )
    elif isinstance(hosts, Iterable) and not isinstance(hosts, str):
        names = [_name(host) for host in hosts]
    else:
        names = [str(host) for host in range(min(whole(hosts, "hosts"), len(degrees) + 1))]
    for name, count in Counter(names).items():
        if count > 1 or name not in degrees:
            raise InputError(f'host "{name}" is {"listed twice" if count > 1 else "on no edge"}')

    index = {name: i for i, name in enumerate(dict.fromkeys([*names, *degrees]))}
    native = _native.from_edges(
        len(names), list(index), [(index[a], index[b], rate, delay) for a, b, rate, delay in edges]
    )
    return Topology(native, from_edges, edges=edges, hosts=tuple(names))
