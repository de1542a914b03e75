"""Units, errors, distributions, and the reading of tables.

The names here are those that models import from `simpy.core`.
"""

import importlib
import math
from types import MethodType
from typing import Any

from tickwise.core.errors import EmptySchedule, StopSimulation

Infinity = math.inf
SimTime = int | float


class BoundClass:
    """Makes a class a method: with `put = BoundClass(Put)`, `owner.put(x)` is `Put(owner, x)`."""

    def __init__(self, cls: type) -> None:
        self.cls = cls

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self.cls if instance is None else MethodType(self.cls, instance)

    @staticmethod
    def bind_early(instance: object) -> None:
        """Bind them once, rather than at each use."""
        for name, member in vars(type(instance)).items():
            if isinstance(member, BoundClass):
                setattr(instance, name, member.__get__(instance))


def __getattr__(name: str) -> Any:
    """The names that belong to the layer above."""
    if name in ("Environment", "Simulation"):
        return importlib.import_module("tickwise").Simulation
    if name in (
        "Event",
        "Timeout",
        "Process",
        "AllOf",
        "AnyOf",
        "URGENT",
        "NORMAL",
        "EventPriority",
        "ProcessGenerator",
    ):
        return getattr(importlib.import_module("tickwise.events"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = ["BoundClass", "EmptySchedule", "Infinity", "SimTime", "StopSimulation"]
