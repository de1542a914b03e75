"""Small deterministic runs, worked out by hand."""

import pytest

import tickwise as tw
from models import exp, single
from tickwise import queueing

ONE = tw.Deterministic(1)


def at(*times):
    return tw.Trace([later - earlier for earlier, later in zip([0, *times], times, strict=False)])


def visits(model, station="q", **options):
    table = queueing.simulate(model, records=True, **options).visits
    return table[table["station"] == station]


@pytest.mark.parametrize("engine", ["recursion", "kernel"])
def test_unfinished_work_is_shown(engine):
    result = queueing.simulate(single(ONE, ONE), until=24, engine=engine)
    assert "23 arrived = 22 finished + 0 lost + 1 present" in str(result)
    assert result.unstable == []
    assert result.stations.loc[("q", "c"), "response_time"] == 1


def test_a_departure_makes_room_for_an_arrival_at_the_same_time():
    tenth = tw.Deterministic(0.1)
    assert (
        queueing.simulate(single(tenth, tenth, capacity=1), completions=300_000).counters["lost"]
        == 0
    )


def test_blocking_after_service():
    model = queueing.Network()
    model.add_station("a", servers=3)
    model.add_station("b", capacity=1, when_full="block")
    service = {"a": ONE, "b": tw.Deterministic(5)}
    model.add_open_class("c", arrivals={"a": at(0, 0, 0)}, service=service, routing={"a": "b"})
    assert visits(model, "b")["departure"].tolist() == [6, 11, 16]
    assert visits(model, "a")["blocked_time"].tolist() == [0, 5, 10]
    assert visits(model.with_station("b", when_full="wait"), "a")["departure"].tolist() == [1, 1, 1]
    lossy = queueing.simulate(model.with_station("b", when_full="drop"), records=True)
    assert lossy.jobs["outcome"].tolist() == ["finished", "lost", "lost"]


def test_exactly_one_job_is_preempted_and_resumes():
    model = queueing.Network()
    model.add_station("q", servers=2, discipline="preemptive_priority")
    model.add_open_class(
        "low", arrivals={"q": at(0, 1)}, service={"q": tw.Deterministic(10)}, priority=1
    )
    model.add_open_class("high", arrivals={"q": at(2)}, service={"q": tw.Deterministic(3)})
    assert visits(model)["departure"].tolist() == [10, 14, 5]
    assert visits(model)["waiting_time"].tolist() == [0, 3, 0]


@pytest.mark.parametrize(
    ("discipline", "departures"),
    [
        ("fcfs", [4, 6, 9, 10]),
        ("lcfs", [4, 10, 8, 5]),
        ("sjf", [4, 7, 10, 5]),
        ("ljf", [4, 9, 7, 10]),
        ("srpt", [7, 3, 10, 4]),
        ("preemptive_lcfs", [10, 7, 6, 4]),
    ],
)
def test_the_order_of_service(discipline, departures):
    model = single(at(0, 1, 2, 3), tw.Trace([4, 2, 3, 1]), discipline=discipline)
    assert visits(model)["departure"].tolist() == departures


def test_utilization_counts_only_the_time_measured():
    result = queueing.simulate(single(at(0), tw.Deterministic(15)), warm_up=10, until=20)
    assert result.stations.loc[("q", "c"), "utilization"] == 0.5


def test_servers_on_a_schedule():
    shifts = queueing.Schedule({0: 2, 10: 0, 20: 1})
    model = single(at(0, 20), tw.Deterministic(10), servers=shifts)
    assert queueing.simulate(model, until=30).stations.loc[("q", "c"), "utilization"] == 20 / 30
    table = queueing.simulate(model, until=30, window=10).stations.xs("c", level="class")
    assert table["utilization"].tolist() == [0.5, 0, 1]


