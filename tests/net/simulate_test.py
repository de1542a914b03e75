import math
import multiprocessing
import signal
import threading
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tickwise as tw
from tickwise import net

PAIR = net.star(hosts=2)
BARE = {"mtu": 1000, "header": 0}


def one_flow(size, start=0):
    return {"source": [0], "destination": [1], "size": [size], "start": [start]}


@pytest.mark.parametrize("transport", ["newreno", "dctcp"])
@pytest.mark.parametrize("start", [0, 1e6])
def test_ten_packets_over_two_links_take_the_time_worked_out_by_hand(transport, start):
    model = net.PacketModel(transport=transport, initial_window="10pkt", **BARE)
    result = net.simulate(PAIR, one_flow("10kB", start), model=model)
    flow = result.flows.iloc[0]
    assert (flow["completion_time"], flow["slowdown"]) == (2.88e-6, 1)
    assert result.counters["packet_hops"] == 10 * 2 * 2
    assert result.links["bytes"].tolist() == [10_000, 0, 0, 10_000]


def test_slow_start_takes_the_round_trips_worked_out_by_hand():
    # Windows of 1, 2 and 4 packets. A round trip is 4.16 us, and a packet takes 0.08 us.
    model = net.PacketModel(initial_window="1pkt", **BARE)
    finish = net.simulate(PAIR, one_flow("7kB"), model=model).flows["finish"][0]
    assert finish == pytest.approx(2 * 4.16e-6 + 3 * 0.08e-6 + 2.16e-6, rel=1e-12)


def test_a_timeout_recovers_a_lost_last_packet_and_a_short_run_makes_up_no_time():
    topology = net.dumbbell(1, bottleneck_bandwidth="1Gbps")
    model = net.PacketModel(buffer="3pkt", min_rto="1ms", **BARE)
    run = net.Run(topology, one_flow("4kB"), model=model)

    early = run.advance("500us").result()
    assert (early.counters["drops"], early.counters["unfinished"]) == (1, 1)
    assert early.flows[["finish", "completion_time", "slowdown"]].isna().all(axis=None)
    assert early.flows["delivered"][0] == 3000
    assert early.by_size()["unfinished"].tolist() == [1]
    assert early.duration == 500e-6

    late = run.advance().result()
    assert (late.counters["timeouts"], late.counters["unfinished"]) == (1, 0)
    third_acknowledged, alone = 3 * 8e-6 + 6.16e-6, 8e-6 + 3.16e-6
    jitter = late.flows["finish"][0] - (third_acknowledged + 1e-3 + alone)
    assert 0 <= jitter < 8e-6  # a packet's time at the bottleneck, whose queue the flow has met


@pytest.mark.parametrize("bandwidth", [1e8, 1e10, 4e11])
@pytest.mark.parametrize("transport", ["newreno", "dctcp"])
def test_defaults_fill_a_link_of_any_speed(bandwidth, transport):
    topology = net.star(hosts=5, bandwidth=bandwidth, latency="2us")
    flows = net.incast_flows(topology, size="50MB")
    result = net.simulate(topology, flows, model=net.PacketModel(transport=transport))
    assert result.links["utilization"].max() > 0.9
    if transport == "dctcp":
        busiest = result.links.loc[result.links["utilization"].idxmax()]
        assert busiest["drops"] == 0
        assert 0.5 < busiest["mean_queue"] / busiest["ecn_threshold"] < 1.2


def test_a_host_shares_its_link_evenly_and_drops_nothing():
    flows = {"source": 0, "destination": np.arange(1, 51), "size": "1MB"}
    result = net.simulate(net.star(hosts=51), flows)
    assert result.counters["drops"] == 0
    assert np.ptp(result.flows["finish"]) < 2 * 50 * 0.12e-6  # two turns each, of 685
    assert result.links["peak_queue"][0] == 1500


@pytest.mark.parametrize("transport", ["newreno", "dctcp"])
def test_no_sender_of_an_incast_is_locked_out(transport):
    topology = net.star(hosts=9, bandwidth="10Gbps", latency="10us")
    model = net.PacketModel(transport=transport, buffer="100pkt", min_rto="1ms")
    flows = net.incast_flows(topology, size="1GB")
    shares = net.simulate(topology, flows, model=model, until="200ms").flows["delivered"]
    assert shares.sum() ** 2 / (8 * (shares**2).sum()) > 0.97  # Jain's index


def test_identical_dctcp_flows_get_equal_shares():
    flows = {"source": [0, 1, 2, 3], "destination": 4, "size": "100GB"}
    result = net.simulate(
        net.star(5), flows, model=net.PacketModel(transport="dctcp"), until="50ms"
    )
    assert result.flows["delivered"].max() / result.flows["delivered"].min() < 1.15


