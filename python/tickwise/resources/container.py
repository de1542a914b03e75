"""An amount of something without identity, such as fuel."""

import math

from tickwise._processes import ContainerGet, ContainerPut, ResourceCore
from tickwise.core.arguments import Quantity
from tickwise.core.errors import InputError
from tickwise.kernel.simulation import Simulation
from tickwise.resources.base import BaseResource, positive, require_number

__all__ = ["Container", "ContainerAmount", "ContainerGet", "ContainerPut"]

ContainerAmount = int | float


class Container(BaseResource):
    """Holds `init` at first, and up to `capacity`. Each queue is served strictly in order."""

    _do_put = ResourceCore._core_fill
    _do_get = ResourceCore._core_drain
    _level: float = ResourceCore._core_level

    put = ResourceCore._core_put_amount
    get = ResourceCore._core_get_amount

    def __init__(
        self,
        env: Simulation,
        capacity: float = math.inf,
        init: float = 0,
        *,
        name: str | None = None,
        warm_up: Quantity | None = None,
    ) -> None:
        require_number(init, "init")
        if not 0 <= init <= positive(capacity):
            raise InputError(f'"init" must be >= 0 and <= the capacity of {capacity}, got {init}')
        super().__init__(env, capacity, name=name, warm_up=warm_up)
        self._level = init

    @property
    def level(self) -> float:
        return self._level
