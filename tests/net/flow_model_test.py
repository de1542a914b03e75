"""The flow model against hand arithmetic and a simulation that solves all rates at every event."""

import numpy as np
import pandas as pd
import pytest

import tickwise as tw
from tickwise import net

FLOW = net.FlowModel()


def finishes(topology, flows, **options):
    return net.simulate(topology, flows, model=FLOW, **options).flows["finish"].tolist()


def test_latency_comes_first_and_then_the_rate():
    topology = net.star(2, bandwidth="125MB/s", latency="0.5ms")
    result = net.simulate(topology, {"src": [0], "dst": [1], "size": ["125MB"]}, model=FLOW)
    assert result.flows[["finish", "slowdown"]].iloc[0].tolist() == [1.001, 1]
    assert result.links["bytes"].tolist() == [125e6, 0, 0, 125e6]
    assert result.links["utilization"].max() == pytest.approx(1 / 1.001)
    assert result.threads == 1


def test_a_large_flow_is_exact():
    flows = {"src": [0], "dst": [1], "size": [6_467_616_768]}
    assert finishes(net.star(2, latency=0), flows) == [0.51740934144]


def test_empty_flows_and_flows_to_self():
    flows = {"src": [0, 1], "dst": [1, 1], "size": [0, 10**9], "start": [0, 1]}
    assert finishes(net.star(2), flows) == [2e-6, 1]


def test_a_cap_leaves_the_rest_to_others():
    flows = {"src": [0, 1], "dst": [2, 2], "size": [2e6, 3e6], "max_rate": ["8Mbps", None]}
    assert finishes(net.star(3, bandwidth="32Mbps", latency=0), flows) == [2, 1]


def test_a_stopped_run_shows_what_has_moved():
    flows = {"src": [0, 1], "dst": [2, 2], "size": [1e6, 1e6]}
    result = net.simulate(net.star(3, bandwidth="8Mbps", latency=0), flows, model=FLOW, until=1)
    assert result.flows["delivered"].tolist() == [500_000, 500_000]
    assert result.counters["unfinished"] == 2
    assert result.links["utilization"].max() == 1


def brute_force(topology, flows, changes):
    links = topology.links
    capacity = links["bandwidth"].to_numpy() / 8
    uses = np.zeros((len(flows), len(links)))
    for row, (source, destination) in enumerate(
        zip(flows["source"], flows["destination"], strict=True)
    ):
        uses[row, topology.route(source, destination)] = 1
    ready = flows["start"].to_numpy() + uses @ links["latency"].to_numpy()
    left, finish, now = flows["size"].to_numpy(float), np.full(len(flows), np.nan), 0.0
    while np.isnan(finish).any():
        for time, link, bandwidth in changes:
            capacity[link] = bandwidth / 8 if time <= now else capacity[link]
        rising = (ready <= now) & np.isnan(finish)
        rates, caps = np.zeros(len(flows)), flows["max_rate"].to_numpy() / 8
        while rising.any():
            users = rising @ uses
            share = np.where(users > 0, (capacity - rates @ uses) / np.maximum(users, 1), np.inf)
            limits = np.minimum(caps, np.where(uses > 0, share, np.inf).min(axis=1))
            first = np.flatnonzero(rising)[limits[rising].argmin()]
            rates[first], rising[first] = limits[first], False
        ends = now + np.divide(left, rates, out=np.full(len(flows), np.inf), where=rates > 0)
        later = min(time for time in (*ready, *(it[0] for it in changes), np.inf) if time > now)
        later = min(later, ends.min())
        left, now = left - rates * (later - now), later
        finish[ends <= now] = now
    return finish


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "topology",
    [net.fat_tree(4, oversubscription=2, bandwidth="1Gbps"), net.torus((3, 4), bandwidth="1Gbps")],
    ids=["tree", "torus"],
)
def test_equals_brute_force(topology, seed):
    random = np.random.default_rng(seed)
    sources = random.integers(topology.host_count, size=80)
    flows = pd.DataFrame(
        {
            "source": sources,
            "destination": (sources + random.integers(1, topology.host_count, 80))
            % topology.host_count,
            "size": random.integers(10**4, 10**7, 80),
            "start": random.uniform(0, 0.1, 80),
            "max_rate": random.choice([np.inf, np.inf, 1e8, 3e8], 80),
        }
    )
    changes = [
        (time, int(random.integers(topology.link_count)), random.uniform(1e8, 2e9))
        for time in np.linspace(0, 0.3, 30)
    ]
    model = net.FlowModel(routing="deterministic")
    result = net.simulate(topology, flows, model=model, link_changes=changes)
    assert result.flows["finish"].to_numpy() == pytest.approx(
        brute_force(topology, flows, changes), rel=1e-8
    )

    run = net.Run(topology, flows, model=model, link_changes=changes)
    for until in np.linspace(0, 0.2, 17):
        run.advance(until).result()
    assert run.advance().result().flows.equals(result.flows)


def test_messages_on_a_channel_follow_each_other_without_drift():
    sim = tw.Simulation()
    network = net.attach(sim, net.star(2, bandwidth="7Gbps"), model=FLOW)
    sends = [network.send(0, 1, 1) for _ in range(7_000)]
    sim.run()
    assert sends[-1].delivered.value.arrived == sim.now == 10e-6


def test_what_it_cannot_do_is_refused():
    with pytest.raises(tw.InputError, match="to spray, use the packet model"):
        net.FlowModel(routing="spray")
    with pytest.raises(tw.InputError, match="flow 0: max_rate must be positive"):
        finishes(net.star(2), {"src": [0], "dst": [1], "size": [1], "max_rate": [0]})
    with pytest.raises(tw.TimeOverflowError, match="tick="):
        finishes(net.star(2, bandwidth=1), {"src": [0], "dst": [1], "size": [10**9]})
