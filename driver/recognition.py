"""Which known track, and which stock car, the sensors fit. No SCR message names either."""

import math
from typing import Annotated

import numpy as np

from .beams import cast_beam
from .compiled import compiled
from .maths import blend, clamp
from .records import Floats, Record, Table
from .sight import Sight, sees_road
from .stock import car_names, stock_cars
from .ticks import BEAM_COUNT, Sensors
from .track import Segment, segment_index

_BEAM_GAIN = 0.1
# How far a beam's mean logarithm may be off: without noise, with it, and on a surveyed map.
_EXACT_TOLERANCE, _NOISY_TOLERANCE, _SURVEY_TOLERANCE = 0.03, 0.12, 0.25
_LARGEST_ERROR = 0.4
_MISFITS_TO_REJECT = 2  # one beam may be grazing an edge
_SURVEY_RANGE_M = 25.0  # further out, a survey's small errors add up
_LENGTH_TOLERANCE_M = 0.3
# Some stock tracks differ only in their hills.
_CLIMB_CHECKED_M = 150.0


class Fit(Record):
    """How well one map fits so far."""

    first_segment: int  # in the table of all maps' segments
    segment_count: int
    length_m: float
    surveyed: bool
    rejected: bool
    beam_errors: Annotated[Floats, BEAM_COUNT]
    start_height_m: float = math.nan
    climb_error_m2: float


@compiled
def _beams_misfit(sensors: Sensors, sight: Sight, segments: Table, fit: Fit) -> bool:
    index = segment_index(segments, sensors.distance_m)
    segment: Segment = segments[index]
    along_m = clamp(sensors.distance_m - segment.start_m, 0.0, segment.length_m)
    offset_m = sensors.track_position * segment.width_m / 2
    tolerance = _NOISY_TOLERANCE if sight.noisy else _EXACT_TOLERANCE
    if fit.surveyed:
        tolerance = _SURVEY_TOLERANCE
    misfits = 0
    for beam in range(BEAM_COUNT):
        left_rad = -sensors.angle_rad - sight.beam_angles_rad[beam]
        expected_m = cast_beam(segments, index, along_m, offset_m, left_rad, sight.range_m)
        # The metre added keeps a beam at the very edge from counting for much.
        error = math.log((sensors.beams_m[beam] + 1.0) / (max(expected_m, 0.0) + 1.0))
        if fit.surveyed and max(expected_m, sensors.beams_m[beam]) > _SURVEY_RANGE_M:
            error = 0.0
        error = clamp(error, -_LARGEST_ERROR, _LARGEST_ERROR)
        if not (sight.noisy or fit.surveyed):
            error = clamp(error, -3 * tolerance, 3 * tolerance)
        fit.beam_errors[beam] = blend(fit.beam_errors[beam], error, _BEAM_GAIN)
        misfits += abs(fit.beam_errors[beam]) > tolerance
    return misfits >= _MISFITS_TO_REJECT


@compiled
def _height_m(sensors: Sensors, segments: Table) -> float:
    index = segment_index(segments, sensors.distance_m)
    segment: Segment = segments[index]
    following: Segment = segments[(index + 1) % len(segments)]
    share = (sensors.distance_m - segment.start_m) / segment.length_m
    across_m = math.tan(segment.bank_rad) * sensors.track_position * segment.width_m / 2
    return blend(segment.height_m, following.height_m, share) + across_m


@compiled
def check_maps(
    sensors: Sensors, sight: Sight, length_m: float, height_m: float, segments: Table, fits: Table
) -> bool:
    """Update the maps still in the running; return whether any was rejected.

    `length_m` is the track's, or 0 until it is known, and `height_m` the road's under the car.
    """
    changed = False
    for index in range(len(fits)):
        fit: Fit = fits[index]
        if fit.rejected:
            continue
        own = segments[fit.first_segment : fit.first_segment + fit.segment_count]
        fit.rejected = (
            sensors.distance_m > fit.length_m + _LENGTH_TOLERANCE_M
            or (length_m > 0.0 and abs(length_m - fit.length_m) > _LENGTH_TOLERANCE_M)
            or (sees_road(sensors) and _beams_misfit(sensors, sight, own, fit))
        )
        changed = changed or fit.rejected
        if abs(sensors.raced_m) < _CLIMB_CHECKED_M and not fit.rejected and math.isfinite(height_m):
            if math.isnan(fit.start_height_m):
                fit.start_height_m = _height_m(sensors, own) - height_m
            fit.climb_error_m2 += (_height_m(sensors, own) - height_m - fit.start_height_m) ** 2
    return changed


_FUEL_TOLERANCE_L = 0.05
_IDLE_TOLERANCE = 0.002
_HEIGHT_TOLERANCE_M = 0.05


def recognise_car(first: Sensors) -> tuple[str, bool]:
    """The stock car nearest to a race's first state, and whether it is the only one that fits.

    On the grid, before any throttle, a car shows its fuel, its idle speed and its height.
    """
    names, cars = car_names(), stock_cars()
    fuel_errors_l = np.abs(first.fuel_l - cars["start_fuel_l"])
    misfits = np.sum(
        [
            fuel_errors_l > _FUEL_TOLERANCE_L,
            first.engine_radps < cars["idle_radps"] * (1 - _IDLE_TOLERANCE),
            np.abs(first.ride_height_m - cars["mass_height_m"]) > _HEIGHT_TOLERANCE_M,
        ],
        axis=0,
    )
    # Of cars that look alike, the one that shifts soonest can stand in for the others.
    nearest = np.lexsort((cars["limiter_radps"], fuel_errors_l, misfits))[0]
    return names[nearest], bool(np.count_nonzero(misfits == 0) == 1)
