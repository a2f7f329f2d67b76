"""Accelerator and brake for a wanted acceleration, with traction control and ABS."""

import math

from .car import Car, engine_turn_per_m, torque_nm
from .compiled import compiled
from .grip import cornering_mps2
from .maths import GRAVITY_MPS2, clamp
from .motion import CRAWL_MPS, Memory, Motion
from .route import Station
from .settings import Settings
from .steering import tyre_grip_mps2
from .ticks import Sensors

# Slip beyond the limit that closes the throttle. Narrower reacts harder, and judders.
_WHEELSPIN_RANGE = 0.3
_ABS_GAIN = 0.8  # share of the brake released in a tick, per unit of excess slip
_MOST_RELEASE = 0.8
_MOST_BRAKING_GRIP = 1.25
_LEAST_SHARE = 0.2


@compiled
def _rim_speed_mps(sensors: Sensors, car: Car, wheel: int) -> float:
    return float(sensors.wheel_spin_radps[wheel] * car.wheel_radius_m[wheel // 2])


@compiled
def traction_control(sensors: Sensors, car: Car, settings: Settings) -> float:
    """The share of the throttle to keep."""
    driven_mps = 0.0
    for wheel in range(4):
        driven_mps += _rim_speed_mps(sensors, car, wheel) * car.drive_share[wheel // 2] / 2
    speed_mps = abs(sensors.speed_mps)
    spin = (abs(driven_mps) - speed_mps) / max(speed_mps, settings.launch_spin_mps)
    return clamp(1.0 - (spin - settings.wheelspin_limit) / _WHEELSPIN_RANGE, 0.0, 1.0)


@compiled
def anti_lock(sensors: Sensors, car: Car, settings: Settings, memory: Memory) -> float:
    """The share of the brake to keep. Call once a tick."""
    lock = 0.0
    if sensors.speed_mps > CRAWL_MPS:
        for first in (0, 2):
            rims_mps = _rim_speed_mps(sensors, car, first) + _rim_speed_mps(sensors, car, first + 1)
            lock = max(lock, 1.0 - rims_mps / 2 / sensors.speed_mps)
    change = _ABS_GAIN * (lock - settings.lock_limit)
    memory.brake_release = clamp(memory.brake_release + change, 0.0, _MOST_RELEASE)
    return 1.0 - memory.brake_release


@compiled
def _left_over(grip_used: float, sharing: float) -> float:
    """The share of a tyre's grip that cornering leaves."""
    return math.sqrt(max(1.0 - sharing * grip_used**2, _LEAST_SHARE**2))


@compiled
def pedals(
    accel_mps2: float,
    sensors: Sensors,
    motion: Motion,
    station: Station,
    car: Car,
    settings: Settings,
    memory: Memory,
) -> tuple[float, float]:
    speed_mps = max(sensors.speed_mps, CRAWL_MPS)
    force_n = motion.mass_kg * (accel_mps2 + GRAVITY_MPS2 * station.slope)
    force_n += car.drag_kg_per_m * sensors.speed_mps**2
    front_mps2 = tyre_grip_mps2(car, 0, station, speed_mps, motion)
    rear_mps2 = tyre_grip_mps2(car, 1, station, speed_mps, motion)
    turning_mps2 = cornering_mps2(station, speed_mps, motion.yaw_radps / speed_mps)
    front_n = motion.mass_kg * car.weight_share[0] * front_mps2
    rear_n = motion.mass_kg * car.weight_share[1] * rear_mps2
    # A sliding rear needs all its grip to come back.
    sliding = (abs(motion.rear_slip_rad) - settings.slide_limit_rad) / settings.slide_range_rad
    steadiness = clamp(1.0 - sliding, 0.0, 1.0)
    unlocked = anti_lock(sensors, car, settings, memory)
    if force_n < 0.0:
        share = _MOST_BRAKING_GRIP * _left_over(turning_mps2 / rear_mps2, settings.brake_sharing)
        braking_n = min(-force_n, share * (front_n + rear_n) * max(steadiness, _LEAST_SHARE))
        return 0.0, min(braking_n / car.brake_force_n, 1.0) * unlocked
    driven_n = front_n * math.ceil(car.drive_share[0]) + rear_n * math.ceil(car.drive_share[1])
    share = settings.traction_grip * _left_over(turning_mps2 / rear_mps2, settings.traction_sharing)
    gear = int(clamp(sensors.gear, 1.0, car.gear_count))
    engine_n = torque_nm(car, sensors.engine_radps) * engine_turn_per_m(car, gear)
    accel = min(min(force_n, share * driven_n) / engine_n, 1.0)
    return accel * steadiness * traction_control(sensors, car, settings), 0.0
