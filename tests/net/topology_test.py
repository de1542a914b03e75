import pickle

import pandas as pd
import pytest

import tickwise as tw
from tickwise import net

TOPOLOGIES = [
    (net.fat_tree(k=8), 128, 80, 768),
    (net.fat_tree(k=4, oversubscription=2), 32, 20, 128),
    (net.leaf_spine(leaves=4, spines=2, hosts_per_leaf=8), 32, 6, 80),
    (net.star(hosts=5), 5, 1, 10),
    (net.dumbbell(pairs=3), 6, 2, 14),
    (net.from_edges([(0, "s"), (1, "t"), ("s", "t"), ("s", "t")]), 2, 2, 8),
]


@pytest.mark.parametrize(("topology", "hosts", "switches", "links"), TOPOLOGIES)
def test_counts_and_pickling(topology, hosts, switches, links):
    copy = pickle.loads(pickle.dumps(topology))
    assert copy == topology
    assert (copy.host_count, copy.switch_count, len(copy.links)) == (hosts, switches, links)
    assert f"{hosts} hosts" in repr(copy)


def test_the_middle_links_can_differ():
    links = net.dumbbell(1, bottleneck_bandwidth="1Gbps", bottleneck_latency=0).links
    middle = links[links["source"].str.startswith("s") & links["destination"].str.startswith("s")]
    assert middle[["bandwidth", "latency"]].to_numpy().tolist() == [[1e9, 0], [1e9, 0]]
    assert links.drop(middle.index)["bandwidth"].eq(1e11).all()


def test_hosts_are_the_leaves_in_natural_order_unless_given():
    edges = [("h10", "s"), ("h2", "s"), ("s", "t"), ("t", "h1")]
    assert net.from_edges(edges).hosts == ["h1", "h2", "h10"]
    assert net.from_edges(edges, hosts=["h2", "h1"]).hosts == ["h2", "h1"]
    assert net.from_edges([(0, 2), (0, 3), (1, 2), (1, 3)], hosts=2).hosts == ["0", "1"]


def test_lists_tables_and_files_give_the_same_topology(write):
    expected = net.from_edges([(0, "s", "10Gbps", "2us"), (1, "s")])
    table = {"src": [0, 1], "dst": "s", "bandwidth": [1e10, None], "latency": ["2us", None]}
    text = "Lab\r\nFrom;To;Bandwidth (Gbps);Delay (us)\r\n0;s;10;2\r\n;;;\r\n1;s;;\r\n"
    assert net.from_edges(table) == net.from_edges(pd.DataFrame(table)) == expected
    assert net.read_edges(write(text)) == expected


def test_links_can_be_edited_and_fed_back():
    tree = net.fat_tree(k=4)
    cut = tree.links.query("source != 'core0' and destination != 'core0'")
    assert net.from_edges(cut).hosts == tree.hosts
    assert net.from_edges(cut).link_count == tree.link_count - 8
    assert net.from_edges([(0, 1, {"bandwidth": "1Gbps"})]) == net.from_edges([(0, 1, 1e9)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: net.fat_tree(k=3), "k must be an even number"),
        (lambda: net.fat_tree(k=4, bandwidth="1us"), "bandwidth must be a data rate"),
        (lambda: net.fat_tree(k=4, latency=-1), "latency must be finite and at least 0"),
        (lambda: net.star(hosts=10**9), "hosts must be from 1 to"),
        (lambda: net.leaf_spine(leaves=10**6, spines=10**6, hosts_per_leaf=1), "number of links"),
        (lambda: net.from_edges([(0, 1), (2,)]), "edge 1: it must be"),
        (lambda: net.from_edges({"src": [0], "dst": [1], "Link speed": [1]}), "name it"),
        (lambda: net.from_edges([(1, 0), (2, 0)]), "node 1 would be host 0"),
        (lambda: net.from_edges(net.star(2).links[1:]), "no equal one back"),
        (lambda: net.from_edges([(0, 1, 0)]), "edge 0: bandwidth must be positive"),
        (lambda: net.from_edges([(0, 1), (1, 2), (2, 0)]), "hosts="),
        (lambda: net.from_edges([(0, 1)], hosts=[0, 7]), 'host "7" is on no edge'),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(tw.InputError, match=message):
        call()
