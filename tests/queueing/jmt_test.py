"""Reads small files written here in JMT's format, and runs `tickwise queue` on them."""

import json

import pytest

import tickwise as tw
from models import covers
from tickwise import queueing
from tickwise.cli import main


def part(kind, name, *inside, tag="subParameter"):
    body = "".join(it if str(it).startswith("<") else f"<value>{it}</value>" for it in inside)
    return f'<{tag} classPath="jmt.{kind}" name="{name}">{body}</{tag}>'


def parameter(name, *inside):
    return part(name, name, *inside, tag="parameter")


def per_class(name, entries):
    return parameter(name, *(f"<refClass>{key}</refClass>{it}" for key, it in entries.items()))


def law(kind, *numbers, strategy="ServiceTimeStrategy"):
    values = part("Par", "distrPar", *(part("Double", "x", it) for it in numbers))
    return part(strategy, strategy, part(kind, kind), values)


def section(kind, *inside):
    return f'<section className="{kind}">{"".join(inside)}</section>'


def router(classes, strategy="RandomStrategy", *inside):
    rule = part(strategy, strategy, *inside)
    return section("Router", per_class("RoutingStrategy", dict.fromkeys(classes, rule)))


def queue(classes, size=-1, put="TailStrategy", drop="drop", more=""):
    return section(
        "Queue",
        parameter("size", size),
        per_class("dropStrategies", dict.fromkeys(classes, part("String", "rule", drop))),
        per_class("QueuePutStrategy", dict.fromkeys(classes, part(put, put))),
        more,
    )


def station(name, laws, kind="Server", more="", **options):
    server = section(kind, parameter("maxJobs", 1), per_class("ServiceStrategy", laws), more)
    return f'<node name="{name}">{queue(laws, **options)}{server}{router(laws)}</node>'


def model_text(nodes, path, rates=None, more=""):
    """Open classes, with rising priorities, from "in" along `path` to "out"."""
    rates = rates or {"c": 0.5}
    gaps = per_class(
        "ServiceStrategy", {it: law("Exponential", rate) for it, rate in rates.items()}
    )
    source = section("RandomSource", gaps) + section("ServiceTunnel") + router(rates)
    links = (
        [*path] if isinstance(path[0], tuple) else zip(["in", *path], [*path, "out"], strict=True)
    )
    return (
        '<?xml version="1.0" encoding="ISO-8859-1"?><archive><sim>'
        + "".join(
            f'<userClass name="{name}" priority="{rank}" referenceSource="in" type="open"/>'
            for rank, name in enumerate(rates)
        )
        + f'<node name="in">{source}</node><node name="out">{section("JobSink")}</node>{nodes}'
        + "".join(f'<connection source="{a}" target="{b}"/>' for a, b in links)
        + f"{more}</sim></archive>"
    )


UNIT = {"c": law("Exponential", 1)}
MM1 = model_text(station("q", UNIT), ["q"])


@pytest.fixture
def read(write):
    return lambda text: queueing.read_jmt(write(text, "model.jsimg"))


def test_capacity_as_a_size_and_as_a_region(read):
    laws = {"c": law("Exponential", 10)}
    region = (
        '<blockingRegion name="r"><regionNode nodeName="q"/><globalConstraint maxJobs="-1"/>'
        '<classConstraint jobClass="c" maxJobsPerClass="11"/>'
        '<dropRules jobClass="c" dropThisClass="true"/></blockingRegion>'
    )
    for size, more in ((11, ""), (-1, region)):
        model = read(model_text(station("q", laws, size=size), ["q"], {"c": 9}, more))
        assert queueing.solve(model).classes.loc["c", "jobs"] == pytest.approx(4.2769, rel=1e-4)


def test_the_higher_priority_goes_first(read):
    laws = dict.fromkeys(["low", "high"], law("Exponential", 1))
    model = read(
        model_text(station("q", laws, put="TailStrategyPriority"), ["q"], dict.fromkeys(laws, 0.3))
    )
    row = queueing.simulate(model, completions=300_000).stations.loc[("q", "high")]
    assert covers(row, "waiting_time", 0.6 / 0.7)


@pytest.mark.parametrize(
    ("kind", "numbers", "mean", "variance"),
    [
        ("Erlang", (8, 4), 0.5, 1 / 16),
        ("HyperExp", (0.5, 1, 2), 0.75, 0.6875),
        ("CoxianDistr", (4, 0.5, 0.875), 0.5, 1),
        ("GammaDistr", (2, 0.25), 0.5, 0.125),
        ("Pareto", (3, 0.4), 0.6, 0.12),
        ("Lognormal", (-1, 0.5), 0.41686, 0.049356),
        ("Weibull", (0.5, 1), 0.5, 0.25),
        ("Uniform", (0, 1), 0.5, 1 / 12),
        ("DeterministicDistr", (0.5,), 0.5, 0),
        ("MMPP2Distr", (2, 2, 1, 3), 0.5, 0.25),
    ],
)
def test_distributions(read, kind, numbers, mean, variance):
    model = read(model_text(station("q", {"c": law(kind, *numbers)}), ["q"]))
    service = model._parts[-1].options["service"]["q"]
    assert (service.mean, service.variance) == pytest.approx((mean, variance), rel=1e-4)


