"""Each engine against closed forms."""

import math

import numpy as np
import pytest

import tickwise as tw
from models import birth_death, covers, cycle, erlang_b, erlang_c_wait, exp, shared_station, single
from tickwise import queueing

CHAIN_ENGINES = pytest.mark.parametrize("engine", ["ctmc", "kernel"])


def row_of(model, job_class="all", **options):
    options.setdefault("completions", 1_000_000)
    return queueing.simulate(model, **options).stations.loc[("q", job_class)]


def solved(model, **options):
    return queueing.solve(model, **options).stations.loc[("q", "all")]


@pytest.mark.parametrize("engine", ["recursion", "ctmc", "kernel"])
def test_mm1_means_and_percentiles(engine):
    result = queueing.simulate(single(0.7, 1), completions=1_000_000, engine=engine)
    assert (result.method, result.counters["completions"]) == (engine, 1_000_000)
    row = result.stations.loc[("q", "c")]
    for column, truth in {"jobs": 7 / 3, "utilization": 0.7, "waiting_time": 7 / 3}.items():
        assert covers(row, column, truth)
    for level in (50, 95, 99):
        truth = -math.log(1 - level / 100) / 0.3
        assert covers(result.classes.loc["c"], f"response_time_p{level}", truth)
    assert result.percentile(95)["c"] == result.classes.loc["c", "response_time_p95"]


@CHAIN_ENGINES
def test_erlang_c(engine):
    model = single(0.2, 0.1, servers=3)
    assert solved(model)["waiting_time"] == pytest.approx(40 / 9, rel=1e-12)
    assert covers(row_of(model, engine=engine), "waiting_time", 40 / 9)


@pytest.mark.parametrize("servers", [2, 100, 5000])
def test_erlang_c_with_many_servers_keeps_its_digits(servers):
    row = solved(single(0.99 * servers, 1, servers=servers))
    assert row["waiting_time"] == pytest.approx(erlang_c_wait(servers, 0.99 * servers, 1), rel=1e-8)
    assert row["utilization"] == pytest.approx(0.99, rel=1e-10)


def test_erlang_b_whatever_the_service():
    options = {"servers": 5, "capacity": 5}
    for service in (exp(1), tw.HyperExponential(mean=1, scv=4), tw.Erlang(mean=1, phases=3)):
        assert solved(single(4, service, **options))["loss"] == pytest.approx(erlang_b(5, 4))
    assert covers(row_of(single(4, tw.LogNormal(mean=1, scv=2), **options)), "loss", erlang_b(5, 4))


def test_tiny_losses_and_long_chains_are_solved_to_many_digits():
    row = solved(single(10, 1, servers=60, capacity=60))
    assert row["loss"] == pytest.approx(erlang_b(60, 10), rel=1e-6)
    assert solved(single(2, 1, capacity=20_000))["jobs"] == pytest.approx(19_999, rel=1e-10)


@CHAIN_ENGINES
def test_mm1_holding_eleven(engine):
    model = single(9, 10, capacity=11)
    assert solved(model)[["jobs", "loss"]].tolist() == pytest.approx([4.2769, 0.04373], rel=1e-4)
    assert covers(row_of(model, engine=engine), "loss", 0.04373)


@pytest.mark.parametrize(
    "service",
    [
        tw.Deterministic(1),
        tw.Erlang(mean=1, phases=3),
        tw.Gamma(mean=1, scv=2),
        tw.HyperExponential(mean=1, scv=3),
        tw.LogNormal(mean=1, scv=1),
        tw.Weibull(mean=1, shape=0.8),
        tw.Empirical([0.5, 0.5, 2]),
        tw.PhaseType(initial=[1, 0], generator=[[-2, 1], [0, -1]]),
    ],
    ids=lambda it: type(it).__name__,
)
def test_pollaczek_khinchine_and_insensitivity(service):
    wait = 0.6 * (service.variance + 1) / (2 * 0.4)
    assert covers(row_of(single(0.6, service)), "waiting_time", wait)
    for discipline in ("lcfs", "siro"):
        assert covers(row_of(single(0.6, service, discipline=discipline)), "waiting_time", wait)
    for discipline in ("ps", "preemptive_lcfs"):
        model = single(0.6, service, discipline=discipline)
        assert covers(row_of(model), "response_time", 2.5)
        assert solved(model)["response_time"] == pytest.approx(2.5)


