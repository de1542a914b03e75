import json
import math
import pickle
import subprocess
import sys

import pytest

import tickwise as tw
from tickwise import collectives, net
from tickwise.cli import main
from tickwise.collectives.placement import read_hosts

TREE = net.fat_tree(4)
each_model = pytest.mark.parametrize(
    "model",
    [
        net.FlowModel(),
        net.LogGPModel(),
        net.PacketModel(),
        net.PacketModel(transport="lossless", routing="spray"),
    ],
    ids=["flow", "loggp", "tcp", "lossless"],
)


@each_model
def test_a_deadlock_names_both_ranks(model):
    builder = collectives.ScheduleBuilder(2)
    for rank in (0, 1):
        builder.send(rank, 1 - rank, 8, tag=3, after=builder.receive(rank, 1 - rank, tag=3))
    builder.send(0, 1, 8, tag=4)
    with pytest.raises(tw.DeadlockError) as error:
        collectives.replay(builder.build(), TREE, model=model)
    assert str(error.value).splitlines()[1:] == [
        "  rank 0 waits for a receive from rank 1 with tag 3",
        "  rank 1 waits for a receive from rank 0 with tag 3",
        "  rank 1 has not received a message from rank 0 with tag 4",
    ]


@each_model
def test_a_message_that_nobody_received_is_reported(model):
    result = collectives.replay(
        collectives.parse_goal("num_ranks 2 rank 1 { send 8b to 0 tag 5 }"), TREE, model=model
    )
    assert result.unreceived.to_numpy().tolist() == [[0, 1, 0, 5, 8]]
    assert "1 never received, the first from rank 1 to rank 0 with tag 5" in repr(result)


@each_model
@pytest.mark.parametrize("source", [0, None])
def test_a_small_message_does_not_overtake_a_large_one(model, source):
    builder = collectives.ScheduleBuilder(2)
    builder.send(0, 1, "1MB")
    builder.send(0, 1, 1)
    builder.receive(1, source, after=builder.receive(1, source))
    timeline = collectives.replay(builder.build(), TREE, model=model, placement=[0, 15]).timeline
    assert timeline.query("kind == 'receive'")["size"].tolist() == [10**6, 1]


@each_model
def test_stages_give_the_same_result(model):
    schedule = collectives.allreduce(12, "48kB", algorithm="rabenseifner", reduction="1ns/B")
    whole = collectives.replay(schedule, TREE, model=model)
    replay = collectives.Replay(schedule, TREE, model=model)
    part = replay.advance(whole.makespan / 2).result()
    assert math.isnan(part.makespan)
    assert part.counters["unfinished"] > 0
    assert part.timeline["end"].max() <= whole.makespan / 2
    assert replay.advance().result() == whole == pickle.loads(pickle.dumps(whole))


def test_placements():
    def hosts(jobs, **options):
        return collectives.replay(jobs, TREE, **options).ranks["host"].tolist()

    jobs = [collectives.barrier(3), collectives.barrier(4)]
    assert hosts(jobs) == list(range(7))
    assert hosts(jobs, ranks_per_host=2) == [0, 0, 1, 2, 2, 3, 3]
    assert hosts(jobs, placement=[[9, "host9", 2], range(4)]) == [9, 9, 2, 0, 1, 2, 3]
    drawn = hosts(jobs, placement="random", seed=1)
    assert len(set(drawn)) == 7
    assert drawn == hosts(jobs, placement="random", seed=1) != hosts(jobs, placement="random")


def test_jobs_and_background_share_the_links():
    topology = net.dumbbell(2, latency=0)
    job = collectives.broadcast(2, "125MB")
    assert collectives.replay(job, topology, placement=[0, 2]).makespan == 0.01
    both = collectives.replay([job, job], topology, placement=[[0, 2], [1, 3]])
    assert both.jobs["finish"].tolist() == [0.02, 0.02]
    flows = {"source": [1], "destination": [3], "size": ["1GB"]}
    result = collectives.replay(job, topology, placement=[0, 2], background=flows)
    assert (result.makespan, result.network.flows["finish"][0]) == (0.02, 0.09)


def test_under_loggp_ranks_and_background_share_the_nic():
    flows = {"source": [0], "destination": [2], "size": [1001]}
    job = collectives.parse_goal(
        "num_ranks 2 rank 0 { a: calc 1 b: send 1b to 1 b requires a } rank 1 { recv 1b from 0 }"
    )
    assert collectives.replay(job, background=flows).makespan == (7000 + 5500) / 1e9


def test_a_failed_link_delays_or_stops_a_job():
    job, cable = collectives.barrier(2), ("host0", "edge0")
    outage = [(0, cable, 0), (1, cable, None)]
    assert collectives.replay(job, TREE, link_changes=outage).makespan == 1
    with pytest.raises(tw.DeadlockError, match="perhaps behind a failed link"):
        collectives.replay(job, TREE, link_changes=outage[:1])


