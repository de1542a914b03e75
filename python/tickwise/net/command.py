"""`tickwise net`. Its options are the arguments of the Python functions, under the same names."""

from __future__ import annotations

import argparse
import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

from tickwise import net
from tickwise.core.commands import check_outputs, flag, json_rows, number_or_text, save_plots
from tickwise.core.errors import InputError
from tickwise.core.files import write_csv
from tickwise.net.plots import Kind

T = TypeVar("T")

_TOPOLOGIES: dict[str, Callable[..., net.Topology]] = {
    "fat-tree": net.fat_tree,
    "leaf-spine": net.leaf_spine,
    "star": net.star,
    "dumbbell": net.dumbbell,
}
_WORKLOADS: dict[str, Callable[..., Any]] = {
    "poisson": net.poisson_flows,
    "permutation": net.permutation_flows,
    "incast": net.incast_flows,
    "all-to-all": net.all_to_all_flows,
}
_OPTIONS = {
    "topology": {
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
        "bandwidth": "of each link (default 100Gbps)",
        "latency": "of each link (default 1us)",
    },
    "workload": {
        "sizes": "poisson: one size, or a file with a CDF (default: web search)",
        "load": "poisson: a share of the hosts' link rate (default 0.5)",
        "duration": "poisson: how long flows keep starting (default 10ms)",
        "size": "the others: of each flow (default 1MB)",
        "senders": "incast: how many (default: all)",
        "destination": "incast: the host that receives (default 0)",
        "start_unit": "FLOWS: the unit of start times that have none, such as us",
    },
    "model": {
        "transport": "newreno (default) or dctcp",
        "mtu": "a full packet, header included (default 1500)",
        "header": "(default 40)",
        "buffer": "of each switch port, as 100pkt or 150kB (default: suits the link)",
        "initial_window": "(default 10pkt)",
        "ecn_threshold": "as 65pkt or 100kB (default: suits the link)",
        "min_rto": "the shortest retransmission timeout (default: suits the network)",
    },
    "run": {
        "until": "stop at this simulated time",
        "seed": "of the workload and of ECMP (default 0)",
        "threads": "(default: all cores); it never changes the result",
        "tick": "the resolution of time (default 1ps)",
        "queue_interval": "sample every queue this often",
    },
}
_DEFAULTS = {"k": 8, "load": 0.5, "duration": "10ms", "size": "1MB"}
_WORDS = ("sizes", "start_unit", "transport")
_TABLES = ("flows", "links", "queues")


def declare(parser: argparse.ArgumentParser) -> None:
    parser.description = "Simulate flows at packet level, and print completion times by size."
    parser.set_defaults(run=_run)
    groups = {title: parser.add_argument_group(title) for title in (*_OPTIONS, "output")}
    groups["topology"].add_argument(
        "--topology",
        default="fat-tree",
        metavar="NAME",
        help=f"{', '.join(_TOPOLOGIES)}, or a CSV file of edges (default fat-tree)",
    )
    source = groups["workload"].add_mutually_exclusive_group()
    source.add_argument("flows", nargs="?", metavar="FLOWS", help="a CSV or htsim .cm file")
    source.add_argument("--workload", choices=_WORKLOADS, help="(default poisson)")
    for title, options in _OPTIONS.items():
        for name, text in options.items():
            kind = str if name in _WORDS else number_or_text
            groups[title].add_argument(flag(name), metavar="X", help=text, type=kind)
    output = groups["output"]
    output.add_argument("--json", action="store_true", help="print JSON instead of a table")
    output.add_argument("--plot", metavar="FILE", help="draw slowdown, link load and any queues")
    for table in _TABLES:
        output.add_argument(f"--save-{table}", metavar="FILE", help=f"write the {table} as CSV")


def _given(options: argparse.Namespace, title: str) -> dict[str, Any]:
    values = vars(options)
    return {name: values[name] for name in _OPTIONS[title] if values[name] is not None}


def _call(function: Callable[..., T], label: str, given: dict[str, Any], **known: object) -> T:
    """Call with the options given, and with whichever of `known` and the defaults it takes."""
    parameters = inspect.signature(function).parameters
    for name in given.keys() - parameters.keys():
        raise InputError(f"{flag(name)} does not apply to {label}")
    arguments = {**_DEFAULTS, **known, **given}
    for name, parameter in parameters.items():
        if name not in arguments and parameter.default is parameter.empty:
            raise InputError(f"{label} needs {flag(name)}")
    return function(**{name: arguments[name] for name in parameters if name in arguments})


def _topology(options: argparse.Namespace) -> net.Topology:
    given = _given(options, "topology")
    name = options.topology.lower().replace("_", "-")
    if name in _TOPOLOGIES:
        return _call(_TOPOLOGIES[name], name, given)
    if not Path(options.topology).exists():
        raise InputError(f"{options.topology} is not a file, nor one of {', '.join(_TOPOLOGIES)}")
    if "," in str(given.get("hosts")):
        given["hosts"] = given["hosts"].split(",")
    return _call(net.read_edges, "an edge list", given, path=options.topology)


def _flows(options: argparse.Namespace, topology: net.Topology) -> Any:
    given = _given(options, "workload")
    if options.flows is not None:
        flows = _call(net.read_flows, "a file of flows", given, path=options.flows)
        highest = flows[["source", "destination"]].to_numpy().max(initial=0)
        if highest >= topology.host_count:
            raise InputError(
                f"{options.flows}: it uses host {highest}, "
                f"but the topology has only hosts 0 to {topology.host_count - 1}"
            )
        return flows
    if "sizes" in given and (Path(given["sizes"]).exists() or not given["sizes"][:1].isdigit()):
        given["sizes"] = net.read_size_cdf(given["sizes"])
    name = options.workload or "poisson"
    return _call(_WORKLOADS[name], name, given, topology=topology, seed=options.seed or 0)


def _check_outputs(options: argparse.Namespace) -> None:
    """Refuse before the run what would fail after it, or would overwrite another file in use."""
    if options.save_queues and options.queue_interval is None:
        raise InputError("--save-queues needs --queue-interval")
    saved = [vars(options)[f"save_{table}"] for table in _TABLES]
    check_outputs((options.flows, options.sizes, options.topology), saved, options.plot)


def _as_json(result: net.Result) -> str:
    summary = {
        "flows": len(result.flows),
        "duration": result.duration,
        "counters": result.counters,
        "settings": result.settings,
        "by_size": json_rows(result.by_size()),
    }
    return json.dumps(summary, indent=2)


def _run(options: argparse.Namespace) -> None:
    _check_outputs(options)
    topology = _topology(options)
    model = net.PacketModel(**_given(options, "model"))
    result = net.simulate(
        topology, _flows(options, topology), model=model, **_given(options, "run")
    )
    print(_as_json(result) if options.json else f"{topology}\n{result}")
    for table in _TABLES:
        if path := vars(options)[f"save_{table}"]:
            write_csv(getattr(result, table), path, index=table != "flows")
    if options.plot:
        kinds = get_args(Kind)[: 2 if result.queues is None else 3]
        save_plots(result.plot, kinds, options.plot)
