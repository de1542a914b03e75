"""Queueing networks: describe one once, then simulate it, solve it, or sample its paths."""

from tickwise.queueing.arrivals import Arrivals, Schedule
from tickwise.queueing.attachment import Departure, Stations, attach
from tickwise.queueing.engines import MarkovChain, markov_chain, simulate, solve
from tickwise.queueing.jmt import read_jmt
from tickwise.queueing.logs import Log, read_log
from tickwise.queueing.network import Network
from tickwise.queueing.paths import Path, Paths, random_networks, sample_path, sample_paths
from tickwise.queueing.policies import (
    FastestService,
    IdleQueue,
    RoundRobin,
    ShortestDelay,
    ShortestQueue,
    ShortestResponseTime,
    TwoPools,
)
from tickwise.queueing.result import Result

__all__ = [
    "Arrivals",
    "Departure",
    "FastestService",
    "IdleQueue",
    "Log",
    "MarkovChain",
    "Network",
    "Path",
    "Paths",
    "Result",
    "RoundRobin",
    "Schedule",
    "ShortestDelay",
    "ShortestQueue",
    "ShortestResponseTime",
    "Stations",
    "TwoPools",
    "attach",
    "markov_chain",
    "random_networks",
    "read_jmt",
    "read_log",
    "sample_path",
    "sample_paths",
    "simulate",
    "solve",
]
