import pickle

import numpy as np
import pytest

import tickwise as tw
from models import cycle, exp, single
from tickwise import queueing


def test_each_step_moves_one_job():
    model = cycle().with_class("class 0", routing={"ps": {"ps": 0.5, "siro": 0.5}})
    path = queueing.sample_path(model, steps=200_000, seed=1)
    assert path.counts.shape == (200_001, 4, 3)
    assert (path.times[0], path.counts[0, 0].tolist()) == (0, [5, 5, 5])
    assert (np.diff(path.times) > 0).all()
    assert (np.abs(np.diff(path.counts, axis=0)).sum(axis=(1, 2)) == 2).all()
    assert (path.counts.sum(axis=1) == 5).all()
    means = np.average(path.counts[:-1], axis=0, weights=np.diff(path.times))
    truth = queueing.solve(model).stations["jobs"].drop("all", level="class").to_numpy()
    assert means.ravel() == pytest.approx(truth, abs=0.08)  # the standard errors are below 0.02
    assert path == queueing.sample_path(model, steps=200_000, seed=1)


def test_models_that_are_no_chain():
    model = single(tw.Trace([1, 1]), tw.Deterministic(1.5))
    path = queueing.sample_path(model, steps=4)
    assert (path.times.tolist(), path.counts.ravel().tolist()) == (
        [0, 1, 2, 2.5, 4],
        [0, 1, 2, 1, 0],
    )
    with pytest.raises(tw.InputError, match="no job changes station after 4 steps"):
        queueing.sample_path(model, steps=5)


def test_a_batch_is_padded_and_does_not_depend_on_threads():
    models = queueing.random_networks(300, seed=2)
    paths = queueing.sample_paths(models, steps=100, seed=3, threads=2)
    assert (paths.counts.shape, paths.counts.dtype) == ((300, 101, 4, 3), np.int8)
    assert paths == queueing.sample_paths(models, steps=100, seed=3, threads=1)
    assert not paths.counts.transpose(0, 2, 1, 3)[paths.disciplines == "empty"].any()
    alone = queueing.sample_path(models[0], steps=100, seed=3)
    assert (paths.times[0] == alone.times).all()
    assert queueing.sample_paths([single(exp(1), 2)], steps=5).counts.dtype == np.int32


def test_the_random_networks_span_their_ranges():
    models = queueing.random_networks(600)
    paths = queueing.sample_paths(models, steps=1)
    assert set(paths.disciplines[:, 0]) == {"delay"}
    assert set(paths.disciplines[:, 1]) == {"fcfs", "ps", "lcfs", "siro", "hol"}
    assert set(paths.servers[:, 1]) == {1, 2, 3}
    assert {len(model.stations) for model in models} == {2, 3, 4}
    assert set(paths.counts[:, 0, 0].ravel()) == {0, 3, 4, 5, 6, 7}
    assert {len(model.classes) for model in models} == {1, 2, 3}


def test_a_random_network_is_like_any_other():
    for model in queueing.random_networks(10):
        twin = pickle.loads(pickle.dumps(model))
        assert twin == model
        assert queueing.sample_path(twin, steps=50) == queueing.sample_path(model, steps=50)
