"""Items that some processes put and others get."""

import math
from typing import Any, NamedTuple

from tickwise._processes import FilterStoreGet, ResourceCore, StoreGet, StorePut
from tickwise.core.arguments import Quantity
from tickwise.kernel.simulation import Simulation
from tickwise.resources.base import BaseResource, positive

__all__ = [
    "FilterStore",
    "FilterStoreGet",
    "PriorityItem",
    "PriorityStore",
    "Store",
    "StoreGet",
    "StorePut",
]


class Store(BaseResource):
    """Up to `capacity` items, first in, first out. `items` is the list of them."""

    _do_put = ResourceCore._core_stock
    _do_get = ResourceCore._core_hand_out

    put = ResourceCore._core_put_item
    get = ResourceCore._core_get_item
    items: list[Any] = ResourceCore._core_holdings

    def __init__(
        self,
        env: Simulation,
        capacity: float = math.inf,
        *,
        name: str | None = None,
        warm_up: Quantity | None = None,
    ) -> None:
        super().__init__(env, positive(capacity), name=name, warm_up=warm_up)


class FilterStore(Store):
    """`get(filter)` takes the first item that passes. Later gets may overtake one that waits."""

    _do_get = ResourceCore._core_hand_out_matching
    get = ResourceCore._core_get_matching


class PriorityItem(NamedTuple):
    """Gives a priority to an item that cannot be compared."""

    priority: Any
    item: Any

    def __lt__(self, other: tuple[Any, ...]) -> Any:
        return self.priority < other[0]


class PriorityStore(Store):
    """Gives its least item first. `items` is a heap."""

    _do_put = ResourceCore._core_stock_heap
    _do_get = ResourceCore._core_hand_out_least
