"""Draws the results of a replay."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from tickwise.collectives.schedule import KINDS
from tickwise.core import plotting

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from tickwise.collectives.result import Result

Kind = Literal["timeline", "finish"]

_MOST_RANKS = 64
_MOST_JOBS = 10
# The offset and height of each kind's band within a rank's row.
_BANDS = {"send": (-0.42, 0.28), "receive": (-0.14, 0.28), "compute": (0.14, 0.28)}


def draw(result: Result, kind: Kind, ax: Axes | None) -> Axes:
    if kind == "timeline":
        result._steps()
    return plotting.draw({"timeline": _timeline, "finish": _finish}, kind, result, ax)


def _timeline(result: Result, ax: Axes) -> None:
    from matplotlib.collections import PolyCollection
    from matplotlib.ticker import EngFormatter, MaxNLocator

    steps = result._steps()
    first_rows = np.searchsorted(result.ranks["job"], np.arange(result.ranks["job"].max() + 1))
    every = -(-len(result.ranks) // _MOST_RANKS)
    finishes = result.ranks["finish"].fillna(np.inf).reset_index(drop=True)
    rows = first_rows[steps["job"]] + steps["rank"]
    slowest = finishes.groupby(finishes.index // every).idxmax()
    steps = steps.assign(row=rows - rows % every)[rows.isin(slowest)]
    last = (
        max(result.network.duration, steps["start"].max(), steps["end"].max()) if len(steps) else 0
    )
    bands = []
    for number, kind in enumerate(KINDS):
        own = steps[steps["kind"] == kind]
        offset, height = _BANDS[kind]
        low = own["row"].to_numpy() + offset * every
        start, end, high = own["start"], own["end"].fillna(last), low + height * every
        corners = np.array([[start, low], [end, low], [end, high], [start, high]])
        if len(own):
            edges = 0.4 if len(own) < 50 * len(own["row"].unique()) and every == 1 else 0
            band = PolyCollection(
                list(corners.transpose(2, 0, 1)),
                facecolors=f"C{number}",
                edgecolors="white",
                linewidths=edges,
                label=kind,
                snap=False,
            )
            bands.append(ax.add_collection(band))
    ax.autoscale_view()
    ax.set_title("Timeline" + (f" of the slowest rank in each {every}" if every > 1 else ""))
    ax.set(xlabel="time", ylabel="rank" if len(first_rows) == 1 else "rank, job after job")
    ax.set(xlim=(0, None), ylim=(len(result.ranks) - every / 2, -every / 2))
    ax.xaxis.set_major_formatter(EngFormatter(unit="s"))
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    plotting.add_legend(ax, bands, loc="upper left", bbox_to_anchor=(1, 1))


def _finish(result: Result, ax: Axes) -> None:
    from matplotlib.ticker import EngFormatter, MaxNLocator

    for job, ranks in result.ranks.groupby("job"):
        marker = "o" if len(ranks) <= _MOST_RANKS else ""
        ax.plot(
            ranks["rank"],
            ranks["finish"],
            marker=marker,
            markersize=3,
            linewidth=1,
            label=f"job {job}",
        )
    ax.set(title="When each rank finishes", xlabel="rank", ylabel="time")
    ax.set_ylim(0, 1.05 * ax.get_ylim()[1])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(EngFormatter(unit="s"))
    plotting.add_legend(ax, ax.lines if 1 < len(ax.lines) <= _MOST_JOBS else ())
