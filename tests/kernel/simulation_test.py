import gc
import math
import os
import signal
import threading
import time
import traceback
import weakref
from datetime import timedelta

import numpy as np
import pytest

import tickwise as tw


def sleeper(sim, *delays):
    for delay in delays:
        yield sim.timeout(delay)
    return sim.now


def time_after(*delays, **options):
    sim = tw.Simulation(**options)
    return sim.run(sim.process(sleeper(sim, *delays)))


def test_time_is_exact():
    assert time_after(0.1, 0.2) == 0.3
    assert time_after(0.2, initial_time=0.1) == 0.3
    assert time_after(1e6, "10ns") == 1e6 + 1e-8
    assert time_after("3us", timedelta(seconds=1), np.float32(0.5), np.int64(2)) == 3.500003
    assert time_after(np.timedelta64(7, "ns")) == 7e-9
    assert time_after(1.4, 1.6, tick=1) == 3
    assert time_after(1e12, tick="1ms") == 1e12


@pytest.mark.parametrize(
    ("delay", "error", "text"),
    [
        (-1e-12, tw.InputError, "Negative delay"),
        (math.nan, tw.InputError, "got nan"),
        ("3kB", tw.InputError, "a delay"),
        (None, tw.InputError, "a delay"),
        (1e-12, tw.InputError, "tick="),
        ("100ps", tw.InputError, "tick="),
    ],
)
def test_bad_delays(delay, error, text):
    with pytest.raises(error, match=text):
        time_after(delay)
    sim = tw.Simulation()
    other = sim.timeout(1)
    with pytest.raises(error, match=text):  # before the start, the tick is not known yet
        sim.run(sim.timeout(delay))
    sim.run()
    assert other.processed


def test_a_delay_beyond_the_clock_is_an_error_only_if_the_run_must_get_there():
    def patient():
        for _ in range(5):
            yield sim.timeout(1) | sim.timeout(2**63)

    sim = tw.Simulation()
    sim.process(patient())
    sim.run()
    assert sim.now == 5
    sim.timeout(1e10)
    sim.run(until=10)
    for action in (sim.run, sim.step, lambda: time_after(5e9, 5e9), lambda: sim.run(1e10)):
        with pytest.raises(tw.TimeOverflowError, match="tick="):
            action()


def test_delays_below_a_tick_neither_hang_nor_fail_by_chance():
    assert time_after(*np.random.default_rng(0).exponential(1e-10, 100)) < 1e-8
    with pytest.raises(tw.InputError, match=r"repeated delay.*tick="):
        time_after(*[1 / 3e9] * 3)

    def follow(sim, deadlines):
        for deadline in deadlines:
            yield sim.timeout(deadline - sim.now)
        while sim.now < 4 / 3:
            yield sim.timeout(4 / 3 - sim.now)

    sim = tw.Simulation()
    sim.run(sim.process(follow(sim, [1 / 3] * 5 + [2 / 3] * 5)))
    assert sim.now == 1.333333334
    while sim.now < 7 / 3:
        sim.run(until=7 / 3)
    assert sim.now == 2.333333334


def test_running_in_stages():
    sim = tw.Simulation()
    first, never = sim.timeout(5), sim.timeout(math.inf)
    sim.run(until="5s")
    assert (sim.now, sim.peek(), first.processed) == (5, 5, False)
    sim.step()
    assert first.processed
    assert sim.peek() == math.inf
    with pytest.raises(tw.core.EmptySchedule):
        sim.step()
    with pytest.raises(tw.InputError, match="greater than the current"):
        sim.run(until=5)
    sim.run(until=math.inf)
    assert (sim.now, never.processed) == (5, False)


def test_a_process_may_peek_but_not_run():
    def curious():
        yield sim.timeout(1)
        assert sim.peek() == 7
        with pytest.raises(tw.ProcessError, match="already running"):
            sim.run(until=sim.timeout(1))
        return "done"

    sim = tw.Simulation()
    sim.timeout(7)
    assert sim.run(sim.process(curious())) == "done"


