"""The geometry of a line round a track, given as offsets at evenly spaced stations."""

from typing import Any, NamedTuple

import numpy as np
import piqp
from scipy import sparse

from .records import Floats
from .track import Track

STATION_SPACING_M = 2.0
# Each pass solves the problem linearised about the last line; a fourth moves it by millimetres.
_SMOOTHING_PASSES = 3


def stations_m(track: Track) -> Floats:
    count = round(track.length_m / STATION_SPACING_M)
    return np.linspace(0.0, track.length_m, count, endpoint=False)


class Shape(NamedTuple):
    """Per station. A step leads from a station to the next one."""

    step_m: Floats
    heading_rad: Floats  # on the same footing as `Track.heading_at`
    curvature_per_m: Floats
    step_turn_by_start: Floats  # radians that the step turns per metre that its start moves left
    step_turn_by_end: Floats


def line_shape(track: Track, offset_m: Floats) -> Shape:
    # Stepping on to the finish line, not back to station 0, suits tracks whose ends do not meet.
    distance_m = np.linspace(0, track.length_m, len(offset_m) + 1)
    road_rad = track.heading_at(distance_m)
    left = 1j * np.exp(1j * road_rad)
    steps = np.diff(track.centre_at(distance_m) + np.append(offset_m, offset_m[0]) * left)
    step_rad = road_rad[:-1] + np.angle(steps * np.exp(-1j * road_rad[:-1]))
    turn_rad = np.diff(step_rad, prepend=step_rad[-1] - road_rad[-1])
    step_m = np.abs(steps)
    return Shape(
        step_m=step_m,
        heading_rad=step_rad - turn_rad / 2,
        curvature_per_m=2 * turn_rad / (step_m + np.roll(step_m, 1)),
        step_turn_by_start=-(left[:-1] / steps).imag,
        step_turn_by_end=(left[1:] / steps).imag,
    )


def curvature_jacobian(shape: Shape) -> Any:
    """How each curvature changes with each offset, taking the steps' lengths as fixed."""
    count = len(shape.step_m)
    following = sparse.eye(count, k=1) + sparse.eye(count, k=1 - count)
    steps = (
        sparse.diags(shape.step_turn_by_start) + sparse.diags(shape.step_turn_by_end) @ following
    )
    per_m = sparse.diags(2 / (shape.step_m + np.roll(shape.step_m, 1)))
    return per_m @ (steps - following.T @ steps)


def smooth_line(
    track: Track, wanted_m: Floats, reach_m: Floats, lowest_m: Floats, highest_m: Floats
) -> Floats:
    """The offsets within bounds that minimise the sum of (offset - wanted)^2 + reach^4 curvature^2.

    Wiggles much shorter than 2 pi `reach_m` are removed. Smoothing the offsets themselves would not
    do: the centre line's curvature jumps, so a smooth line has offsets that are not smooth.
    """
    offset_m = np.clip(wanted_m, lowest_m, highest_m)
    for _ in range(_SMOOTHING_PASSES):
        shape = line_shape(track, offset_m)
        bending = sparse.diags(reach_m**2) @ curvature_jacobian(shape)
        solver = piqp.SparseSolver()
        solver.setup(
            P=sparse.csc_matrix(bending.T @ bending + sparse.eye(len(offset_m))),
            c=bending.T @ (reach_m**2 * shape.curvature_per_m) + offset_m - wanted_m,
            x_l=lowest_m - offset_m,
            x_u=highest_m - offset_m,
        )
        solver.solve()
        offset_m = np.clip(offset_m + solver.result.x, lowest_m, highest_m)
    return offset_m
