"""Reads SimGrid's platform files."""

import re
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from tickwise import _native
from tickwise._native import Dimension
from tickwise.core import xml
from tickwise.core.arguments import quantity, seconds
from tickwise.core.errors import InputError, located
from tickwise.core.files import FilePath
from tickwise.core.xml import NotModelledError, attribute
from tickwise.net.topology import Topology

_ZONES = ("zone", "AS")
_ZONE_ROUTES = ("zoneRoute", "ASroute")
_BESIDE_THE_NETWORK = ("prop", "disk", "mount", "storage", "storage_type", "actor", "process")
_PROFILES = ("bandwidth_file", "latency_file", "state_file")
_ROUTE = "src dst gw_src gw_dst symmetrical"
_HOST = "speed power core pstate speed_file availability_file state_file coordinates"
_ATTRIBUTES = {
    **dict.fromkeys(_ZONES, "id routing"),
    **dict.fromkeys(("route", *_ZONE_ROUTES), _ROUTE),
    "host": f"id {_HOST}",
    "router": "id coordinates",
    "link": f"id bandwidth latency sharing_policy {' '.join(_PROFILES)}",
    "link_ctn": "id direction",
    "cluster": f"id prefix suffix radical {_HOST} bw lat sharing_policy topology topo_parameters "
    "bb_bw bb_lat bb_sharing_policy router_id limiter_link loopback_bw loopback_lat",
}
_OUR_SETTINGS = {
    "network/model": "CM02",
    "network/crosstraffic": "0",
    "network/TCP-gamma": "0",
    "network/weight-S": "0",
}
_SHARING = ("SHARED", "SPLITDUPLEX", "FULLDUPLEX", "FATPIPE")


def read_simgrid_platform(path: FilePath) -> Topology:
    """The network of a platform file, with SimGrid's own routes. Hosts are numbered as listed.

    What we do not model is refused by name.
    """
    content = xml.read_bytes(path)
    with located(str(path)):
        return PlatformTopology(Path(path).name, content)


class PlatformTopology(Topology):
    """It compares and pickles as the content of its file."""

    def __init__(self, name: str, content: bytes) -> None:
        root = xml.parse(content)
        if root.tag != "platform":
            raise InputError(f"it is not a SimGrid platform: it begins with <{root.tag}>")
        platform = _native.Platform()
        _add_contents(platform, root)
        super().__init__(platform.finish(), read_simgrid_platform, path=name)
        self._name, self._content = name, content

    def __reduce__(self) -> tuple[Any, ...]:
        return PlatformTopology, (self._name, self._content)

    def _key(self) -> tuple[object, ...]:
        return (self._content,)


def _add_contents(platform: _native.Platform, zone: Element) -> None:
    # Routes come last, so that they may name what is listed after them.
    for element in sorted(zone, key=lambda it: it.tag in ("route", *_ZONE_ROUTES)):
        names = (
            f' {key}="{element.get(key):.60}"' for key in ("id", "src", "dst") if element.get(key)
        )
        with located(f"<{element.tag}{''.join(names)}>"):
            _add(platform, element)


def _check_attributes(element: Element) -> None:
    for name, value in element.items() if element.tag in _ATTRIBUTES else ():
        if name in _PROFILES and value:
            raise NotModelledError(f"{name}; see link_changes")
        if name not in _ATTRIBUTES[element.tag].split():
            raise InputError(f'<{element.tag}> has no attribute "{name:.60}" that we know')


def _add(platform: _native.Platform, element: Element) -> None:
    _check_attributes(element)
    if element.tag in _ZONES:
        routing = _choice(element, "routing", ("Full", "Floyd", "None"))
        platform.begin_zone(attribute(element, "id"), routing == "Floyd")
        _add_contents(platform, element)
        platform.end_zone()
    elif element.tag == "host":
        platform.add_host(attribute(element, "id"))
    elif element.tag == "router":
        platform.add_router(attribute(element, "id"))
    elif element.tag == "link":
        sharing = _choice(element, "sharing_policy", _SHARING, "SHARED")
        link = _link(attribute(element, "bandwidth"), element.get("latency", "0"), sharing)
        platform.add_link(attribute(element, "id"), link, sharing.endswith("DUPLEX"))
    elif element.tag in ("route", *_ZONE_ROUTES):
        _add_route(platform, element)
    elif element.tag == "cluster":
        _add_cluster(platform, element)
    elif element.tag == "config":
        for name, value in ((it.get("id", ""), it.get("value", "")) for it in element):
            if name.startswith(("network/", "smpi/")) and _OUR_SETTINGS.get(name) != value:
                raise NotModelledError(f'the setting "{name:.60}"')
    elif element.tag not in _BESIDE_THE_NETWORK:
        raise NotModelledError(f"<{element.tag}>")


