import numpy as np
import pytest

import tickwise as tw
from tickwise import queueing

COLUMNS = {"arrival": "came", "start": "began", "end": "done", "job_class": "kind"}
ROWS = [("a", 0, 0, 2), ("b", 3, 3, 3.5), ("a", 1, 2, 3)]


def text_of(write_time, header="kind,came,began,done", rows=ROWS):
    lines = [",".join([kind, *map(write_time, times)]) for kind, *times in rows]
    return "\n".join([header, *lines]) + "\n"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (text_of(str), {}),
        (text_of(lambda t: str(1.7e9 + t)), {}),
        (text_of(lambda t: str(1_700_000_000_000_000_001 + int(t * 1e9))), {"unit": "ns"}),
        (text_of(lambda t: f"{t * 1000:g}", "Kind,came (ms),began_ms,DONE [ms]"), {}),
        (text_of(lambda t: f"2024-03-01T23:59:{t:06.3f}+02:00"), {}),
        (text_of(lambda t: f"09:00:{t:06.3f}"), {}),
        (
            text_of(
                lambda t: f"23:59:{58 + t}" if t < 2 else f"00:00:0{t - 2}",
                rows=sorted(ROWS, key=lambda it: it[1]),
            ),
            {},
        ),
        (text_of(lambda t: f"01/03/2024 09:00:{t:06.3f}"), {"time_format": "%d/%m/%Y %H:%M:%S.%f"}),
        ("Requests\r\n\r\n" + text_of(str).replace(",", ";").replace("\n", "\r\n"), {}),
    ],
)
def test_the_ways_of_writing_times(write, text, options):
    log = queueing.read_log(write(text), **COLUMNS, **options)
    assert log.classes == ["a", "b"]
    assert (log.arrivals("a"), log.service("a")) == (tw.Trace([0, 1]), tw.Trace([2, 1]))
    assert log.requests["waiting_time"].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kind,came,began\na,0,1\n", "the nearest lacks done"),
        ("kind,came,began,done\n", "no requests"),
        ("kind,came,began,done\na,0,1,2\na,5,4,6\n", 'line 3: "began" is before "came"'),
        ("kind,came,began,done\na,0,1,\n", 'line 2: "done" is missing'),
        ("kind,came,began,done\na,0,1,2\na,soon,1,2\n", "line 3"),
        (text_of(lambda t: str(1_700_000_000_000 + int(t))), "give unit="),
        (text_of(lambda t: "01/03/2024 09:00"), "line 2.*time_format="),
        (
            text_of(lambda t: "2024-03-01 09:00:00" + "+01:00" * (t > 2)),
            "line 3: some times have a zone",
        ),
        ("kind,came,began,done\na,09:00,09:00,2024-03-01 09:01\n", "must hold times of day too"),
    ],
)
def test_bad_logs(write, text, message):
    with pytest.raises(tw.InputError, match=message):
        queueing.read_log(write(text), **COLUMNS)


def test_a_replay_gives_the_waits_of_the_log(write):
    log = queueing.read_log(write(text_of(str)), **COLUMNS)
    model = queueing.Network()
    model.add_station("q")
    for name in log.classes:
        model.add_open_class(
            name, arrivals={"q": log.arrivals(name)}, service={"q": log.service(name)}
        )
    visits = queueing.simulate(model, records=True).visits
    assert visits["waiting_time"].tolist() == log.requests["waiting_time"].tolist()


def test_hourly_rates():
    gaps = np.tile(np.repeat([10.0, 2.0], [360, 1800]), 3)
    log = queueing.read_log({"arrival": np.cumsum(gaps) - gaps})
    assert log.rates()["requests"].tolist() == pytest.approx([0.1, 0.5] * 3, rel=1e-3)
    schedule = log.schedule(period="2h")
    assert schedule._steps == pytest.approx({0: 0.1, 3600: 0.5}, rel=1e-3)


def test_schedules_follow_the_clock_of_the_log():
    minutes = [
        f"2024-03-0{day}T{hour}:{minute:02}:00+05:00"
        for day in (1, 2)
        for hour in (10, 11)
        for minute in range(60)
    ]
    log = queueing.read_log({"arrival": minutes})
    steps = log.schedule(period="24h")._steps
    assert {time / 3600: rate * 60 for time, rate in steps.items() if rate} == pytest.approx(
        {10: 1, 11: 1}
    )
    assert log.arrivals(from_midnight=True).sample(2).tolist() == [36_000, 60]


@pytest.mark.parametrize(
    ("heading", "cell", "options"),
    [
        ("COST_MS", "90000", {"service": "cost_ms"}),
        ("durationMillis", "90000", {"service": "durationMillis"}),
        ("cost", "90000", {"service": "cost", "unit": {"cost": "ms"}}),
        ("cost", "00:01:30", {"service": "cost"}),
    ],
)
def test_durations_and_classes_that_look_like_numbers(write, heading, cell, options):
    path = write(f"arrival,kind,{heading}\n1799000000,1.10,{cell}\n1799000001,1.1,{cell}\n")
    log = queueing.read_log(path, job_class="kind", **options)
    assert (log.classes, log.arrivals(), log.service()) == (
        ["1.10", "1.1"],
        tw.Trace([0, 1]),
        tw.Trace([90, 90]),
    )
    with pytest.raises(tw.InputError, match="looks like seconds since 1970"):
        queueing.read_log(path, unit="ms")
