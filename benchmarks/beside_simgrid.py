"""The flow model beside SimGrid, on the same platforms and flows."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import binaries
from tickwise import net


def finishes(platform: Path, flows: pd.DataFrame) -> NDArray[np.float64]:
    """When SimGrid finishes flows that all start at 0."""
    hosts = net.read_simgrid_platform(platform).hosts
    rows = flows[["source", "destination", "size"]].itertuples(index=False)
    text = "".join(f"{hosts[source]} {hosts[target]} {size}\n" for source, target, size in rows)
    figures = binaries.run(
        "peer_simgrid", text, platform=platform, each=1, time_precision=1e-15, rate_precision=1e-10
    )
    return np.array([figures[f"finish {row}"] for row in range(len(flows))])


def contest(k: int, pattern: str, each: int, in_flight: int = 1) -> tuple[float, float]:
    """Flows a second. Ours includes building the model, and that of SimGrid is its run alone."""
    with tempfile.TemporaryDirectory() as name:
        flows, platform = Path(name) / "flows", Path(name) / "platform.xml"
        platform.write_text(
            '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
            '<platform version="4.1"><zone id="all" routing="Full">'
            f'<cluster id="tree" prefix="" suffix="" radical="0-{k**3 // 4 - 1}" speed="1Gf" '
            'bw="100Gbps" lat="0" topology="FAT_TREE" '
            f'topo_parameters="3;{k // 2},{k // 2},{k};1,{k // 2},{k // 2};1,1,1"/>'
            "</zone></platform>"
        )
        ours = binaries.run(
            "bench_flows", k=k, pattern=pattern, each=each, in_flight=in_flight, list=flows
        )
        theirs = binaries.run(
            "peer_simgrid",
            flows.read_text(),
            platform=platform,
            in_flight=in_flight,
            rounds=int(pattern == "permutations"),
        )
    # SimGrid rounds at its default precisions, and in these closed loops differences grow.
    if abs(theirs["mean_finish"] / ours["mean_finish"] - 1) > 0.01:
        raise AssertionError(f"SimGrid gave {theirs}, and we gave {ours}")
    return ours["flows_per_second"], theirs["flows_per_second"]
