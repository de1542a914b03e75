"""Puts networks and results into text that fits a terminal."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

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
        return [text, *_notes(result)]
    runs = f"{result.replications} runs of " if result.replications > 1 else ""
    has_intervals = result.classes["jobs_ci"].notna().any()
    lines = [
        f"Simulated with {method}: {counters['completions']:,} completions in {runs}"
        f"{_time(result.duration)}"
        + (f", {_time(result.warm_up)} of it warm-up" if result.warm_up else "")
        + ("; ± is for 95%" if has_intervals else ""),
        f"Jobs: {counters['arrived']:,} arrived = {counters['finished']:,} finished + "
        f"{counters['lost']:,} lost + {counters['present']:,} present",
    ]
    if result.unstable:
        names = ", ".join(f'"{name}"' for name in result.unstable[:10])
        more = " and others" if len(result.unstable) > 10 else ""
        lines.append(
            f"Warning: unstable at {names}{more}: the queue grows without end, so it has no mean"
        )
    elif not result.converged:
        widest = (result.classes["response_time_ci"] / result.classes["response_time"]).max()
        reached = f", at a precision of {widest:.2g}" if widest > 0 else ""
        lines.append(f"Warning: not converged{reached}. Run it for longer, with more completions")
    return [*lines, *_notes(result)]


def _notes(result: Result) -> list[str]:
    notes = list(result.model.notes)
    rows = result.stations.groupby(level=["station", "class"], sort=False)[
        ["jobs", "throughput"]
    ].sum()
    unvisited = [key for key in rows.index[rows.sum(axis=1) == 0] if key[1] != "all"]
    if unvisited:
        places = ", ".join(f'"{name}" at "{station}"' for station, name in unvisited[:3])
        more = f" and {len(unvisited) - 3} more" if len(unvisited) > 3 else ""
        notes.append(f"There is a service time, but no job came, for {places}{more}.")
    return [f"Note: {note}" for note in notes]


def time_unit(longest: float) -> tuple[str, float]:
    """A unit that suits times up to `longest`, and its length in seconds."""
    units = {"h": 3600, "min": 60, "s": 1, "ms": 1e-3, "us": 1e-6}
    return next((it for it in units.items() if longest >= 3 * it[1]), ("ns", 1e-9))


def table(rows: pd.DataFrame) -> pd.DataFrame:
    """Each figure with its interval, to the digits that the interval supports."""
    import pandas as pd

    if "station" in rows.index.names and len(rows) <= 10_000:
        others = [level for level in rows.index.names if level != "class"]
        is_repeated = rows.groupby(level=others, sort=False)["jobs"].transform("size") == 2
        rows = rows[~(is_repeated & (rows.index.get_level_values("class") == "all"))]
    rows = rows.iloc[: _MOST_LINES + 1]
    if "time" in rows.index.names:
        unit, scale = time_unit(rows.index.get_level_values("time").max())
        rows = rows.rename(index=lambda time: f"{time / scale:g}{unit}", level="time")
    columns = {}
    for name in rows.columns:
        is_empty = name in ("loss", "abandonment") and not (rows[name] > 0).any()
        if (
            not name.endswith("_ci")
            and not is_empty
            and (name == "jobs" or rows[name].notna().any())
        ):
            widths = rows.get(f"{name}_ci", [math.nan] * len(rows))
            heading = name.replace("response_time_", "").replace("_", " ")
            columns[heading] = [_figure(*it) for it in zip(rows[name], widths, strict=True)]
    shown = pd.DataFrame(columns, index=rows.index)
    shown.iloc[_MOST_LINES:] = "..."
    return shown


def _time(seconds: float) -> str:
    unit, scale = time_unit(seconds) if seconds else ("s", 1)
    return f"{float(f'{seconds / scale:.3g}'):g}{unit}"


def _figure(value: float, half_width: float) -> str:
    if math.isnan(value):
        return "-"
    if not half_width > 1e-6 * value:
        return f"{value:.5g}"
    digits = math.floor(math.log10(max(value, half_width))) - math.floor(math.log10(half_width)) + 2
    return f"{float(f'{value:.{digits}g}'):.7g} ±{float(f'{half_width:.2g}'):g}"
