"""Tickwise: know how a system will perform before you build it."""

from tickwise import _native, net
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
from tickwise.core.errors import DeadlockError, Error, InputError, TimeOverflowError

__version__: str = _native.version

__all__ = [
    "DeadlockError",
    "Deterministic",
    "Distribution",
    "Erlang",
    "Error",
    "Exponential",
    "HyperExponential",
    "InputError",
    "LogNormal",
    "Pareto",
    "PiecewiseLinear",
    "TimeOverflowError",
    "Uniform",
    "net",
]
