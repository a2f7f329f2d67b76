"""The geometry of a line round a track, given as offsets at evenly spaced stations."""

from typing import Any, NamedTuple

import numpy as np
import piqp
from numpy.typing import NDArray
from scipy import sparse

from .maths import blurred
from .records import Floats
from .track import Track

STATION_SPACING_M = 3.0
_FIRST_BLUR = 2.0  # stations; a jagged line is no place to linearise about


def stations_m(track: Track) -> Floats:
    count = round(track.length_m / STATION_SPACING_M)
    return np.linspace(0.0, track.length_m, count, endpoint=False)


class Shape(NamedTuple):
    """Per station. A step leads from a station to the next one."""

    step_m: Floats
    heading_rad: Floats  # on the same footing as `Track.heading_at`
    curvature_per_m: Floats
    # How a step changes per metre that its start, or its end, moves left: it stretches by the
    # real part (as a share), and turns by the imaginary part.
    step_by_start: NDArray[np.complex128]
    step_by_end: NDArray[np.complex128]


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
        step_by_start=-left[:-1] / steps,
        step_by_end=left[1:] / steps,
    )


def next_station(count: int) -> Any:
    """The sparse matrix that gives each station the value of the one after it."""
    return sparse.eye(count, k=1) + sparse.eye(count, k=1 - count)


def step_jacobian(shape: Shape) -> Any:
    """How each step stretches (real) and turns (imaginary) with each offset."""
    following = next_station(len(shape.step_m))
    return sparse.diags(shape.step_by_start) + sparse.diags(shape.step_by_end) @ following


def curvature_jacobian(shape: Shape) -> Any:
    """How each curvature changes with each offset, taking the steps' lengths as fixed."""
    turning = step_jacobian(shape).imag
    per_m = sparse.diags(2 / (shape.step_m + np.roll(shape.step_m, 1)))
    return per_m @ (turning - next_station(len(shape.step_m)).T @ turning)


def smooth_line(
    track: Track,
    wanted_m: Floats,
    reach_m: Floats,
    lowest_m: Floats,
    highest_m: Floats,
    passes: int = 2,
) -> Floats:
    """The offsets within bounds that minimise the sum of (offset - wanted)^2 + reach^4 curvature^2.

    Wiggles much shorter than 2 pi `reach_m` are removed. Smoothing the offsets themselves would not
    do: the centre line's curvature jumps, so a smooth line has offsets that are not smooth.
    Each pass solves the problem linearised about the last line.
    """
    offset_m = np.clip(blurred(wanted_m, _FIRST_BLUR), lowest_m, highest_m)
    for _ in range(passes):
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
