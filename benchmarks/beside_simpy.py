"""Three models in SimPy's API. Each runs unchanged on either library, with the same `random`."""

import gc
import random
import time
from collections.abc import Callable, Generator
from types import ModuleType
from typing import Any

import simpy

import tickwise

Steps = Generator[Any, Any]
Model = Callable[[ModuleType, int], float]
"""Runs some customers on a library, and returns a figure that shows that both did the same."""


def two_processes(library: ModuleType, customers: int) -> float:
    """M/M/1 at load 0.9, as a producer and a consumer. Returns the mean response time."""
    env = library.Environment()
    line = library.Store(env)
    draw = random.Random(1).expovariate
    total = 0.0

    def produce() -> Steps:
        for _ in range(customers):
            yield env.timeout(draw(0.9))
            yield line.put(env.now)

    def consume() -> Steps:
        nonlocal total
        while True:
            arrival = yield line.get()
            yield env.timeout(draw(1.0))
            total += env.now - arrival

    env.process(produce())
    env.process(consume())
    env.run()
    return total / customers


def many_processes(library: ModuleType, customers: int) -> float:
    """100,000 users, who each think and then take one of 100 servers. Returns the mean wait."""
    env = library.Environment()
    servers = library.Resource(env, capacity=100)
    draw = random.Random(1).expovariate
    users = 100_000
    total = 0.0

    def user() -> Steps:
        nonlocal total
        for _ in range(customers // users):
            yield env.timeout(draw(90 / users))
            arrival = env.now
            with servers.request() as turn:
                yield turn
                total += env.now - arrival
                yield env.timeout(draw(1.0))

    for _ in range(users):
        env.process(user())
    env.run()
    return total / customers


def preemption(library: ModuleType, customers: int) -> float:
    """Jobs of three priorities preempt each other, and renege. Returns the share that finish."""
    env = library.Environment()
    machines = library.PreemptiveResource(env, capacity=4)
    draw = random.Random(1).expovariate
    finished = 0

    def job(priority: int, work: float) -> Steps:
        nonlocal finished
        while True:
            with machines.request(priority=priority) as turn:
                try:
                    start = None
                    if turn not in (yield turn | env.timeout(3)):
                        return
                    start = env.now
                    yield env.timeout(work)
                except library.Interrupt:
                    work = work if start is None else max(work - (env.now - start), 0)
                else:
                    finished += 1
                    return

    def arrive() -> Steps:
        for number in range(customers):
            yield env.timeout(draw(3.6))
            env.process(job(number % 3, draw(1.0)))

    env.process(arrive())
    env.run()
    return finished / customers


def contest(model: Model, customers: int) -> tuple[float, float]:
    """Customers a second, ours and SimPy's, with the building of the model included."""
    rates, figures = [], []
    for library in (tickwise, simpy):
        gc.collect()
        started = time.perf_counter()
        figures.append(model(library, customers))
        rates.append(customers / (time.perf_counter() - started))
    if abs(figures[0] / figures[1] - 1) > 0.1:  # rounding to ticks can change the sample path
        raise AssertionError(f"{model.__name__} gave {figures[0]} here, and {figures[1]} on SimPy")
    return rates[0], rates[1]
