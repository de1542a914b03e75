"""The options that choose a topology and a model, for every subcommand that has a network."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tickwise import net
from tickwise.core.commands import add_options, call_with, given_options
from tickwise.core.errors import InputError

_TOPOLOGIES: dict[str, Callable[..., net.Topology]] = {
    "fat-tree": net.fat_tree,
    "leaf-spine": net.leaf_spine,
    "star": net.star,
    "dumbbell": net.dumbbell,
    "torus": net.torus,
    "dragonfly": net.dragonfly,
}
_MODELS: dict[str, Callable[..., net.Model]] = {
    "packet": net.PacketModel,
    "flow": net.FlowModel,
    "loggp": net.LogGPModel,
}
_TOPOLOGY_OPTIONS = {
    "k": "fat-tree: ports a switch (default 8)",
    "oversubscription": "fat-tree: multiplies the hosts under each edge switch",
    "leaves": "leaf-spine: leaf switches",
    "spines": "leaf-spine: spine switches",
    "hosts_per_leaf": "leaf-spine: hosts on each leaf",
    "uplink_bandwidth": "leaf-spine: between leaves and spines",
    "uplink_latency": "leaf-spine: between leaves and spines",
    "hosts": "star: how many; edge list: a count, or names with commas between",
    "pairs": "dumbbell: hosts on each side",
    "bottleneck_bandwidth": "dumbbell: between the switches",
    "bottleneck_latency": "dumbbell: between the switches",
    "dimensions": "torus: such as 4x4x8",
    "hosts_per_switch": "torus: (default 1)",
    "groups": "dragonfly: how many",
    "routers_per_group": "dragonfly: how many",
    "hosts_per_router": "dragonfly: how many",
    "global_links_per_router": "dragonfly: (default: the fewest that join all the groups)",
    "global_bandwidth": "dragonfly: between groups",
    "global_latency": "dragonfly: between groups",
    "routes": "dragonfly: minimal (default) or valiant",
    "bandwidth": "of each link (default 100Gbps)",
    "latency": "of each link (default 1us)",
}
_MODEL_OPTIONS = {
    "routing": "ecmp (default), deterministic or, for packets, spray",
    "transport": "packet: newreno (default), dctcp or lossless",
    "mtu": "packet: a full one, header included (default 1500)",
    "header": "packet: (default 40)",
    "buffer": "packet: of each switch port, as 100pkt or 150kB (default: suits the link)",
    "initial_window": "packet: (default 10pkt)",
    "ecn_threshold": "packet: as 65pkt or 100kB (default: suits the link)",
    "min_rto": "packet: the shortest retransmission timeout (default: suits the network)",
    "L": "loggp: latency (default 2500ns)",
    "o": "loggp: overhead (default 1500ns)",
    "g": "loggp: gap (default 1000ns)",
    "G": "loggp: gap per byte (default 6ns/B)",
    "O": "loggp: overhead per byte (default 0ns/B)",
    "eager_limit": "loggp: the largest eager message (default 65535)",
}
_RUN_OPTIONS = {
    "until": "stop at this simulated time",
    "seed": "of everything that is random (default 0)",
    "threads": "(default: all cores); it never changes the result",
    "tick": "the resolution of time (default 1ps)",
}


def declare(parser: argparse.ArgumentParser, *, default_topology: str, default_model: str) -> None:
    """The defaults are text for the help."""
    group = parser.add_argument_group("topology")
    group.add_argument(
        "--topology",
        "--platform",
        metavar="NAME",
        help=f"{', '.join(_TOPOLOGIES)}, a CSV file of edges or a SimGrid platform "
        f"(default {default_topology})",
    )
    add_options(group, _TOPOLOGY_OPTIONS)
    group = parser.add_argument_group("model")
    group.add_argument(
        "--model", type=str.lower, choices=_MODELS, help=f"(default {default_model})"
    )
    add_options(group, _MODEL_OPTIONS)
    group = parser.add_argument_group("run")
    add_options(group, _RUN_OPTIONS)
    group.add_argument(
        "--change",
        nargs=3,
        action="append",
        metavar=("TIME", "LINK", "BANDWIDTH"),
        help="change a link, by name, or else row, or NODE,NODE; 0 fails it, and full restores it",
    )


def has_topology(options: argparse.Namespace) -> bool:
    return bool(options.topology or given_options(options, _TOPOLOGY_OPTIONS))


def topology(options: argparse.Namespace) -> net.Topology:
    given = given_options(options, _TOPOLOGY_OPTIONS)
    chosen = options.topology or "fat-tree"
    if (name := chosen.lower().replace("_", "-")) in _TOPOLOGIES:
        return call_with(_TOPOLOGIES[name], name, given, k=8)
    if not Path(chosen).exists():
        raise InputError(f"{chosen} is not a file, nor one of {', '.join(_TOPOLOGIES)}")
    if name.endswith(".xml"):
        return call_with(net.read_simgrid_platform, "a platform", given, path=chosen)
    if "," in str(given.get("hosts")):
        given["hosts"] = given["hosts"].split(",")
    return call_with(net.read_edges, "an edge list", given, path=chosen)


def model(options: argparse.Namespace, default: str) -> net.Model:
    name = options.model or ("packet" if options.transport else default)
    return call_with(_MODELS[name], f"--model {name}", given_options(options, _MODEL_OPTIONS))


def run_arguments(options: argparse.Namespace) -> dict[str, Any]:
    changes = [
        (time, tuple(link.split(",")) if "," in link else link, bandwidth)
        for time, link, bandwidth in options.change or ()
    ]
    return {**given_options(options, _RUN_OPTIONS), "link_changes": changes or None}
