import math

import pytest

import tickwise as tw
from tickwise import net

STAR = net.star(hosts=16, bandwidth="10Gbps")


def test_the_web_search_sizes_have_the_published_mean():
    assert net.web_search_sizes().mean == pytest.approx(1_711_250, abs=1e-6)


def test_poisson_flows_offer_the_load():
    sizes = net.web_search_sizes()
    flows = net.poisson_flows(STAR, sizes=sizes, load=0.4, duration="20s", seed=1)
    expected = 0.4 * 16 * 1.25e9 * 20
    deviation = math.sqrt(expected / sizes.mean * (sizes.variance + sizes.mean**2))
    assert list(flows) == ["source", "destination", "size", "start"]
    assert flows["size"].sum() == pytest.approx(expected, abs=4 * deviation)
    assert flows["start"].is_monotonic_increasing
    assert flows["start"].max() < 20
    pairs = flows.groupby(["source", "destination"]).size()
    assert len(pairs) == 16 * 15
    assert pairs.var() / pairs.mean() == pytest.approx(1, abs=4 * math.sqrt(2 / len(pairs)))


def test_another_load_keeps_the_sizes_and_another_seed_does_not():
    def first_sizes(load, seed):
        flows = net.poisson_flows(STAR, load=load, duration="1s", seed=seed)
        return flows.query("source == 3")["size"].head(20).tolist()

    assert first_sizes(0.3, seed=0) == first_sizes(0.6, seed=0) != first_sizes(0.3, seed=1)


@pytest.mark.parametrize("hosts", [2, 3, 50])
def test_a_permutation_has_no_fixed_point(hosts):
    for seed in range(10):
        flows = net.permutation_flows(net.star(hosts), size="1kB", seed=seed)
        assert sorted(flows["destination"]) == list(flows["source"]) == list(range(hosts))
        assert (flows["source"] != flows["destination"]).all()


def test_incast_and_all_to_all():
    incast = net.incast_flows(STAR, size="2kB", senders=15, destination=4)
    assert set(incast["source"]) == set(range(16)) - {4}
    assert set(zip(incast["destination"], incast["size"], strict=True)) == {(4, 2000)}
    everyone = net.all_to_all_flows(STAR, size=1).query("source != destination")
    assert len(everyone.drop_duplicates()) == 16 * 15


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: net.permutation_flows(net.star(1), size=1), "needs at least 2 hosts"),
        (lambda: net.incast_flows(STAR, size=1, senders=16), "senders must be from 1 to 15"),
        (lambda: net.all_to_all_flows(net.star(10_000), size=1), "the limit is"),
        (lambda: net.poisson_flows(STAR, load=0.5, duration="1d"), "the limit is"),
        (lambda: net.poisson_flows(STAR, load=50, duration=1), "load is a share"),
        (lambda: net.poisson_flows(STAR, load=0, duration=1), "load must be positive"),
        (
            lambda: net.poisson_flows(STAR, sizes=tw.Exponential(mean="9s"), load=1, duration=1),
            "must be a size",
        ),
        (lambda: net.permutation_flows(16, size=1), "topology must be of type Topology"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(tw.InputError, match=message):
        call()
