import math
import pickle
from datetime import timedelta

import numpy as np
import pytest

import tickwise as tw

EXAMPLES = [
    (tw.Deterministic("3us"), 3e-6, 0),
    (tw.Exponential(mean=timedelta(milliseconds=2)), 2e-3, 1),
    (tw.Exponential(rate="30/min"), 2, 1),
    (tw.Erlang(mean=2, phases=4), 2, 0.25),
    (tw.HyperExponential(mean="1MB", scv=4), 1e6, 4),
    (tw.LogNormal(mean=0.5, scv=2), 0.5, 2),
    (tw.Uniform(low=0, high="4KiB"), 2048, 1 / 3),
    (tw.Pareto(mean=1, shape=4), 1, 1 / 8),
    (tw.PiecewiseLinear(values=np.array([0, 6]), cumulative=[0, 1]), 3, 1 / 3),
]


@pytest.mark.parametrize(("distribution", "mean", "scv"), EXAMPLES, ids=repr)
def test_samples_have_the_stated_mean(distribution, mean, scv):
    assert distribution.mean == pytest.approx(mean)
    assert distribution.variance == pytest.approx(scv * mean**2)
    samples = distribution.sample(100_000, seed=1)
    assert samples.mean() == pytest.approx(mean, rel=4 * math.sqrt(scv / len(samples)) + 1e-12)


@pytest.mark.parametrize("distribution", [row[0] for row in EXAMPLES], ids=repr)
def test_a_pickled_copy_is_equal_and_samples_alike(distribution):
    copy = pickle.loads(pickle.dumps(distribution))
    assert copy == distribution
    assert hash(copy) == hash(distribution)
    assert (copy.sample(5) == distribution.sample(5, seed=0)).all()


def test_prints_as_its_call_and_follows_its_seed():
    distribution = tw.Exponential(mean="3us")
    assert repr(distribution) == "Exponential(mean='3us')"
    assert distribution.sample(1, seed=np.uint64(2**64 - 1)) != distribution.sample(
        1, seed=2**64 - 2
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tw.Exponential(), "either mean= or rate="),
        (lambda: tw.Exponential(mean=1, rate=1), "either mean= or rate="),
        (lambda: tw.Exponential(rate=0), "rate must be positive"),
        (lambda: tw.Exponential(rate="3us"), "must be a frequency"),
        (lambda: tw.Exponential(mean=math.nan), "mean must be positive and finite, got nan"),
        (lambda: tw.Exponential(mean=[1]), "must be a number or text"),
        (lambda: tw.Exponential(mean=10**400), "must be a number or text"),
        (lambda: tw.Exponential(mean="1 " + "€" * 99), "unknown unit"),
        (lambda: tw.Erlang(mean=1, phases=2.5), "whole number"),
        (lambda: tw.Uniform(low="1us", high="1kB"), "high must be a time"),
        (lambda: tw.Deterministic(1).sample(-1), "n must be a whole number"),
        (lambda: tw.Deterministic(1).sample(1, seed=-1), "seed must be a whole number"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(tw.InputError, match=message) as caught:
        call()
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize(
    "law",
    [
        tw.Gamma(mean=2, scv=0.3),
        tw.Gamma(mean=2, scv=3),
        tw.Weibull(mean=2, shape=0.7),
        tw.Empirical(["1ms", "2ms", "6ms"]),
        tw.PhaseType(initial=[0.3, 0.7], generator=[[-2, 1], [0.5, -1]]),
        tw.MAP(d0=[[-3, 1], [0, -1]], d1=[[1, 1], [0.5, 0.5]]),
    ],
    ids=repr,
)
def test_samples_have_the_stated_moments(law):
    samples = law.sample(400_000, seed=1)
    for values, truth in ((samples, law.mean), ((samples - law.mean) ** 2, law.variance)):
        assert values.mean() == pytest.approx(truth, abs=5 * values.std() / len(values) ** 0.5)
    assert pickle.loads(pickle.dumps(law)) == law


def test_sequences_keep_their_order():
    assert tw.Trace([3, 1]).sample(3).tolist() == [3, 1, float("inf")]
    assert tw.Trace([3, 1], repeat=True).sample(3).tolist() == [3, 1, 3]
    gaps = tw.MMPP(rates=[1, 50], switching=[[0, 0.01], [0.5, 0]]).sample(100_000)
    assert np.corrcoef(gaps[1:], gaps[:-1])[0, 1] > 0.2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: tw.PhaseType(initial=[0.5], generator=[[-1]]), "must sum to 1"),
        (lambda: tw.PhaseType(initial=[1, 0], generator=[[-1, 1], [1, -1]]), "never ends"),
        (lambda: tw.PhaseType(initial=[1, 0], generator=[[-1, 2], [0, -1]]), "diagonal of row 1"),
        (lambda: tw.MAP(d0=[[-1]], d1=[[1, 0], [0, 1]]), "must be 1 by 1"),
        (lambda: tw.MMPP(rates=[1, 2], switching=[[0, 0], [0, 0]]), "never reach each other"),
        (lambda: tw.Trace([1, -1]), "value 2"),
    ],
)
def test_bad_phases_and_traces(make, message):
    with pytest.raises(tw.InputError, match=message):
        make()
