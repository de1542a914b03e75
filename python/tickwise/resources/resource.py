"""Servers that processes request and release."""

from typing import Any

from tickwise._processes import PriorityRequest, Release, Request, ResourceCore
from tickwise.core.arguments import Quantity
from tickwise.kernel.simulation import Simulation
from tickwise.kernel.values import Preempted, SortedQueue
from tickwise.resources.base import BaseResource, positive

__all__ = [
    "Preempted",
    "PreemptiveResource",
    "PriorityRequest",
    "PriorityResource",
    "Release",
    "Request",
    "Resource",
    "SortedQueue",
]


class Resource(BaseResource):
    """`capacity` servers, taken first come, first served.

    Attributes:
        users: The requests that hold a server.
        count: How many those are.
        queue: The requests that wait.
    """

    _has_requests = True
    _do_put = ResourceCore._core_seat
    _do_get = ResourceCore._core_unseat

    request = ResourceCore._core_request
    release = ResourceCore._core_release
    users: list[Any] = ResourceCore._core_holdings
    count: int = ResourceCore._core_count
    queue: list[Any] = ResourceCore.put_queue

    def __init__(
        self,
        env: Simulation,
        capacity: float = 1,
        *,
        name: str | None = None,
        warm_up: Quantity | None = None,
    ) -> None:
        super().__init__(env, positive(capacity), name=name, warm_up=warm_up)


class PriorityResource(Resource):
    """Servers that go to the waiting request with the lowest `priority`."""

    PutQueue = SortedQueue
    request = ResourceCore._core_priority_request


class PreemptiveResource(PriorityResource):
    """A request takes the server of a user with a higher number, whose process is interrupted."""

    _do_put = ResourceCore._core_preempt_and_seat
