"""Describing a network, and what is refused."""

import math

import pytest

import tickwise as tw
from models import cycle, exp, single
from tickwise import queueing

E = exp(1)


def two_stations():
    model = queueing.Network()
    model.add_station("a")
    model.add_station("b", discipline="PS")
    model.add_router("r")
    return model


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"servers": 0}, 'station "cpu": servers must be at least 1, got 0'),
        ({"servers": 1.5}, 'station "cpu": servers must be a whole number'),
        ({"discipline": "fifo"}, "discipline must be one of fcfs, lcfs"),
        ({"discipline": "delay", "servers": 2}, "leave out servers"),
        ({"discipline": "ps", "speed": [1, 2]}, "must have equal speeds"),
        ({"servers": 3, "speed": [1, 2]}, "2 speeds for 3 servers"),
        ({"speed": math.nan}, "speed"),
        ({"load_speeds": []}, "load_speeds"),
        ({"capacity": 0}, "capacity must be from 1"),
        ({"when_full": "retry"}, "when_full must be one of drop, block, wait"),
        ({"servers": queueing.Schedule({0: 1.5})}, "servers on duty must be a whole number"),
    ],
)
def test_bad_stations(options, message):
    model = two_stations()
    with pytest.raises(tw.InputError, match=message):
        model.add_station("cpu", **options)
    assert model == two_stations()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"service": {"x": E}}, 'class "c": service at "x": there is no station "x"'),
        ({"service": {"a": 2}}, 'service at "a": it must be a distribution'),
        ({"service": {"a": tw.Deterministic("1kB")}}, "distribution of times"),
        ({"service": {"a": E, "r": E}}, "not a station"),
        ({"routing": {"a": {"a": 0.7, "r": 0.4}}}, r"sum to 1\.1"),
        ({"routing": {"a": {"a": -0.1}}}, "probability must be from 0 to 1"),
        ({"routing": {"a": "b"}}, 'routing from "a": class "c" has no service at "b"'),
        ({"routing": {"a": {("a", "d"): 0.5}}}, 'no class "d"'),
        ({"routing": {"a": "a"}}, "must be able to leave"),
        ({"routing": {"a": queueing.ShortestQueue(["a", "r"])}}, '"r" is not one'),
        (
            {"routing": {"a": queueing.ShortestQueue(["a"], d=2)}},
            "d, the sample, must be from 1 to 1",
        ),
        ({"arrivals": {"a": tw.Deterministic(0)}}, "mean gap"),
        ({"arrivals": {"a": queueing.Arrivals(E, batch={2: 0.5})}}, "must sum to 1"),
        ({"arrivals": {}}, "has no jobs"),
        ({"arrivals": {"r": E}}, "sent to this router, so it needs a row"),
        ({"arrivals": {"a": queueing.Schedule({0: 1, 5: 0.1})}}, "give until="),
        ({"service": {"a": tw.Trace([1, 1])}}, "trace of service times has run out"),
        ({"service": {"a": E, "b": E}, "patience": {"b": E}}, "nobody waits in line"),
        ({"priority": math.inf}, "priority"),
    ],
)
def test_bad_open_classes(options, message):
    def run():
        model = two_stations()
        model.add_open_class("c", **{"arrivals": {"a": exp(0.5)}, "service": {"a": E}, **options})
        queueing.simulate(model)

    with pytest.raises(tw.InputError, match=message):
        run()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"routing": {"a": "b", "b": {"a": 0.9}}},
            r"cannot leave, but its routing there sums to 0\.9",
        ),
        ({"routing": {"a": "b", "b": "b"}}, "never leads back to the start"),
        ({"service": dict.fromkeys("ab", tw.Deterministic(0))}, "for ever in no time"),
        ({"patience": {"a": E}}, "goes back to its start"),
        ({"initial": {"b": 3}}, "from 0 to 2"),
        ({"start": "r"}, "not a station"),
    ],
)
def test_bad_closed_classes(options, message):
    def run():
        model = two_stations()
        usual = {"start": "a", "service": {"a": E, "b": E}, "routing": {"a": "b", "b": "a"}}
        model.add_closed_class("c", population=2, **{**usual, **options})
        queueing.simulate(model)

    with pytest.raises(tw.InputError, match=message):
        run()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"precision": 0}, "precision must be positive"),
        ({"completions": 0}, "completions must be from 1"),
        ({"until": math.inf}, "until must be positive and finite"),
        ({"until": 5, "warm_up": 5}, "shorter than the run"),
        ({"window": 1}, "give until="),
        ({"window": 1e-9, "until": 1000}, "too many"),
        ({"engine": "recursion"}, "cannot run this model: it needs one open class"),
        ({"engine": "fast"}, "engine must be"),
        ({"precision": 0.1, "measures": ["speed"]}, "a measure must be a column"),
        ({"precision": 0.1, "measures": [("disk", "jobs")]}, 'no station "disk"'),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(tw.InputError, match=message):
        queueing.simulate(cycle(), **options)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (single(0.5, tw.LogNormal(mean=1, scv=2)), {}, "no product form.*neither exponential nor"),
        (single(0.5, tw.Erlang(mean=1, phases=2)), {}, "give the station a capacity"),
        (
            single(0.5, 1, capacity=3),
            {"method": "mva"},
            'MVA does not apply: station "q" has a capacity',
        ),
        (single(0.5, 1, capacity=3, discipline="srpt"), {}, "sizes of jobs"),
        (cycle(20, "ps"), {"method": "ctmc"}, r"about [4-7](\.\d)?e\+09 states"),
        (cycle(20), {"method": "ctmc"}, r"about [\d.]+e\+2\d states"),
        (cycle(3, "ps"), {"method": "ctmc", "max_states": 5000}, "limit is 5000"),
        (cycle(1000), {}, r"1e\+09 combinations"),
    ],
)
def test_the_solver_says_why_not(model, options, message):
    with pytest.raises(tw.InputError, match=message):
        queueing.solve(model, **options)


