"""Runs one experiment on Tickwise and on ns-3, with matched settings.

As a script, it prints how closely the two agree.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import binaries
import numpy as np
import pandas as pd

from tickwise import net


@dataclass(frozen=True)
class Experiment:
    topology: net.Topology
    flows: pd.DataFrame
    transport: str = "newreno"
    buffer: int = 100  # packets
    ecn_threshold: int = 20  # packets
    min_rto: float = 1e-3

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
            until=until,
            queue_samples=20_000 if watch else 0,
            **options,
        )


def agreement(experiment: Experiment, bottleneck: tuple[str, str]) -> pd.DataFrame:
    """Goodput, mean queue and completion times. The queue is averaged until our last flow ends."""
    flows = experiment.flows
    ours = experiment.on_tickwise()
    theirs = experiment.on_ns3(until=100 * ours.duration)
    their_times = np.array([theirs[f"completion_time_{row}"] for row in range(len(flows))])
    their_times[their_times < 0] = np.nan

    def figures(times: pd.Series, queue: float) -> dict[str, float]:
        return {
            "goodput (Gb/s)": 8e-9 * flows["size"].sum() / (flows["start"] + times).max(),
            "mean queue (kB)": queue / 1e3,
            "mean completion time (ms)": 1e3 * times.mean(skipna=False),
            "longest completion time (ms)": 1e3 * times.max(skipna=False),
        }

    our_queue = ours.links.set_index(["source", "destination"])["mean_queue"][bottleneck]
    their_queue = experiment.on_ns3(until=ours.duration, watch=bottleneck)["mean_queue"]
    table = pd.DataFrame(
        {
            "tickwise": figures(ours.flows["completion_time"], our_queue),
            "ns-3": figures(pd.Series(their_times), their_queue),
        }
    )
    return table.assign(ratio=table["tickwise"] / table["ns-3"])


def dumbbell(transport: str, pairs: int = 4, size: int = 20_000_000) -> pd.DataFrame:
    """Long flows that start a little apart, through a 10 Gb/s bottleneck."""
    topology = net.dumbbell(
        pairs, bandwidth="40Gbps", latency="10us", bottleneck_bandwidth="10Gbps"
    )
    left = np.arange(pairs)
    flows = pd.DataFrame(
        {"source": left, "destination": left + pairs, "size": size, "start": left * 377e-6}
    )
    return agreement(Experiment(topology, flows, transport), ("switch0", "switch1"))


def incast(transport: str, senders: int = 16, size: int = 1_000_000) -> pd.DataFrame:
    """All at once to one host on a 10 Gb/s switch. The first windows overflow its buffer."""
    topology = net.star(senders + 1, bandwidth="10Gbps", latency="10us")
    flows = net.incast_flows(topology, size=size)
    return agreement(Experiment(topology, flows, transport), ("switch0", "host0"))


def comparisons() -> Iterator[tuple[str, pd.DataFrame]]:
    for scenario in (dumbbell, incast):
        for transport in ("newreno", "dctcp"):
            yield f"{scenario.__name__}, {transport}", scenario(transport)


if __name__ == "__main__":
    print(pd.concat(dict(comparisons())).round(3).to_string())
