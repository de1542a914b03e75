"""Collectives: a schedule says what each rank does, and a replay times it on any network model."""

from tickwise.collectives.builder import ScheduleBuilder
from tickwise.collectives.operations import (
    algorithms,
    all_to_all,
    allgather,
    allreduce,
    barrier,
    broadcast,
    gather,
    reduce,
    reduce_scatter,
    scan,
    scatter,
)
from tickwise.collectives.result import Result
from tickwise.collectives.run import Replay, replay
from tickwise.collectives.schedule import Schedule, parse_goal, read_goal, write_goal

__all__ = [
    "Replay",
    "Result",
    "Schedule",
    "ScheduleBuilder",
    "algorithms",
    "all_to_all",
    "allgather",
    "allreduce",
    "barrier",
    "broadcast",
    "gather",
    "parse_goal",
    "read_goal",
    "reduce",
    "reduce_scatter",
    "replay",
    "scan",
    "scatter",
    "write_goal",
]
