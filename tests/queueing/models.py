"""Models, closed forms and a comparison that the queueing tests share."""

import math

import numpy as np

import tickwise as tw
from tickwise import queueing

CYCLE_RATES = {
    "delay": (1, 0.5, 0.25),
    "fcfs": (4, 4, 4),
    "ps": (5, 4, 3),
    "siro": (4.5, 4.5, 4.5),
}


def exp(rate):
    return tw.Exponential(rate=rate)


def single(arrivals, service, **options):
    """One station "q" with one class "c". Numbers are exponential rates."""
    of_class = {key: {"q": options.pop(key)} for key in ("patience", "balking") if key in options}
    laws = [exp(it) if isinstance(it, int | float) else it for it in (arrivals, service)]
    model = queueing.Network()
    model.add_station("q", **options)
    model.add_open_class("c", arrivals={"q": laws[0]}, service={"q": laws[1]}, **of_class)
    return model


def shared_station(classes, **options):
    """One station "q". Each class has an arrival rate, a service and further arguments."""
    model = queueing.Network()
    model.add_station("q", **options)
    for name, (rate, service, more) in classes.items():
        model.add_open_class(name, arrivals={"q": exp(rate)}, service={"q": service}, **more)
    return model


def cycle(population=5, discipline=None):
    """Three classes go round four stations, which are named for their usual disciplines."""
    model = queueing.Network()
    names = list(CYCLE_RATES)
    for name in names:
        model.add_station(name, discipline=name if name == "delay" else discipline or name)
    for k in range(3):
        model.add_closed_class(
            f"class {k}",
            population=population,
            start="delay",
            service={name: exp(CYCLE_RATES[name][k]) for name in names},
            routing=dict(zip(names, [*names[1:], names[0]], strict=True)),
        )
    return model


def erlang_b(servers, load):
    blocked = 1.0
    for count in range(1, servers + 1):
        blocked = load * blocked / (count + load * blocked)
    return blocked


def erlang_c_wait(servers, arrival_rate, service_rate):
    load = arrival_rate / service_rate
    lost = erlang_b(servers, load)
    return lost / (1 - load / servers * (1 - lost)) / (servers * service_rate - arrival_rate)


def birth_death(births, deaths):
    """The steady state of 0 to len(births) jobs."""
    weights = np.cumprod([1, *(np.array(births) / np.array(deaths))])
    return weights / weights.sum()


def covers(row, column, truth):
    """Within twice the 95% half-width, which a right engine misses once in a thousand or less."""
    value, width = row[column], row[f"{column}_ci"]
    assert width < 0.1 * truth, f"{column}: {value} ± {width} is too vague to test {truth}"
    assert abs(value - truth) <= 2 * width + 1e-9, f"{column}: {value} ± {width} is not {truth}"
    return True


def assert_agree(simulated, exact):
    """Every figure is within three half-widths, a margin for the thousands that are compared."""
    for name in ("stations", "classes"):
        ours, truth = getattr(simulated, name), getattr(exact, name)
        assert list(ours.index) == list(truth.index)
        for column in truth:
            for key, expected in truth[column].items():
                value, width = ours.loc[key, column], ours.loc[key, f"{column}_ci"]
                is_rare = 0 < expected < 1e-3 and column in ("loss", "waiting_time", "abandonment")
                if not math.isnan(expected) and not is_rare:
                    margin = 3 * width + 1e-4 * expected + 1e-9
                    assert abs(value - expected) <= margin, (key, column, value, width, expected)
