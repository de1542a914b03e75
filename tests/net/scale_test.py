"""Memory, measured in a fresh interpreter."""

import subprocess
import sys

import pytest


def peak_growth(set_up, work):
    """The peak memory in bytes after `set_up`, and how much `work` adds to it."""
    peak = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    program = "\n".join(["from tickwise import net", set_up, peak, work, peak])
    before, after = map(int, subprocess.check_output([sys.executable, "-c", program]).split())
    return 1024 * before, 1024 * (after - before)


def test_a_thousand_runs_in_a_row_leave_memory_flat():
    set_up = (
        "tree = net.fat_tree(k=4); flows = net.permutation_flows(tree, size='20kB')\n"
        "for _ in range(50): net.simulate(tree, flows, threads=2)"
    )
    _, growth = peak_growth(set_up, "for _ in range(1000): net.simulate(tree, flows, threads=2)")
    assert growth < 5e6


def test_finished_flows_cost_only_their_rows():
    set_up = (
        "star = net.star(8); flows = net.poisson_flows(star, sizes=1000, load=0.5, duration='10ms')"
    )
    _, growth = peak_growth(set_up, "assert len(net.simulate(star, flows).flows) > 490_000")
    assert growth < 250 * 500_000


@pytest.mark.deep
def test_a_permutation_on_27648_hosts_fits_in_a_gigabyte():
    work = (
        "tree = net.fat_tree(k=48); flows = net.permutation_flows(tree, size='2MB')\n"
        "assert net.simulate(tree, flows).counters['unfinished'] == 0"
    )
    assert sum(peak_growth("", work)) < 1e9
