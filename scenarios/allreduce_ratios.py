"""Ring against Rabenseifner on a tapered fat tree of 1,024 hosts, beside the published ratios.

Each figure is the time of five allreduces by Ring over that by Rabenseifner, with the ranks placed
at random. docs/collectives.md says what is assumed, and where the two differ.
"""

import argparse

import pandas as pd

from tickwise import collectives, net

SIZES = [2**power for power in range(14, 28)]  # 16 KiB to 128 MiB
RANKS = [2**power for power in range(3, 11)]  # 8 to 1,024

# A row for each size. The lossy tables have only the last three rank counts.
PUBLISHED = {
    "lossless": [
        [1.75, 2.51, 4.44, 6.29, 12.06, 22.48, 42.91, 80.26],
        [1.45, 2.22, 3.30, 4.96, 9.46, 17.18, 32.97, 61.60],
        [1.31, 1.68, 2.66, 3.41, 6.21, 11.23, 21.74, 41.53],
        [1.15, 1.44, 1.88, 2.33, 3.66, 6.56, 12.65, 24.86],
        [1.09, 1.21, 1.53, 1.56, 2.30, 3.58, 6.93, 13.70],
        [1.04, 1.12, 1.25, 1.20, 1.44, 2.17, 3.67, 7.01],
        [1.02, 1.06, 1.14, 1.06, 1.15, 1.38, 2.14, 3.70],
        [1.01, 1.03, 1.07, 0.99, 1.06, 1.10, 1.37, 2.13],
        [1.01, 1.01, 1.04, 0.98, 1.02, 1.03, 1.09, 1.35],
        [1.00, 1.01, 1.02, 0.99, 1.00, 1.00, 0.99, 1.09],
        [1.00, 1.00, 1.01, 0.97, 1.01, 0.99, 0.99, 0.98],
        [1.00, 1.00, 1.00, 0.99, 1.00, 0.99, 0.94, 0.97],
        [1.00, 1.00, 1.00, 0.96, 1.01, 0.99, 0.96, 0.94],
        [1.00, 1.00, 1.00, 0.96, 1.01, 0.99, 0.96, 0.96],
    ],
    "dctcp": [
        [21.14, 39.93, 74.50],
        [14.74, 27.88, 53.49],
        [8.90, 17.57, 33.74],
        [5.01, 9.94, 19.57],
        [2.78, 5.43, 10.79],
        [1.69, 2.91, 5.76],
        [1.08, 1.62, 3.05],
        [0.82, 0.88, 1.27],
        [0.75, 0.94, 0.82],
        [0.74, 0.84, 0.92],
        [0.67, 0.83, 0.77],
        [0.64, 0.83, 0.81],
        [0.80, 0.86, 0.88],
        [0.92, 0.96, 0.95],
    ],
    "newreno": [
        [19.32, 36.44, 68.43],
        [13.01, 25.01, 47.28],
        [7.91, 15.31, 30.03],
        [4.68, 9.13, 17.83],
        [2.60, 5.10, 10.10],
        [1.63, 2.82, 5.53],
        [1.08, 1.73, 2.97],
        [1.05, 0.88, 1.66],
        [0.71, 0.89, 0.88],
        [0.73, 0.72, 0.86],
        [0.75, 0.83, 0.85],
        [0.74, 0.85, 0.79],
        [0.90, 0.95, 0.88],
        [0.95, 0.97, 0.98],
    ],
}


def ratio(transport: str, ranks: int, size: int, bandwidth: str) -> float:
    # With links of 100 ns and switches of 200 ns, a path takes 400 ns within a leaf, 1 us across.
    topology = net.leaf_spine(
        leaves=32,
        spines=8,
        hosts_per_leaf=32,
        bandwidth=bandwidth,
        latency="200ns",
        uplink_latency="300ns",
    )
    model = net.PacketModel(
        transport=transport,
        routing="deterministic",
        mtu="4KiB",
        buffer="256KiB",
        ecn_threshold="179KiB",
    )
    ring, rabenseifner = (
        collectives.replay(
            collectives.allreduce(ranks, size, algorithm=algorithm, repeats=5),
            topology,
            model=model,
            placement="random",
            timeline=False,
        ).makespan
        for algorithm in ("ring", "rabenseifner")
    )
    return ring / rabenseifner


def table(transport: str, rank_counts: list[int], sizes: list[int], bandwidth: str) -> pd.DataFrame:
    rows = PUBLISHED[transport]
    published = pd.DataFrame(rows, index=SIZES, columns=RANKS[-len(rows[0]) :])
    columns = {}
    for ranks in (it for it in rank_counts if it in published):
        columns[ranks, "ours"] = [ratio(transport, ranks, size, bandwidth) for size in sizes]
        columns[ranks, "published"] = published.loc[sizes, ranks].tolist()
    index = pd.Index([size // 1024 for size in sizes], name="KiB")
    return pd.DataFrame(columns, index).rename_axis(columns=["ranks", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="every cell, which takes hours")
    parser.add_argument("--bandwidth", default="100Gbps", help="which the study does not state")
    options = parser.parse_args()
    rank_counts, sizes = (RANKS, SIZES) if options.full else ([8, 64, 256], SIZES[:9:2])
    for transport in PUBLISHED:
        ratios = table(transport, rank_counts, sizes, options.bandwidth)
        print(f"{transport}\n{ratios.round(2).to_string()}\n", flush=True)


if __name__ == "__main__":
    main()
