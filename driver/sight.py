"""What the beams say about the road close to the car, with no map."""

import math
from typing import Annotated

from .compiled import compiled
from .maths import blend, clamp
from .records import Floats, Record
from .ticks import BEAM_COUNT, SENSOR_RANGE_M, Sensors

# Close together ahead, to tell maps apart from afar; the wide ones measure the road nearby.
SURVEY_ANGLES_DEG = (-90, -60, -40, -25, -15, -9, -5, -2.5, -1, 0, 1, 2.5, 5, 9, 15, 25, 40, 60, 90)

_SHORT_RANGE_M = 100.0  # under the rules of 2009
_NEAREST_M, _FURTHEST_M = 1.5, 14.0  # ahead, for an edge to show the road's curvature
_TIGHTEST_PER_M = 0.12
_AHEAD_RAD = 0.06
_SIDEWAYS = 0.95  # the sine of a beam's angle to the road
# The share of each new noisy reading to believe; less is steadier, and later.
_NOISY_BEAM_GAIN = 0.3
_NOISY_CURVATURE_GAIN = 0.15


class Sight(Record):
    beam_angles_rad: Annotated[Floats, BEAM_COUNT]  # clockwise
    beams_m: Annotated[Floats, BEAM_COUNT]  # with the noise evened out
    noisy: bool
    range_m: float = SENSOR_RANGE_M
    half_width_m: float = 5.0
    width_readings: int
    curvature_per_m: float
    clear_m: float  # how far the road goes on in its present direction


@compiled
def sees_road(sensors: Sensors) -> bool:
    return bool(min(sensors.beams_m) >= 0.0)


@compiled
def edge_point(sensors: Sensors, sight: Sight, beam: int, range_m: float) -> tuple[float, float]:
    """Where a beam ends: how far along the road's tangent, and how far left of that."""
    left_rad = -sensors.angle_rad - sight.beam_angles_rad[beam]
    offset_m = sensors.track_position * sight.half_width_m
    return range_m * math.cos(left_rad), offset_m + range_m * math.sin(left_rad)


@compiled
def curvature_through(ahead_m: float, left_m: float, edge_m: float) -> float:
    """The curvature of a road whose edge, now at offset `edge_m`, passes through a point."""
    return 2 * (left_m - edge_m) / (ahead_m**2 + left_m**2 - edge_m**2)


@compiled
def sensor_range_m(sensors: Sensors) -> float:
    """Empty opponent sectors read the full range, and exactly that unless there is noise."""
    return _SHORT_RANGE_M if max(sensors.opponents_m) < 1.5 * _SHORT_RANGE_M else SENSOR_RANGE_M


@compiled
def _learn_width(sensors: Sensors, sight: Sight) -> None:
    left = math.sin(-sensors.angle_rad - sight.beam_angles_rad[0])
    right = -math.sin(-sensors.angle_rad - sight.beam_angles_rad[-1])
    if min(left, right) > _SIDEWAYS:
        sight.width_readings += 1
        half_width_m = (left * sensors.beams_m[0] + right * sensors.beams_m[-1]) / 2
        sight.half_width_m = blend(sight.half_width_m, half_width_m, 1 / sight.width_readings)
        sight.half_width_m = clamp(sight.half_width_m, 1.0, 50.0)


@compiled
def _learn_curvature(sensors: Sensors, sight: Sight) -> None:
    total, weights = 0.0, 0.0
    for beam in range(BEAM_COUNT):
        ahead_m, left_m = edge_point(sensors, sight, beam, sight.beams_m[beam])
        if _NEAREST_M < ahead_m < _FURTHEST_M:
            # Which edge it met is not known: the one that fits what was seen so far.
            first = curvature_through(ahead_m, left_m, sight.half_width_m)
            second = curvature_through(ahead_m, left_m, -sight.half_width_m)
            nearer = abs(first - sight.curvature_per_m) < abs(second - sight.curvature_per_m)
            total += ahead_m**3 * clamp(first if nearer else second, -1.0, 1.0)
            weights += ahead_m**3
    if weights > 0.0 and math.isfinite(total):
        seen_per_m = clamp(total / weights, -_TIGHTEST_PER_M, _TIGHTEST_PER_M)
        gain = _NOISY_CURVATURE_GAIN if sight.noisy else _NOISY_BEAM_GAIN
        sight.curvature_per_m = blend(sight.curvature_per_m, seen_per_m, gain)


@compiled
def look(sensors: Sensors, sight: Sight) -> None:
    """Bring `sight` up to date."""
    if max(sensors.opponents_m) > 0.0:
        sight.range_m = sensor_range_m(sensors)
        sight.noisy = max(sensors.opponents_m) != sight.range_m
    if not sees_road(sensors):
        sight.curvature_per_m, sight.clear_m = 0.0, 0.0
        return
    gain = _NOISY_BEAM_GAIN if sight.noisy and sight.clear_m > 0.0 else 1.0
    sight.clear_m = 1.0
    for beam in range(BEAM_COUNT):
        sight.beams_m[beam] = blend(sight.beams_m[beam], sensors.beams_m[beam], gain)
        if abs(sensors.angle_rad + sight.beam_angles_rad[beam]) < _AHEAD_RAD:
            sight.clear_m = max(sight.clear_m, sight.beams_m[beam])
    _learn_width(sensors, sight)
    _learn_curvature(sensors, sight)