def test_a_deadlock_lists_who_waits_for_what():
    def diner(first, second):
        with first.request() as left:
            yield left
            yield sim.timeout(1)
            yield second.request() if first is fork else second.request() | sim.event()

    sim = tw.Simulation()
    fork, knife = tw.Resource(sim, name="fork"), tw.Resource(sim)
    diners = [sim.process(diner(fork, knife)), sim.process(diner(knife, fork), name="guest")]
    sim.run(until=0.5)
    assert not sim.waiting
    with pytest.raises(tw.DeadlockError) as error:
        sim.run(until=diners[0])
    assert str(error.value).endswith(
        "deadlock at 1.0, waiting for the end of diner 1\n"
        '  diner 1 waits for a turn at "Resource 2", held by guest 2\n'
        '  guest 2 waits for a turn at "fork" or an event'
    )
    assert sim.run() is None
    assert sim.waiting == diners


class Awkward(Exception):
    def __init__(self, *, code):
        super().__init__()
        self.code = code


@pytest.mark.parametrize("waits", [False, True])
def test_an_exception_comes_out_with_its_traceback_and_the_run_can_go_on(waits):
    def child():
        yield sim.timeout(2)
        raise Awkward(code=7)

    def parent():
        yield sim.process(child())

    sim = tw.Simulation()
    top = sim.process(parent())
    later = sim.timeout(3)
    with pytest.raises(Awkward) as error:
        sim.run(top if waits else None)
    assert error.value.code == 7
    assert [frame.name for frame in traceback.extract_tb(error.tb)][-2:] == ["parent", "child"]
    assert error.value.__notes__ == ['in process "parent 1" at time 2.0']
    sim.run()
    assert later.processed


def test_callbacks_after_one_that_raises_are_not_lost():
    sim = tw.Simulation()
    heard = []
    sim.timeout(1, "x").callbacks.extend(
        [lambda _: 1 / 0, tw.core.StopSimulation.callback, heard.append]
    )
    with pytest.raises(ZeroDivisionError):
        sim.run()
    assert (sim.run(), heard, sim.peek()) == ("x", [], 1)
    sim.step()
    assert len(heard) == 1


@pytest.mark.parametrize(
    ("value", "hint"),
    [(5, "must yield events"), (sleeper(None), "yield from"), (tw.Simulation().event(), "another")],
)
def test_a_bad_yield_names_its_line(value, hint):
    def confused():
        yield value

    sim = tw.Simulation()
    sim.process(confused())
    with pytest.raises(tw.ProcessError, match=rf"(?s){hint}.*in confused\s+yield value"):
        sim.run()


def test_overrides_of_step_and_schedule_see_every_event():
    class Traced(tw.Simulation):
        def __init__(self):
            super().__init__()
            self.waiting = []  # a model's own attribute
            self.delays = []

        def step(self):
            self.waiting.append(type(self._queue[0][3]).__name__)
            super().step()

        def schedule(self, event, priority=1, delay=0):
            self.delays.append(delay)
            super().schedule(event, priority, delay)

    sim = Traced()
    sim.process(sleeper(sim, 2))
    sim.run(until=9)
    assert (sim.waiting, sim.delays, sim.now) == (
        ["Initialize", "Timeout", "Process"],
        [0, 2, 0],
        9,
    )


def test_simpys_private_state_can_be_read_but_not_written():
    sim = tw.Simulation()
    late, early = sim.timeout(2), sim.timeout(1)
    assert sorted(sim._queue) == [(1, 1, 1, early), (2, 1, 0, late)]
    while sim._queue:
        sim.step()
    assert sim._now == 2
    with pytest.raises(AttributeError):
        sim._now = 0


def press_ctrl_c_soon():
    timer = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    return timer


