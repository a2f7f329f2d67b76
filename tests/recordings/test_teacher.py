import pytest

from ghostlap.driver.errors import GhostlapError
from ghostlap.recordings.folder import load_laps
from ghostlap.recordings.teacher import record_teacher
from ghostlap.simulator.race import Race


def test_a_robots_race_is_recorded_under_its_name(teacher_laps):
    laps = teacher_laps("g-track-1")
    assert [(lap.result.number, lap.result.clean) for lap in laps] == [(n, True) for n in (1, 2, 3)]
    assert {(lap.driver, lap.car) for lap in laps} == {("inferno", "car1-trb1")}
    for lap in laps:
        assert lap.result.time_s == pytest.approx(lap.ticks["lap_time_s"][-1], abs=0.025)
        assert lap.ticks["accel"].max() > 0.9
        assert lap.ticks["steer"].std() > 0.01


def test_each_lap_is_on_disk_when_it_is_given(tmp_path):
    laps = record_teacher(Race("g-track-1", teacher="inferno"), tmp_path)
    first = next(laps)
    assert [lap.id for lap in load_laps(tmp_path)] == [first.id]
    laps.close()


def test_a_race_without_a_teacher_is_refused():
    with pytest.raises(GhostlapError, match="no teacher"):
        next(record_teacher(Race("g-track-1")))
