import json
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

import tickwise as tw
from tickwise.resources import base


def visit(sim, resource, arrival, service, log=None, **options):
    yield sim.timeout(arrival)
    with resource.request(**options) as turn:
        try:
            yield turn
            yield sim.timeout(service)
        except tw.Interrupt as interrupt:
            log.append((sim.now, interrupt.cause.usage_since))


def test_statistics_by_hand():
    sim = tw.Simulation()
    desk = tw.Resource(sim, 2, name="<desk>")
    for arrival, service in [(0, 4), (0, 2), (1, 5), (1, 4)]:
        sim.process(visit(sim, desk, arrival, service))
    sim.run()
    stats = desk.stats()
    assert dict(stats) == pytest.approx(
        {
            "duration": 8,
            "utilization": 15 / 16,
            "level": 15 / 8,
            "queue_length": 0.5,
            "waiting_time": 1,
            "throughput": 0.5,
            "served": 4,
            "abandoned": 0,
            "waiting": 0,
            "preemptions": 0,
        }
    )
    assert (stats.waits.max, stats.waits.quantile(0.75), stats.queue_lengths.max) == (3, 1, 2)
    assert pickle.loads(pickle.dumps(stats)) == stats
    assert "utilization   0.9375" in repr(stats)
    assert "&lt;desk&gt;" in stats._repr_html_()
    assert stats.plot().lines[0].get_xdata()[-1] == 3


@pytest.mark.parametrize("how", ["simulation", "resource", "reset one", "reset all"])
def test_the_warm_up_is_left_out(how):
    sim = tw.Simulation(initial_time=100, warm_up=10 if how == "simulation" else 0)
    desk = tw.Resource(sim, warm_up="10s" if how == "resource" else None)
    turn = desk.request()
    sim.timeout(15).callbacks.append(lambda _: desk.release(turn))
    sim.run(until=110)
    if how.startswith("reset"):
        (desk if how == "reset one" else sim).reset_stats()
    sim.run(until=120)
    stats = desk.stats()
    assert (stats.utilization, stats.duration, stats.served) == (0.5, 10, 0)
    assert math.isnan(stats.waiting_time)


def test_a_reset_ends_the_warm_up_of_the_resources_that_exist():
    sim = tw.Simulation(warm_up=100)
    early = tw.Resource(sim)
    sim.peek()
    early.request()
    sim.reset_stats()
    late = tw.Resource(sim, warm_up=20)
    assert math.isnan(late.stats().utilization)
    sim.run(until=50)
    assert (early.stats().duration, early.stats().utilization, late.stats().duration) == (50, 1, 30)


def test_utilization_follows_the_capacity():
    sim = tw.Simulation()
    desk = tw.Resource(sim, 2)
    sim.process(visit(sim, desk, 0, 10))
    sim.process(visit(sim, desk, 15, 10))
    for until, capacity in [(10, 0), (20, 1), (30, 1)]:
        sim.run(until)
        desk.capacity = capacity
    assert desk.stats().utilization == pytest.approx(20 / 30)


def test_raising_the_capacity_serves_all_that_fit():
    sim = tw.Simulation()
    desk = tw.Resource(sim)
    turns = [desk.request() for _ in range(6)]
    turns[5].cancel()
    desk.capacity = 4
    assert (desk.users, desk.queue) == (turns[:4], turns[4:5])
    desk.capacity = 1
    sim.run(until=1)
    stats = desk.stats()
    assert (stats.utilization, stats.waiting, stats.abandoned) == (1, 1, 1)


def test_exactly_one_user_is_preempted():
    sim = tw.Simulation()
    machines = tw.PreemptiveResource(sim, 2)
    log = []
    for arrival, priority in [(0, 5), (1, 5), (2, 0)]:
        sim.process(visit(sim, machines, arrival, 10, log, priority=priority))
    sim.run()
    assert log == [(2, 1)]
    assert machines.stats().preemptions == 1


def test_a_level_is_weighted_by_time_and_stays_exact():
    sim = tw.Simulation()
    tank = tw.Container(sim)
    sim.run(until=9)
    for _ in range(30):
        tank.put(Fraction(1, 3))
    sim.run(until=10)
    stats = tank.stats()
    assert tank.level == 10
    assert (stats.level, stats.levels.quantile(0.5), stats.levels.quantile(0.95)) == (1, 0, 10)
    assert (stats.utilization, stats.puts.served) == (0, 30)


def test_a_model_may_change_the_lists():
    sim = tw.Simulation()
    store = tw.Store(sim, 200)
    store.items = list(range(99))
    store.items.append(99)
    sim.run(until=10)
    assert [store.get().value for _ in range(40)] == list(range(40))
    held = store.items
    assert (store.get().value, held[0], len(held)) == (40, 41, 59)
    held.reverse()
    assert store.get().value == 99
    assert store.stats().utilization == 0.5


def test_a_change_to_a_kept_list_is_not_backdated():
    sim = tw.Simulation()
    store = tw.Store(sim)
    items = store.items
    sim.run(until=9)
    items.extend(range(11))
    store.get()
    sim.run(until=10)
    assert store.stats().level == 1


