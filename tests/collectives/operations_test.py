"""Times on an idle network against closed forms."""

import math
import pickle

import pytest

import allreduce_ratios
import tickwise as tw
from tickwise import collectives, net

LATENCY, RATE = 2e-6, 12.5e9
SIZE = 27_720 * 16  # divides evenly
ANY_COUNT, POWERS = (2, 3, 5, 8, 12), (2, 8, 16)


def rounds(n):
    return math.ceil(math.log2(n))


# For each: the rank counts, and the latencies and the sizes that follow one another.
FORMS = {
    ("allreduce", "ring"): (ANY_COUNT, lambda n: (2 * (n - 1), 2 * (n - 1) / n)),
    ("allreduce", "recursive_doubling"): (POWERS, lambda n: (rounds(n), rounds(n))),
    ("allreduce", "rabenseifner"): (POWERS, lambda n: (2 * rounds(n), 2 * (n - 1) / n)),
    ("broadcast", "binomial"): (ANY_COUNT, lambda n: (rounds(n), rounds(n))),
    ("broadcast", "linear"): (ANY_COUNT, lambda n: (1, n - 1)),
    ("reduce", "binomial"): (POWERS, lambda n: (rounds(n), rounds(n))),
    ("reduce", "linear"): (ANY_COUNT, lambda n: (1, n - 1)),
    ("scatter", "binomial"): (ANY_COUNT, lambda n: (rounds(n), n - 1)),
    ("scatter", "linear"): (ANY_COUNT, lambda n: (1, n - 1)),
    ("gather", "binomial"): (POWERS, lambda n: (rounds(n), n - 1)),
    ("gather", "linear"): (ANY_COUNT, lambda n: (1, n - 1)),
    ("allgather", "ring"): (ANY_COUNT, lambda n: (n - 1, n - 1)),
    ("allgather", "recursive_doubling"): (POWERS, lambda n: (rounds(n), n - 1)),
    ("allgather", "bruck"): (ANY_COUNT, lambda n: (rounds(n), n - 1)),
    ("reduce_scatter", "ring"): (ANY_COUNT, lambda n: (n - 1, n - 1)),
    ("reduce_scatter", "recursive_halving"): (POWERS, lambda n: (rounds(n), n - 1)),
    ("reduce_scatter", "pairwise"): (ANY_COUNT, lambda n: (n - 1, n - 1)),
    ("all_to_all", "pairwise"): (ANY_COUNT, lambda n: (n - 1, n - 1)),
    ("all_to_all", "bruck"): (ANY_COUNT, lambda n: (rounds(n), sum(map(int.bit_count, range(n))))),
    ("all_to_all", "linear"): (ANY_COUNT, lambda n: (1, n - 1)),
    ("barrier", "dissemination"): (ANY_COUNT, lambda n: (rounds(n), 0)),
    ("scan", "recursive_doubling"): (POWERS, lambda n: (rounds(n), rounds(n))),
    ("scan", "linear"): (ANY_COUNT, lambda n: (n - 1, n - 1)),
}
ALL = [(name, it) for name, algorithms in collectives.algorithms().items() for it in algorithms]


def schedule_of(name, algorithm, ranks, **options):
    size = () if name == "barrier" else (SIZE,)
    return getattr(collectives, name)(ranks, *size, algorithm=algorithm, **options)


@pytest.mark.parametrize(("name", "algorithm"), ALL)
def test_times_equal_the_closed_forms(name, algorithm):
    counts, form = FORMS[name, algorithm]
    for ranks in counts:
        latencies, sizes = form(ranks)
        makespan = collectives.replay(schedule_of(name, algorithm, ranks), net.star(16)).makespan
        assert makespan == pytest.approx(latencies * LATENCY + sizes * SIZE / RATE, rel=1e-9)
    assert collectives.replay(schedule_of(name, algorithm, 1), net.star(16)).makespan == 0


@pytest.mark.parametrize(("name", "algorithm"), ALL)
def test_goal_text_gives_the_same_times(name, algorithm):
    schedule = schedule_of(name, algorithm, 11, repeats=2)
    written = collectives.parse_goal(schedule.to_goal())
    for topology in (None, net.fat_tree(4)):
        results = (collectives.replay(it, topology).ranks for it in (schedule, written))
        assert next(results).equals(next(results))


@pytest.mark.parametrize("name", collectives.algorithms())
def test_the_default_is_the_first_listed(name):
    assert (
        getattr(collectives, name).__kwdefaults__["algorithm"] == collectives.algorithms()[name][0]
    )


def test_reductions_take_their_time():
    def makespan(**options):
        return collectives.replay(collectives.allreduce(4, "4MB", **options), net.star(4)).makespan

    assert makespan(reduction="1ns/B") - makespan() == pytest.approx(3e-3)
    assert makespan(repeats=3) == pytest.approx(3 * makespan())


def test_blocks_may_differ():
    schedule = collectives.gather(3, ["9MB", "1MB", "2MB"], algorithm="linear")
    assert collectives.replay(schedule, net.star(3)).makespan == pytest.approx(LATENCY + 3e6 / RATE)
    assert pickle.loads(pickle.dumps(schedule)) == schedule


def test_large_messages_take_as_long_in_packets_as_in_flows():
    schedule = collectives.allreduce(16, "16MB")
    packets, fluid = (
        collectives.replay(schedule, net.fat_tree(4), model=model).makespan
        for model in (
            net.PacketModel(transport="lossless", routing="deterministic"),
            net.FlowModel(routing="deterministic"),
        )
    )
    assert packets == pytest.approx(fluid, rel=0.05)


def test_a_huge_ring_is_never_written_out():
    schedule = collectives.allreduce(16_384, "1GB")
    assert collectives.replay(schedule, until="1ms").counters["unfinished"] == 16_384
    with pytest.raises(tw.InputError, match="larger than the limit"):
        schedule.to_goal()


def test_the_scenario_is_near_the_published_ratios_at_both_ends():
    table = allreduce_ratios.table("lossless", [8, 64], [2**14, 2**22], "100Gbps")
    ours, published = (table.xs(it, axis=1, level=1).to_numpy() for it in ("ours", "published"))
    assert ours == pytest.approx(published, rel=0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: collectives.allreduce(0, 1), "ranks must be from 1"),
        (lambda: collectives.allreduce(4, "1us"), "size must be a size"),
        (lambda: collectives.allreduce(4, 1, algorithm="tree"), "one of ring, recursive_doubling"),
        (lambda: collectives.allreduce(4, 1, reduction=1), "reduction needs a unit"),
        (lambda: collectives.gather(4, [1, 2]), "2 sizes for 4 ranks"),
        (lambda: collectives.broadcast(4, 1, root=4), "root must be from 0 to 3"),
        (lambda: collectives.allgather(10**6, 2**50), "more than 2"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(tw.InputError, match=message):
        call()