@pytest.mark.parametrize("buffer", ["2pkt", "16pkt"])
def test_a_flow_at_line_rate_lets_a_newcomer_in(buffer):
    flows = {"source": [0, 1], "destination": 2, "size": ["1GB", "100kB"], "start": [0, 1e-3]}
    result = net.simulate(net.star(3), flows, model=net.PacketModel(buffer=buffer), until="3ms")
    assert result.flows["delivered"][1] == 100_000


def test_senders_that_time_out_together_do_not_stay_in_step():
    topology = net.star(4001)
    result = net.simulate(topology, net.incast_flows(topology, size=1460))
    assert result.duration < 10 * 4000 * 0.12e-6


def test_defaults_survive_host_0_being_cut_off():
    islands = net.from_edges([(0, "t"), (1, "s"), (2, "s")], hosts=3)
    assert net.simulate(islands, one_flow(1)).settings == net.simulate(PAIR, one_flow(1)).settings


@pytest.mark.parametrize("transport", ["newreno", "dctcp"])
def test_results_are_identical_on_any_number_of_threads(transport):
    topology = net.fat_tree(k=4, oversubscription=2, bandwidth="10Gbps")
    flows = pd.concat(
        [
            net.all_to_all_flows(topology, size="20kB"),
            net.poisson_flows(topology, load=0.5, duration="1ms"),
        ]
    )
    model = net.PacketModel(transport=transport, buffer="15pkt")
    one, *others = (
        net.simulate(topology, flows, model=model, threads=threads, queue_interval="1ms")
        for threads in (1, 2, 3, 8, None)
    )
    assert one.counters["drops"] > 1000
    assert [result.threads for result in others[:3]] == [2, 3, 8]
    assert all(result == one for result in others)
    assert net.simulate(topology, flows, model=model, queue_interval="1ms", seed=1) != one


LINKS = st.tuples(st.sampled_from([1e9, 7e9, 1e11]), st.sampled_from([0, 1e-7, 1e-6]))
FLOW = st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(0, 90_000), st.floats(0, 1e-4))


@given(
    links=st.lists(LINKS, min_size=9, max_size=9),
    rows=st.lists(FLOW, min_size=1, max_size=12),
    buffer=st.integers(1, 20),
    transport=st.sampled_from(["newreno", "dctcp"]),
)
def test_every_flow_finishes_and_bytes_are_conserved(links, rows, buffer, transport):
    cables = ["0a", "1a", "2b", "3b", "3c", "ab", "ab", "bc", "ca"]
    edges = [(*ends, *link) for ends, link in zip(cables, links, strict=True)]
    topology = net.from_edges(edges, hosts=4)
    flows = pd.DataFrame(rows, columns=["source", "destination", "size", "start"])
    model = net.PacketModel(transport=transport, buffer=f"{buffer}pkt")
    result = net.simulate(topology, flows, model=model, threads=2)

    assert result == net.simulate(topology, flows, model=model, threads=1)
    assert (result.flows["delivered"] == flows["size"]).all()
    assert (result.flows["slowdown"] > 1 - 1e-4).all()  # rounding to ticks, at 7 Gb/s
    table = result.links
    arrived = table.groupby("destination")["bytes"].sum()
    offered = (table["bytes"] + table["dropped_bytes"]).groupby(table["source"]).sum()
    assert arrived[list("abc")].tolist() == offered[list("abc")].tolist()
    assert table["utilization"].between(0, 1 + 1e-6).all()
    assert (table["peak_queue"] <= table["buffer"]).all()


def test_the_hosts_send_exactly_the_payload_the_headers_and_the_acknowledgements():
    topology = net.fat_tree(k=4)
    flows = net.permutation_flows(topology, size=100_000)
    result = net.simulate(topology, flows)
    packets = math.ceil(100_000 / 1460)
    for end in ("source", "destination"):
        at_hosts = result.links[result.links[end].str.startswith("host")]
        assert at_hosts["bytes"].tolist() == [100_000 + 2 * 40 * packets] * 16


