"""Tickwise: know how a system will perform before you build it."""

from tickwise import _native, collectives, core, events, exceptions, net, queueing, resources, util
from tickwise.core.distributions import (
    MAP,
    MMPP,
    Deterministic,
    Distribution,
    Empirical,
    Erlang,
    Exponential,
    Gamma,
    HyperExponential,
    LogNormal,
    Pareto,
    PhaseType,
    PiecewiseLinear,
    Trace,
    Uniform,
    Weibull,
)
from tickwise.core.errors import DeadlockError, Error, InputError, ProcessError, TimeOverflowError
from tickwise.core.fitting import fit
from tickwise.events import AllOf, AnyOf, Event, Process, Timeout
from tickwise.exceptions import Interrupt, SimPyException
from tickwise.kernel.simulation import Simulation
from tickwise.resources.container import Container
from tickwise.resources.resource import PreemptiveResource, PriorityResource, Resource
from tickwise.resources.store import FilterStore, PriorityItem, PriorityStore, Store

Environment = Simulation

__version__: str = _native.version

__all__ = [
    "MAP",
    "MMPP",
    "AllOf",
    "AnyOf",
    "Container",
    "DeadlockError",
    "Deterministic",
    "Distribution",
    "Empirical",
    "Environment",
    "Erlang",
    "Error",
    "Event",
    "Exponential",
    "FilterStore",
    "Gamma",
    "HyperExponential",
    "InputError",
    "Interrupt",
    "LogNormal",
    "Pareto",
    "PhaseType",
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
    "Trace",
    "Uniform",
    "Weibull",
    "collectives",
    "core",
    "events",
    "exceptions",
    "fit",
    "net",
    "queueing",
    "resources",
    "util",
]
