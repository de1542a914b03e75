"""Draws network results."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from tickwise.core import plotting
from tickwise.core.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from tickwise.net.result import Result

Kind = Literal["slowdown", "links", "topology", "queues"]

_MOST_LINES = 8


def draw(result: Result, kind: Kind, ax: Axes | None) -> Axes:
    kinds = {"slowdown": _slowdown, "links": _links, "topology": _topology, "queues": _queues}
    if kind in ("links", "topology", "queues") and result.links.empty:
        raise InputError("LogGP does not use the links, so there is no load to draw")
    if kind == "queues" and result.queues is None:
        raise InputError("no queues were traced; simulate with queue_interval=")
    ax = plotting.draw(kinds, kind, result, ax)
    plotting.add_legend(ax, ax.lines)
    return ax


def _slowdown(result: Result, ax: Axes) -> None:
    from matplotlib.ticker import EngFormatter, LogFormatter

    flows = result.flows.dropna(subset="slowdown")
    unfinished = result.counters["unfinished"]
    ax.set_title("Slowdown by flow size" + (f" ({unfinished:,} unfinished)" if unfinished else ""))
    ax.set(xlabel="flow size", ylabel="completion time / time on the idle path")
    if flows.empty:
        return
    # Groups of about equal count, large enough for a 99th percentile to mean something.
    group_count = int(np.clip(len(flows) // 400, 4, 20))
    groups = flows.groupby(np.ceil(flows["size"].rank(method="max", pct=True) * group_count))
    sizes = groups["size"].median().clip(lower=1)
    for level, label in ((0.99, "99th percentile"), (0.95, "95th percentile"), (0.5, "median")):
        ax.plot(sizes, groups["slowdown"].quantile(level), marker="o", markersize=4, label=label)
    ax.set(xscale="log", yscale="log")
    ax.set_ylim(bottom=0.95)
    ax.xaxis.set_major_formatter(EngFormatter(unit="B"))
    ax.yaxis.set_major_formatter("{x:g}")
    ax.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(2, 1)))


def _links(result: Result, ax: Axes) -> None:
    from matplotlib.ticker import PercentFormatter

    links = result.links
    if "source" not in links:
        links = links.assign(source="", destination="")
    tier = {end: links[end].str.rstrip("0123456789") for end in ("source", "destination")}
    kinds = tier["source"] + " → " + tier["destination"]
    if kinds.nunique() > _MOST_LINES or (tier["source"] == "").any():
        kinds = kinds.map(lambda _: "all links")
    for kind, load in links["utilization"].groupby(kinds, sort=False):
        ranked = np.sort(load.to_numpy())[::-1]
        shares = np.linspace(0, 1, len(ranked) + 1)
        ax.step(shares, [*ranked, ranked[-1]], where="post", label=kind)
    ax.set(title="Link load", xlabel="share of the links, busiest first", ylabel="utilization")
    ax.set(xlim=(0, 1), ylim=(0, None))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))


def _topology(result: Result, ax: Axes) -> None:
    assert result.topology is not None
    result.topology.plot(load=result.links["utilization"], ax=ax)


def _queues(result: Result, ax: Axes) -> None:
    from matplotlib.ticker import EngFormatter

    assert result.queues is not None
    longest = result.queues.mean().nlargest(_MOST_LINES // 2).index
    for link, *ends in result.links.loc[longest].filter(["source", "destination"]).itertuples():
        ax.plot(result.queues[link], linewidth=1, label=" → ".join(ends) or f"link {link}")
    ax.set(title="The longest queues", xlabel="time", ylabel="queue", ylim=(0, None))
    ax.xaxis.set_major_formatter(EngFormatter(unit="s"))
    ax.yaxis.set_major_formatter(EngFormatter(unit="B"))
