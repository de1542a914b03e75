"""The engines against each other and against brute force, on seeded random models."""

import itertools
import random

import numpy as np
import pytest
from scipy.linalg import expm, null_space

import tickwise as tw
from models import assert_agree, cycle, exp
from tickwise import queueing

LINES = ["fcfs", "lcfs", "siro", "hol", "hol_lcfs", "sept", "lept"]
OTHERS = ["ps", "dps", "gps", "delay", "preemptive_priority", "preemptive_lcfs"]


def random_row(draw, names, classes, total):
    targets = [*names, *((draw.choice(names), name) for name in classes)]
    weights = [draw.uniform(0.2, 1) for _ in targets]
    return {to: total * it / sum(weights) for to, it in zip(targets, weights, strict=True)}


def random_service(draw):
    mean = draw.uniform(0.3, 1)
    others = [tw.Erlang(mean=mean, phases=2), tw.HyperExponential(mean=mean, scv=3)]
    return draw.choice([tw.Exponential(mean=mean)] * 3 + others)


def random_chain(seed):
    """A small model with a little of everything that the chain solver takes."""
    draw = random.Random(seed)
    model, names, classes = queueing.Network(), ["a", "b"], ["x", "y"]
    is_open = seed % 3 > 0
    patient = {}
    for name in names:
        discipline = draw.choice(LINES + OTHERS)
        blocks = is_open and name == "b" and draw.random() < 0.4
        model.add_station(
            name,
            discipline=discipline,
            servers=1 if discipline == "delay" else draw.randint(1, 2),
            load_speeds=draw.choice([[1], [1], [1, 1.5, 0.8]]),
            capacity=draw.randint(2, 3) if is_open else None,
            when_full="block" if blocks else "drop",
        )
        if is_open and discipline in LINES and draw.random() < 0.4:
            patient[name] = exp(0.7)
    if draw.random() < 0.3:
        limits = {"limits": {"x": 1}, "capacity": 3, "when_full": "drop"}
        model.add_region("r", stations=names if is_open else ["b"], **limits)
    for rank, name in enumerate(classes):
        options = {
            "service": {it: random_service(draw) for it in names},
            "routing": {
                it: random_row(draw, names, classes, 0.6 if is_open else 1) for it in names
            },
            "priority": rank,
            "weights": dict.fromkeys(names, 1 + 2 * rank),
        }
        if draw.random() < 0.25:
            options["routing"]["a"] = (
                draw.choice([queueing.ShortestQueue, queueing.ShortestDelay])(names)
                if is_open
                else options["routing"]["a"]
            )
        if is_open:
            balking = {"a": [0, 0.3]} if draw.random() < 0.3 else None
            gaps = draw.choice([exp(0.7), tw.Erlang(mean=1.5, phases=2)])
            model.add_open_class(
                name, arrivals={"a": gaps}, patience=patient, balking=balking, **options
            )
        else:
            model.add_closed_class(name, population=2 - rank, start="a", **options)
    return model


def random_product_form(seed):
    draw = random.Random(seed)
    model, names = queueing.Network(), ["a", "b", "c"]
    disciplines = [
        "delay",
        draw.choice(["fcfs", "lcfs", "siro", "ps"]),
        draw.choice(["ps", "preemptive_lcfs"]),
    ]
    for name, discipline in zip(names, disciplines, strict=True):
        servers = 1 if discipline in ("delay", "preemptive_lcfs") else draw.randint(1, 3)
        speeds = [1] if discipline == "delay" else draw.choice([[1], [1, 1.4, 1.2]])
        model.add_station(name, discipline=discipline, servers=servers, load_speeds=speeds)
    shared = exp(draw.uniform(1, 2))
    groups = [["x", "y"], ["z"]] if seed % 2 else [["x"], ["y"]]
    for group in groups:
        for name in group:
            model.add_closed_class(
                name,
                population=draw.randint(1, 2),
                start="a",
                service={"a": exp(draw.uniform(0.5, 2)), "b": shared, "c": random_service(draw)},
                routing={it: random_row(draw, names, group, 1) for it in names},
            )
    return model, shared


@pytest.mark.parametrize("seed", range(60))
def test_the_sampler_and_the_kernel_agree_with_the_solver(seed):
    model = random_chain(seed)
    exact = queueing.solve(model, method="ctmc")
    assert exact.residual < 1e-10
    for engine in ("ctmc", "kernel"):
        assert_agree(queueing.simulate(model, completions=200_000, engine=engine), exact)


@pytest.mark.parametrize("seed", range(20))
def test_the_product_form_equals_the_chain(seed):
    model, _ = random_product_form(seed)
    mva, chain = queueing.solve(model), queueing.solve(model, method="ctmc")
    assert mva.method == "mva"
    for table in ("stations", "classes"):
        assert getattr(mva, table).to_numpy() == pytest.approx(
            getattr(chain, table).to_numpy(), abs=1e-8
        )