def test_the_queue_trace_shows_a_burst_drain():
    topology = net.dumbbell(1, bottleneck_bandwidth="8Gbps", latency=0)
    link = topology.links.query("bandwidth == 8e9").index[0]
    options = {"model": net.PacketModel(**BARE), "queue_interval": "2us", "queue_links": [link]}
    result = net.simulate(topology, one_flow("10kB"), **options)
    # All ten packets are there by 0.8 us, and from 0.08 us a byte leaves every nanosecond.
    assert result.queues[link].tolist() == [0, 8080, 6080, 4080, 2080, 80]
    assert result.queues.index[1] == 2e-6
    assert result.links["peak_queue"][link] == 10_000 - 720

    cut = net.simulate(topology, one_flow("10kB"), until="4us", **options).links.loc[link]
    assert (cut["bytes"], cut["final_queue"]) == (3920, 6080)
    assert cut["utilization"] == pytest.approx(3.92 / 4)
    arrived = 1000 * sum(4 - 0.08 * packet for packet in range(1, 11))
    assert cut["mean_queue"] == pytest.approx((arrived - 3920 * 3.92 / 2) / 4)


def test_flows_keep_their_order_index_and_columns():
    flows = pd.DataFrame(
        {"source": [1, 0, 0], "destination": [0, 0, 1], "size": [5, 9, 0], "job": list("xyz")},
        index=[30, 20, 10],
    ).assign(start=pd.to_timedelta([3, 2, 1], unit="ms"))
    result = net.simulate(PAIR, flows).flows
    assert result["job"].to_dict() == {30: "x", 20: "y", 10: "z"}
    assert result["finish"].tolist() == pytest.approx([3.0020072e-3, 2e-3, 1.0020064e-3], rel=1e-12)
    assert result["slowdown"].tolist() == [1, 1, 1]


def test_a_flow_without_a_route_is_counted():
    result = net.simulate(net.from_edges([(0, "s"), (1, "t")], hosts=2), one_flow(1))
    assert (result.counters["unfinished"], result.counters["unreachable"]) == (1, 1)
    assert "1 unfinished (1 with no route)" in repr(result)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_pauses_a_run_and_resuming_changes_nothing(threads):
    topology = net.fat_tree(k=4)
    flows = net.permutation_flows(topology, size="1000GB")
    run = net.Run(topology, flows, threads=threads)
    keyboard = threading.Timer(0.1, signal.raise_signal, [signal.SIGINT])
    keyboard.start()
    with pytest.raises(KeyboardInterrupt):
        run.advance()
    until = run.result().duration + 1e-4
    assert run.advance(until).result() == net.simulate(topology, flows, until=until)


def test_descriptions_and_results_cross_to_a_spawned_worker():
    model = net.PacketModel(transport="dctcp", buffer="150kB")
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        remote = pool.submit(net.simulate, PAIR, one_flow("1MB"), model=model).result()
    assert remote == net.simulate(PAIR, one_flow("1MB"), model=model)


def test_a_coarser_tick_reaches_further():
    flows = one_flow("1kB", start="365d")
    with pytest.raises(tw.TimeOverflowError, match="tick="):
        net.simulate(PAIR, flows)
    assert net.simulate(PAIR, flows, tick="1ns").flows["completion_time"][0] == 2.166e-6


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: net.PacketModel(transport="tahoe"),
            '"newreno", "dctcp", or "lossless" .* "tahoe"',
        ),
        (lambda: net.PacketModel(buffer=100), "buffer needs a unit"),
        (lambda: net.PacketModel(buffer="1kB"), "at least one packet"),
        (lambda: net.PacketModel(initial_window="0pkt"), "initial_window"),
        (lambda: net.PacketModel(mtu=40), "mtu must be above the header"),
        (lambda: net.PacketModel(min_rto=0), "min_rto must be positive"),
        (lambda: net.PacketModel(routing="adaptive"), "routing"),
        (lambda: net.simulate(net.star(1), one_flow(1)), "flow 0 .* only hosts 0 to 0"),
        (lambda: net.simulate(PAIR, one_flow(1.5)), "flow 0: size must be a whole number"),
        (lambda: net.simulate(PAIR, one_flow(math.nan)), "flow 0: size is missing"),
        (lambda: net.simulate(PAIR, one_flow(1, -1)), "flow 0: start must be finite"),
        (lambda: net.simulate(PAIR, {"source": [0]}), "no destination column"),
        (lambda: net.simulate(PAIR, "flows.csv"), "must be a DataFrame"),
        (
            lambda: net.simulate(PAIR, one_flow(1), model="dctcp"),
            "must be a PacketModel, FlowModel",
        ),
        (lambda: net.simulate(PAIR, one_flow(1), threads=0), "threads must be from 1"),
        (lambda: net.simulate(PAIR, one_flow(1), until=math.nan), "until must be"),
        (lambda: net.simulate(PAIR, one_flow(1), tick="1ms"), "finer tick="),
        (lambda: net.simulate(PAIR, one_flow(1), queue_interval=0), "must be positive"),
        (lambda: net.Run(PAIR, one_flow(1), queue_interval=1, queue_links=[4]), "from 0 to 3"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(tw.InputError, match=message):
        call()
