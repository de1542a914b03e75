"""Platform files, and the flow model beside SimGrid, which `./dev test` installs."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest

import beside_simgrid
import tickwise as tw
from tickwise import net


def cluster(hosts, extra="", name="c"):
    return (
        f'<cluster id="{name}" prefix="{name}-" suffix=".lab" radical="0-{hosts - 1}" speed="1Gf" '
        f'bw="100MBps" lat="20us" {extra}/>'
    )


def link(name, bandwidth, sharing="SHARED"):
    return f'<link id="{name}" bandwidth="{bandwidth}" latency="1ms" sharing_policy="{sharing}"/>'


def route(source, destination, hops, tag="route", extra=""):
    links = "".join(
        '<link_ctn id="{}" direction="{}"/>'.format(*f"{hop}:NONE".split(":")[:2])
        for hop in hops.split()
    )
    return f'<{tag} src="{source}" dst="{destination}" {extra}>{links}</{tag}>'


def zone(*parts, routing="Full", name="all"):
    return f'<zone id="{name}" routing="{routing}">{"".join(parts)}</zone>'


HOSTS = "".join(f'<host id="{name}" speed="1Gf"/>' for name in "pqr")
EXTRAS = 'limiter_link="130MBps" loopback_bw="300MBps" loopback_lat="1us"'
TREE = 'topology="FAT_TREE" topo_parameters="3;2,3,4;2,2,3;2,3,2"'
DRAGONFLY = 'topology="DRAGONFLY" topo_parameters="3,2;2,3;3,1;2"'
PLATFORMS = {
    "listed": zone(
        HOSTS,
        link("x", "1e8") + link("y", "300Mbps", "FATPIPE") + link("z", "70MiBps", "SPLITDUPLEX"),
        route("p", "q", "x y"),
        route("q", "r", "z:UP x"),
        route("p", "r", "y", extra='symmetrical="NO"'),
        route("r", "p", "x z:UP x", extra='symmetrical="NO"'),
    ),
    "flat": zone(cluster(9)),
    "backbone": zone(cluster(9, f'bb_bw="400MBps" bb_lat="1ms" sharing_policy="SHARED" {EXTRAS}')),
    "fat backbone": zone(
        cluster(9, 'bb_bw="40MBps" bb_sharing_policy="FATPIPE" limiter_link="1e8"')
    ),
    "torus": zone(cluster(40, f'topology="TORUS" topo_parameters="4,5,2" {EXTRAS}')),
    "tree": zone(cluster(24, TREE)),
    "limited tree": zone(
        cluster(24, f'topology="FAT_TREE" topo_parameters="2;6,4;1,2;1,2" {EXTRAS}')
    ),
    "dragonfly": zone(cluster(36, DRAGONFLY)),
    "limited dragonfly": zone(cluster(36, f'{DRAGONFLY} {EXTRAS} sharing_policy="SHARED"')),
    "nested": zone(
        cluster(3, name="a") + cluster(4, 'bb_bw="150MBps"', name="b"),
        zone(
            HOSTS
            + '<router id="gate"/>'
            + link("x", "50MBps")
            + link("y", "60MBps")
            + link("z", "70MBps"),
            route("p", "q", "x") + route("q", "gate", "y") + route("r", "gate", "z"),
            routing="Floyd",
            name="middle",
        ),
        link("west", "80MBps") + link("east", "90MBps"),
        route("a", "middle", "west", "zoneRoute", 'gw_src="a-a_router.lab" gw_dst="p"'),
        route("middle", "b", "east", "zoneRoute", 'gw_src="gate" gw_dst="b-b_router.lab"'),
        routing="Floyd",
    ),
}


@pytest.fixture
def save(tmp_path):
    def save(body):
        path = tmp_path / "platform.xml"
        path.write_text(
            '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
            f'<platform version="4.1">{body}</platform>'
        )
        return path

    return save


@pytest.mark.parametrize("name", PLATFORMS)
def test_finish_times_equal_those_of_simgrid(name, save):
    def compare(path, count):
        topology = net.read_simgrid_platform(path)
        ends = random.integers(topology.host_count, size=(2, count))
        flows = pd.DataFrame(
            {
                "source": ends[0],
                "destination": ends[1],
                "size": random.integers(10**6, 10**8, count),
            }
        )
        ours = net.simulate(topology, flows, model=net.FlowModel()).flows["finish"].to_numpy()
        assert ours == pytest.approx(beside_simgrid.finishes(path, flows), rel=1e-6)

    random = np.random.default_rng(1)
    compare(save(PLATFORMS[name]), 1)
    # SimGrid shares by max-min fairness only where there is no latency.
    compare(save(re.sub(r'(lat|latency)="\w+"', r'\1="0"', PLATFORMS[name])), 300)


def test_names_and_pickles(save):
    topology = net.read_simgrid_platform(save(PLATFORMS["listed"]))
    assert topology.hosts == ["p", "q", "r"]
    assert topology.links["name"][topology.route(2, 1)].tolist() == ["x", "z_DOWN"]
    assert topology.links["bandwidth"][0] == 8e8
    assert pickle.loads(pickle.dumps(topology)).links.equals(topology.links)
    flows = {"source": [1], "destination": [2], "size": ["1MB"]}
    outage = [(0, "z", 0), (5, "z", None)]
    result = net.simulate(topology, flows, model=net.FlowModel(), link_changes=outage)
    assert result.flows["finish"][0] == pytest.approx(5 + 1e6 / (70 * 2**20))


def test_a_name_that_is_a_number_is_not_a_row(save):
    settings = '<config><prop id="network/model" value="CM02"/></config>'
    topology = net.read_simgrid_platform(
        save(settings + zone(HOSTS, link("1", 1), link("0", 1), route("p", "q", "1")))
    )
    flows = {"source": [0], "destination": [1], "size": [4]}
    result = net.simulate(topology, flows, model=net.FlowModel(), link_changes=[(0, "1", 16)])
    assert result.flows["finish"][0] == 2.001


def test_flows_run_on_a_tree_that_is_too_large_for_packets(save):
    shape = 'topology="FAT_TREE" topo_parameters="3;4,110,110;1,2,2;1,1,1"'
    topology = net.read_simgrid_platform(save(zone(cluster(48_400, shape))))
    assert len(topology.route(0, 48_399)) == 6
    with pytest.raises(tw.InputError, match="too many to store"):
        net.attach(tw.Simulation(), topology)


@pytest.mark.parametrize("name", PLATFORMS)
def test_packets_run_only_where_there_are_switches(name, save):
    topology = net.read_simgrid_platform(save(PLATFORMS[name]))
    flows = {"source": [0], "destination": [topology.host_count - 1], "size": ["10MB"]}
    model = net.PacketModel(transport="lossless")
    if name in ("flat", "tree", "dragonfly"):
        result = net.simulate(topology, flows, model=model)
        assert result.flows["finish"][0] == pytest.approx(0.1, rel=0.05)
        assert result.plot("topology").collections
    else:
        with pytest.raises(tw.InputError, match="needs switches"):
            net.simulate(topology, flows, model=model)
        assert topology.plot().collections


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            zone(HOSTS, routing="Vivaldi"),
            '<zone id="all">: Tickwise does not model routing="Vivaldi"',
        ),
        (zone(HOSTS, link("w", "54Mbps", "WIFI")), '<link id="w">: .* sharing_policy="WIFI"'),
        (zone('<link id="w" bandwidth="1" bandwidth_file="f"/>'), "does not model bandwidth_file"),
        (zone('<link id="w" bandwidth="1" latancy="1ms"/>'), 'no attribute "latancy"'),
        (zone('<peer id="p"/>'), "does not model <peer>"),
        ('<config><prop id="network/model" value="SMPI"/></config>', 'the setting "network/model"'),
        (zone(HOSTS, HOSTS), 'the name "p" is used twice'),
        (zone(HOSTS, route("p", "q", "x")), '<route src="p" dst="q">: there is no link "x"'),
        (zone(HOSTS, link("x", 1, "SPLITDUPLEX"), route("p", "q", "x")), "needs a direction"),
        (zone(HOSTS, link("x", 1), route("p", "q", "x"), route("q", "p", "x")), "a route already"),
        (zone(cluster(5, TREE)), "are for 24 hosts, but radical lists 5"),
        (zone(cluster(5, 'topology="FAT_TREE" topo_parameters="2;5"')), "must look like"),
        (zone(cluster(10**9)), "more than the limit"),
        ("".join(f'<zone id="z{i}" routing="Full">' for i in range(99)) + "</zone>" * 99, "depth"),
        (zone(), "number of hosts"),
        ("<zone", "it is not XML"),
    ],
)
def test_what_is_wrong_or_not_modelled_is_named(body, message, save):
    with pytest.raises(tw.InputError, match=f"platform.xml: .*{message}"):
        net.read_simgrid_platform(save(body))
