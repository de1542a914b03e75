"""JMT's distributions, by their own parameters."""

import math
from collections.abc import Callable

from tickwise.core import distributions as laws
from tickwise.core.errors import InputError
from tickwise.core.xml import NotModelledError
from tickwise.queueing.jmt.elements import Parameter

_BY_NUMBERS: dict[str, Callable[..., laws.Distribution]] = {
    "Exponential": lambda rate: laws.Exponential(rate=rate),
    "DeterministicDistr": laws.Deterministic,
    "Erlang": lambda rate, phases: laws.Erlang(mean=phases / rate, phases=phases),
    "Uniform": lambda low, high: laws.Uniform(low=low, high=high),
    "GammaDistr": lambda shape, scale: laws.Gamma(mean=shape * scale, scv=1 / shape),
    "Pareto": lambda shape, least: laws.Pareto(mean=shape * least / abs(shape - 1), shape=shape),
    "Weibull": lambda scale, shape: laws.Weibull(
        mean=scale * math.gamma(1 + 1 / shape), shape=shape
    ),
    "Lognormal": lambda mu, sigma: laws.LogNormal(
        mean=math.exp(mu + sigma**2 / 2), scv=math.expm1(sigma**2)
    ),
    "HyperExp": lambda p, first, second: laws.PhaseType(
        initial=[p, 1 - p], generator=[[-first, 0], [0, -second]]
    ),
    "CoxianDistr": lambda first, second, p_end: laws.PhaseType(
        initial=[1, 0], generator=[[-first, first * (1 - p_end)], [0, -second]]
    ),
    "MMPP2Distr": lambda first, second, leave, come_back: laws.MMPP(
        rates=[first, second], switching=[[0, leave], [come_back, 0]]
    ),
}


def _matrix(parameter: Parameter) -> list[list[float]]:
    return [[entry.number for entry in row.items] for row in parameter.items]


def distribution_of(strategy: Parameter) -> laws.Distribution | None:
    """None if the class is disabled there. It also reads a `Reneging`."""
    if strategy.kind == "DisabledServiceTimeStrategy" or strategy.text == "null":
        return None
    if strategy.kind == "ZeroServiceTimeStrategy":
        return laws.Deterministic(0)
    if strategy.kind not in ("ServiceTimeStrategy", "Reneging"):
        raise NotModelledError(f"JMT's {strategy.kind}")
    law, parameters = strategy.unpack(2)
    if law.kind == "MAPDistr":
        d0, d1 = map(_matrix, parameters.unpack(2))
        return laws.MAP(d0=d0, d1=d1)
    if law.kind == "PhaseTypeDistr":
        initial, generator = map(_matrix, parameters.unpack(2))
        return laws.PhaseType(initial=[it for row in initial for it in row], generator=generator)
    if law.kind not in _BY_NUMBERS:
        raise NotModelledError(f"JMT's {law.kind} distribution")
    values = [it.number for it in parameters.items]
    try:
        return _BY_NUMBERS[law.kind](*values)
    except InputError:
        raise
    except ArithmeticError, TypeError, ValueError:
        raise InputError(f"{law.kind} cannot have the parameters {values}") from None
