"""The live figures and the driving aids, on a robot's ticks."""

import numpy as np
import pytest

from ghostlap.driver.stock import stock_car
from ghostlap.recordings.cockpit import Aids, Cockpit
from ghostlap.recordings.controls import Inputs
from ghostlap.recordings.folder import catalogue
from ghostlap.recordings.logbook import Logbook
from ghostlap.recordings.selection import segment_entries
from ghostlap.scripts.dashboard import status_line


@pytest.fixture(scope="module")
def laps(teacher_laps):
    return teacher_laps("g-track-1")


def test_the_gap_the_best_lap_and_the_examples_leave_out_a_discarded_lap(laps, tmp_path):
    logbook = Logbook(laps[0].track, laps[0].car, laps[0].driver, tmp_path)
    statuses = []
    for lap in laps:
        for index in range(len(lap.ticks)):
            logbook.add(lap.ticks[index : index + 1], discard=lap is laps[1] and index == 100)
        statuses.append(logbook.status)
    logbook.end_race()

    first_s, second_s, third_s = (lap.result.time_s for lap in laps)
    assert [status.lap for status in statuses] == [1, 2, 3]
    assert [status.best_s for status in statuses] == [None, *[pytest.approx(first_s)] * 2]
    gaps_s = [pytest.approx(time_s - first_s, abs=0.05) for time_s in (second_s, third_s)]
    assert [status.gap_s for status in statuses] == [None, *gaps_s]
    assert statuses[2].examples == sum(segment_entries(lap).sum() for lap in laps[::2])
    assert [lap.excluded for lap in catalogue(tmp_path).values()] == [False, True, False]
    assert f"{statuses[2].gap_s:+.2f} s to the best {first_s:.3f} s" in status_line(statuses[2])


def test_a_car_that_never_moved_leaves_no_lap(laps, tmp_path):
    logbook = Logbook(laps[0].track, laps[0].car, laps[0].driver, tmp_path)
    for index in range(40):
        logbook.add(laps[0].ticks[index : index + 1])
    assert logbook.end_race() == list(tmp_path.iterdir()) == []


def answer(laps, inputs, aids=(), **changes):
    tick = laps[1].ticks[:1].copy()
    for name, factor in changes.items():
        tick[name] *= factor
    Cockpit(stock_car(laps[1].car), Aids(*aids)).answer(tick, inputs)
    return tick[0]


@pytest.mark.parametrize(("pedal", "spin"), [("brake", 0.2), ("accel", 1.4)])
def test_aids_ease_a_pedal_only_when_asked_and_the_wheels_slip(laps, pedal, spin):
    floored = Inputs(0.0, 1.0, 1.0)
    assert answer(laps, floored, wheel_spin_radps=spin)[pedal] == 1
    assert answer(laps, floored, (True, True))[pedal] == 1
    assert answer(laps, floored, (True, True), wheel_spin_radps=spin)[pedal] < 0.8


def test_an_empty_tank_asks_for_a_restart(laps):
    assert [answer(laps, Inputs(0.0, 1.0, 0.0), fuel_l=share)["meta"] for share in (1, 0)] == [0, 1]


def test_reverse_is_refused_at_speed(laps):
    reverse = Inputs(0.0, 0.0, 0.0, frozenset({"reverse"}))
    gears = [answer(laps, reverse, speed_mps=share)["gear_request"] for share in (1, 0)]
    assert np.sign(gears).tolist() == [1, -1]
