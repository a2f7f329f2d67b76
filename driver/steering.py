"""Steering: Cardamone's feedback on angle and offset, on top of what the line's curvature needs."""

import math

from .car import Car, axle_grip_mps2
from .compiled import compiled
from .grip import cornering_mps2
from .maths import clamp, wrap_angle
from .motion import CRAWL_MPS, Motion
from .route import Station
from .settings import Settings
from .target import Target

_STEEPEST_APPROACH_RAD = 0.5
_MOST_GROWTH = 2.0
_LEAST_GRIP_MPS2 = 3.0


@compiled
def tyre_grip_mps2(
    car: Car, axle: int, station: Station, speed_mps: float, motion: Motion
) -> float:
    """One axle's grip at a station; never zero, even over a jump."""
    grip = station.friction * axle_grip_mps2(
        car, axle, speed_mps, station.dip_per_m, motion.accel_mps2
    )
    return max(grip, _LEAST_GRIP_MPS2)


@compiled
def _slip_for(grip_used: float, car: Car, settings: Settings) -> float:
    """The slip angle at which a tyre gives this share of its grip."""
    growth = settings.slip_growth * min(grip_used**4, _MOST_GROWTH)
    return grip_used * (settings.slip_allowance + growth) / car.tyre_stiffness


@compiled
def steer(
    speed_mps: float, motion: Motion, target: Target, station: Station, car: Car, settings: Settings
) -> float:
    speed_mps = max(speed_mps, CRAWL_MPS)
    closing_mps = settings.offset_gain_per_s * (target.offset_m - motion.offset_m)
    approach_rad = clamp(closing_mps / speed_mps, -_STEEPEST_APPROACH_RAD, _STEEPEST_APPROACH_RAD)
    course_error_rad = wrap_angle(
        target.heading_rad + approach_rad - motion.heading_rad - motion.slide_rad
    )
    curvature = target.curvature_per_m + settings.course_gain_per_s * course_error_rad / speed_mps

    front_mps2 = tyre_grip_mps2(car, 0, station, speed_mps, motion)
    rear_mps2 = tyre_grip_mps2(car, 1, station, speed_mps, motion)
    most_mps2 = settings.most_grip_asked * min(front_mps2, rear_mps2)
    needed_mps2 = cornering_mps2(station, speed_mps, curvature)
    asked_mps2 = clamp(needed_mps2, -most_mps2, most_mps2)
    curvature += (asked_mps2 - needed_mps2) / speed_mps**2

    # The bicycle model's steady turn, then feedback on how the car departs from it.
    front_slip_rad = _slip_for(asked_mps2 / front_mps2, car, settings)
    rear_slip_rad = _slip_for(asked_mps2 / rear_mps2, car, settings)
    wheels_rad = (
        math.atan(car.wheelbase_m * curvature)
        + (front_slip_rad - rear_slip_rad)
        + settings.yaw_gain_s * (speed_mps * curvature - motion.yaw_radps)
        + settings.countersteer * (motion.rear_slip_rad + rear_slip_rad)
    )
    front_course_rad = motion.rear_slip_rad + car.wheelbase_m * motion.yaw_radps / speed_mps
    limit_rad = settings.front_slip_limit_rad
    wheels_rad = clamp(wheels_rad, front_course_rad - limit_rad, front_course_rad + limit_rad)
    return clamp(wheels_rad / car.steer_lock_rad, -1.0, 1.0)
