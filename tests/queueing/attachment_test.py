import pytest

import tickwise as tw
from models import covers, exp, single
from tickwise import queueing


def desk(service, **options):
    return single(1, service, **options).with_class("c", arrivals=None)


def test_visits_follow_the_routing_and_report_losses():
    model = queueing.Network()
    model.add_station("a", capacity=2)
    model.add_station("b", discipline="delay")
    service = {"a": tw.Deterministic(2), "b": tw.Deterministic(1)}
    model.add_open_class("c", arrivals={}, service=service, routing={"a": "b"})
    sim = tw.Simulation(initial_time=100)
    stations, ends = queueing.attach(sim, model, records=True), []

    def user():
        departure = yield stations.visit("a", "c")
        ends.append((sim.now, departure.lost, departure.response_time))

    for _ in range(3):
        sim.process(user())
    sim.run(until=101)
    assert 'a visit to "a"' in str(sim.waiting)
    sim.run()
    assert ends == [(100, True, 0), (103, False, 3), (105, False, 5)]
    result = stations.result()
    assert result.stations.loc[("a", "c"), ["utilization", "loss"]].tolist() == [0.8, 1 / 3]
    assert len(result.visits) == 5


def test_visits_share_the_station_with_its_own_arrivals():
    sim = tw.Simulation(seed=1, warm_up=100)
    stations = queueing.attach(sim, single(0.3, 1))

    def source():
        while True:
            yield sim.timeout(sim.stream("gaps").expovariate(0.3))
            stations.visit("q")

    sim.process(source())
    sim.run(until=100_000)
    result = stations.result()
    assert result.warm_up == 100
    assert covers(result.stations.loc[("q", "c")], "response_time", 2.5)


def test_reading_results_and_pausing_change_nothing():
    def run(*stops):
        sim = tw.Simulation(seed=2)
        stations = queueing.attach(sim, single(0.9, 1, discipline="ps"), warm_up=50)
        for stop in stops:
            sim.run(until=stop)
            result = stations.result()
        return result

    assert run(10, 60, 333, 1000) == run(1000)


def test_two_copies_of_a_model_are_independent():
    sim = tw.Simulation()
    first, second = (queueing.attach(sim, single(0.5, 1)) for _ in range(2))
    sim.run(until=1000)
    assert first.result() != second.result()


def test_an_overloaded_station_is_reported():
    sim = tw.Simulation()
    stations = queueing.attach(sim, single(1.1, 1))
    sim.run(until=10_000)
    assert stations.result().unstable == ["q"]


def test_patience_and_schedules_do_not_outlast_the_jobs():
    sim = tw.Simulation()
    shifts = queueing.Schedule({0: 1, 3: 2}, period=4)
    stations = queueing.attach(sim, desk(tw.Deterministic(1), servers=shifts, patience=exp(1e-6)))
    visits = [stations.visit("q") for _ in range(2)]
    sim.run()
    assert [visit.value.response_time for visit in visits] == [1, 2]
    assert sim.now <= 3


def test_mistakes():
    sim = tw.Simulation()
    stations = queueing.attach(sim, desk(1))
    with pytest.raises(tw.InputError, match='no class "d"'):
        stations.visit("q", "d")
    with pytest.raises(tw.InputError, match="station must be printable text"):
        stations.visit(["q"])
    sim.run()
    with pytest.raises(tw.InputError, match="before the first run"):
        queueing.attach(sim, desk(1))
