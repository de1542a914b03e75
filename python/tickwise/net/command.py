"""`tickwise net`. Its options are the arguments of the Python functions, under the same names."""

from __future__ import annotations

import argparse
import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

from tickwise import net
from tickwise.core.errors import InputError, located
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
            kind = str if name in _WORDS else _number_or_text
            groups[title].add_argument(_flag(name), metavar="X", help=text, type=kind)
    output = groups["output"]
    output.add_argument("--json", action="store_true", help="print JSON instead of a table")
    output.add_argument("--plot", metavar="FILE", help="draw slowdown, link load and any queues")
    for table in _TABLES:
        output.add_argument(f"--save-{table}", metavar="FILE", help=f"write the {table} as CSV")


def _number_or_text(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _given(options: argparse.Namespace, title: str) -> dict[str, Any]:
    values = vars(options)
    return {name: values[name] for name in _OPTIONS[title] if values[name] is not None}


def _call(function: Callable[..., T], label: str, given: dict[str, Any], **known: object) -> T:
    """Call with the options given, and with whichever of `known` and the defaults it takes."""
    parameters = inspect.signature(function).parameters
    for name in given.keys() - parameters.keys():
        raise InputError(f"{_flag(name)} does not apply to {label}")
    arguments = {**_DEFAULTS, **known, **given}
    for name, parameter in parameters.items():
        if name not in arguments and parameter.default is parameter.empty:
            raise InputError(f"{label} needs {_flag(name)}")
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
    inputs = (options.flows, options.sizes, options.topology)
    in_use = {Path(name).resolve() for name in inputs if name}
    for name in filter(None, (options.plot, *(vars(options)[f"save_{t}"] for t in _TABLES))):
        path = Path(name).resolve()
        with located(name):
            if not path.parent.is_dir() or path.is_dir():
                raise InputError("it is a folder, or its folder does not exist")
            if path in in_use:
                raise InputError("it is also an input or another output, and would be overwritten")
        in_use.add(path)
    if options.plot:
        from matplotlib.backend_bases import FigureCanvasBase

        if Path(options.plot).suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
            raise InputError(f"{options.plot}: end its name with a format, such as .png or .pdf")


def _save_plot(result: net.Result, path: str) -> None:
    from matplotlib.figure import Figure

    count = 2 if result.queues is None else 3
    figure = Figure(figsize=(5.5 * count, 4.2), layout="constrained")
    for kind, ax in zip(get_args(Kind), figure.subplots(1, count), strict=False):
        result.plot(kind, ax=ax)
    figure.savefig(path, dpi=150)


def _as_json(result: net.Result) -> str:
    by_size = result.by_size().reset_index().astype(object)
    summary = {
        "flows": len(result.flows),
        "duration": result.duration,
        "counters": result.counters,
        "settings": result.settings,
        "by_size": by_size.where(by_size.notna(), None).to_dict("records"),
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
        _save_plot(result, options.plot)