@CHAIN_ENGINES
@pytest.mark.parametrize("discipline", ["hol", "hol_lcfs", "sept", "lept", "preemptive_priority"])
def test_priority_formulas(discipline, engine):
    laws = {"short": tw.Erlang(mean=0.5, phases=2), "long": tw.HyperExponential(mean=1, scv=2)}
    classes = {name: (0.45, law, {"priority": law.mean}) for name, law in laws.items()}
    table = queueing.simulate(
        shared_station(classes, discipline=discipline), completions=1_000_000, engine=engine
    ).stations
    residual = {name: 0.45 * (law.variance + law.mean**2) / 2 for name, law in laws.items()}
    ahead, met = 0, 0
    for name in sorted(laws, reverse=discipline != "lept"):
        load, met = ahead + 0.45 * laws[name].mean, met + residual[name]
        if discipline == "preemptive_priority":
            truth = (laws[name].mean + met / (1 - load)) / (1 - ahead)
        else:
            truth = laws[name].mean + sum(residual.values()) / (1 - ahead) / (1 - load)
        assert covers(table.loc[("q", name)], "response_time", truth)
        ahead = load


@pytest.mark.parametrize("discipline", ["sjf", "ljf", "srpt"])
def test_disciplines_that_know_sizes(discipline):
    rate, x = 0.7, np.linspace(0, 2, 20_001)  # sizes are uniform from 0 to 2
    below = rate * x**2 / 4
    if discipline == "srpt":  # Schrage and Miller, 1966
        second_moment = x**3 / 6 + x**2 * (1 - x / 2)
        times = rate * second_moment / 2 / (1 - below) ** 2 + np.cumsum(1e-4 / (1 - below))
    else:  # Phipps, 1956
        times = x + rate * (4 / 3) / 2 / (1 - (below if discipline == "sjf" else rate - below)) ** 2
    model = single(rate, tw.Uniform(low=0, high=2), discipline=discipline)
    assert covers(row_of(model), "response_time", times.mean())


@CHAIN_ENGINES
def test_discriminatory_sharing(engine):
    # Fayolle, Mitrani and Iasnogorodski, 1980.
    classes = {"a": (0.3, exp(1), {"weights": {"q": 4}}), "b": (0.8, exp(2), {})}
    divisor = 1 * 4 * (1 - 0.3) + 2 * 1 * (1 - 0.4)
    truth = (1 + 1 * 0.4 * (1 - 4) / divisor) / (1 * (1 - 0.7))
    row = row_of(shared_station(classes, discipline="dps"), "a", engine=engine)
    assert covers(row, "response_time", truth)


@pytest.mark.parametrize(
    ("discipline", "servers", "ends"),
    [
        ("ps", 1, [3, 3, 3]),
        ("ps", 2, [1.5, 1.5, 1.5]),
        ("gps", 1, [2.5, 2.5, 3]),  # 4/5 for the two, and 1/5 for the one
        ("dps", 1, [2.25, 2.25, 3]),  # 4/9 each, and 1/9
        ("gps", 2, [1.25, 1.25, 1.75]),
    ],
)
def test_shares_by_hand(discipline, servers, ends):
    model = queueing.Network()
    model.add_station("q", discipline=discipline, servers=servers)
    for name, jobs, weight in (("a", 2, 4), ("b", 1, 1)):
        service = {"q": tw.Deterministic(1)}
        model.add_open_class(
            name, arrivals={}, service=service, initial={"q": jobs}, weights={"q": weight}
        )
    assert queueing.simulate(model, records=True).visits["departure"].tolist() == pytest.approx(
        ends
    )