def test_empty_messages_wait_for_one_of_two_failed_cables():
    topology = net.leaf_spine(leaves=2, spines=2, hosts_per_leaf=4, latency=0)
    changes = [(0, ("leaf0", f"spine{i}"), 0) for i in (0, 1)] + [(1, ("leaf0", "spine1"), None)]
    assert collectives.replay(collectives.barrier(8), topology, link_changes=changes).makespan == 1


def test_a_computation_that_outlasts_the_run_is_unfinished():
    schedule = collectives.parse_goal("num_ranks 1 rank 0 { calc 10000 }")
    assert collectives.replay(schedule, until="1us").counters["unfinished"] == 1
    assert collectives.replay(schedule, until="10us").makespan == 10e-6


@pytest.mark.parametrize(
    "text",
    [
        "3, 3, 8",
        "host3:2\r\n\r\nhost8\r\n",
        "# mine\nhost3 slots=2\n8,\n",
        "Plan\nRank;Host\n2;8\n0;3\n1;host3\n",
    ],
)
def test_files_of_hosts(text, write):
    assert read_hosts(write(text), TREE) == [3, 3, 8]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 3\n1 0\n", "line 1: put one host on each"),
        ("1\n99\n", "line 2: a host must be from 0 to 15"),
        ("host\nx\n", 'line 2: there is no host "x"'),
    ],
)
def test_bad_files_of_hosts(text, message, write):
    with pytest.raises(tw.InputError, match=message):
        read_hosts(write(text), TREE)


def test_the_timeline_is_kept_while_it_is_small():
    assert len(collectives.replay(collectives.barrier(4, repeats=12_500)).timeline) == 200_000
    large = collectives.barrier(4, repeats=12_501)
    assert len(collectives.replay(large, timeline=True).timeline) == 200_016
    result = collectives.replay(large)
    assert result.timeline is None
    assert result.plot().get_ylabel() == "time"
    with pytest.raises(tw.InputError, match="timeline=True"):
        result.plot("timeline")


def test_the_gantt_chart_and_the_trace_show_every_step(tmp_path):
    result = collectives.replay(collectives.all_to_all(5, "1MB", algorithm="linear"), TREE)
    assert sum(len(band.get_paths()) for band in result.plot().collections) == 40
    result.write_timeline(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    begun = [(event["pid"], event["tid"]) for event in events if event["ph"] == "B"]
    assert len(set(begun)) == 40  # they all overlap, so each has a row
    assert max(event.get("ts", 0) for event in events) == pytest.approx(result.makespan * 1e6)


def test_a_chart_of_many_ranks_reaches_the_makespan():
    result = collectives.replay(collectives.broadcast(1000, size=100))
    assert result.plot("timeline").dataLim.x1 == pytest.approx(result.makespan)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topology": net.star(3)}, "need 4 hosts, but the topology has 3"),
        ({"model": net.PacketModel()}, "only LogGP can do without a topology"),
        ({"placement": [0, 1]}, "lists 2 hosts for 4 ranks"),
        ({"placement": "cyclic"}, "placement must be"),
        ({"ranks_per_host": 0}, "ranks_per_host must be from 1"),
        (
            {"topology": net.from_edges([(0, "s"), (1, "s"), (2, "t"), (3, "t")])},
            "no route from host",
        ),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(tw.InputError, match=message):
        collectives.replay(collectives.barrier(4), **options)


def test_the_command(tmp_path, monkeypatch, capsys):
    def run(line):
        status = main(["replay", *line.split()])
        return status, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    ring = "allreduce --ranks 4 --size 4MB"
    assert run(f"{ring} --save-goal ring.goal --plot gantt.png --timeline trace.json")[0] == 0
    (tmp_path / "hosts").write_text("# mine\nhost3\n7\n8\n\n1\n")
    status, out, _ = run("ring.goal --k 4 --placement hosts --json --save-ranks ranks.csv")
    expected = collectives.replay(collectives.allreduce(4, "4MB"), TREE, placement=[3, 7, 8, 1])
    assert (status, json.loads(out)["makespan"]) == (0, expected.makespan)
    assert {path.name for path in tmp_path.iterdir()} >= {"gantt.png", "trace.json", "ranks.csv"}

    (tmp_path / "stuck.goal").write_text("num_ranks 1 rank 0 { recv 1b from -1 tag 2 }")
    for line, message in {
        "stuck.goal": "rank 0 waits for a receive from any rank with tag 2",
        "ring.goal --size 1": "--size does not apply to a GOAL file",
        "allreduce --ranks 4": "allreduce needs --size",
        f"{ring} --k 4 --L 1us": "--L does not apply to --model flow",
        "ring.goal --save-goal ring.goal": "would be overwritten",
    }.items():
        status, _, error = run(line)
        assert (status, message in error, error.count("\n")) == (2, True, 1)


@pytest.mark.deep
def test_a_million_ranks_fit_in_two_gigabytes():
    program = (
        "import resource; from tickwise import collectives as c\n"
        "print(c.replay(c.allreduce(2**20, 8, algorithm='recursive_doubling')).makespan)\n"
        "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)"
    )
    makespan, memory = map(float, subprocess.check_output([sys.executable, "-c", program]).split())
    assert makespan == pytest.approx(20 * 5542e-9)
    assert memory < 2e9
