"""Links that slow down, fail and recover, under every model that has links."""

import pandas as pd
import pytest

import tickwise as tw
from tickwise import net

MODELS = [
    net.FlowModel(),
    net.PacketModel(transport="lossless", header=0),
    net.PacketModel(transport="dctcp", header=0),
]
STAR = net.star(2, bandwidth="8Gbps")
FLOW = {"source": [0], "destination": [1], "size": ["100MB"]}  # 0.1 s
LAST_HOP = ("switch0", "host1")
each_model = pytest.mark.parametrize("model", MODELS, ids=["flow", "lossless", "dctcp"])


def finish(model, changes):
    return net.simulate(STAR, FLOW, model=model, link_changes=changes).flows["finish"][0]


@each_model
def test_a_slower_link(model):
    changes = [("20ms", LAST_HOP, "4Gbps"), ("60ms", LAST_HOP, None)]
    assert finish(model, changes) == pytest.approx(0.12, rel=0.005)


@each_model
@pytest.mark.parametrize("link", [0, LAST_HOP])
def test_traffic_waits_out_a_failure(model, link):
    changes = pd.DataFrame({"time": ["20ms", 50], "link": [link, link], "bandwidth": [0, None]})
    assert finish(model, changes) - 50 == pytest.approx(0.08, rel=0.01)


@each_model
def test_a_link_that_never_recovers_leaves_the_flow_unfinished(model):
    result = net.simulate(STAR, FLOW, model=model, link_changes=[("20ms", LAST_HOP, 0)])
    assert result.counters["unfinished"] == 1
    assert result.flows["delivered"][0] == pytest.approx(20e6, rel=0.01)


@each_model
def test_traffic_moves_to_the_routes_that_are_left(model):
    topology = net.leaf_spine(leaves=2, spines=3, hosts_per_leaf=4)
    flows = {"source": range(4), "destination": range(4, 8), "size": ["10MB"] * 4}
    changes = [("100us", ("spine0", "leaf1"), 0), ("100us", ("leaf0", "spine1"), 0)]
    result = net.simulate(topology, flows, model=model, link_changes=changes, threads=1)
    assert result.counters["unfinished"] == 0
    assert result.links.query("source == 'spine2'")["bytes"].sum() > 37e6
    assert result == net.simulate(topology, flows, model=model, link_changes=changes, threads=2)


@each_model
def test_a_process_fails_and_restores_a_link(model):
    sim = tw.Simulation()
    network = net.attach(sim, STAR, model=model)
    network.set_bandwidth(0, "4Gbps")

    def outage():
        yield sim.timeout("20ms")
        network.fail(("host0", "switch0"))
        yield sim.timeout(1)
        network.restore(("host0", "switch0"))

    sim.process(outage())
    assert sim.run(network.send(0, 1, "100MB").delivered).arrived == pytest.approx(1.11, abs=1e-3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ([(0, 4, 0)], "link change 0: link must be from 0 to 3, got 4"),
        ([(0, ("host0", "host1"), 0)], "there is no link"),
        ([(0, 0, 0), (-1, 0, 0)], "link change 1: time must be"),
        ([(0, 0, "5us")], "bandwidth must be a data rate"),
        ([(0, 0)], r"must be \(time, link, bandwidth\)"),
        ({"time": [0], "link": [0]}, "no column bandwidth"),
    ],
)
def test_bad_changes_are_refused(changes, message):
    with pytest.raises(tw.InputError, match=message):
        finish(net.FlowModel(), changes)


def test_loggp_has_no_links():
    with pytest.raises(tw.InputError, match="LogGP has no links"):
        finish(net.LogGPModel(), [(0, 0, 0)])


@each_model
def test_a_host_with_two_cables_follows_them(model):
    topology = net.from_edges([(0, 2), (0, 3, "10Gbps"), (1, 2), (1, 3)], hosts=2)
    flows = {"source": [0], "destination": [1], "size": ["20MB"]}
    for seed in range(4):
        plain = net.simulate(topology, flows, model=model, seed=seed).duration
        changes = [(0, 0, 0), ("100us", 0, None)]
        result = net.simulate(topology, flows, model=model, seed=seed, link_changes=changes)
        assert result.duration < plain + 200e-6


def test_a_queue_keeps_its_bytes_when_its_link_speeds_up():
    changes = [(0, 3, "10Mbps"), ("100us", 3, None)]
    model = net.PacketModel(buffer="100pkt")
    result = net.simulate(
        STAR, FLOW, model=model, link_changes=changes, until="1ms", queue_interval="5us"
    )
    assert result.queues.max().max() <= 150_000
    assert 0 < result.links["mean_queue"][3] < result.links["peak_queue"][3] <= 150_000


@each_model
def test_stages_give_the_same_result_and_count_the_wait(model):
    changes = [("1ms", 0, 0), (1, 0, None), (9, 0, "1Gbps")]
    run = net.Run(STAR, FLOW, model=model, link_changes=changes)
    assert run.advance(0.5).result().duration == 0.5
    assert run.advance(10).advance().result() == net.simulate(
        STAR, FLOW, model=model, link_changes=changes
    )


def test_tables_with_nullable_columns():
    changes = pd.DataFrame(
        {"time": [0, 1], "link": [0, 0], "bandwidth": [0, None]}
    ).convert_dtypes()
    assert finish(net.FlowModel(), changes) == 1.1
    for caps in (
        pd.array([4 * 10**9, None], "Int64"),
        pd.Categorical(["4Gbps", None]),
        ["4Gbps", ""],
    ):
        flows = {"source": [0, 1], "destination": [1, 0], "size": [1e8, 1e8], "max_rate": caps}
        result = net.simulate(STAR, flows, model=net.FlowModel())
        assert result.flows["finish"].round(3).tolist() == [0.2, 0.1]
