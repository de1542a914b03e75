"""Run lengths, intervals, verdicts and results."""

import multiprocessing
import pickle
import signal
import time

import numpy as np
import pytest

import tickwise as tw
from models import covers, cycle, exp, shared_station, single
from tickwise import queueing


def coverage(model, truth, seeds=500, **options):
    rows = (queueing.simulate(model, seed=seed, **options).classes.iloc[0] for seed in range(seeds))
    return np.mean([abs(row["response_time"] - truth) <= row["response_time_ci"] for row in rows])


@pytest.mark.parametrize(
    ("model", "truth", "options"),
    [
        (single(0.2, 0.1, servers=3), 10 + 40 / 9, {"completions": 20_000}),
        (single(0.95, 1), 20, {"completions": 300_000}),
        (single(0.95, 1), 20, {"precision": 0.2}),
        (single(0.5, 1), 2, {}),
        pytest.param(single(0.95, 1), 20, {}, marks=pytest.mark.deep),
    ],
)
def test_intervals_cover_the_truth(model, truth, options):
    assert 0.92 <= coverage(model, truth, **options) <= 0.985


def test_it_runs_until_the_precision_is_met():
    result = queueing.simulate(cycle(), precision=0.004)
    assert result.converged
    assert (result.classes["response_time_ci"] <= 0.004 * result.classes["response_time"]).all()
    short = queueing.simulate(cycle(), precision=0.004, completions=10_000)
    assert (short.converged, short.counters["completions"]) == (False, 10_000)
    assert "not converged" in str(short)


@pytest.mark.parametrize("measure", ["loss", ("q", "loss"), ("c", "loss"), ("q", "c", "loss")])
def test_other_measures(measure):
    result = queueing.simulate(single(0.5, 1, capacity=6), precision=0.05, measures=[measure])
    row = result.stations.loc[("q", "c")]
    assert row["loss_ci"] <= 0.05 * row["loss"]


def test_a_loss_never_seen_is_not_certain():
    row = queueing.simulate(single(0.1, 1, capacity=50), completions=10_000).classes.loc["c"]
    assert (row["loss"], row["loss_ci"]) == (0, pytest.approx(3e-4, rel=0.1))


def test_a_slow_start_is_cut_off():
    model = single(0.5, 1).with_class("c", initial={"q": 10_000})
    result = queueing.simulate(model, completions=400_000)
    assert result.warm_up > 20_000  # when the backlog is gone
    assert covers(result.stations.loc[("q", "c")], "jobs", 1)


def test_a_model_with_nothing_random_converges_at_once():
    result = queueing.simulate(single(tw.Deterministic(0.3), tw.Deterministic(0.1)))
    assert result.converged
    assert result.counters["completions"] < 100_000


@pytest.mark.parametrize(
    "options",
    [
        {"completions": 60_000},
        {"precision": 0.05},
        {"until": 500, "window": 100},
        {"completions": 5000, "records": True, "engine": "kernel"},
    ],
)
def test_threads_do_not_change_the_result(options):
    one, two, five = (
        queueing.simulate(cycle(), replications=5, threads=it, **options) for it in (1, 2, 5)
    )
    assert one == two == five
    assert one != queueing.simulate(cycle(), replications=5, seed=1, **options)


def test_precision_adds_replications_of_a_period():
    model = single(queueing.Schedule({0: 0.2, 50: 0.9}, period=100), 1)
    result = queueing.simulate(model, precision=0.05, until=100)
    assert (result.converged, result.duration) == (True, 100)
    assert result.replications > 100


def test_a_backlog_carries_over_into_the_next_period():
    # Arrivals at 2 a second for the last 10 s of every 40, and one server of rate 1: as a fluid,
    # the backlog rises to 10 and falls again, half of it in the next period.
    gaps = tw.Deterministic(1)
    rush = queueing.Arrivals(gaps, rate=queueing.Schedule({0: 0, 30: 200}, period=40))
    result = queueing.simulate(single(rush, tw.Deterministic(0.01)))
    assert result.converged
    assert result.classes.loc["c", "response_time"] == pytest.approx(5, abs=0.02)


def test_windows_go_on_until_a_trace_is_out():
    result = queueing.simulate(single(tw.Trace([0] * 5), tw.Deterministic(10)), window=20)
    assert result.counters["finished"] == 5
    assert result.classes["throughput"].tolist() == [0.05, 0.1, 0.1]


