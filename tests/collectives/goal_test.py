"""GOAL text, and what it means under LogGP."""

import pickle

import pytest

import tickwise as tw
from tickwise import collectives, net

PAIR = """num_ranks 2
rank 0 {
l1: calc 100
l2: send 11b to 1 tag 7
l2 requires l1
}
rank 1 {
l1: recv 11b from 0 tag 7
}
"""


def nanoseconds(*blocks, **options):
    text = f"num_ranks {len(blocks)}\n" + "".join(
        f"rank {rank} {{ {block} }}\n" for rank, block in enumerate(blocks)
    )
    result = collectives.replay(collectives.parse_goal(text), model=net.LogGPModel(**options))
    return (result.ranks["finish"] * 1e9).round(6).tolist()


def test_a_binomial_tree_of_32_finishes_when_loggopsim_says():
    blocks = []
    for rank in range(32):
        steps = [f"r: recv 1b from {rank - 2 ** (rank.bit_length() - 1)}"] if rank else []
        for bit in range(rank.bit_length(), 5):
            steps += [f"s{bit}: send 1b to {rank + 2**bit}", f"s{bit} requires r" * (rank > 0)]
        blocks.append(" ".join(steps))
    assert max(nanoseconds(*blocks)) == 27_500


def test_a_message_waits_for_the_cpu_and_costs_it_even_before_its_receive():
    assert nanoseconds(
        "send 1b to 1", "a: calc 9000 b: calc 50 c: recv 1b from 0 b requires a c requires b"
    ) == [1500, 9000 + 1500 + 50]


def test_a_message_that_arrives_as_the_cpu_comes_free_goes_before_younger_steps():
    receiver = "a: recv 1b from 2 b: send 1b to 1 c: recv 1b from 2 b requires a"
    assert nanoseconds(receiver, "recv 1b from 0", "send 1b to 0 send 1b to 0") == [
        8500,
        12_500,
        3000,
    ]


def test_a_large_send_waits_for_its_receive():
    late = "a: calc 50000 b: recv 101b from 0 b requires a"
    assert nanoseconds("send 101b to 1", late, eager_limit=101) == [1500, 52_100]
    assert nanoseconds("send 101b to 1", late, eager_limit=100) == [50_000, 52_100]


def test_irequires_waits_only_for_the_beginning():
    sender = "a: calc 9000 b: send 1b to 1 b requires a"
    assert nanoseconds(sender, "a: recv 1b from 0 b: calc 500 b irequires a")[1] == 14_500
    assert nanoseconds(sender, "a: recv 1b from 0 b: calc 500 b requires a")[1] == 15_000


def test_cpus_and_nics_work_side_by_side():
    assert nanoseconds("calc 500 calc 700 cpu 1") == [700]
    assert nanoseconds("a: calc 500 b: calc 700 cpu 1 b requires a") == [1200]
    receives = "recv 1b from 0 recv 1b from 0"
    assert nanoseconds("send 1b to 1 send 1b to 1 cpu 1", receives)[0] == 2500
    assert nanoseconds("send 1b to 1 send 1b to 1 cpu 1 nic 1", receives)[0] == 1500


@pytest.mark.parametrize(
    "text",
    [
        PAIR.replace("\n", "\r\n"),
        "\ufeff" + PAIR.upper(),
        "My two ranks\n\n" + PAIR.replace("11b", "11 b").replace(": ", " :\t"),
        PAIR.replace("{\n", "{ // work\n/* l9: calc\n1 */ # more\n").rstrip(),
        PAIR.replace("l2 requires l1\n", "").replace("l1: calc", "l2 requires l1\nl1: calc"),
    ],
)
def test_text_as_people_save_it(text, tmp_path):
    (path := tmp_path / "pair.goal").write_text(text, newline="")
    assert collectives.read_goal(path).to_goal() == collectives.parse_goal(PAIR).to_goal()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("num_ranks 2", "", 'does not begin with "num_ranks"'),
        ("to 1", "to 2", 'line 4: expected a rank from 0 to 1, got "2"'),
        ("to 1 tag 7", "to 1 tag -1", "line 4: expected a tag"),
        ("send 11b", "send 11kB", 'line 4: expected a size in bytes .* got "11kB"'),
        ("calc 100", "calc -1", "line 3: expected a number of nanoseconds"),
        ("calc 100", "sleep 100", 'line 3: expected send, .* got "sleep"'),
        ("requires l1", "requires l3", 'line 5: this rank has no step "l3"'),
        ("requires l1", "requires l1 l1 irequires l2", r'line \d: step "l\d" depends on itself'),
        ("l2:", "l1:", 'line 4: the label "l1" is used twice'),
        ("rank 1", "rank 0", "line 7: rank 0 has a block already"),
        ("tag 7\n}\n", "tag 7\n", "line 8: expected .* but the text ends"),
        ("rank 1", "/* rank 1", "line 7: this comment is never closed"),
    ],
)
def test_errors_name_the_line(old, new, message, tmp_path):
    (path := tmp_path / "pair.goal").write_text(PAIR.replace(old, new))
    with pytest.raises(tw.InputError, match=f"pair.goal: .*{message}"):
        collectives.read_goal(path)


def test_a_built_schedule_is_written_and_pickled(tmp_path):
    builder = collectives.ScheduleBuilder(2)
    builder.send(0, 1, 11, tag=7, after=builder.compute(0, "100.25ns"))
    step = builder.receive(1, 0, 11, tag=7)
    collectives.write_goal(builder.build(), tmp_path / "pair.goal")
    assert collectives.read_goal(tmp_path / "pair.goal") == collectives.parse_goal(PAIR)
    copy = pickle.loads(pickle.dumps(builder.build()))
    assert collectives.replay(copy).makespan == 5660.25e-9
    with pytest.raises(tw.InputError, match="after must be steps of rank 0"):
        builder.compute(0, 1, after=step)
    with pytest.raises(tw.InputError, match="other rank must be from 0 to 1"):
        builder.send(0, 2, 1)


@pytest.mark.parametrize("turn", [list, reversed])
def test_steps_that_are_ready_at_the_start_go_before_any_message(turn):
    sender, receiver = turn([0, 1])
    blocks = {
        sender: f"send 1001b to {receiver}",
        receiver: f"recv 1001b from {sender} calc 8000 calc 3000",
    }
    assert nanoseconds(blocks[0], blocks[1], eager_limit=100)[sender] == 8000 + 3000
