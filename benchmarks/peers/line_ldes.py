"""Runs a model on LINE's LDES, and prints its services a second as JSON.

usage: line_ldes.py mm1|cycle|lognormal SERVICES
"""

import json
import os
import sys
import time
from typing import Any

os.environ["LINE_CLI_DOWNLOAD"] = "0"  # use only the engine that comes in the package

import line_solver as line

RATES = {"INF": (1, 0.5, 0.25), "FCFS": (4, 4, 4), "PS": (5, 4, 3), "SIRO": (4.5, 4.5, 4.5)}


def single_queue() -> Any:
    model = line.Network("mm1")
    source, sink = line.Source(model, "source"), line.Sink(model, "sink")
    queue = line.Queue(model, "queue", line.SchedStrategy.FCFS)
    jobs = line.OpenClass(model, "jobs")
    source.setArrival(jobs, line.Exp(0.9))
    queue.setService(jobs, line.Exp(1))
    model.link(line.Network.serialRouting(source, queue, sink))
    return model


def cycle(*, lognormal: bool) -> Any:
    model = line.Network("cycle")
    stations = [line.Delay(model, "INF")]
    stations += [line.Queue(model, name, line.SchedStrategy[name]) for name in list(RATES)[1:]]
    classes = [line.ClosedClass(model, f"class{k}", 5, stations[0]) for k in range(3)]
    routing = model.initRoutingMatrix()
    for k, jobs in enumerate(classes):
        for i, rates in enumerate(RATES.values()):
            law = line.Lognormal.fitMeanAndSCV(1 / rates[k], 2) if lognormal else line.Exp(rates[k])
            stations[i].setService(jobs, law)
            routing.set(jobs, jobs, stations[i], stations[(i + 1) % len(stations)], 1.0)
    model.link(routing)
    return model


def main() -> None:
    name, services = sys.argv[1], int(float(sys.argv[2]))
    model = single_queue() if name == "mm1" else cycle(lognormal=name == "lognormal")
    started = time.perf_counter()
    jobs = line.SolverLDES(model, seed=1, samples=services, verbose=False).getAvgQLen()
    seconds = time.perf_counter() - started
    print(json.dumps({"rate": services / seconds, "jobs": float(jobs[-1].sum())}))


if __name__ == "__main__":
    main()
