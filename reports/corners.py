"""A track's numbered corners, found from its centre line."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..driver.track import Track

_STEP_M = 2.0
# Curvature is averaged over this, which hides a survey's noise and the joints within a corner.
_WINDOW_M = 20.0
_WIDEST_RADIUS_M = 400.0  # a wider bend is driven like a straight
_LEAST_TURN_RAD = math.radians(15)
_LONGEST_BRAKING_M = 250.0


@dataclass(frozen=True)
class Corner:
    """The stretches from `from_m` to `to_m` cover the lap. Each holds braking, turn and exit."""

    number: int
    turn_rad: float  # positive to the left
    from_m: float
    start_m: float
    middle_m: float  # where half of the turning is done
    end_m: float
    to_m: float


def find_corners(track: Track) -> list[Corner]:
    """In the order they are driven. The start line cuts a corner that it lies in."""
    edges_m = np.linspace(0, track.length_m, round(track.length_m / _STEP_M) + 1)
    middles_m = (edges_m[:-1] + edges_m[1:]) / 2
    behind_rad, ahead_rad = (track.heading_at(middles_m + side * _WINDOW_M / 2) for side in (-1, 1))
    curvature_per_m = (ahead_rad - behind_rad) / _WINDOW_M
    # On an oval that has only wide bends, those are its corners.
    least_per_m = min(1 / _WIDEST_RADIUS_M, np.abs(curvature_per_m).max() / 2)
    direction = np.sign(curvature_per_m) * (np.abs(curvature_per_m) > least_per_m)
    changes = [0, *(np.flatnonzero(np.diff(direction)) + 1).tolist(), len(direction)]
    heading_rad = track.heading_at(edges_m)
    bends = [
        (first, last)
        for first, last in pairwise(changes)
        if direction[first] * (heading_rad[last] - heading_rad[first]) >= _LEAST_TURN_RAD
    ]
    borders_m = [
        max((edges_m[before] + edges_m[after]) / 2, edges_m[after] - _LONGEST_BRAKING_M)
        for (_, before), (after, _) in pairwise(bends)
    ]
    borders_m = [0.0, *borders_m, track.length_m]
    corners = []
    for index, (first, last) in enumerate(bends):
        turned_rad = heading_rad[first : last + 1] - heading_rad[first]
        middle = first + np.abs(turned_rad - turned_rad[-1] / 2).argmin()
        places_m = (borders_m[index], *edges_m[[first, middle, last]], borders_m[index + 1])
        corners.append(Corner(index + 1, float(turned_rad[-1]), *map(float, places_m)))
    return corners
