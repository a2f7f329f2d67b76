import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghostlap.driver.lookahead import BY_DISTANCE, BY_SEGMENT, LOOKAHEADS, Lookahead
from ghostlap.driver.track import Track


def course(side=1):
    """100 m each of straight, a left turn of 1 rad, a right turn of 1 rad, and straight."""
    curvatures = side * np.array([0, 0.01, -0.01, 0])
    shapes = {"length_m": [100] * 4, "curvature_per_m": curvatures, "width_m": [10] * 4}
    return Track.from_shapes("chicane", shapes)


def angles_at(lookahead, distance_m, side=1):
    return lookahead.angles(course(side), np.array([distance_m], float))[0]


def test_by_segment_a_straight_is_zero_a_left_turn_is_negative_and_the_lap_wraps():
    assert angles_at(BY_SEGMENT, 50) == pytest.approx([0, -1, 1, 0] * 5)
    assert angles_at(BY_SEGMENT, 250)[:4] == pytest.approx([1, 0, 0, -1])


def test_a_chicane_cancels_out_going_forwards_and_adds_up_going_back():
    assert angles_at(Lookahead((0, 100, 300, 0)), 50) == pytest.approx([-0.5, 0.5, 2], abs=1e-6)


def test_stretches_reach_behind_the_start_line():
    assert angles_at(Lookahead((-200, 0, -300)), 0) == pytest.approx([1, 2])


@pytest.mark.parametrize("name", LOOKAHEADS)
@given(st.floats(0, 399))
def test_the_mirrored_road_negates_just_the_signed_angles(name, distance_m):
    lookahead = LOOKAHEADS[name]
    angles = angles_at(lookahead, distance_m)
    assert len(angles) == lookahead.size == 20
    mirrored = np.where(lookahead.signed, -angles, angles)
    assert angles_at(lookahead, distance_m, side=-1) == pytest.approx(mirrored)


def test_here_is_the_stretch_under_the_car():
    assert BY_SEGMENT.here == 0
    assert BY_DISTANCE.edges_m[BY_DISTANCE.here] <= 0 < BY_DISTANCE.edges_m[BY_DISTANCE.here + 1]


@pytest.mark.parametrize("edges_m", [(0, 0, 10), (0, math.nan)])
def test_a_stretch_needs_a_length(edges_m):
    with pytest.raises(ValueError, match="finite length"):
        Lookahead(edges_m)
