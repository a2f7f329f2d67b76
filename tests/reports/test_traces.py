from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ghostlap.driver.stock import stock_track, track_index
from ghostlap.driver.ticks import TICK_S, unknown_ticks
from ghostlap.driver.timing import LapResult
from ghostlap.driver.track import Track
from ghostlap.recordings.lap import Lap
from ghostlap.reports.corners import find_corners
from ghostlap.reports.passages import passages
from ghostlap.reports.traces import trace_of_lap
from ghostlap.reports.track_section import track_section


def stadium(radius_m=50.0, way=1):
    """Half a straight, a half circle, a straight, a half circle, and half a straight."""
    lengths_m = np.array([400, np.pi * radius_m, 800, np.pi * radius_m, 400])
    shapes = {"length_m": lengths_m, "curvature_per_m": np.array([0, 1, 0, 1, 0]) * way / radius_m}
    return Track.from_shapes("stadium", shapes | {"width_m": np.full(5, 10.0)})


def lap_with(track, places_m, speeds_mps):
    """A flying lap whose speed runs straight from one given place to the next."""
    distance_m = np.linspace(0, track.length_m, 20_000)
    speed_mps = np.interp(distance_m, places_m, speeds_mps)
    time_s = np.append(0, np.cumsum(np.diff(distance_m) / speed_mps[1:]))
    clock_s = np.arange(TICK_S / 2, time_s[-1], TICK_S)
    ticks = unknown_ticks(len(clock_s))
    ticks["lap_time_s"], ticks["track_position"] = clock_s, 0.5
    ticks["distance_m"] = np.interp(clock_s, time_s, distance_m)
    ticks["speed_mps"] = np.interp(clock_s, time_s, speed_mps)
    return Lap(track, "", "model", LapResult(2, True, time_s[-1], 0, 0, True, True), ticks)


@settings(max_examples=20)
@given(st.floats(15, 900), st.sampled_from([1, -1]))
def test_a_stadium_has_two_half_turns_however_wide(radius_m, way):
    first, second = find_corners(stadium(radius_m, way))
    assert [first.turn_rad, second.turn_rad] == pytest.approx([way * np.pi] * 2, abs=0.05)
    assert first.middle_m == pytest.approx(400 + np.pi * radius_m / 2, abs=3)


def test_the_corners_of_every_stock_track_share_out_its_lap():
    for track in map(stock_track, track_index()):
        corners = find_corners(track)
        assert [0, *(each.to_m for each in corners)] == [
            *(each.from_m for each in corners),
            track.length_m,
        ]
        assert all(each.from_m <= each.start_m < each.end_m <= each.to_m for each in corners)


@settings(max_examples=20)
@given(st.floats(150, 380), st.floats(10, 50))
def test_the_braking_point_and_the_apex_are_found(braking_m, apex_mps):
    track = stadium()
    lap = lap_with(track, [0, braking_m, 480, 900], [55, 60, apex_mps, 60])
    braked, flat_out = passages(trace_of_lap(lap), find_corners(track))
    assert braked.braking_m == pytest.approx(braking_m, abs=2.5)
    assert braked.apex_mps == pytest.approx(apex_mps, abs=0.3)
    assert np.isnan(flat_out.braking_m)
    assert braked.time_s + flat_out.time_s == pytest.approx(lap.result.time_s)


def test_the_ticks_alone_lead_to_a_gap_at_the_line_that_is_the_difference_of_the_lap_times(
    teacher_laps,
):
    laps = teacher_laps("g-track-1")
    at_line_s = []
    for lap in laps:
        # As an unfinished lap, its trace is not told the lap time.
        trace = trace_of_lap(replace(lap, result=replace(lap.result, complete=False)))
        short_m = lap.track.length_m - trace.distance_m[-1]
        at_line_s.append(trace.time_s[-1] + short_m / trace.speed_mps[-1])
    for one, other in combinations(range(3), 2):
        difference_s = laps[one].result.time_s - laps[other].result.time_s
        assert at_line_s[one] - at_line_s[other] == pytest.approx(difference_s, abs=0.02)


def test_the_corners_times_add_up_to_the_laps_even_from_the_grid(teacher_laps):
    for lap in teacher_laps("g-track-1"):
        found = passages(trace_of_lap(lap), find_corners(lap.track))
        assert sum(each.time_s for each in found) == pytest.approx(lap.result.time_s)


def test_time_spent_going_backwards_is_lost_at_that_place():
    lap = lap_with(stadium(), [0], [50])
    there_and_back = np.r_[:500, 500:400:-1, 400 : len(lap.ticks)]
    ticks = lap.ticks[there_and_back]
    ticks["lap_time_s"] = (np.arange(len(ticks)) + 0.5) * TICK_S
    trace = trace_of_lap(replace(lap, ticks=ticks))
    lost_s = trace.at(trace.time_s, np.array([495, 505])) - np.array([495, 505]) / 50
    assert lost_s == pytest.approx([0, 200 * TICK_S], abs=0.001)


@pytest.mark.parametrize(("rows", "known"), [(slice(600), 600), (slice(1400, None), 514)])
def test_a_part_of_a_lap_is_drawn_only_where_the_car_went(rows, known):
    lap = lap_with(stadium(), [0], [50])
    part = replace(lap, ticks=lap.ticks[rows], result=replace(lap.result, complete=not rows.stop))
    (trace,) = track_section(lap.track, [trace_of_lap(part)])["traces"]
    share = np.mean([value is not None for value in trace["speed_kmh"]])
    assert share == pytest.approx(known / len(lap.ticks), abs=0.01)
    assert set(trace["pedals"]) == {None}
    assert set(trace["offset_m"]) == {None, 2.5}
