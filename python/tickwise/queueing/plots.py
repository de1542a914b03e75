"""Draws the results of queueing networks."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np

from tickwise.core import plotting
from tickwise.core.errors import InputError
from tickwise.queueing import diagram
from tickwise.queueing.arguments import name_of
from tickwise.queueing.summary import time_unit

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


def draw(result: Result, kind: Kind | None, column: str, ax: Axes | None) -> Axes:
    known: dict[str, Callable[[Result, Axes], None]] = {
        "utilization": _utilization,
        "response_time": _response_time,
        "network": _network,
        "time": partial(_time, column=name_of(column, "column")),
    }
    kinds = kinds_of(result)
    if kind is not None and name_of(kind, "kind") in known and kind not in kinds:
        need = (
            "simulate with window=, or solve with times=" if kind == "time" else "simulate for it"
        )
        raise InputError(f"this result has no {kind} plot; {need}")
    return plotting.draw(known, kinds[0] if kind is None else kind, result, ax)


def _busy(result: Result) -> pd.DataFrame:
    """Utilization by station and class, averaged over any times."""
    means = result.stations["utilization"].groupby(level=["station", "class"], sort=False).mean()
    return means.unstack(fill_value=0).loc[result.model.stations]


def _explain(ax: Axes, reason: str) -> None:
    ax.text(0.5, 0.5, reason, ha="center", transform=ax.transAxes)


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
    if busy.empty:
        _explain(ax, "delay stations have no utilization")
    plotting.add_legend(ax, ax.containers)


def _response_time(result: Result, ax: Axes) -> None:
    tallies = [it for it in result._response_times.items() if it[1]._weight > 0][:_MOST_LINES]
    unit, scale = time_unit(max((tally.quantile(0.999) for _, tally in tallies), default=1))
    for name, tally in tallies:
        # Down to where about twenty jobs are left, since fewer show only noise.
        above = np.geomspace(1, np.clip(20 / tally._weight, 1e-4, 0.1), 200)
        ax.plot([tally.quantile(1 - share) / scale for share in above], above, label=name)
    if not tallies:
        _explain(ax, "the network is unstable" if result.unstable else "no job has finished")
    ax.set(title="Response time, end to end", xlabel=f"time ({unit})", yscale="log", xlim=(0, None))
    ax.set_ylabel("share of jobs that take longer")
    ax.set_ylim(None if tallies else 1e-3, 1.1)
    ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    plotting.add_legend(ax, ax.lines)


def _network(result: Result, ax: Axes) -> None:
    diagram.draw(result.model, ax, utilization=_busy(result)["all"].to_dict())


def _time(result: Result, ax: Axes, *, column: str) -> None:
    totals = result.stations.xs("all", level="class")
    if column not in totals or column.endswith("_ci"):
        raise InputError(f"column must be one of the stations' figures, got {column!r}")
    fullest = totals[column].groupby(level="station", sort=False).max().nlargest(_MOST_LINES)
    last = max(result.duration, totals.index.get_level_values("time").max())
    unit, scale = time_unit(last)
    for name in fullest.index:
        rows = totals.xs(name, level="station")
        times, values = rows.index.to_numpy() / scale, rows[column].to_numpy()
        if result.exact:
            ax.plot(times, values, marker=".", label=name)
            continue
        edges = np.append(times, result.duration / scale)
        values, margin = (
            np.append(it, it[-1]) for it in (values, rows[f"{column}_ci"].fillna(0).to_numpy())
        )
        (line,) = ax.step(edges, values, where="post", label=name)
        color = line.get_color()
        ax.fill_between(
            edges, values - margin, values + margin, step="post", alpha=0.2, color=color, lw=0
        )
    label = column.replace("_", " ")
    ax.set(title=f"{label.capitalize()} over time", xlabel=f"time ({unit})", ylim=(0, None))
    ax.set_ylabel(label + (" (s)" if column.endswith("time") else ""))
    plotting.add_legend(ax, ax.lines)