def test_the_bid_queue():
    model = shared_station(
        {"c": (0.9, exp(1), {"priority": tw.Uniform(low=0, high=1)})},
        discipline="preemptive_priority",
    )
    jobs = queueing.simulate(model, completions=1_000_000, records=True).jobs
    for outbid_by, slowdown in ((0.1, 1.208), (0.5, 3.306)):
        near = jobs[(jobs["priority"] - outbid_by).abs() < 0.02]["response_time"]
        # Neighbours in time are correlated, which about triples the standard error.
        assert near.mean() == pytest.approx(slowdown, abs=10 * near.std() / len(near) ** 0.5)


@CHAIN_ENGINES
def test_load_speeds_balking_and_reneging(engine):
    speeds, balking = [1, 1.5, 1.25], [0, 0, 0.25, 0.5, 0.5, 1]
    model = single(3, 1, servers=2, load_speeds=speeds, balking=balking, patience=exp(0.5))
    deaths = [min(n, 2) * speeds[min(n, 3) - 1] + 0.5 * max(n - 2, 0) for n in range(1, 6)]
    odds = birth_death([3 * (1 - it) for it in balking[:5]], deaths)
    abandonment = 0.5 * odds @ [0, 0, 0, 1, 2, 3]
    truths = {
        "jobs": odds @ range(6),
        "abandonment": abandonment,
        "loss": odds @ balking + abandonment / 3,
    }
    exact, simulated = solved(model), row_of(model, engine=engine)
    for column, truth in truths.items():
        assert exact[column] == pytest.approx(truth)
        assert covers(simulated, column, truth)


def test_two_unequal_servers():
    # Empty; only the fast busy; only the slow busy; then 2, 3, ... jobs.
    rate, fast, slow = 2, 2, 1
    only_slow = fast / (rate + slow)
    only_fast = (fast + slow) / rate - only_slow
    empty = (only_fast * fast + only_slow * slow) / rate
    tail = (rate / (fast + slow)) ** np.arange(200)
    jobs = (only_fast + only_slow + tail @ np.arange(2, 202)) / (
        empty + only_fast + only_slow + tail.sum()
    )
    assert covers(row_of(single(rate, 1, speed=[slow, fast])), "jobs", jobs)


@pytest.mark.parametrize("engine", ["recursion", "ctmc", "kernel"])
def test_batches(engine):
    model = single(queueing.Arrivals(exp(0.3), batch={1: 0.5, 3: 0.5}), 1)
    truth = 0.6 / 0.4 * (5 / 2 + 1) / 2
    assert covers(row_of(model, engine=engine), "jobs", truth)
    assert solved(model.with_station("q", capacity=200))["jobs"] == pytest.approx(truth)


def test_bursty_arrivals():
    bursts = tw.MMPP(rates=[0.1, 1.5], switching=[[0, 0.1], [0.2, 0]])
    assert bursts.mean == pytest.approx(1 / (0.1 * 2 / 3 + 1.5 / 3))
    truth = solved(single(bursts, 1, capacity=500))["jobs"]
    assert truth > 2 * 0.567 / (1 - 0.567)
    assert covers(row_of(single(bursts, 1)), "jobs", truth)


def test_two_way_fork_and_join():
    model = queueing.Network()
    model.add_fork("fork")
    model.add_station("a")
    model.add_station("b")
    model.add_join("join")
    model.add_open_class(
        "c",
        arrivals={"fork": exp(0.6)},
        service={"a": exp(1), "b": exp(1)},
        routing={"fork": {"a": 1, "b": 1}, "a": "join", "b": "join"},
    )
    for engine in ("ctmc", "kernel"):  # Nelson and Tantawi, 1988
        row = queueing.simulate(model, completions=1_000_000, engine=engine).classes.loc["c"]
        assert covers(row, "response_time", (12 - 0.6) / 8 / 0.4)


