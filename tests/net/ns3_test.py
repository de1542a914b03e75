"""The packet model beside ns-3, which `./dev test` installs."""

import pytest

import beside_ns3


@pytest.mark.parametrize("transport", ["newreno", "dctcp"])
@pytest.mark.parametrize("case", beside_ns3.CASES)
@pytest.mark.parametrize("runs", [1, pytest.param(5, marks=pytest.mark.deep)])
def test_agrees_with_ns3(runs, case, transport):
    ratios = beside_ns3.agreement(transport=transport, runs=runs, **beside_ns3.CASES[case])["ratio"]
    assert ratios.pop("goodput (Gb/s)") == pytest.approx(1, abs=0.05)
    assert ratios.tolist() == pytest.approx([1, 1, 1], abs=0.15)