def test_closed_classes_that_switch_and_avoid_sinks(read):
    laws = {"x": law("Exponential", 1), "y": law("Exponential", 2)}
    row = part(
        "Float", "row", *(f"<refClass>{it}</refClass>{part('Float', 'cell', 0.5)}" for it in laws)
    )
    switch = section("ClassSwitch", per_class("matrix", dict.fromkeys(laws, row)))
    nodes = (
        station("think", laws, "Delay")
        + f'<node name="s">{queue(laws)}{switch}{router(laws)}</node>'
    )
    text = model_text(nodes, [("think", "s"), ("think", "out"), ("s", "think")], {"x": 1, "y": 1})
    text = text.replace(
        'referenceSource="in" type="open"', 'referenceSource="think" type="closed" customers="3"'
    )
    jobs = queueing.solve(read(text)).stations.loc["think", "jobs"]
    assert jobs.tolist() == pytest.approx([4, 2, 6])


def test_forks_and_reneging(read):
    fork = section("Fork", parameter("jobsPerLink", 2), parameter("block", -1))
    join = section("Join", per_class("JoinStrategy", {"c": part("NormalJoin", "join")}))
    patience = per_class("Impatience", {"c": law("DeterministicDistr", 1e6, strategy="Reneging")})
    nodes = (
        f'<node name="f">{queue(UNIT)}{section("ServiceTunnel")}{fork}</node>'
        f'<node name="j">{join}{section("ServiceTunnel")}{router(UNIT)}</node>'
        + station("q", UNIT).replace("</section>", patience + "</section>", 1)
    )
    result = queueing.simulate(
        read(model_text(nodes, ["f", "q", "j"], {"c": 0.25})), completions=200_000
    )
    assert covers(result.classes.loc["c"], "response_time", 2 + 0.25 * 6 / (2 * 0.5))
    assert "abandonment" in result.stations


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MM1.replace('"Server"', '"GatedPollingServer"'), 'node "q".*GatedPollingServer'),
        (MM1.replace('"Queue"', '"Storage"'), "Petri nets"),
        (MM1.replace("TailStrategy", "EDFStrategy"), "EDFStrategy"),
        (model_text(station("q", {"c": law("Normal", 1, 1)}), ["q"]), 'class "c".*Normal'),
        (model_text(station("q", UNIT, size=3, drop="retrial"), ["q"]), "retrial"),
        (
            model_text(station("q", UNIT, more=parameter("classParallelism", 2)), ["q"]),
            "several servers",
        ),
        (
            model_text(station("q", UNIT, more=parameter("SwitchoverStrategy", 2)), ["q"]),
            "Switchover",
        ),
        (model_text(station("q", {"c": law("Exponential", "fast")}), ["q"]), "must be a number"),
        (model_text(station("q", UNIT), ["q", "disk"]), 'no node "disk"'),
        (MM1[:-20], "not XML.*line 1"),
        ("<model/>", "not a JSIM model"),
    ],
)
def test_what_is_not_modelled_is_refused_by_name(read, text, message):
    with pytest.raises(tw.InputError, match=rf"model\.jsimg: .*{message}"):
        read(text)


def test_the_command(write, tmp_path, capsys):
    what_if = '</sim><jmodel><parametric enabled="true"/></jmodel>'
    path = str(
        write(
            MM1.replace("</sim>", what_if).replace('"q"', '"=caf\xe9"').encode("latin-1"), "m.jsimg"
        )
    )
    outputs = ["--plot", str(tmp_path / "m.png"), "--save-stations", str(tmp_path / "m.csv")]
    assert main(["queue", path, "--completions", "1e4", *outputs]) == 0
    assert "base case" in capsys.readouterr().out
    assert "\n'=café,c," in (tmp_path / "m.csv").read_text()
    assert (tmp_path / "m.png").stat().st_size > 10_000

    assert main(["queue", path, "--solve", "--json", "--set", "=café.speed=1.5"]) == 0
    assert json.loads(capsys.readouterr().out)["classes"][0]["response_time"] == pytest.approx(1)

    assert main(["queue", path, "--set", "disk.servers=2"]) == 2
    assert capsys.readouterr().err.count("\n") == 1
