"""A Track from what a survey has measured."""

import math

import numpy as np

from .maths import blurred
from .records import Floats, Table
from .survey import SEGMENT_M
from .track import SURVEYED, Track

_GRIP_BLUR_M = 100.0
_ASSUMED_FRICTION = 0.9
_FRICTION_RANGE = (0.6, 1.3)
_ASSUMED_ROOM_M = 0.5  # beyond the edges, where the beams cannot see


def coverage(stretches: Table, length_m: float) -> float:
    """The share of the track that has been measured."""
    return float(np.mean(stretches["curvature_weight"][: math.ceil(length_m / SEGMENT_M)] > 0))


def _filled(values: Floats) -> Floats:
    known = np.flatnonzero(np.isfinite(values))
    if not len(known):
        return np.zeros(len(values))
    return np.asarray(np.interp(np.arange(len(values)), known, values[known], period=len(values)))


def _frictions(stretches: Table) -> Floats:
    """Each place's own evidence where it has some, and otherwise the whole track's."""
    sums, weights = (np.nan_to_num(stretches[key]) for key in ("friction", "friction_weight"))
    whole = (sums.sum() + _ASSUMED_FRICTION) / (weights.sum() + 1)
    sums, weights = (blurred(each, _GRIP_BLUR_M / SEGMENT_M) for each in (sums, weights))
    doubt = 0.3 * weights.mean() + 1
    return np.asarray(np.clip((sums + doubt * whole) / (weights + doubt), *_FRICTION_RANGE))


def surveyed_track(name: str, stretches: Table, length_m: float, half_width_m: float) -> Track:
    """What has not been measured is filled in from its neighbours."""
    count = max(round(length_m / SEGMENT_M), 1)
    lengths_m = np.diff(np.append(np.arange(count) * SEGMENT_M, length_m))
    stretches = stretches[:count]
    with np.errstate(invalid="ignore"):
        curvature = _filled(stretches["curvature"] / stretches["curvature_weight"])
    # A circuit turns through whole circles; what is over or short is spread over its turns.
    turned_rad = float(curvature @ lengths_m)
    excess_rad = turned_rad - math.tau * round(turned_rad / math.tau)
    if abs(excess_rad) < 1:
        curvature -= excess_rad * np.abs(curvature) / (np.abs(curvature) @ lengths_m + 1e-9)
    # The climb drifts, so only the changes of slope are kept.
    rises_m = np.diff(_filled(stretches["height_m"]), append=np.nan)
    rises_m = _filled(np.where(np.abs(rises_m) < 0.3 * SEGMENT_M, rises_m, np.nan))
    ones = np.ones(count)
    shapes = {
        "length_m": lengths_m,
        "curvature_per_m": curvature,
        "width_m": 2 * half_width_m * ones,
        "friction": _frictions(stretches),
        "height_m": np.roll(np.cumsum(rises_m - rises_m.mean()), 1),
        "left_room_m": _ASSUMED_ROOM_M * ones,
        "right_room_m": _ASSUMED_ROOM_M * ones,
    }
    return Track.from_shapes(name, shapes, category=SURVEYED)