@pytest.mark.parametrize("discipline", ["fcfs", "lcfs", "siro", "ps"])
def test_a_job_resumes_in_the_next_shift(discipline):
    shifts = queueing.Schedule({0: 1, 4: 0}, period=10)
    model = single(at(1, 105), tw.Deterministic(5), servers=shifts, discipline=discipline)
    assert visits(model)["departure"].tolist() == [12, 121]


def test_the_fastest_free_server_is_taken():
    model = single(at(0, 0, 0, 5), tw.Deterministic(4), speed=[1, 4])
    assert visits(model)["departure"].tolist() == [1, 4, 2, 6]


def test_patience_ends_only_while_waiting():
    table = visits(single(at(0, 0, 3), tw.Deterministic(4), patience=tw.Deterministic(2)))
    assert table["outcome"].tolist() == ["finished", "abandoned", "finished"]
    assert table["departure"].tolist() == [4, 2, 8]


def forked(tasks, **join):
    model = queueing.Network()
    model.add_fork("fork")
    model.add_station("a")
    model.add_station("b")
    model.add_join("join", **join)
    model.add_station("after")
    model.add_open_class(
        "c",
        arrivals={"fork": at(0)},
        service={"a": tw.Deterministic(2), "b": tw.Deterministic(3), "after": ONE},
        routing={"fork": tasks, "a": "join", "b": "join", "join": "after"},
    )
    return model


def test_forks_count_their_tasks():
    def ends(model):
        jobs = queueing.simulate(model, records=True).jobs
        return list(zip(jobs["outcome"], jobs["departure"], strict=True))

    assert ends(forked({"a": 3, "b": 1})) == [("finished", 7)]
    assert ends(forked({"a": 3, "b": 1}, quorum=2)) == [("finished", 4)]
    assert ends(forked({"a": 3, "b": 1}).with_station("a", capacity=2)) == [("lost", 4)]
    assert ends(forked({"a": 1, "b": 1}).with_class("c", routing={"a": {}, "b": {}})) == [
        ("finished", 3)
    ]


def test_a_region_limits_its_stations_together_and_by_class():
    model = queueing.Network()
    model.add_station("a", discipline="delay")
    model.add_station("b", discipline="delay")
    model.add_region("r", stations=["a", "b"], capacity=2, limits={"x": 1}, when_full={"y": "drop"})
    for name, times in (("x", at(0, 0.5)), ("y", at(1, 1.5))):
        model.add_open_class(
            name, arrivals={"a": times}, service={"a": ONE, "b": ONE}, routing={"a": "b"}
        )
    jobs = queueing.simulate(model, records=True).jobs
    assert jobs["departure"].tolist() == [2, 4, 3, 1.5]
    assert jobs["outcome"].tolist() == ["finished"] * 3 + ["lost"]


def test_mutual_blocking_is_a_deadlock_in_every_engine():
    model = queueing.Network()
    for name in "ab":
        model.add_station(name, capacity=1, when_full="block")
    service, routing = {"a": exp(1), "b": exp(1)}, {"a": "b", "b": {"a": 0.5}}
    model.add_open_class("c", arrivals={"a": exp(1)}, service=service, routing=routing)
    message = 'class "c" at "a" waits for room at "b"'
    for engine in ("ctmc", "kernel"):
        with pytest.raises(tw.DeadlockError, match=message):
            queueing.simulate(model, engine=engine)
    with pytest.raises(tw.DeadlockError, match=message):
        queueing.solve(model)


def test_arrivals_do_not_depend_on_the_rest_of_the_model():
    def arrivals(model, **options):
        jobs = queueing.simulate(model, until=100, records=True, **options).jobs
        return jobs[jobs["class"] == "c"]["arrival"].tolist()

    model = single(0.5, 1)
    other = model.with_station("q", discipline="lcfs")
    other.add_open_class("more", arrivals={"q": exp(0.2)}, service={"q": exp(1)})
    for engine in ("ctmc", "kernel"):
        assert arrivals(other, engine=engine) == pytest.approx(arrivals(model), abs=1e-6)
    assert arrivals(model, seed=1) != arrivals(model)
