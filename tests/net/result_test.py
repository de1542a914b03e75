import numpy as np
import pytest

import tickwise as tw
from tickwise import net

TOPOLOGY = net.leaf_spine(leaves=2, spines=1, hosts_per_leaf=4)
SIZES = tw.LogNormal(mean="20kB", scv=9)
RESULT = net.simulate(
    TOPOLOGY,
    net.poisson_flows(TOPOLOGY, sizes=SIZES, load=0.2, duration="1ms"),
    until="1ms",
    queue_interval="5us",
)


def test_by_size_has_exact_percentiles_and_counts_every_flow():
    table = RESULT.by_size(bins=["10kB"], percentiles=[50, 99.9])
    large = RESULT.flows.query("size > 10_000")
    assert list(table.index) == ["up to 10kB", "over 10kB"]
    assert table["flows"].sum() == len(RESULT.flows)
    assert table["unfinished"].sum() == RESULT.counters["unfinished"] > 0
    assert table.loc["over 10kB", "slowdown_p99.9"] == pytest.approx(
        np.nanpercentile(large["slowdown"], 99.9)
    )


def test_plots_draw_the_tables():
    slowdown = RESULT.plot()
    assert "unfinished" in slowdown.get_title()
    assert [line.get_label() for line in slowdown.lines][-1] == "median"
    for kind, most in (
        ("links", RESULT.links["utilization"].max()),
        ("queues", RESULT.queues.max(axis=None)),
    ):
        assert max(max(line.get_ydata()) for line in RESULT.plot(kind).lines) == most


def test_names_stay_text_in_plots():
    topology = net.from_edges([("$\\bad{$", "_s"), ("b", "_s")])
    result = net.simulate(topology, net.permutation_flows(topology, size=5000), queue_interval=1e-7)
    for kind in ("links", "queues"):
        ax = result.plot(kind)
        ax.figure.canvas.draw()
        assert len(ax.get_legend().get_texts()) == 4


def test_no_flows_still_print_and_plot():
    result = net.simulate(TOPOLOGY, {"source": [], "destination": [], "size": []})
    assert repr(result).startswith("0 flows, 0 unfinished")
    assert "0 flows" in result._repr_html_()
    assert result.by_size().empty
    assert not result.plot().lines
    with pytest.raises(tw.InputError, match="queue_interval"):
        result.plot("queues")


@pytest.mark.parametrize(
    "topology",
    [
        net.fat_tree(4),
        net.torus((3, 3, 2), hosts_per_switch=2),
        net.dragonfly(groups=3, routers_per_group=2, hosts_per_router=2),
    ],
    ids=["tree", "torus", "dragonfly"],
)
def test_a_drawing_has_every_link_and_colours_those_in_use(topology):
    flows = {"source": [0], "destination": [topology.host_count - 1], "size": ["1MB"]}
    result = net.simulate(topology, flows, model=net.FlowModel(routing="deterministic"))
    lines, switches, hosts = result.plot("topology").collections
    assert len(lines.get_segments()) == topology.link_count
    places = [*switches.get_offsets().tolist(), *hosts.get_offsets().tolist()]
    assert len(set(map(tuple, places))) == topology.host_count + topology.switch_count
    colours = lines.get_colors().tolist()
    assert colours.count(colours[-1]) == len(topology.route(0, topology.host_count - 1))