@pytest.mark.parametrize("seed", range(10))
def test_mixed_networks(seed):
    model, shared = random_product_form(seed)
    service = {"b": shared, "c": exp(3), "a": exp(1)}
    model.add_open_class(
        "u", arrivals={"b": exp(0.3)}, service=service, routing={"b": {("c", "v"): 0.5}}
    )
    model.add_open_class(
        "v", arrivals={"c": exp(0.4)}, service=service, routing={"c": {"a": 0.3, "b": 0.2}}
    )
    assert_agree(queueing.simulate(model, completions=400_000), queueing.solve(model))


@pytest.mark.parametrize("seed", range(12))
def test_little_s_law_holds_in_every_table(seed):
    model = random_chain(seed)
    for result in (queueing.solve(model), queueing.simulate(model, completions=100_000)):
        table = result.stations.fillna(0)  # where no job comes, there is no response time
        leaving = table["throughput"] + table.get("abandonment", 0)
        assert (leaving * table["response_time"]).tolist() == pytest.approx(
            table["jobs"].tolist(), rel=2e-3
        )
    for result in (
        queueing.solve(cycle(2)),
        queueing.simulate(cycle(2), completions=100_000, seed=seed),
    ):
        table = result.classes
        assert (table["throughput"] * table["response_time"]).tolist() == pytest.approx(
            table["jobs"].tolist(), rel=2e-3
        )


def test_a_chain_that_needs_iteration():
    model = cycle(3, "ps")
    chain, mva = queueing.solve(model, method="ctmc"), queueing.solve(model)
    assert chain.counters == {"states": 20**3}
    assert chain.stations.to_numpy() == pytest.approx(mva.stations.to_numpy(), rel=1e-9, abs=1e-12)


def tandem_by_hand(rate, first, second):
    """Two stations of one place each, where the first blocks. A state is (first, second)."""
    states = [(0, 0), (1, 0), (0, 1), (1, 1), ("blocked", 1)]
    moves = {
        (0, 1): rate, (1, 2): first, (2, 0): second, (2, 3): rate,
        (3, 1): second, (3, 4): first, (4, 2): second,
    }  # fmt: skip
    generator = np.zeros((5, 5))
    for (i, j), value in moves.items():
        generator[i, j] = value
    np.fill_diagonal(generator, -generator.sum(axis=1))
    return np.array([[it[0] != 0, it[1]] for it in states], dtype=float), generator


def test_the_generator_against_one_written_by_hand():
    model = queueing.Network()
    model.add_station("a", capacity=1)
    model.add_station("b", capacity=1, when_full="block")
    service = {"a": exp(2), "b": exp(3)}
    model.add_open_class("c", arrivals={"a": exp(1.5)}, service=service, routing={"a": "b"})
    counts, generator = tandem_by_hand(1.5, 2, 3)
    chain = queueing.markov_chain(model)
    ours = chain.generator().toarray()
    orders = (list(it) for it in itertools.permutations(range(5)))
    order = next(it for it in orders if np.allclose(ours[np.ix_(it, it)], generator))
    assert (chain.counts[order, :, 0] == counts).all()
    assert chain.initial[order].tolist() == [1, 0, 0, 0, 0]

    steady = null_space(generator.T)[:, 0]
    jobs = queueing.solve(model).stations.xs("c", level="class")["jobs"]
    assert jobs.tolist() == pytest.approx(steady @ counts / steady.sum())
    jobs = queueing.solve(model, times=[0.7]).stations.xs("c", level="class")["jobs"]
    assert jobs.tolist() == pytest.approx(expm(0.7 * generator)[0] @ counts)


def test_the_recursion_and_the_kernel_follow_the_same_jobs():
    model = queueing.Network()
    model.add_router("door")
    for name, speed in (("a", 1), ("b", 2), ("c", 1)):
        model.add_station(name, speed=speed)
    model.add_open_class(
        "c",
        arrivals={"door": queueing.Arrivals(exp(0.4), batch={1: 0.5, 2: 0.5}), "c": exp(0.2)},
        service={"a": tw.LogNormal(mean=1, scv=2), "b": exp(0.5), "c": tw.Uniform(low=0, high=1)},
        routing={"door": {"a": 0.5, "b": 0.4}, "a": "c", "b": {"c": 0.5}},
    )
    options = {"until": 50_000, "warm_up": 1000, "seed": 3}
    fast, kernel = (
        queueing.simulate(model, engine=it, **options) for it in ("recursion", "kernel")
    )
    assert fast.counters == kernel.counters
    assert fast.stations.to_numpy() == pytest.approx(kernel.stations.to_numpy(), rel=1e-3)
    assert fast.classes["jobs"].tolist() == pytest.approx(kernel.classes["jobs"].tolist(), rel=1e-5)
