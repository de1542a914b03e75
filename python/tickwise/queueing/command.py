"""`tickwise queue`. Its options are the arguments of `simulate`, under the same names."""

import argparse
import json
import re

from tickwise import queueing
from tickwise.core.commands import check_outputs, flag, json_rows, number_or_text, save_plots
from tickwise.core.errors import InputError, located
from tickwise.core.files import write_csv
from tickwise.queueing.plots import kinds_of

_OPTIONS = {
    "precision": "the relative half-width of each class's response time (default 0.02)",
    "completions": "run for so many services, such as 1e7",
    "until": "run to this simulated time",
    "window": "report period by period",
    "warm_up": "the time to leave out (default: found from the run)",
    "replications": "independent runs (default 1)",
    "seed": "(default 0)",
    "threads": "for the replications (default: all cores); it never changes the result",
    "engine": "recursion, ctmc or kernel (default: the fastest that is exact)",
}
_TABLES = ("stations", "classes")


def declare(parser: argparse.ArgumentParser) -> None:
    parser.description = "Simulate or solve a JMT model, and print its stations and classes."
    parser.set_defaults(run=_run)
    parser.add_argument("model", metavar="MODEL", help="a .jsimg, .jsimw or .jsim file")
    parser.add_argument("--solve", action="store_true", help="solve it exactly instead")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME.KEY=X",
        help="change a station or class first, as in cpu.servers=4, cpu.speed=2, cpu.capacity=none "
        "or users.population=50",
    )
    simulation = parser.add_argument_group("simulation")
    for name, text in _OPTIONS.items():
        simulation.add_argument(flag(name), metavar="X", help=text, type=number_or_text)
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true", help="print JSON instead of tables")
    output.add_argument("--plot", metavar="FILE", help="draw utilization, response and the network")
    for table in _TABLES:
        output.add_argument(f"--save-{table}", metavar="FILE", help=f"write the {table} as CSV")


def _changed(model: queueing.Network, setting: str) -> queueing.Network:
    place, _, value = setting.rpartition("=")
    name, _, key = place.rpartition(".")
    with located(f"--set {setting}"):
        if not name:
            raise InputError("write it as NAME.KEY=VALUE")
        is_class = name in model.classes and (
            key in ("population", "priority") or name not in model.stations
        )
        edit = model.with_class if is_class else model.with_station
        return edit(name, **{key: None if value.lower() == "none" else number_or_text(value)})


def _as_json(result: queueing.Result) -> str:
    fields = ("exact", "method", "converged", "unstable", "counters", "duration", "warm_up")
    summary = {name: getattr(result, name) for name in fields} | {"notes": result.model.notes}
    return json.dumps(summary | {it: json_rows(getattr(result, it)) for it in _TABLES}, indent=2)


def _run(options: argparse.Namespace) -> None:
    values = vars(options)
    check_outputs([options.model], [values[f"save_{it}"] for it in _TABLES], options.plot)
    given = {name: values[name] for name in _OPTIONS if values[name] is not None}
    if options.solve and given:
        raise InputError(f"{flag(next(iter(given)))} does not apply to --solve")
    model = queueing.read_jmt(options.model)
    for setting in options.set:
        model = _changed(model, setting)
    try:
        result = queueing.solve(model) if options.solve else queueing.simulate(model, **given)
    except InputError as error:
        message = re.sub(rf"\b({'|'.join(_OPTIONS)})=", lambda it: flag(it[1]), str(error))
        raise InputError(f"{options.model}: {message}") from None
    print(_as_json(result) if options.json else result)
    for table in _TABLES:
        if path := values[f"save_{table}"]:
            write_csv(getattr(result, table).reset_index(), path)
    if options.plot:
        save_plots(result.plot, kinds_of(result), options.plot)
