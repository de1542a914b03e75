"""Routing policies, on 1,000 servers of which a share is fast. Mean speed is 1."""

import pytest

import tickwise as tw
from models import covers, exp
from tickwise import queueing
from tickwise.queueing import IdleQueue, ShortestDelay, ShortestQueue, TwoPools

SETTINGS = {"A": (0.2, 5), "B": (0.5, 2), "C": (0.8, 1.5), "equal": (0.5, 1)}


def farm(setting, load, policy, servers=1000, **options):
    share, ratio = SETTINGS[setting]
    slow = 1 / (share * ratio + 1 - share)
    model, names = queueing.Network(), [f"s{i}" for i in range(servers)]
    model.add_router("door")
    for i, name in enumerate(names):  # the fast ones come last, so that order cannot favour them
        model.add_station(name, speed=slow * (ratio if i >= (1 - share) * servers else 1))
    model.add_open_class(
        "c",
        arrivals={"door": exp(load * servers)},
        service=dict.fromkeys(names, exp(1)),
        routing={"door": policy(names, **options)},
    )
    return model


def response(*arguments, **options):
    result = queueing.simulate(
        farm(*arguments, **options), completions=400_000, warm_up=100 / arguments[1]
    )
    return result.classes.loc["c"]


@pytest.mark.parametrize(("setting", "plateau"), [("A", 0.360), ("B", 0.750), ("C", 0.933)])
def test_the_plateau_of_the_fastest_idle_server(setting, plateau):
    for load in (0.1, 0.4):
        assert covers(response(setting, load, IdleQueue, by="speed"), "response_time", plateau)
    assert response(setting, 0.95, IdleQueue, by="speed")["response_time"] > 1.03 * plateau


@pytest.mark.parametrize(("setting", "limit"), [("A", 1.512), ("B", 1.125), ("C", 1.027)])
def test_an_empty_farm_is_picked_at_random(setting, limit):
    assert covers(response(setting, 0.001, ShortestQueue, d=4), "response_time", limit)


@pytest.mark.parametrize(("load", "truth"), [(0.5, 1.0625), (0.9, 1.7778)])
def test_the_power_of_four_choices(load, truth):
    assert covers(response("equal", load, ShortestQueue, d=4), "response_time", truth)


@pytest.mark.parametrize(
    ("load", "policy", "plain", "informed"),
    [
        (0.3, IdleQueue, IdleQueue, {}),
        (0.9, ShortestQueue, ShortestQueue, {"d": 4}),
        (0.8, ShortestDelay, ShortestQueue, {"d": 4}),
        (0.8, TwoPools, ShortestQueue, {"fast": 200}),
    ],
)
def test_accomplishment_lies_between_ignoring_and_knowing_speeds(load, policy, plain, informed):
    blind = response("A", load, plain, **({"d": 4} if informed else {}))["response_time"]
    known = response("A", load, policy, by="speed", **informed)["response_time"]
    for memory in (None, 40_000):
        learned = response("A", load, policy, by="accomplishment", memory=memory, **informed)
        assert known - 2 * learned["response_time_ci"] < learned["response_time"] < 0.95 * blind


def test_two_pools_with_probabilities():
    options = {"fast": 2, "d": 1, "d_slow": 1, "slow_if_idle": 0, "fast_if_busy": 1}
    row = queueing.simulate(farm("B", 0.3, TwoPools, servers=4, **options)).classes.loc["c"]
    assert covers(row, "response_time", 1 / (4 / 3 - 0.6))  # only the fast ones, at random


def test_round_robin_makes_erlang_gaps():
    row = queueing.simulate(farm("equal", 0.5, queueing.RoundRobin, servers=2)).classes.loc["c"]
    assert covers(row, "response_time", 1 / (1 - (3 - 5**0.5) / 2))  # E2/M/1


@pytest.mark.parametrize("policy", [queueing.FastestService, queueing.ShortestResponseTime])
def test_the_rules_that_go_by_what_they_have_seen(policy):
    def stations(**options):
        model = queueing.Network()
        model.add_router("door")
        for name in ("slow", "fast"):
            model.add_station(name)
        service = {"slow": tw.Deterministic(9), "fast": tw.Deterministic(2)}
        arrivals = {"door": tw.Trace([0, 10, 10, 1])}
        routing = {"door": policy(["slow", "fast"], **options)}
        model.add_open_class("c", arrivals=arrivals, service=service, routing=routing)
        return queueing.simulate(model, records=True).visits["station"].tolist()

    assert sorted(stations()[:2]) == ["fast", "slow"]
    assert stations()[2:] == ["fast", "fast"]
    assert stations(idle_first=True)[2:] == ["fast", "slow"]
