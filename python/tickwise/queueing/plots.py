"""Draws the results of queueing networks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np

from tickwise.core import plotting
from tickwise.core.errors import InputError
from tickwise.queueing import diagram

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from tickwise.queueing.result import Result

Kind = Literal["utilization", "response_time", "network", "time"]

_MOST_BARS = 25
_MOST_LINES = 8


def kinds_of(result: Result) -> list[Kind]:
    """Those that the result has, the most telling first."""
    kinds: list[Kind] = ["time"] if "time" in result.stations.index.names else []
    return [*kinds, "utilization", *([] if result.exact else ["response_time"]), "network"]  # type: ignore[list-item]


def draw(result: Result, kind: Kind | None, ax: Axes | None) -> Axes:
    known = {
        "utilization": _utilization,
        "response_time": _response_time,
        "network": _network,
        "time": _time,
    }
    kinds = kinds_of(result)
    if kind in tuple(known) and kind not in kinds:
        need = (
            "simulate with window=, or solve with times=" if kind == "time" else "simulate for it"
        )
        raise InputError(f"this result has no {kind} plot; {need}")
    return plotting.draw(known, kinds[0] if kind is None else kind, result, ax)


def _busy(result: Result) -> pd.DataFrame:
    """Utilization by station and class, averaged over any times."""
    means = result.stations["utilization"].groupby(level=["station", "class"], sort=False).mean()
    return means.unstack(fill_value=0).loc[result.model.stations]


def _utilization(result: Result, ax: Axes) -> None:
    from matplotlib.ticker import PercentFormatter

    delays = [name for name, kind, _ in result.model._native.stations() if kind == "delay"]
    busy = _busy(result).drop(index=delays)
    shown = busy[busy.index.isin(busy["all"].nlargest(_MOST_BARS).index)]
    classes = [name for name in result.model.classes if name in shown]
    left = np.zeros(len(shown))
    for name in classes if len(classes) <= 10 else ["all"]:
        ax.barh(range(len(shown)), shown[name], left=left, height=0.6, label=name)
        left += shown[name].to_numpy()
    labels = [f"{it} (unstable)" if it in result.unstable else it for it in shown.index]
    ax.set_yticks(range(len(shown)), labels, parse_math=False)
    title = "Utilization" + (f" of the {_MOST_BARS} busiest" if len(busy) > len(shown) else "")
    ax.set(title=title, xlabel="busy time per server", xlim=(0, 1), ylim=(len(shown) - 0.4, -0.6))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    plotting.add_legend(ax, ax.containers)


def _response_time(result: Result, ax: Axes) -> None:
    from matplotlib.ticker import EngFormatter

    for name, tally in list(result._response_times.items())[:_MOST_LINES]:
        if tally._weight > 0:
            # Down to where about twenty jobs are left, since fewer show only noise.
            above = np.geomspace(1, np.clip(20 / tally._weight, 1e-4, 0.1), 200)
            ax.plot([tally.quantile(1 - share) for share in above], above, label=name)
    ax.set(title="Response time, end to end", ylabel="share of jobs that take longer")
    ax.set(yscale="log", xlim=(0, None))
    ax.xaxis.set_major_formatter(EngFormatter(unit="s"))
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    plotting.add_legend(ax, ax.lines)


def _network(result: Result, ax: Axes) -> None:
    diagram.draw(result.model, ax, utilization=_busy(result)["all"].to_dict())


def _time(result: Result, ax: Axes) -> None:
    totals = result.stations.xs("all", level="class")
    fullest = totals["jobs"].groupby(level="station", sort=False).max().nlargest(_MOST_LINES)
    last = max(result.duration, totals.index.get_level_values("time").max())
    unit, scale = ("h", 3600) if last > 7200 else ("s", 1)
    for name in fullest.index:
        rows = totals.xs(name, level="station")
        times, jobs = rows.index.to_numpy() / scale, rows["jobs"].to_numpy()
        if result.exact:
            ax.plot(times, jobs, marker=".", label=name)
            continue
        edges = np.append(times, result.duration / scale)
        jobs, margin = (
            np.append(it, it[-1]) for it in (jobs, rows["jobs_ci"].fillna(0).to_numpy())
        )
        (line,) = ax.step(edges, jobs, where="post", label=name)
        color = line.get_color()
        ax.fill_between(
            edges, jobs - margin, jobs + margin, step="post", alpha=0.2, color=color, lw=0
        )
    ax.set(title="Jobs over time", xlabel=f"time ({unit})", ylabel="mean jobs", ylim=(0, None))
    plotting.add_legend(ax, ax.lines)
