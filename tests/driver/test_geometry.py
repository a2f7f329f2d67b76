import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghostlap.driver.beams import cast_beam
from ghostlap.driver.errors import GhostlapError
from ghostlap.driver.line import line_shape, smooth_line, stations_m
from ghostlap.driver.stock import stock_track, track_index
from ghostlap.driver.track import Track


def ring(radius_m, width_m=10.0, count=40):
    ones = np.ones(count)
    lengths_m = ones * math.tau * abs(radius_m) / count
    shapes = {"length_m": lengths_m, "curvature_per_m": ones / radius_m, "width_m": ones * width_m}
    return Track.from_shapes("ring", shapes)


def test_every_stock_map_closes_on_itself():
    assert len(track_index()) == 38
    for track in map(stock_track, track_index()):
        assert abs(track.centre_at(np.array([track.length_m]))[0]) < 0.3


def test_a_track_is_found_by_either_name_in_any_case():
    assert stock_track("cg speedway NUMBER 1").name == stock_track("G-Track-1").name == "g-track-1"
    with pytest.raises(GhostlapError, match="did you mean 'corkscrew'"):
        stock_track("corkskrew")


def test_a_track_is_its_geometry_and_survives_storage():
    track = stock_track("aalborg")
    assert replace(track, name="other") == track != stock_track("forza")
    assert Track.from_json(track.to_json()).segments.tobytes() == track.segments.tobytes()


@given(st.sampled_from([-60.0, 15.0, 300.0]), st.floats(-4.9, 4.9), st.floats(-math.pi, math.pi))
def test_a_beam_on_a_ring_ends_where_it_first_meets_either_circle(radius_m, offset_m, angle_rad):
    reading_m = cast_beam(ring(radius_m).segments, 3, 1.0, offset_m, angle_rad, 200.0)
    points = 1j * (offset_m - radius_m) + np.linspace(0, reading_m, 200) * np.exp(1j * angle_rad)
    from_centre_line_m = np.abs(np.abs(points) - abs(radius_m))
    assert from_centre_line_m[-1] == pytest.approx(5, abs=1e-3)
    assert from_centre_line_m.max() < 5.001


@given(st.sampled_from([-60.0, 25.0]), st.floats(-4, 4))
def test_a_line_at_a_constant_offset_is_a_circle_too(radius_m, offset_m):
    track = ring(radius_m)
    shape = line_shape(track, np.full(len(stations_m(track)), offset_m))
    np.testing.assert_allclose(shape.curvature_per_m, 1 / (radius_m - offset_m), rtol=2e-3)


def test_smoothing_removes_wiggles_and_keeps_the_side_and_the_bounds():
    track = ring(100.0)
    ones = np.ones(len(stations_m(track)))
    wanted_m = 3 + np.random.default_rng(0).normal(size=len(ones))
    offset_m = smooth_line(track, wanted_m, 20 * ones, -4 * ones, 3.1 * ones)
    assert np.abs(line_shape(track, offset_m).curvature_per_m - 1 / 97).max() < 1e-3
    assert 2.5 < offset_m.min() <= offset_m.max() <= 3.1
