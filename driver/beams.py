"""How far a beam travels before it meets the road's edge.

The beam is carried from segment to segment in each one's own coordinates, as SCR does it, so
bridges and tracks whose ends do not quite meet give the right answer.
"""

import math

from .compiled import compiled
from .records import Table
from .track import Segment


@compiled
def _across_straight(
    half_width_m: float, run_m: float, offset_m: float, ahead: float, left: float
) -> tuple[float, float]:
    """The distance to an edge, and to the segment's end."""
    edge_m = (half_width_m - math.copysign(1.0, left) * offset_m) / abs(left)
    return (edge_m if left != 0.0 else math.inf), run_m / ahead


@compiled
def _to_edge_of_turn(
    radius_m: float, half_width_m: float, own_radius_m: float, inward: float
) -> float:
    nearest_m = own_radius_m * inward  # along the beam, to where it is closest to the centre
    miss_m2 = own_radius_m**2 - nearest_m**2
    inner_m2 = (radius_m - half_width_m) ** 2
    if inward > 0.0 and miss_m2 < inner_m2:
        return nearest_m - math.sqrt(inner_m2 - miss_m2)
    return nearest_m + math.sqrt(max((radius_m + half_width_m) ** 2 - miss_m2, 0.0))


@compiled
def cast_beam(
    segments: Table, index: int, along_m: float, offset_m: float, angle_rad: float, range_m: float
) -> float:
    """The reading from `along_m` into segment `index`, at `angle_rad` left of the road's line."""
    segment: Segment = segments[index]
    ahead, left = math.cos(angle_rad), math.sin(angle_rad)
    # A beam that points backwards points forwards along the same road driven the other way.
    step = 1 if ahead >= 0.0 else -1
    ahead = abs(ahead)
    run_m = segment.length_m - along_m if step > 0 else along_m
    turn_rad = run_m * abs(segment.curvature_per_m)
    turn_cos, turn_sin = math.cos(turn_rad), math.sin(turn_rad)
    travelled_m = 0.0
    for _ in range(len(segments)):
        half_width_m = segment.width_m / 2
        if segment.curvature_per_m == 0.0:
            edge_m, end_m = _across_straight(half_width_m, run_m, offset_m, ahead, left)
            offset_m += end_m * left
        else:
            side = math.copysign(1.0, segment.curvature_per_m)
            radius_m = side / segment.curvature_per_m
            own_radius_m, inward = radius_m - side * offset_m, side * left
            edge_m = _to_edge_of_turn(radius_m, half_width_m, own_radius_m, inward)
            end_ahead = ahead * turn_cos + inward * turn_sin
            end_m = own_radius_m * turn_sin / end_ahead if end_ahead > 0.0 else math.inf
            if turn_sin < 0.0:  # no beam gets round more than half a circle
                end_m = math.inf
            offset_m = side * (radius_m - own_radius_m * ahead / end_ahead)
            ahead, left = end_ahead, side * (inward * turn_cos - ahead * turn_sin)
        travelled_m += min(edge_m, end_m)
        if edge_m <= end_m or travelled_m >= range_m:
            break
        index = (index + step) % len(segments)
        segment = segments[index]
        run_m, turn_cos = segment.length_m, segment.turn_cos
        turn_sin = segment.turn_sin * math.copysign(1.0, segment.curvature_per_m)
    return min(travelled_m, range_m)
