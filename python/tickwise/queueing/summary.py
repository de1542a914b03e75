"""Puts networks and results into text that fits a terminal."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from tickwise._native import Dimension
from tickwise.core.arguments import show

if TYPE_CHECKING:
    import pandas as pd

    from tickwise.queueing.network import Network
    from tickwise.queueing.result import Result

_MOST_LINES = 40
_USUAL = {"speed": 1, "load_speeds": (1,), "when_full": "drop", "priority": 0}
_SHOWN = ("discipline", "servers", "capacity", "limits", "quorum", "population", "start", *_USUAL)
_METHODS = {
    "recursion": "the waiting-time recursion",
    "ctmc": "the Markov chain",
    "kernel": "the event kernel",
    "mva": "the product form",
}


def of_network(network: Network) -> str:
    lines = []
    for kind, name, options in network._parts[:_MOST_LINES]:
        shown = [
            f"{key}={options[key]!r}"
            for key in _SHOWN
            if options.get(key) not in (None, _USUAL.get(key))
        ]
        if "service" in options:
            names = list(options["service"])
            shown.append(
                f"visits {', '.join(names) if len(names) < 7 else f'{len(names)} stations'}"
            )
        lines.append(f"  {kind.replace('_', ' ')} {name!r}: {', '.join(shown)}".rstrip(": "))
    if len(network._parts) > _MOST_LINES:
        lines.append(f"  and {len(network._parts) - _MOST_LINES:,} more")
    return "\n".join(["Network", *lines, *(f"Note: {note}" for note in network.notes)])


def headlines(result: Result) -> list[str]:
    counters = result.counters
    method = _METHODS[result.method]
    if result.exact:
        text = f"Solved exactly from {method}"
        if "states" in counters:
            text += f": {counters['states']:,} states, residual {result.residual:.1g}"
        return [text, *(f"Note: {note}" for note in result.model.notes)]
    runs = f"{result.replications} runs of " if result.replications > 1 else ""
    lines = [
        f"Simulated with {method}: {counters['completions']:,} completions in {runs}"
        f"{_time(result.duration)}, {_time(result.warm_up)} of it warm-up; ± is for 95%",
        "Jobs: {arrived:,} arrived = {finished:,} finished + {lost:,} lost + {present:,} present".format(
            **counters
        ),
    ]
    if result.unstable:
        names = ", ".join(f'"{name}"' for name in result.unstable[:10])
        more = " and others" if len(result.unstable) > 10 else ""
        lines.append(
            f"Warning: unstable at {names}{more}: the queue grows without end, so it has no mean"
        )
    elif not result.converged:
        lines.append(
            "Warning: not converged: the run was too short to settle, or for its precision"
        )
    return [*lines, *(f"Note: {note}" for note in result.model.notes)]


def table(rows: pd.DataFrame) -> pd.DataFrame:
    """Each figure with its interval, to the digits that the interval supports."""
    import pandas as pd

    if "station" in rows.index.names and len(rows) <= 10_000:
        others = [level for level in rows.index.names if level != "class"]
        is_repeated = rows.groupby(level=others, sort=False)["jobs"].transform("size") == 2
        rows = rows[~(is_repeated & (rows.index.get_level_values("class") == "all"))]
    rows = rows.iloc[: _MOST_LINES + 1]
    columns = {}
    for name in rows.columns:
        is_empty = name in ("loss", "abandonment") and not (rows[name] > 0).any()
        if not name.endswith("_ci") and not is_empty and rows[name].notna().any():
            widths = rows.get(f"{name}_ci", [math.nan] * len(rows))
            heading = name.replace("response_time_", "").replace("_", " ")
            columns[heading] = [_figure(*it) for it in zip(rows[name], widths, strict=True)]
    shown = pd.DataFrame(columns, index=rows.index)
    shown.iloc[_MOST_LINES:] = "..."
    return shown


def _time(seconds: float) -> str:
    return show(float(f"{seconds:.3g}"), Dimension.time)


def _figure(value: float, half_width: float) -> str:
    if math.isnan(value):
        return "-"
    if not half_width > 1e-6 * value:
        return f"{value:.5g}"
    digits = math.floor(math.log10(max(value, half_width))) - math.floor(math.log10(half_width)) + 2
    return f"{float(f'{value:.{digits}g}'):.7g} ±{float(f'{half_width:.2g}'):g}"