@pytest.mark.parametrize("loop", [0, 0.25])
def test_jackson(loop):
    model = queueing.Network()
    for name in "abc":
        model.add_station(name)
    model.add_open_class(
        "c",
        arrivals={"a": exp(1), "c": exp(0.5)},
        service={"a": exp(3), "b": exp(2), "c": exp(4)},
        routing={"a": {"b": 0.5, "c": 0.25}, "b": "c", "c": {"a": loop}},
    )
    flows = np.linalg.solve(np.eye(3) - [[0, 0, loop], [0.5, 0, 0], [0.25, 1, 0]], [1, 0, 0.5])
    jobs = flows / ([3, 2, 4] - flows)
    exact, simulated = queueing.solve(model), queueing.simulate(model, completions=1_000_000)
    assert simulated.method == ("ctmc" if loop else "recursion")
    assert exact.stations.xs("all", level="class")["jobs"].tolist() == pytest.approx(jobs)
    assert exact.classes.loc["c", "response_time"] == pytest.approx(jobs.sum() / 1.5)
    assert covers(simulated.classes.loc["c"], "response_time", jobs.sum() / 1.5)
    for name, truth in zip("abc", jobs, strict=True):
        assert covers(simulated.stations.loc[(name, "c")], "jobs", truth)


def test_the_closed_cycle():
    truth = [
        [1.5019, 2.1902, 2.8885],
        [1.3885, 1.0504, 0.7162],
        [1.1182, 1.0155, 0.8923],
        [0.9914, 0.7438, 0.5030],
    ]
    exact = queueing.solve(cycle())
    jobs = exact.stations["jobs"].drop("all", level="class").to_numpy().reshape(4, 3)
    assert jobs == pytest.approx(np.array(truth), abs=5e-5)
    cycles = exact.classes["throughput"] * (exact.classes["response_time"] + [1, 2, 4])
    assert cycles.tolist() == pytest.approx([5, 5, 5])


@pytest.mark.parametrize(("population", "servers"), [(10, 1), (3000, 400), (100_000, 3)])
def test_the_repair_shop_at_any_size(population, servers):
    model = queueing.Network()
    model.add_station("up", discipline="delay")
    model.add_station("q", servers=servers)
    rate = 1.1 * servers / population
    service = {"up": exp(rate), "q": exp(1)}
    model.add_closed_class(
        "c", population=population, start="up", service=service, routing={"up": "q", "q": "up"}
    )
    n = np.arange(population + 1)
    logs = np.cumsum([0, *np.log((population - n[:-1]) * rate / np.minimum(n[1:], servers))])
    odds = np.exp(logs - logs.max())
    assert solved(model)["jobs"] == pytest.approx(odds @ n / odds.sum(), rel=1e-8)


def test_the_transient_of_a_delay():
    model = single(3, 1, discipline="delay", capacity=40)
    table = queueing.solve(model, times=[0, "500ms", 4]).stations.xs("all", level="class")
    assert table["jobs"].tolist() == pytest.approx([3 * (1 - math.exp(-t)) for t in (0, 0.5, 4)])


def test_rates_that_change_with_time():
    rates = queueing.Schedule({0: 50, 10: 0, 20: 200}, period=30)
    result = queueing.simulate(single(rates, 100, discipline="delay"), window=10, until=60)
    table = result.stations.xs(("q", "c"), level=["station", "class"])
    assert (list(table.index), result.warm_up) == ([0, 10, 20, 30, 40, 50], 0)
    for time, rate in ((0, 50), (20, 200), (30, 50), (50, 200)):
        assert covers(table.loc[time], "throughput", rate)
    assert table.loc[10, "throughput"] < 0.5
