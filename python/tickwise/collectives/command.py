"""`tickwise replay`. Its options are the arguments of the Python functions."""

import argparse
import json
import math
import re
from pathlib import Path

from tickwise import collectives, net
from tickwise.collectives.placement import HostFinder, Placement, read_hosts
from tickwise.core.commands import (
    add_options,
    call_with,
    check_outputs,
    flag,
    given_options,
    json_rows,
    save_plots,
)
from tickwise.core.errors import InputError
from tickwise.core.files import write_csv
from tickwise.net import command_options

_SCHEDULE_OPTIONS = {
    "ranks": "how many",
    "size": "the vector, or one rank's block",
    "algorithm": "(default: the first listed below)",
    "root": "(default 0)",
    "reduction": "the CPU time to combine a byte, such as 0.1ns/B (default 0)",
    "repeats": "(default 1)",
}
_PLACEMENT_OPTIONS = {"ranks_per_host": "(default 1)"}


def declare(parser: argparse.ArgumentParser) -> None:
    parser.description = "Time collectives or GOAL schedules on a network."
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "collectives and their algorithms:\n" + "\n".join(
        f"  {name:<16}{', '.join(names)}" for name, names in collectives.algorithms().items()
    )
    parser.set_defaults(run=_run)
    group = parser.add_argument_group("schedule")
    group.add_argument(
        "jobs", nargs="+", metavar="JOB", help="a GOAL file or a collective; several run at once"
    )
    add_options(group, _SCHEDULE_OPTIONS)
    group = parser.add_argument_group("placement")
    group.add_argument(
        "--placement",
        default="linear",
        metavar="X",
        help="linear (default), random, or each rank's host: with commas, or in a file",
    )
    add_options(group, _PLACEMENT_OPTIONS)
    group.add_argument(
        "--background", metavar="FLOWS", help="a file of flows that share the network"
    )
    group.add_argument(
        "--start-unit", metavar="X", help="of its start times that have none, such as us"
    )
    command_options.declare(
        parser, default_topology="none", default_model="flow, or loggp without a topology"
    )
    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="print JSON instead of a table")
    group.add_argument("--plot", metavar="FILE", help="draw the timeline and the finish times")
    group.add_argument("--timeline", metavar="FILE", help="write a Chrome trace")
    group.add_argument("--save-ranks", metavar="FILE", help="write each rank's finish time as CSV")
    group.add_argument("--save-goal", metavar="FILE", help="write the first job as GOAL text")


def _schedules(options: argparse.Namespace) -> list[collectives.Schedule]:
    given = given_options(options, _SCHEDULE_OPTIONS)
    known = {name.replace("_", ""): name for name in collectives.algorithms()}
    names = [known.get(re.sub("[-_]", "", job.lower())) for job in options.jobs]
    schedules = []
    for job, name in zip(options.jobs, names, strict=True):
        if name is None and not Path(job).exists():
            raise InputError(f"{job} is not a file, nor one of {', '.join(known.values())}")
        schedules.append(
            collectives.read_goal(job)
            if name is None
            else call_with(getattr(collectives, name), name, given)
        )
    if given and not any(names):
        raise InputError(f"{flag(next(iter(given)))} does not apply to a GOAL file")
    return schedules


def _placement(
    text: str, jobs: list[collectives.Schedule], topology: net.Topology | None
) -> Placement:
    if text.lower() in ("linear", "random"):
        return text
    if Path(text).exists():
        hosts = read_hosts(text, topology)
    elif "," in text:
        hosts = list(map(HostFinder(topology), text.split(",")))
    else:
        raise InputError(f"--placement {text} is not linear, random, a file or a list of hosts")
    if len(hosts) != (ranks := sum(job.ranks for job in jobs)):
        raise InputError(f"{text}: it lists {len(hosts)} hosts for {ranks} ranks")
    rest = iter(hosts)
    return [[next(rest) for _ in range(job.ranks)] for job in jobs]


def _as_json(result: collectives.Result) -> str:
    summary = {
        "makespan": None if math.isnan(result.makespan) else result.makespan,
        "counters": result.counters,
        "network": result.network.counters,
        "jobs": json_rows(result.jobs),
        "ranks": json_rows(result.ranks.set_index(["job", "rank"])),
    }
    return json.dumps(summary, indent=2)


def _run(options: argparse.Namespace) -> None:
    inputs = (*options.jobs, options.placement, options.background, options.topology)
    check_outputs(inputs, (options.timeline, options.save_ranks, options.save_goal), options.plot)
    jobs = _schedules(options)
    topology = command_options.topology(options) if command_options.has_topology(options) else None
    model = command_options.model(options, "loggp" if topology is None else "flow")
    placement = _placement(options.placement, jobs, topology)
    if options.save_goal:
        collectives.write_goal(jobs[0], options.save_goal)
    result = collectives.replay(
        jobs,
        topology,
        model=model,
        placement=placement,
        background=options.background
        and net.read_flows(options.background, start_unit=options.start_unit),
        timeline=True if options.timeline else None,
        **given_options(options, _PLACEMENT_OPTIONS),
        **command_options.run_arguments(options),
    )
    setting = f"{model}" if topology is None else f"{topology}\n{model}"
    print(_as_json(result) if options.json else f"{setting}\n{result}")
    if options.save_ranks:
        write_csv(result.ranks, options.save_ranks)
    if options.plot:
        save_plots(result.plot, ("timeline", "finish")[result.timeline is None :], options.plot)
    if options.timeline:
        result.write_timeline(options.timeline)
