from dataclasses import replace

import numpy as np
import pytest

from ghostlap.recordings.selection import left_out, segment_entries, usable_ticks


@pytest.fixture
def cruise(teacher_laps):
    """A flying lap at a steady 40 m/s, to put accidents into."""
    lap = teacher_laps("g-track-1")[1]
    lap.ticks["speed_mps"] = 40
    return lap


@pytest.mark.parametrize("track", ["g-track-1", "dirt-1", "aalborg", "e-track-3"])
def test_good_driving_is_all_kept_even_over_the_kerb(teacher_laps, track):
    first, *flying = teacher_laps(track)
    assert all(usable_ticks(lap).all() for lap in flying)
    assert list(left_out([first])) == ["the launch"]


def test_the_countdown_and_the_launch_are_left_out(teacher_laps):
    lap = teacher_laps("g-track-1")[0]
    usable = usable_ticks(lap)
    assert not usable[lap.ticks["lap_time_s"] < 3].any()
    assert usable[lap.ticks["lap_time_s"] > 15].all()


def test_a_flying_lap_enters_each_segment_once(cruise):
    entered = cruise.track.index_at(cruise.ticks["distance_m"][segment_entries(cruise)])
    assert entered.tolist() == list(range(len(cruise.track.segments)))


@pytest.mark.parametrize(
    ("reason", "field", "values"),
    [
        ("spins", "angle_rad", 2.0),
        ("off the road", "track_position", -1.5),
        ("reversing", "speed_mps", -4.0),
        ("crashes", "damage", np.arange(1, 101) * 60.0),
        ("crashes", "speed_mps", np.tile([40.0] * 5 + [20.0] * 5, 10)),
    ],
)
def test_an_accident_goes_with_its_lead_up_and_recovery(cruise, reason, field, values):
    cruise.ticks[field][600:700] = values
    cruise.ticks["speed_mps"][700:900] = np.linspace(10, 40, 200)
    usable = usable_ticks(cruise)
    assert not usable[560:890].any()
    assert usable[:540].all()
    assert usable[910:].all()
    counts = left_out([cruise])
    assert {reason, "recoveries"} <= set(counts)
    assert sum(counts.values()) == (segment_entries(cruise) & ~usable).sum()


def test_a_brief_lift_does_not_end_the_launch(cruise):
    rows = np.arange(len(cruise.ticks))
    cruise.ticks["speed_mps"] = np.interp(rows, [0, 100, 160, 400], [0, 12, 10, 40])
    assert usable_ticks(cruise).argmax() == pytest.approx(400, abs=5)


def test_a_scrape_is_not_a_crash(cruise):
    cruise.ticks["damage"][600:] += 10
    assert left_out([cruise]) == {}


def test_a_log_with_few_rows_and_fields_is_judged_alike(teacher_laps):
    lap = teacher_laps("g-track-1")[1]
    sparse = replace(lap, ticks=lap.ticks[::10].copy())
    sparse.ticks["angle_rad"] = sparse.ticks["damage"] = np.nan
    assert usable_ticks(sparse).all()
