"""What a resource's `stats()` returns."""

from __future__ import annotations

import html
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from tickwise import _native
from tickwise._native import Tally

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class QueueStatistics(Mapping[str, float]):
    """One queue after the warm-up, in seconds. As a mapping, it holds the plain numbers.

    Attributes:
        queue_length: The mean number waiting.
        waiting_time: The mean wait of those served; NaN if there were none.
        throughput: Those served in a second.
        served: How many were served.
        abandoned: How many cancelled while they waited.
        waiting: How many still wait.
        queue_lengths: The distribution over time, with `max` and `quantile(q)`.
        waits: The distribution over those served.
    """

    queue_length: float
    waiting_time: float
    throughput: float
    served: int
    abandoned: int
    waiting: int
    queue_lengths: Tally
    waits: Tally

    def _figures(self) -> dict[str, float]:
        values = ((field.name, getattr(self, field.name)) for field in fields(self))
        return {name: value for name, value in values if isinstance(value, int | float)}

    def __getitem__(self, name: str) -> float:
        return self._figures()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._figures())

    def __len__(self) -> int:
        return len(self._figures())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, QueueStatistics) or type(other) is not type(self):
            return NotImplemented
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return all(a == b or (a != a and b != b) for a, b in pairs)

    def __repr__(self) -> str:
        return "\n".join(f"{name:<14}{shown}" for name, shown in self._rows())

    def _repr_html_(self) -> str:
        rows = (f"<tr><th>{a}</th><td>{html.escape(b)}</td></tr>" for a, b in self._rows())
        return f"<table>{''.join(rows)}</table>"

    def _rows(self) -> list[tuple[str, str]]:
        return [
            (name, f"{it:{',' if isinstance(it, int) else '.6g'}}") for name, it in self.items()
        ]

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the cumulative distribution of the waits."""
        import matplotlib.pyplot as plt

        ax = plt.subplots()[1] if ax is None else ax
        shares = np.linspace(0, 1, 501)
        ax.plot([self.waits.quantile(share) for share in shares], shares)
        ax.set(xlabel="wait (s)", ylabel="share served within it", ylim=(0, 1.02))
        return ax


@dataclass(frozen=True, repr=False, eq=False)
class Statistics(QueueStatistics):
    """A resource after the warm-up. The queue is that of the requests, or of the gets.

    Attributes:
        name: The resource's.
        duration: How long was measured.
        utilization: The mean level over the mean capacity; 0 if that is unlimited.
        level: The mean of the servers in use, the items in a store, or the amount in a container.
        preemptions: How many users lost their server.
        levels: The distribution of the level over time.
        puts: The queue of those who put, for a store or a container.
    """

    name: str
    duration: float
    utilization: float
    level: float
    preemptions: int
    levels: Tally
    puts: QueueStatistics | None

    def _rows(self) -> list[tuple[str, str]]:
        rows = super()._rows()
        queue = len(fields(QueueStatistics)) - 2
        return [("name", self.name), *rows[queue:], *rows[:queue]]


def statistics_of(resource: object, name: str, *, has_requests: bool) -> Statistics:
    native = _native.statistics_of(resource)

    def figures(queue: _native.QueueStatistics) -> dict[str, Any]:
        served = round(queue.waits._weight)
        return {
            "queue_length": queue.queue_length.mean,
            "waiting_time": queue.waits.mean,
            "throughput": served / native.duration if native.duration else math.nan,
            "served": served,
            "abandoned": queue.abandoned,
            "waiting": queue.waiting,
            "queue_lengths": queue.queue_length,
            "waits": queue.waits,
        }

    return Statistics(
        name=name,
        duration=native.duration,
        utilization=native.utilization,
        level=native.level.mean,
        preemptions=native.preemptions,
        levels=native.level,
        puts=None if has_requests else QueueStatistics(**figures(native.puts)),
        **figures(native.puts if has_requests else native),
    )
