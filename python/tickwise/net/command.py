"""`tickwise net`. Its options are the arguments of the Python functions, under the same names."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tickwise import net
from tickwise.core.commands import (
    add_options,
    call_with,
    check_outputs,
    given_options,
    json_rows,
    save_plots,
)
from tickwise.core.errors import InputError
from tickwise.core.files import write_csv
from tickwise.net import command_options

_WORKLOADS: dict[str, Callable[..., Any]] = {
    "poisson": net.poisson_flows,
    "permutation": net.permutation_flows,
    "incast": net.incast_flows,
    "all-to-all": net.all_to_all_flows,
}
_WORKLOAD_OPTIONS = {
    "sizes": "poisson: one size, or a file with a CDF (default: web search)",
    "load": "poisson: a share of the hosts' link rate (default 0.5)",
    "duration": "poisson: how long flows keep starting (default 10ms)",
    "size": "the others: of each flow (default 1MB)",
    "senders": "incast: how many (default: all)",
    "destination": "incast: the host that receives (default 0)",
    "start_unit": "FLOWS: the unit of start times that have none, such as us",
}
_DEFAULTS = {"load": 0.5, "duration": "10ms", "size": "1MB"}
_TABLES = ("flows", "links", "queues")


def declare(parser: argparse.ArgumentParser) -> None:
    parser.description = "Simulate flows on a network, and print completion times by size."
    parser.set_defaults(run=_run)
    workload = parser.add_argument_group("workload")
    source = workload.add_mutually_exclusive_group()
    source.add_argument("flows", nargs="?", metavar="FLOWS", help="a CSV or htsim .cm file")
    source.add_argument("--workload", choices=_WORKLOADS, help="(default poisson)")
    add_options(workload, _WORKLOAD_OPTIONS)
    command_options.declare(parser, default_topology="fat-tree", default_model="packet")
    output = parser.add_argument_group("output")
    add_options(output, {"queue_interval": "sample every queue this often"})
    output.add_argument("--json", action="store_true", help="print JSON instead of a table")
    output.add_argument("--plot", metavar="FILE", help="draw slowdown, link load and any queues")
    for table in _TABLES:
        output.add_argument(f"--save-{table}", metavar="FILE", help=f"write the {table} as CSV")


def _flows(options: argparse.Namespace, topology: net.Topology) -> Any:
    given = given_options(options, _WORKLOAD_OPTIONS)
    if options.flows is not None:
        flows = call_with(net.read_flows, "a file of flows", given, path=options.flows)
        highest = flows[["source", "destination"]].to_numpy().max(initial=0)
        if highest >= topology.host_count:
            raise InputError(
                f"{options.flows}: it uses host {highest}, "
                f"but the topology has only hosts 0 to {topology.host_count - 1}"
            )
        return flows
    sizes = str(options.sizes)
    if "sizes" in given and (Path(sizes).exists() or not sizes[:1].isdigit()):
        given["sizes"] = net.read_size_cdf(sizes)
    name = options.workload or "poisson"
    return call_with(
        _WORKLOADS[name], name, given, topology=topology, seed=options.seed or 0, **_DEFAULTS
    )


def _check_outputs(options: argparse.Namespace) -> None:
    """Refuse before the run what would fail after it, or would overwrite another file in use."""
    if options.save_queues and options.queue_interval is None:
        raise InputError("--save-queues needs --queue-interval")
    saved = [vars(options)[f"save_{table}"] for table in _TABLES]
    check_outputs((options.flows, str(options.sizes or ""), options.topology), saved, options.plot)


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
    topology = command_options.topology(options)
    model = command_options.model(options, "packet")
    result = net.simulate(
        topology,
        _flows(options, topology),
        model=model,
        queue_interval=options.queue_interval,
        **command_options.run_arguments(options),
    )
    print(_as_json(result) if options.json else f"{topology}\n{model}\n{result}")
    for table in _TABLES:
        if path := vars(options)[f"save_{table}"]:
            write_csv(getattr(result, table), path, index=table != "flows")
    if options.plot:
        kinds = [
            "slowdown",
            *["links"] * (len(result.links) > 0),
            *["queues"] * (result.queues is not None),
        ]
        save_plots(result.plot, kinds, options.plot)