def _choice(element: Element, name: str, known: tuple[str, ...], default: str | None = None) -> str:
    value = (attribute(element, name) if default is None else element.get(name, default)).strip()
    for choice in known:
        if value.lower() == choice.lower():
            return choice
    raise NotModelledError(f'{name}="{value:.60}"')


def _rate(text: str) -> float:
    """In SimGrid a bare number is in bytes a second."""
    rate = quantity(text, "bandwidth")
    return rate.value_in(Dimension.rate, "bandwidth") * (
        8 if rate.dimension is Dimension.none else 1
    )


def _link(bandwidth: str, latency: str, sharing: str) -> _native.LinkSpec:
    return _native.LinkSpec(_rate(bandwidth), seconds(latency, "latency"), sharing == "FATPIPE")


def _add_route(platform: _native.Platform, route: Element) -> None:
    hops = []
    for hop in route:
        if hop.tag != "link_ctn":
            raise NotModelledError(f"<{hop.tag}> in a route")
        _check_attributes(hop)
        direction = _choice(hop, "direction", ("UP", "DOWN", "NONE"), "NONE")
        hops.append((attribute(hop, "id"), None if direction == "NONE" else direction == "UP"))
    platform.add_route(
        attribute(route, "src"),
        attribute(route, "dst"),
        hops,
        _choice(route, "symmetrical", ("YES", "NO"), "YES") == "YES",
        route.get("gw_src", ""),
        route.get("gw_dst", ""),
    )


def _radicals(text: str) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        ends = re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", part)
        span = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else range(0)
        if not span:
            raise InputError(f'radical must look like "0-15,20", got "{text:.60}"')
        if len(numbers) + len(span) > _native.MAX_HOSTS:
            raise InputError(f"radical lists more than the limit of {_native.MAX_HOSTS:,} hosts")
        numbers += span
    return numbers


def _parameters(text: str) -> list[list[int]]:
    if not re.fullmatch(r"\s*(\d{1,9}\s*([,;]\s*\d{1,9}\s*)*)?", text):
        raise InputError(f'topo_parameters must be numbers between , and ; got "{text:.60}"')
    return [[int(it) for it in part.split(",")] for part in text.split(";") if part.strip()]


def _add_cluster(platform: _native.Platform, cluster: Element) -> None:
    def optional_link(name: str, sharing: str) -> _native.LinkSpec | None:
        bandwidth, latency = cluster.get(f"{name}_bw") or "0", cluster.get(f"{name}_lat") or "0"
        is_there = _rate(bandwidth) or seconds(latency, f"{name}_lat")
        return _link(bandwidth, latency, sharing) if is_there else None

    name, prefix, suffix = (
        attribute(cluster, "id"),
        cluster.get("prefix", ""),
        cluster.get("suffix", ""),
    )
    if len(prefix + suffix + name) > 255:
        raise InputError("its id, prefix and suffix are longer than the limit of 255 characters")
    sharing = _choice(cluster, "sharing_policy", _SHARING, "SPLITDUPLEX")
    shape = _choice(cluster, "topology", tuple(_native.ClusterShape.__members__), "flat")
    platform.add_cluster(
        name,
        [f"{prefix}{number}{suffix}" for number in _radicals(attribute(cluster, "radical"))],
        cluster.get("router_id") or f"{prefix}{name}_router{suffix}",
        _link(attribute(cluster, "bw"), attribute(cluster, "lat"), sharing),
        sharing.endswith("DUPLEX"),
        optional_link("bb", _choice(cluster, "bb_sharing_policy", ("SHARED", "FATPIPE"), "SHARED")),
        optional_link("loopback", "FATPIPE"),
        _rate(cluster.get("limiter_link") or "0") or None,
        _native.ClusterShape[shape],
        _parameters(cluster.get("topo_parameters", "")),
    )