@pytest.mark.parametrize("delay", [0, 1])
def test_ctrl_c_pauses_between_events(delay):
    def count():
        nonlocal before, after
        while not done:
            before += 1
            sum(range(1000))
            after += 1
            yield sim.timeout(delay)
        return "finished"

    before = after = done = 0
    sim = tw.Simulation()
    process = sim.process(count())
    for _ in range(3):
        timer = press_ctrl_c_soon()
        with pytest.raises(KeyboardInterrupt):
            sim.run(process)
        timer.join()
        assert before == after > 0
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    done = True
    assert sim.run(process) == "finished"


def test_ctrl_c_ends_a_process_that_never_yields():
    def stuck():
        yield sim.timeout(1)
        time.sleep(60)

    sim = tw.Simulation()
    process = sim.process(stuck())
    timer = press_ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        sim.run()
    timer.join()
    assert not process.is_alive
    assert sim.run(sim.timeout(1, "goes on")) == "goes on"


def test_dropping_a_simulation_frees_its_suspended_processes():
    class Luggage:
        pass

    def traveller(sim, desk, store, network):
        luggage = Luggage()
        alive.add(luggage)
        store.put(luggage)
        network.send(0, 1, "1GB", payload=luggage)
        try:
            with desk.request() as turn:
                yield turn & network.receive(0)
        finally:
            sim.timeout(1, luggage)

    def run():
        sim = tw.Simulation(timeline=True)
        parts = tw.PriorityResource(sim), tw.Store(sim, 5), tw.net.attach(sim, tw.net.star(hosts=2))
        for _ in range(50):
            sim.process(traveller(sim, *parts))
        sim.run(until="10us")
        alive.add(sim)

    alive = weakref.WeakSet()
    gc.collect()
    before = sum(isinstance(it, tw.Event | Luggage) for it in gc.get_objects())
    run()
    assert len(alive) in (0, 51)
    gc.collect()
    gc.collect()  # the first only closes the generators
    assert not alive
    assert sum(isinstance(it, tw.Event | Luggage) for it in gc.get_objects()) == before


def test_long_chains_do_not_overflow_the_stack():
    sim = tw.Simulation()
    chain = sim.timeout(1)
    for _ in range(200_000):
        chain = chain | sim.event().succeed(chain)
    with pytest.raises(RecursionError, match="all_of or any_of"):
        sim.run()
    del chain, sim
    gc.collect()


def test_objects_that_were_never_set_up_raise():
    blank = tw.Simulation.__new__(tw.Simulation)
    for action in (
        lambda: blank.timeout(1),
        lambda: blank.now,
        lambda: tw.Event.__new__(tw.Event).succeed(),
        lambda: tw.Resource.__new__(tw.Resource).request(),
        lambda: tw.Store.__new__(tw.Store).items,
    ):
        with pytest.raises(tw.ProcessError, match="__init__"):
            action()


def test_streams_depend_only_on_the_seed_the_replication_and_the_name():
    def arrivals(disturb=False, **options):
        sim = tw.Simulation(**options)
        draws = []
        for _ in range(5):
            if disturb:
                sim.stream("service").gauss(0, 1)
            draws.append(sim.stream("arrivals").expovariate(2))
        return draws

    assert arrivals(seed=1) == arrivals(seed=1, disturb=True)
    assert len({*arrivals(seed=1), *arrivals(seed=2), *arrivals(seed=1, replication=1)}) == 15


def test_streams_have_the_methods_of_random():
    stream = tw.Simulation().stream("all")
    n = 20_000
    for draw, mean, variance in [
        (lambda: stream.expovariate(4), 1 / 4, 1 / 16),
        (lambda: stream.randint(1, 6), 3.5, 35 / 12),
        (lambda: stream.getrandbits(70) / 2**70, 1 / 2, 1 / 12),
        (lambda: stream.gauss(3, 2), 3, 4),
        (lambda: stream.draw(tw.Erlang(mean=2, phases=4)), 2, 1),
    ]:
        assert np.mean([draw() for _ in range(n)]) == pytest.approx(
            mean, abs=4 * (variance / n) ** 0.5
        )
