"""What all resources share."""

import reprlib
from collections.abc import Callable, MutableSequence
from types import GenericAlias
from typing import Any, ClassVar

from tickwise import _native
from tickwise._processes import Get, Put, ResourceCore
from tickwise.core import BoundClass
from tickwise.core.arguments import Quantity, instance, period
from tickwise.core.errors import InputError
from tickwise.kernel.simulation import Simulation
from tickwise.kernel.statistics import Statistics, statistics_of

__all__ = ["BaseResource", "Get", "Put"]


def require_number(value: object, what: str) -> None:
    if isinstance(value, str | bytes) or not hasattr(value, "__float__"):
        raise InputError(f"{what} must be a number, got {reprlib.repr(value)}")


class BaseResource(ResourceCore):
    """A queue of puts and a queue of gets.

    A subclass says in `_do_put(event)` and `_do_get(event)` whether one can be served, by calling
    `event.succeed()`, and returns True to have the next in the queue tried as well.

    Args:
        env: The simulation.
        capacity: How much it holds.
        name: For statistics, timelines and deadlock errors.
        warm_up: Replaces the simulation's.
    """

    PutQueue: ClassVar[Callable[[], MutableSequence[Any]]] = list
    GetQueue: ClassVar[Callable[[], MutableSequence[Any]]] = list
    _has_requests = False

    name: str | None = None
    put: Any = BoundClass(Put)
    get: Any = BoundClass(Get)
    __class_getitem__: Any = classmethod(GenericAlias)

    def __init__(
        self,
        env: Simulation,
        capacity: float,
        *,
        name: str | None = None,
        warm_up: Quantity | None = None,
    ) -> None:
        instance(env, Simulation, "the first argument")
        require_number(capacity, "capacity")
        if name is not None:
            self.name = instance(name, str, "name")
        self.__fallback_name = env._numbered(type(self).__name__)
        measure_from = env._default_warm_up if warm_up is None else period(warm_up, "warm_up")
        super().__init__(env, capacity, measure_from, self._label.encode(errors="replace"))
        self.put_queue = type(self).PutQueue()
        self.get_queue = type(self).GetQueue()

    @property
    def capacity(self) -> float:
        """It can be changed, also to 0. Lowering it takes nothing from those who hold it."""
        return self._capacity

    @capacity.setter
    def capacity(self, capacity: float) -> None:
        require_number(capacity, "capacity")
        self._capacity = capacity
        waiting = None
        while waiting != (waiting := len(self.put_queue)):
            self._trigger_put(None)

    def stats(self) -> Statistics:
        """Utilization, queue length and waits, from the end of the warm-up until now."""
        return statistics_of(self, self._label, has_requests=self._has_requests)

    def reset_stats(self) -> None:
        """End the warm-up now."""
        _native.reset_statistics_of(self)

    @property
    def _label(self) -> str:
        return self.__fallback_name if self.name is None else str(self.name)

    def _do_put(self, event: Any) -> bool | None:
        raise NotImplementedError(f"{type(self).__name__} must define _do_put")

    def _do_get(self, event: Any) -> bool | None:
        raise NotImplementedError(f"{type(self).__name__} must define _do_get")


def positive(capacity: float) -> float:
    require_number(capacity, "capacity")
    if not capacity > 0:
        raise InputError(f'"capacity" must be > 0, got {capacity}')
    return capacity
