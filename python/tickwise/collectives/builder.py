"""Makes a schedule step by step."""

import reprlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from tickwise import _native
from tickwise.collectives.schedule import KINDS, Schedule, StoredSchedule
from tickwise.core.arguments import Quantity, byte_count, period, sequence, whole
from tickwise.core.errors import InputError


@dataclass(frozen=True, slots=True)
class Step:
    rank: int
    number: int
    builder: ScheduleBuilder = field(repr=False)


After = Step | Iterable[Step] | None


class ScheduleBuilder:
    """Each call adds a step to a rank, and returns it for the `after` of later steps of that rank.

    Steps with nothing to wait for are all ready at time 0. Those on one `cpu` take turns.
    """

    def __init__(self, ranks: int) -> None:
        self.ranks = whole(ranks, "ranks")
        if not 1 <= self.ranks <= _native.MAX_RANKS:
            raise InputError(f"ranks must be from 1 to {_native.MAX_RANKS}, got {ranks}")
        self._native = _native.ScheduleBuilder(self.ranks)

    def send(
        self,
        rank: int,
        destination: int,
        size: Quantity,
        *,
        tag: int = 0,
        after: After = None,
        cpu: int = 0,
        nic: int = 0,
    ) -> Step:
        peer = whole(destination, "destination")
        return self._add(
            "send", rank, after, cpu, nic, byte_count(size, "size"), 0, peer, whole(tag, "tag")
        )

    def receive(
        self,
        rank: int,
        source: int | None,
        size: Quantity = 0,
        *,
        tag: int | None = 0,
        after: After = None,
        cpu: int = 0,
    ) -> Step:
        """A `source` or `tag` of None takes any. It is the sender's size that counts."""
        peer = _native.ANY if source is None else whole(source, "source")
        tag = _native.ANY if tag is None else whole(tag, "tag")
        return self._add("receive", rank, after, cpu, 0, byte_count(size, "size"), 0, peer, tag)

    def compute(self, rank: int, time: Quantity, *, after: After = None, cpu: int = 0) -> Step:
        return self._add("compute", rank, after, cpu, 0, 0, period(time, "time"), 0, 0)

    def build(self) -> Schedule:
        """The steps so far."""
        return StoredSchedule(self._native.build())

    def _add(
        self,
        kind: str,
        rank: int,
        after: After,
        cpu: int,
        nic: int,
        size: int,
        time: float,
        peer: int,
        tag: int,
    ) -> Step:
        if (rank := whole(rank, "rank")) >= self.ranks:
            raise InputError(f"rank must be from 0 to {self.ranks - 1}, got {rank}")
        steps = (
            []
            if after is None
            else [after]
            if isinstance(after, Step)
            else sequence(after, "after")
        )
        for step in steps:
            if not isinstance(step, Step) or step.builder is not self or step.rank != rank:
                raise InputError(
                    f"after must be steps of rank {rank} of this builder, got {reprlib.repr(step)}"
                )
        cpu, nic = whole(cpu, "cpu", bits=8), whole(nic, "nic", bits=8)
        earlier = [step.number for step in steps]
        number = self._native.add(rank, KINDS.index(kind), size, time, peer, tag, cpu, nic, earlier)
        return Step(rank, number, self)
