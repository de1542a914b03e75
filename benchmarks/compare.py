"""Times Tickwise beside its peers, and prints the ratios. `./dev bench` builds it and runs it."""

import argparse
import json
import os
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial

import beside_queueing_peers as queues
import beside_simgrid
import beside_simpy
import binaries
from beside_ns3 import Experiment
from tickwise import net

Sample = Callable[[], tuple[float, float]]
"""Times the two contenders, one straight after the other, and returns their rates."""


@dataclass(frozen=True)
class Row:
    work: str
    against: str
    ours: float
    theirs: float
    ratio: float
    lowest: float
    highest: float


def hold(pending: int, steps: str) -> tuple[float, float]:
    figures = binaries.run("bench_hold", pending=pending, steps=steps, events=4e6)
    return figures["events_per_second"], figures["heap_events_per_second"]


def two_threads(binary: str, figure: str, **options: object) -> tuple[float, float]:
    two, one = (binaries.run(binary, threads=threads, **options)[figure] for threads in (2, 1))
    return two, one


def packet_hops() -> tuple[float, float]:
    """Ours includes building the model and the tables. That of ns-3 is its event loop alone.

    The flows are short because ns-3 slows down in long loss recoveries.
    """
    topology = net.fat_tree(k=8, bandwidth="10Gbps", latency="1us")
    experiment = Experiment(topology, net.permutation_flows(topology, size="500kB"))
    started = time.perf_counter()
    result = experiment.on_tickwise()
    ours = result.counters["packet_hops"] / (time.perf_counter() - started)
    return ours, experiment.on_ns3(until=1)["hops_per_second"]


def contests() -> Iterator[tuple[str, str, Sample]]:
    holds = [(pending, "exponential") for pending in (4, 1_000, 100_000, 1_000_000)]
    holds += [
        (n, steps) for steps in ("ties", "two-scales", "heavy-tail") for n in (1_000, 100_000)
    ]
    for pending, steps in holds:
        work = f"hold, {steps}, {pending:,} pending"
        yield work, "std::priority_queue", partial(hold, pending, steps)
    yield "packets, 128 hosts, from Python", "ns-3", packet_hops
    for k, pattern, each, in_flight in (
        (8, "permutations", 2_000, 1),
        (16, "permutations", 250, 1),
        (8, "random", 1_000, 1),
        (16, "random", 50, 1),
        (8, "all-to-all", 1_016, 1),
        (8, "all-to-all", 127, 8),
        (8, "all-to-all", 127, 127),
    ):
        work = f"flows, {pattern}, {k**3 // 4:,} hosts x {in_flight}"
        yield work, "SimGrid", partial(beside_simgrid.contest, k, pattern, each, in_flight)
    for work, model, customers in (
        ("M/M/1", beside_simpy.two_processes, 500_000),
        ("100,000 users", beside_simpy.many_processes, 500_000),
        ("preemption", beside_simpy.preemption, 100_000),
    ):
        yield f"Python processes, {work}", "SimPy", partial(beside_simpy.contest, model, customers)
    for work, name in (
        ("M/M/1", "mm1"),
        ("closed cycle", "cycle"),
        ("lognormal cycle", "lognormal"),
    ):
        yield f"queueing, {work}", "LINE's LDES", partial(queues.simulation, name)
    for population, states in ((5, 175_616), (7, 1_728_000)):
        yield f"queueing, chain of {states:,} states", "Storm", partial(queues.chain, population)
    for engine in ("ctmc", "kernel"):
        yield f"queueing, 1,000 stations, {engine}", "4 stations", partial(queues.steps, engine)
    if (os.cpu_count() or 1) > 1:
        for entities, end in ((1_024, 4_000), (100_000, 100)):
            phold = partial(
                two_threads, "bench_phold", "events_per_second", entities=entities, end=end
            )
            yield f"PHOLD, {entities:,} entities, 2 threads", "1 thread", phold
        for k, size in ((8, 2e7), (16, 2e6)):
            packets = partial(two_threads, "bench_packet", "hops_per_second", k=k, size=size)
            yield f"packets, {k**3 // 4:,} hosts, 2 threads", "1 thread", packets


def time_contest(work: str, against: str, sample: Sample, repeats: int) -> Row:
    samples = [sample() for _ in range(repeats)]
    ratios = [ours / theirs for ours, theirs in samples]
    ours, theirs = map(statistics.median, zip(*samples, strict=True))
    return Row(work, against, ours, theirs, statistics.median(ratios), min(ratios), max(ratios))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="time the rows that contain this text")
    parser.add_argument("--repeats", type=int, default=3, help="samples a row (default 3)")
    parser.add_argument("--json", action="store_true", help="print a JSON object a row")
    options = parser.parse_args()
    for work, against, sample in contests():
        if options.only.lower() in work.lower():
            row = time_contest(work, against, sample, max(options.repeats, 1))
            text = (
                f"{work:<38}{row.ours / 1e6:7.3g} M/s  against {against:<20}{row.theirs / 1e6:8.3g}"
                f" M/s {row.ratio:7.2f}x  ({row.lowest:.2f} to {row.highest:.2f})"
            )
            print(json.dumps(asdict(row)) if options.json else text, flush=True)


if __name__ == "__main__":
    main()
