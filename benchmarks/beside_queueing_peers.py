"""Queueing networks beside LINE's LDES and Storm. Our times include the tables."""

import json
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

import tickwise as tw
from tickwise import queueing

_FOLDER = Path(__file__).resolve().parent
_PYTHON = _FOLDER.parent / "build/peers/bin/python"
RATES = {"delay": (1, 0.5, 0.25), "fcfs": (4, 4, 4), "ps": (5, 4, 3), "siro": (4.5, 4.5, 4.5)}


def single_queue() -> queueing.Network:
    model = queueing.Network()
    model.add_station("queue")
    arrivals, service = tw.Exponential(rate=0.9), tw.Exponential(rate=1)
    model.add_open_class("jobs", arrivals={"queue": arrivals}, service={"queue": service})
    return model


def cycle(
    *, population: int = 5, laps: int = 1, lognormal: bool = False, all_shared: bool = False
) -> queueing.Network:
    """Three classes go round a delay, a FCFS, a PS and a SIRO station, `laps` times over."""
    model = queueing.Network()
    stations = {f"{kind} {lap}": kind for lap in range(laps) for kind in RATES}
    for name, kind in stations.items():
        model.add_station(name, discipline="ps" if all_shared and kind != "delay" else kind)
    names = list(stations)
    for k in range(3):
        model.add_closed_class(
            f"class {k}",
            population=population * laps,
            start=names[0],
            service={
                name: tw.LogNormal(mean=1 / RATES[kind][k], scv=2)
                if lognormal
                else tw.Exponential(rate=RATES[kind][k])
                for name, kind in stations.items()
            },
            routing=dict(zip(names, [*names[1:], names[0]], strict=True)),
            initial=dict.fromkeys(names[::4], population),
        )
    return model


def _timed(work: Callable[[], queueing.Result]) -> tuple[queueing.Result, float]:
    queueing.solve(single_queue())  # imports pandas
    started = time.perf_counter()
    result = work()
    return result, time.perf_counter() - started


def _beside(ours: queueing.Result, tolerance: float, script: str, *arguments: object) -> float:
    """The peer's rate, if it agrees with us on the jobs at the last station."""
    command = [str(it) for it in (_PYTHON, _FOLDER / "peers" / script, *arguments)]
    figures = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
    if abs(figures["jobs"] / ours.stations["jobs"].iloc[-1] - 1) > tolerance:
        raise AssertionError(f"{script} gave {figures['jobs']} jobs, and we gave\n{ours}")
    return float(figures["rate"])


def simulation(name: str, services: int = 20_000_000) -> tuple[float, float]:
    """Services a second, ours and those of LDES."""
    model = single_queue() if name == "mm1" else cycle(lognormal=name == "lognormal")
    result, seconds = _timed(lambda: queueing.simulate(model, completions=services))
    return services / seconds, _beside(result, 0.05, "line_ldes.py", name, services)


def chain(population: int) -> tuple[float, float]:
    """States built and solved a second, ours and Storm's."""
    model = cycle(population=population, all_shared=True)
    result, seconds = _timed(lambda: queueing.solve(model, method="ctmc"))
    return result.counters["states"] / seconds, _beside(result, 1e-4, "storm_ctmc.py", population)


def steps(engine: Literal["ctmc", "kernel"], services: int = 20_000_000) -> tuple[float, float]:
    """Services a second with 1,000 stations, and with 4."""

    def rate(laps: int) -> float:
        run = partial(queueing.simulate, cycle(laps=laps), completions=services, engine=engine)
        return services / _timed(run)[1]

    return rate(250), rate(1)
