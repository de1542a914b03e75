import json
import shlex

import pandas as pd
import pytest

from tickwise import net
from tickwise.cli import main


@pytest.fixture
def tickwise(capsys, tmp_path, monkeypatch):
    """Runs `tickwise net`, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(arguments):
        try:
            status = main(["net", *shlex.split(arguments)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_it_gives_what_python_gives(tickwise, write):
    sizes = write("0 0\n100000 100\n", "sizes.txt")
    status, output, errors = tickwise(
        "--k 4 --bandwidth 10Gbps --sizes sizes.txt --load 0.3 --duration 1ms --seed 5"
        " --transport dctcp --buffer 30pkt --until 1ms --json --save-flows out.csv"
    )
    topology = net.fat_tree(k=4, bandwidth="10Gbps")
    flows = net.poisson_flows(
        topology, sizes=net.read_size_cdf(sizes), load=0.3, duration="1ms", seed=5
    )
    model = net.PacketModel(transport="dctcp", buffer="30pkt")
    expected = net.simulate(topology, flows, model=model, seed=5, until="1ms")
    assert (status, errors) == (0, "")
    assert json.loads(output)["counters"] == expected.counters
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), expected.flows, rtol=1e-15, atol=0)


@pytest.mark.parametrize(
    ("arguments", "flows"),
    [
        ("--topology star --hosts 9 --workload incast --senders 4", 4),
        ("--topology dumbbell --pairs 2 --workload all-to-all --size 1kB", 12),
        (
            "--topology leaf-spine --leaves 2 --spines 2 --hosts-per-leaf 3 --workload permutation",
            6,
        ),
    ],
)
def test_it_prints_a_table(tickwise, arguments, flows):
    status, output, _ = tickwise(arguments)
    assert status == 0
    assert f"{flows} flows, 0 unfinished" in output
    assert "slowdown" in output


def test_it_reads_and_writes_files_and_names_stay_text(tickwise, write, tmp_path):
    write("source,destination\n=1+1,s\nb,s\n", "edges.csv")
    write("Nodes 2\nConnections 1\n0->1 start 3 size 9000\n", "flows.cm")
    status, _, _ = tickwise(
        "flows.cm --start-unit us --topology edges.csv --queue-interval 1us"
        " --plot out.png --save-links links.csv --save-queues queues.csv"
    )
    assert status == 0
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
    assert pd.read_csv("links.csv")["source"][0] == "'=1+1"
    assert list(pd.read_csv("queues.csv")) == ["time", "0", "1", "2", "3"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bad.csv", "bad.csv, line 2: size"),
        ("far.csv --k 2", "far.csv: it uses host 9"),
        ("far.csv --save-flows far.csv", "would be overwritten"),
        ("absent.csv", "absent.csv: No such file"),
        ("--topology star", "star needs --hosts"),
        ("--topology ring", "ring is not a file"),
        ("--pairs 2", "--pairs does not apply to fat-tree"),
        ("--buffer 100", "buffer needs a unit"),
        ("--plot nowhere/out.png", "folder does not exist"),
        ("--plot out.doc", "end its name with a format"),
        ("--frobnicate", "unrecognized"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(tickwise, write, arguments, message):
    write("source,destination,size\n0,1,big\n", "bad.csv")
    write("source,destination,size\n0,9,1\n", "far.csv")
    status, output, errors = tickwise(arguments)
    assert (status, output) == (2, "")
    assert message in errors
    assert errors.count("\n") == 1


def test_other_models_topologies_and_link_changes(tickwise, write):
    write("src,dst,size,Max rate (Gbps)\n0,5,1MB,\n1,2,1MB,8\n")
    status, output, _ = tickwise(
        "input.csv --topology torus --dimensions 4x2 --model flow --json"
        " --change 0 host0,switch0 0 --change 2ms host0,switch0 full"
    )
    assert (status, json.loads(output)["duration"]) == (0, 0.00208)
    assert tickwise("input.csv --model loggp --G 1ns/B --plot done.png")[0] == 0
    assert "--mtu does not apply to --model flow" in tickwise("--model flow --mtu 9000")[2]