def test_a_bottomless_container():
    sim = tw.Simulation()
    well = tw.Container(sim, init=math.inf)
    sim.run(until=1)
    assert well.get(5).triggered
    assert math.isnan(well.stats().level)


def test_a_model_may_wrap_the_triggers_of_one_resource():
    sim = tw.Simulation()
    desk = tw.Resource(sim)
    counts, original = [], desk._trigger_put
    desk._trigger_put = lambda event: (original(event), counts.append(desk.count))
    sim.run(sim.process(visit(sim, desk, 0, 1)))
    assert counts == [1, 0]


def test_a_model_may_define_its_own_resource():
    class Swap(base.Put):
        def __init__(self, resource, gift):
            self.gift = gift
            super().__init__(resource)

    class Meeting(base.BaseResource[Swap, base.Get]):
        put = tw.core.BoundClass(Swap)

        def _do_put(self, event):
            if len(self.put_queue) > 1 or hasattr(self, "last"):
                self.last = event.gift
                event.succeed(len(self.put_queue))
                return True
            return None

    class LastFirst(tw.Resource):
        class PutQueue(list):
            def append(self, request):
                self.insert(0, request)

    sim = tw.Simulation()
    meeting, desk = Meeting(sim, 2), LastFirst(sim)
    assert [swap.value for swap in [meeting.put("a"), meeting.put("b")]] == [2, 1]
    turns = [desk.request() for _ in range(3)]
    desk.release(turns[0])
    sim.run()
    assert desk.users == [turns[2]]


@pytest.mark.parametrize(
    ("servers", "arrival_rate", "service_rate", "wait"), [(1, 0.7, 1, 7 / 3), (3, 0.2, 0.1, 40 / 9)]
)
def test_mmc_matches_theory(servers, arrival_rate, service_rate, wait):
    def arrive():
        while True:
            yield sim.timeout(sim.stream("arrivals").expovariate(arrival_rate))
            sim.process(visit(sim, desk, 0, sim.stream("service").expovariate(service_rate)))

    sim = tw.Simulation(seed=1)
    desk = tw.Resource(sim, servers)
    sim.process(arrive())
    batches = []
    for _ in range(20):
        sim.run(until=sim.now + 10_000 / arrival_rate)
        stats = desk.stats()
        batches.append([stats.waiting_time, stats.queue_length, stats.utilization])
        desk.reset_stats()
    exact = np.array([wait, wait * arrival_rate, arrival_rate / service_rate / servers])
    error = np.std(batches, axis=0, ddof=1) / math.sqrt(len(batches))
    assert np.all(abs(np.mean(batches, axis=0) - exact) < 4 * error)
    assert np.all(error < 0.03 * exact)


@pytest.mark.parametrize(
    ("action", "text"),
    [
        (lambda sim: tw.Resource(sim, 0), "must be > 0"),
        (lambda sim: tw.Store(sim, math.nan), "must be > 0"),
        (lambda sim: tw.Resource(sim, "2"), "must be a number"),
        (lambda sim: tw.Resource(2), "Simulation"),
        (lambda sim: tw.Resource(sim, warm_up=-1), "warm_up"),
        (lambda sim: tw.Container(sim, 1, 2), "init"),
        (lambda sim: tw.Container(sim).put(math.nan), "amount"),
        (lambda sim: tw.FilterStore(sim).get(3), "filter"),
        (lambda sim: tw.PriorityResource(sim).request(math.nan), "priority"),
        (lambda sim: sim.all_of([1]), "must be an event"),
        (lambda sim: sim.write_timeline("nowhere"), "timeline=True"),
    ],
)
def test_bad_input(action, text):
    with pytest.raises(tw.InputError, match=text):
        action(tw.Simulation())


def test_the_timeline_shows_waits_and_levels(tmp_path):
    sim = tw.Simulation(initial_time=1, timeline=True)
    desk = tw.Resource(sim, name='d"é\\sk\n')
    for _ in range(2):
        sim.process(visit(sim, desk, 0, "2ms"))
    sim.run(until=1.003)
    sim.write_timeline(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    named = [it for it in events if it["name"] == "thread_name"]
    rows = {it["tid"]: f"{it['args']['name']} {it['tid']}" for it in named}
    begins, ends = ([it for it in events if it["ph"] == phase] for phase in "BE")
    spans = [
        (rows[a["tid"]], a["name"], a["ts"], b["ts"]) for a, b in zip(begins, ends, strict=True)
    ]
    assert spans == [
        ("visit 1", "a timeout", 1e6, 1_002_000),
        ("visit 2", 'a turn at "d"é\\sk\n"', 1e6, 1_002_000),
        ("visit 2", "a timeout", 1_002_000, 1_003_000),
    ]
    queue = [(it["ts"], it["args"]["value"]) for it in events if it["name"].endswith(": queue")]
    assert queue == [(1e6, 1), (1_002_000, 0)]
    with pytest.raises(FileNotFoundError):
        sim.write_timeline(tmp_path / "missing/trace.json")
