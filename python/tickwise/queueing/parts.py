"""Hands the parts of a network to the C++ description, which checks them."""

import reprlib
from collections.abc import Mapping
from typing import Any

from tickwise import _native
from tickwise._native import Overflow
from tickwise.core.arguments import instance, number, numbers, optional_whole, sequence, whole
from tickwise.core.distributions import Distribution
from tickwise.core.errors import InputError, located
from tickwise.queueing.arguments import by_name, member_of, name_of, target_of, time_of
from tickwise.queueing.arrivals import Arrivals, Schedule
from tickwise.queueing.policies import Policy

Options = Mapping[str, Any]


def _one_or_more(values: object, what: str) -> tuple[float, ...]:
    return numbers(values if isinstance(values, tuple) else [values], what)


def _overflow(value: object) -> Overflow:
    return member_of(Overflow, value, "when_full")


def _arrivals(value: object) -> _native.Arrivals:
    if isinstance(value, Schedule):
        value = Arrivals(rate=value)
    if isinstance(value, Arrivals):
        return value._native
    return _native.Arrivals(time_of(value), None, {1: 1})


def _route(row: object) -> _native.Policy | list[tuple[str, str, float]]:
    if isinstance(row, Policy):
        return row._native
    if isinstance(row, str):
        row = {row: 1}
    if not isinstance(row, Mapping):
        raise InputError(f"it must be a dict, a name or a policy, got {reprlib.repr(row)}")
    return [(*target_of(to), number(weight, f"the entry for {to!r}")) for to, weight in row.items()]


def add_station(network: _native.QueueingNetwork, name: str, options: Options) -> None:
    with located(f'station "{name}"'):
        speeds = _one_or_more(options["speed"], "speed")
        servers = len(speeds) if options["servers"] is None else options["servers"]
        shifts = servers._native if isinstance(servers, Schedule) else None
        arguments = (
            name_of(options["discipline"], "discipline"),
            1 if shifts else whole(servers, "servers"),
            shifts,
            speeds,
            numbers(options["load_speeds"], "load_speeds"),
            optional_whole(options["capacity"], "capacity"),
            _overflow(options["when_full"]),
        )
    network.add_station(name, *arguments)


def add_region(network: _native.QueueingNetwork, name: str, options: Options) -> None:
    with located(f'region "{name}"'):
        rule = options["when_full"]
        rules = rule if isinstance(rule, Mapping) else {}
        arguments = (
            [name_of(node, "a station") for node in sequence(options["stations"], "stations")],
            optional_whole(options["capacity"], "capacity"),
            by_name(options["limits"], "limits of class", lambda limit: whole(limit, "the limit")),
            Overflow.wait if isinstance(rule, Mapping) else _overflow(rule),
            by_name(rules, "when_full for class", _overflow),
        )
    network.add_region(name, *arguments)


def add_class(network: _native.QueueingNetwork, name: str, options: Options) -> None:
    with located(f'class "{name}"'):
        priority = options["priority"]
        is_random = isinstance(priority, Distribution)
        arguments = (
            name_of(options["start"], "start") if "start" in options else "",
            whole(options.get("population", 0), "population"),
            by_name(options.get("arrivals"), "arrivals at", _arrivals),
            by_name(instance(options["service"], dict, "service"), "service at", time_of),
            by_name(options["routing"], "routing from", _route),
            0 if is_random else number(priority, "priority"),
            priority._native if is_random else None,
            by_name(options["weights"], "weights at", lambda weight: number(weight, "a weight")),
            by_name(options["patience"], "patience at", time_of),
            by_name(options["balking"], "balking at", lambda odds: numbers(odds, "it")),
            by_name(
                options["initial"], "initial jobs at", lambda jobs: whole(jobs, "their number")
            ),
        )
    network.add_class(name, *arguments)


def add(network: _native.QueueingNetwork, kind: str, name: str, options: Options) -> None:
    if kind == "station":
        add_station(network, name, options)
    elif kind == "region":
        add_region(network, name, options)
    elif kind == "join":
        network.add_join(name, optional_whole(options["quorum"], f'join "{name}": quorum'))
    elif kind in ("router", "fork"):
        (network.add_router if kind == "router" else network.add_fork)(name)
    else:
        add_class(network, name, options)
