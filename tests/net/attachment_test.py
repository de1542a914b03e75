import json
import pickle
import threading

import pytest

import tickwise as tw
from tickwise import net


def attached(hosts=2, timeline=False, **options):
    sim = tw.Simulation(timeline=timeline)
    return sim, net.attach(sim, net.star(hosts=hosts), **options)


def test_a_message_takes_its_idle_time_and_keeps_its_payload():
    sim, network = attached()
    payload = object()
    sending = network.send(0, 1, size="960B", payload=payload)
    message = sim.run(network.receive(1))
    assert (message.source, message.size, message.payload) == (0, 960, payload)
    assert sim.now == message.arrived == 2.16e-6  # twice 80 ns and 1 us
    assert sending.delivered.value is message
    assert not sending.triggered
    sim.run(sending)
    assert sim.now == pytest.approx(2.16e-6 + 2.0064e-6, abs=1e-15)


def test_a_message_takes_as_long_as_the_same_flow():
    topology = net.star(hosts=3)
    flows = {"source": [0, 2], "destination": [1, 1], "size": [100_000, 50_000], "start": [0, 1e-7]}
    expected = net.simulate(topology, flows).flows["finish"]
    sim = tw.Simulation()
    network = net.attach(sim, topology, background={key: it[1:] for key, it in flows.items()})
    network.send(0, 1, 100_000)
    sim.run()
    result = network.result()
    assert [result.messages["finish"][0], result.flows["finish"][0]] == expected.tolist()
    assert (result.counters["undelivered"], result.counters["unreceived"]) == (0, 1)
    assert pickle.loads(pickle.dumps(result)) == result
    assert repr(result).startswith("1 messages, 0 undelivered; 1 flows")


def test_order_tags_and_cancelling():
    def server():
        with network.receive(1) as early:
            assert early not in (yield early | sim.timeout("1ns"))
        payloads = []
        for tag in ("reply", None, 0):
            payloads.append((yield network.receive(1, tag=tag)).payload)
        return payloads

    sim, network = attached()
    for size, tag in [("1MB", 0), (1, 0), (0, "reply")]:
        network.send(0, 1, size, payload=size, tag=tag)
    assert sim.run(sim.process(server())) == [0, "1MB", 1]


def test_unfinished_work_is_reported(tmp_path):
    def listen():
        yield network.receive(1, tag=7)

    sim, network = attached(timeline=True)
    assert len(network.result().messages) == 0
    network.send(1, 1, 5)
    network.send(0, 1, "1MB")
    listener = sim.process(listen())
    sim.run(until="5us")
    assert network.result().counters["undelivered"] == 1
    with pytest.raises(tw.DeadlockError, match="listen 1 waits for a message with tag 7 at host 1"):
        sim.run(listener)
    sim.write_timeline(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    ends = [it["ts"] for it in events if it["ph"] == "e" and it["name"] == "host 0 to host 1"]
    assert ends == [pytest.approx(network.result().messages["finish"][1] * 1e6)]


def test_no_route_is_an_error_in_the_sender():
    def client():
        with pytest.raises(tw.InputError, match="no route from host 0 to host 2"):
            yield network.send(0, 2, 1)
        return "caught"

    sim = tw.Simulation()
    edges = {"source": ["a", "c"], "destination": ["b", "d"]}
    network = net.attach(sim, net.from_edges(edges, hosts=["a", "b", "c", "d"]))
    assert sim.run(sim.process(client())) == "caught"


def test_bad_input_leaves_the_simulation_usable():
    sim = tw.Simulation()
    early = sim.timeout("5ps")
    with pytest.raises(tw.InputError, match="only hosts 0 to 1"):
        net.attach(
            sim, net.star(hosts=2), background={"source": [0], "destination": [9], "size": [1]}
        )
    first, second = (net.attach(sim, net.star(hosts=2)) for _ in range(2))
    for arguments, options, text in [
        ((0, 2, 1), {}, "destination must be from 0 to 1, got 2"),
        ((-1, 1, 1), {}, "source"),
        ((0, 1, "1us"), {}, "size"),
        ((0, 1, 1), {"tag": 1.5}, "tag"),
        ((0, 1, 1), {"channel": None}, "channel"),
    ]:
        with pytest.raises(tw.InputError, match=text):
            first.send(*arguments, **options)
    sim.run(early)
    assert sim.now == 5e-12
    first.send(0, 1, 1, payload="first")
    second.send(0, 1, 1, payload="second")
    assert sim.run(second.receive(1)).payload == "second"
    with pytest.raises(tw.InputError, match=r"before the first run.*tick="):
        net.attach(sim, net.star(hosts=2))


def test_background_traffic_alone_runs_without_pythons_lock():
    sim, network = attached(background={"source": [0], "destination": [1], "size": ["2GB"]})
    runner = threading.Thread(target=sim.run)
    runner.start()
    refused = False
    while runner.is_alive() and not refused:
        try:
            assert sim.now >= 0
        except tw.ProcessError:
            refused = True
    runner.join()
    assert refused
    assert network.result().counters["unfinished"] == 0
