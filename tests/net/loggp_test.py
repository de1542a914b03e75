"""LogGP behind the message interface. Its replay is tested with the collectives."""

import pickle

import pytest

import tickwise as tw
from tickwise import collectives, net


def nanoseconds(flows, hosts=4, **options):
    result = net.simulate(net.star(hosts), flows, model=net.LogGPModel(**options))
    return (result.flows["finish"] * 1e9).round(6).tolist()


def test_one_message():
    assert nanoseconds({"src": [0], "dst": [1], "size": [101]}) == [1500 + 2500 + 1500 + 600]
    assert nanoseconds({"src": [0], "dst": [1], "size": [101]}, O="8ns/B") == [5500 + 800]
    assert nanoseconds({"src": [0], "dst": [1], "size": [101]}, G="1GB/s") == [5500 + 100]
    assert nanoseconds({"src": [0, 2], "dst": [1, 2], "size": [0, 9]}) == [5500, 0]


def test_messages_are_spaced_by_the_overhead_or_the_gap():
    fan_out = {"src": [0, 0, 0], "dst": [1, 2, 3], "size": [1, 1, 1]}
    fan_in = {"src": [1, 2, 3], "dst": [0, 0, 0], "size": [1, 1, 1]}
    for flows in (fan_out, fan_in):
        assert nanoseconds(flows) == [5500, 7000, 8500]
        assert nanoseconds(flows, g="4us") == [5500, 9500, 13500]


def test_flows_finish_as_the_same_sends_do_in_a_replay():
    topology = net.star(9)
    flows = net.all_to_all_flows(topology, size=777)
    model = net.LogGPModel(L="3331ns", o="717ns", g="1013ns", G="1ns/B")
    last = net.simulate(topology, flows, model=model).flows["finish"].max()
    schedule = collectives.all_to_all(9, 777, algorithm="linear")
    assert last == collectives.replay(schedule, model=model).makespan


@pytest.mark.parametrize(("size", "threads"), [(65_535, 2), (65_536, 1)])
def test_only_eager_runs_are_parallel(size, threads):
    topology = net.star(64)
    flows = net.all_to_all_flows(topology, size=size)
    result = net.simulate(topology, flows, model=net.LogGPModel(), threads=2)
    assert result.threads == threads
    assert result == net.simulate(topology, flows, model=net.LogGPModel(), threads=1)


@pytest.mark.parametrize(("size", "free"), [(1001, 1500), (1002, 4000)])
def test_a_large_send_waits_for_the_receiver(size, free):
    sim = tw.Simulation()
    network = net.attach(sim, net.star(2), model=net.LogGPModel(eager_limit=1001))
    sim.run(network.send(0, 1, size))
    assert sim.now == free / 1e9


def test_costs_need_units():
    with pytest.raises(tw.InputError, match=r'L needs a unit, as in "1\.5us"'):
        net.LogGPModel(L=2500)
    with pytest.raises(tw.InputError, match='G must be a time per byte, such as "6ns/B"'):
        net.LogGPModel(G="6ns")
    model = net.LogGPModel(o=0, eager_limit=float("inf"))
    assert pickle.loads(pickle.dumps(model)) == model != net.LogGPModel()
