"""Tickwise: know how a system will perform before you build it."""

from tickwise import _native, core, events, exceptions, net, resources, util
from tickwise.core.distributions import (
    Deterministic,
    Distribution,
    Erlang,
    Exponential,
    HyperExponential,
    LogNormal,
    Pareto,
    PiecewiseLinear,
    Uniform,
)
from tickwise.core.errors import DeadlockError, Error, InputError, ProcessError, TimeOverflowError
from tickwise.events import AllOf, AnyOf, Event, Process, Timeout
from tickwise.exceptions import Interrupt, SimPyException
from tickwise.kernel.simulation import Simulation
from tickwise.resources.container import Container
from tickwise.resources.resource import PreemptiveResource, PriorityResource, Resource
from tickwise.resources.store import FilterStore, PriorityItem, PriorityStore, Store

Environment = Simulation

__version__: str = _native.version

__all__ = [
    "AllOf",
    "AnyOf",
    "Container",
    "DeadlockError",
    "Deterministic",
    "Distribution",
    "Environment",
    "Erlang",
    "Error",
    "Event",
    "Exponential",
    "FilterStore",
    "HyperExponential",
    "InputError",
    "Interrupt",
    "LogNormal",
    "Pareto",
    "PiecewiseLinear",
    "PreemptiveResource",
    "PriorityItem",
    "PriorityResource",
    "PriorityStore",
    "Process",
    "ProcessError",
    "Resource",
    "SimPyException",
    "Simulation",
    "Store",
    "TimeOverflowError",
    "Timeout",
    "Uniform",
    "core",
    "events",
    "exceptions",
    "net",
    "resources",
    "util",
]
