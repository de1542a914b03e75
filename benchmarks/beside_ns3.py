"""Runs one experiment on Tickwise and on ns-3, with matched settings.

As a script, it prints how closely the two agree.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import binaries
from tickwise import net


@dataclass(frozen=True)
class Experiment:
    topology: net.Topology
    flows: pd.DataFrame
    transport: str = "newreno"
    buffer: int = 100  # packets
    ecn_threshold: int = 20  # packets
    min_rto: float = 5e-3
    ns3_sack: bool = False

    def on_tickwise(self, until: float | None = None, threads: int = 1) -> net.Result:
        model = net.PacketModel(
            transport=self.transport,
            header=42,  # as in ns-3: PPP, IP and TCP
            buffer=f"{self.buffer}pkt",
            ecn_threshold=f"{self.ecn_threshold}pkt",
            min_rto=self.min_rto,
        )
        return net.simulate(self.topology, self.flows, model=model, until=until, threads=threads)

    def on_ns3(
        self, until: float, watch: tuple[str, str] | None = None, **options: object
    ) -> dict[str, float]:
        links = self.topology.links
        number = {name: i for i, name in enumerate(links["source"].unique())}
        links[["source", "destination"]] = links[["source", "destination"]].map(number.__getitem__)
        cables = links[links["source"] < links["destination"]]
        text = f"{self.topology.host_count} {len(number)} {len(cables)} {len(self.flows)}\n"
        for table in (cables, self.flows):
            text += table.to_csv(sep=" ", header=False, index=False)
        if watch:
            options |= {"queue_from": number[watch[0]], "queue_to": number[watch[1]]}
        return binaries.run(
            "peer_ns3",
            text,
            transport=self.transport,
            buffer=self.buffer,
            ecn_threshold=self.ecn_threshold,
            min_rto=self.min_rto,
            sack=int(self.ns3_sack),
            until=until,
            queue_samples=20_000 if watch else 0,
            **options,
        )


def measure(experiment: Experiment, bottleneck: tuple[str, str]) -> pd.DataFrame:
    """Goodput, mean queue and completion times, each until that simulator's last flow ends."""
    flows = experiment.flows

    def figures(times: NDArray[np.float64], queue: float) -> dict[str, float]:
        return {
            "goodput (Gb/s)": 8e-9
            * flows["size"].sum()
            / np.max(flows["start"].to_numpy() + times),
            "mean queue (kB)": queue / 1e3,
            "mean completion (ms)": 1e3 * float(np.mean(times)),
            "longest completion (ms)": 1e3 * np.max(times),
        }

    ours = experiment.on_tickwise()
    our_queue = ours.links.set_index(["source", "destination"])["mean_queue"][bottleneck]
    theirs = experiment.on_ns3(until=100 * ours.duration)
    their_times = np.array([theirs[f"completion_time_{row}"] for row in range(len(flows))])
    if their_times.min() < 0:
        raise RuntimeError("a flow did not finish in ns-3")
    their_end = (flows["start"] + their_times).max()
    their_queue = experiment.on_ns3(until=their_end, watch=bottleneck)["mean_queue"]
    return pd.DataFrame(
        {
            "tickwise": figures(ours.flows["completion_time"].to_numpy(), our_queue),
            "ns-3": figures(their_times, their_queue),
        }
    )


def agreement(
    shape: str, senders: int, size: int, *, runs: int = 3, **settings: Any
) -> pd.DataFrame:
    """The mean figures of some runs through a 10 Gb/s bottleneck, with 10 us on every link.

    Which packets a full queue drops is chaotic, so the runs differ in when, within 20 us, each
    flow starts.
    """
    left = np.arange(senders)
    if shape == "dumbbell":
        topology = net.dumbbell(
            senders, bandwidth="40Gbps", latency="10us", bottleneck_bandwidth="10Gbps"
        )
        ends, bottleneck = (left, left + senders), ("switch0", "switch1")
    else:
        topology = net.star(senders + 1, bandwidth="10Gbps", latency="10us")
        ends, bottleneck = (left + 1, 0 * left), ("switch0", "host0")
    tables = []
    for run in range(runs):
        start = np.random.default_rng(run).uniform(0, 20e-6, senders)
        flows = pd.DataFrame(
            {"source": ends[0], "destination": ends[1], "size": size, "start": start}
        )
        tables.append(measure(Experiment(topology, flows, **settings), bottleneck))
    mean = pd.concat(tables).groupby(level=0, sort=False).mean()
    return mean.assign(ratio=mean["tickwise"] / mean["ns-3"])


CASES: dict[str, dict[str, Any]] = {
    "dumbbell, 8 x 10 MB": {"shape": "dumbbell", "senders": 8, "size": 10_000_000},
    "incast, 8 x 5 MB": {"shape": "incast", "senders": 8, "size": 5_000_000},
}
"""Where the two must agree."""

HARSH_CASES: dict[str, dict[str, Any]] = {
    f"{shape}, {senders} x {size / 1e6:g} MB, 1 ms RTO, ns-3's SACK {'on' if sack else 'off'}": {
        "shape": shape,
        "senders": senders,
        "size": size,
        "min_rto": 1e-3,
        "ns3_sack": sack,
    }
    for shape, senders, size in (
        ("dumbbell", 4, 20_000_000),
        ("incast", 16, 1_000_000),
        ("incast", 32, 500_000),
    )
    for sack in (False, True)
}
"""Where timeouts and windows of one packet show the differences between the two TCPs."""

if __name__ == "__main__":
    for cases in (CASES, HARSH_CASES):
        ratios = {
            (name, transport): agreement(transport=transport, **case)["ratio"]
            for name, case in cases.items()
            for transport in ("newreno", "dctcp")
        }
        print("Tickwise over ns-3", pd.DataFrame(ratios).T.round(3).to_string(), sep="\n")
