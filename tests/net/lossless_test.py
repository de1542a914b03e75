"""The lossless fabric, and the routings of the packet model."""

import pytest

from tickwise import net


def lossless(**options):
    return net.PacketModel(transport="lossless", **options)


def one_flow(size, source=0, destination=1):
    return {"source": [source], "destination": [destination], "size": [size]}


def test_ten_packets_over_two_links():
    result = net.simulate(net.star(2), one_flow(10_000), model=lossless(mtu=1000, header=0))
    assert result.flows[["finish", "slowdown"]].iloc[0].tolist() == [2.88e-6, 1]
    assert result.counters["packet_hops"] == 20


@pytest.mark.parametrize("packets", [1, 5, 26, 27])
def test_credits_allow_a_buffer_for_each_round_trip(packets):
    """A credit comes back after two packet times and two latencies, which is 27 packet times."""
    model = lossless(mtu=1000, header=0, buffer=f"{packets}pkt")
    result = net.simulate(net.star(2), one_flow(1000 * packets * 100), model=model)
    assert result.flows["finish"][0] == pytest.approx(
        (99 * 27 + 27 + packets - 1) * 80e-9, abs=1e-15
    )


def test_an_incast_loses_nothing_and_is_fair():
    topology = net.star(17)
    flows = net.incast_flows(topology, size="1460kB")
    result = net.simulate(topology, flows, model=lossless(buffer="20pkt"))
    assert result.counters["drops"] == result.counters["retransmissions"] == 0
    assert result.flows["finish"].max() == pytest.approx(2e-6 + 16_001 * 120e-9, abs=1e-15)
    assert result.flows["finish"].min() > 0.999 * result.flows["finish"].max()
    assert 16 * 15 * 1500 < result.links["peak_queue"].max() <= 16 * 20 * 1500


def test_a_packet_does_not_wait_behind_those_for_another_port():
    topology = net.from_edges([(0, "s"), (1, "s", "1Gbps"), (2, "s")], hosts=3)
    flows = {"src": [0, 0], "dst": [1, 2], "size": ["100kB", "100kB"], "start": [0, "20us"]}
    result = net.simulate(topology, flows, model=lossless(buffer="1MB"))
    assert result.flows["slowdown"][1] == 1


@pytest.mark.parametrize(
    "topology",
    [
        net.torus((8,)),
        net.torus((4, 5)),
        net.dragonfly(groups=5, routers_per_group=2, hosts_per_router=2),
        net.dragonfly(groups=5, routers_per_group=2, hosts_per_router=2, routes="valiant"),
        net.from_edges(
            [(i, f"s{i}") for i in range(7)] + [(f"s{i}", f"s{(i + 3) % 7}") for i in range(7)]
        ),
    ],
    ids=repr,
)
@pytest.mark.parametrize("routing", ["ecmp", "deterministic", "spray"])
def test_circles_of_full_buffers_do_not_deadlock(topology, routing):
    flows = net.all_to_all_flows(topology, size="30kB")
    model = lossless(buffer="1pkt", routing=routing)
    result = net.simulate(topology, flows, model=model, threads=1)
    assert result.counters["unfinished"] == 0
    assert 1 < result.counters["virtual_channels"] <= 5
    assert result == net.simulate(topology, flows, model=model, threads=3)


@pytest.mark.parametrize("topology", [net.fat_tree(4), net.torus((4, 4))], ids=["tree", "torus"])
def test_large_messages_agree_with_the_flow_model(topology):
    flows = {"src": range(16), "dst": [host ^ 1 for host in range(16)], "size": ["10MB"] * 16}
    packets, fluid = (
        net.simulate(topology, flows, model=model).flows["finish"].to_numpy()
        for model in (lossless(), net.FlowModel())
    )
    assert packets == pytest.approx(fluid, rel=0.05)


@pytest.mark.parametrize("transport", ["lossless", "newreno"])
def test_spraying_uses_every_path_and_the_others_one(transport):
    topology = net.leaf_spine(leaves=2, spines=4, hosts_per_leaf=8)

    def spines(routing, model=net.PacketModel, **options):
        result = net.simulate(
            topology, one_flow("4MB", 0, 14), model=model(routing=routing, **options)
        )
        links = result.links
        used = links[(links["source"] == "leaf0") & links["destination"].str.startswith("spine")]
        return (used["bytes"] / used["bytes"].sum()).tolist()

    assert spines("spray", transport=transport) == pytest.approx([0.25] * 4, abs=0.03)
    assert spines("deterministic", transport=transport) == [0, 0, 1, 0]
    assert spines("ecmp", transport=transport) == spines("ecmp", net.FlowModel)


@pytest.mark.parametrize(
    "model", [lossless(header=0), net.PacketModel(header=0), net.LogGPModel(G="0.01ns/B")], ids=repr
)
def test_every_model_keeps_to_a_rate_cap(model):
    result = net.simulate(net.star(2), {**one_flow("10MB"), "max_rate": ["8Gbps"]}, model=model)
    assert result.flows["finish"][0] == pytest.approx(0.01, rel=0.001)