def test_edits_make_copies():
    service = {"q": exp(2)}
    model = queueing.Network()
    model.add_station("q")
    model.add_open_class("c", arrivals={"q": E}, service=service)
    service["q"] = exp(100)
    result = queueing.solve(model)
    faster = model.with_station("q", speed=2).with_class("c", arrivals={"q": exp(3)})
    assert queueing.solve(faster).classes.loc["c", "jobs"] == pytest.approx(3)
    assert queueing.solve(model.with_station("q")) == result
    model.add_station("unused")
    assert result.model.stations == ["q"]
    with pytest.raises(tw.InputError, match='"q" has no server, only discipline, servers'):
        model.with_station("q", server=2)


def test_a_smaller_population_starts_afresh():
    model = cycle().with_class("class 0", initial={"ps": 5}).with_class("class 0", population=2)
    assert queueing.sample_path(model, steps=1).counts[0, :, 0].tolist() == [2, 0, 0, 0]


def test_a_service_that_no_job_reaches_is_pointed_out():
    model = two_stations()
    model.add_open_class("c", arrivals={"a": E}, service={"a": exp(2), "b": E})
    assert 'no job came, for "c" at "b"' in str(queueing.solve(model))


def test_an_unused_station_changes_nothing():
    plain = single(0.8, 1, discipline="ps")
    model = queueing.Network()
    model.add_station("unused", servers=queueing.Schedule({0: 1, 1: 0}, period=2))
    model.add_station("q", discipline="ps")
    model.add_open_class("c", arrivals={"q": exp(0.8)}, service={"q": E})
    options = {"until": 500, "warm_up": 0, "replications": 1, "engine": "kernel"}
    ours, theirs = (
        queueing.simulate(it, **options).stations.loc[("q", "c")] for it in (model, plain)
    )
    assert ours["waiting_time"] == pytest.approx(theirs["waiting_time"])