def dispatched(policy, load, servers=3, **options):
    model, names = queueing.Network(), [f"s{i}" for i in range(servers)]
    model.add_router("door")
    for name in names:
        model.add_station(name, **options)
    arrivals, service = {"door": exp(load * servers)}, dict.fromkeys(names, exp(1))
    model.add_open_class("c", arrivals=arrivals, service=service, routing={"door": policy(names)})
    return model


def in_region(load):
    model = single(load, 1)
    model.add_region("r", stations=["q"], capacity=3)
    return model


@pytest.mark.parametrize(
    ("model", "names"),
    [
        (single(1.1, 1), ["q"]),
        (single(1, 1), ["q"]),
        (single(2.2, tw.LogNormal(mean=1, scv=2), servers=2), ["q"]),
        (single(queueing.Schedule({0: 0.5, 10: 2}, period=20), 1), ["q"]),
        (single(1.1, 1, capacity=5, when_full="wait"), ["q"]),
        (dispatched(queueing.ShortestQueue, 1.05), ["s0", "s1", "s2"]),
        (in_region(1.1), ["r"]),
    ],
)
def test_unstable_queues_have_no_mean(model, names):
    result = queueing.simulate(model)
    assert set(names) <= set(result.unstable)
    assert not result.converged
    assert f'unstable at "{result.unstable[0]}"' in str(result)
    row = result.classes.loc["c"]
    assert row["response_time"] == np.inf
    assert np.isnan(row["response_time_ci"])


@pytest.mark.parametrize(
    "model",
    [
        single(0.99, 1),
        single(1.1, 1, capacity=50_000, when_full="block"),
        single(3, 1, patience=exp(1e-4)),
        single(1, 1e-5, discipline="delay"),
        dispatched(queueing.ShortestQueue, 0.98),
    ],
)
def test_a_queue_that_is_only_filling_is_not_unstable(model):
    assert [queueing.simulate(model, completions=50_000, seed=it).unstable for it in range(5)] == [
        []
    ] * 5


@pytest.mark.parametrize("discipline", ["preemptive_priority", "gps"])
def test_a_sheltered_class_keeps_its_mean(discipline):
    classes = {"light": (0.1, exp(1), {}), "heavy": (1.2, exp(1), {"priority": 1})}
    result = queueing.simulate(shared_station(classes, discipline=discipline))
    assert result.classes.loc["heavy", "response_time"] == np.inf
    truth = 1 / ((0.5 if discipline == "gps" else 1) - 0.1)
    assert covers(result.classes.loc["light"], "response_time", truth)


def test_the_solver_refuses_an_unstable_station():
    with pytest.raises(tw.InputError, match=r'station "q" is unstable: its load is 1\.1'):
        queueing.solve(single(1.1, 1))


@pytest.mark.parametrize(
    "work",
    [
        lambda: queueing.simulate(single(0.9, 1), completions=10**12),
        lambda: queueing.simulate(cycle(), completions=10**12, replications=3),
        lambda: queueing.simulate(cycle(), until=1e9, engine="kernel"),
        lambda: queueing.solve(cycle(7, "ps"), method="ctmc"),
        lambda: queueing.sample_paths([cycle()] * 3, steps=30_000_000),
    ],
)
def test_ctrl_c_stops_long_work(work):
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        started = time.monotonic()
        with pytest.raises(KeyboardInterrupt):
            work()
        assert time.monotonic() - started < 2
    finally:
        signal.signal(signal.SIGALRM, handler)


def test_descriptions_and_results_reach_another_process():
    model = dispatched(lambda names: queueing.ShortestQueue(names, d=2), 0.5)
    model = model.with_station("s0", servers=queueing.Schedule({0: 1, 5: 2}, period=10))
    result = queueing.simulate(model, until=100, records=True)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(pickle.loads, map(pickle.dumps, (model, result))) == [model, result]


def test_names_stay_text():
    model = queueing.Network()
    model.add_station("<b>$x^$")
    model.add_open_class("_$y^$", arrivals={"<b>$x^$": exp(1)}, service={"<b>$x^$": exp(2)})
    result = queueing.simulate(model, until=100, window=10)
    assert "<b>" not in result._repr_html_() + model._repr_html_()
    path = queueing.sample_path(model, steps=10)
    for ax in (*map(result.plot, ("time", "utilization", "response_time", "network")), path.plot()):
        ax.figure.canvas.draw()
        legend = ax.get_legend()
        texts = [*ax.texts, *(legend.get_texts() if legend else [])]
        assert any("^$" in text.get_text() for text in texts)
