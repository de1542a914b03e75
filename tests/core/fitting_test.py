import pickle

import numpy as np
import pytest

import tickwise as tw


@pytest.mark.parametrize(
    "law",
    [
        tw.Exponential(mean=2),
        tw.Erlang(mean=2, phases=3),
        tw.Gamma(mean=2, scv=2.5),
        tw.LogNormal(mean=2, scv=4),
        tw.HyperExponential(mean=2, scv=6),
        tw.Weibull(mean=2, shape=3),
        tw.Pareto(mean=2, shape=5),
        tw.Uniform(low=1, high=3),
        tw.Deterministic(0.1),
    ],
    ids=lambda it: type(it).__name__,
)
def test_it_finds_the_family(law):
    samples = law.sample(20_000, seed=1)
    found = tw.fit(samples)
    assert type(found) is type(law)
    assert found.mean == pytest.approx(samples.mean())
    assert found.variance == pytest.approx(law.variance, rel=0.25)
    assert found.goodness.distance < 0.01


def test_the_distance_is_that_of_scipy():
    from scipy import stats

    samples = tw.Exponential(mean=1).sample(500)
    found = tw.fit(samples)
    assert found.goodness.distance == pytest.approx(
        stats.kstest(samples, "expon", (0, found.mean))[0]
    )
    assert pickle.loads(pickle.dumps(found)).goodness == found.goodness


def test_what_fits_no_family_stays_as_measured():
    found = tw.fit(np.repeat([1.0, 9.0], 500))
    assert isinstance(found, tw.Empirical)
    assert found.goodness.candidates[0][1] > 0.2
    assert "successive samples correlate" in repr(found)


@pytest.mark.parametrize("samples", [[1], [], [1, -1], [1, np.nan], "12", [[1, 2], [3, 4]], None])
def test_bad_samples(samples):
    with pytest.raises(tw.InputError, match="fit"):
        tw.fit(samples)


def test_samples_rounded_to_milliseconds():
    assert isinstance(tw.fit(tw.Exponential(mean=20).sample(5000).round() / 1000), tw.Exponential)
