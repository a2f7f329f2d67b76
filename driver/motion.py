"""Where the car is and how it moves, from the sensors and the map; and what a driver remembers."""

import math
from typing import NamedTuple

from .car import Car
from .compiled import compiled
from .maths import blend, clamp, wrap_angle
from .records import Record, Table
from .ticks import TICK_S, Sensors
from .track import Segment, segment_index

# Below this, the direction of travel is mostly noise.
CRAWL_MPS = 5.0
_HARDEST_MPS2 = 35.0  # more is a collision
_ACCEL_SMOOTHING = 0.3  # share of each new reading; about the pace at which weight shifts


class Memory(Record):
    """All that the controllers carry from one tick to the next."""

    started: bool
    lap_time_s: float
    heading_rad: float
    speed_mps: float
    accel_mps2: float
    shift_m: float  # how far left of the Plan's line the car is meant to be just now
    shift_mps: float
    lane: float  # see lanes.py
    lane_per_s: float
    wanted_lane: float
    swerve_m: float = math.nan  # the offset that gets round a standing car, or NaN
    obstructed: bool
    margin: float  # see caution.py
    learned_margin: float
    lesson_pause_s: float
    missed_share: float
    damage: float
    off_road: bool
    brake_release: float  # by ABS, 0 to 1
    manoeuvre: int  # see recovery.py
    manoeuvre_s: float
    blocked_s: float


class Motion(NamedTuple):
    elapsed_s: float  # since the last tick
    offset_m: float
    half_width_m: float
    heading_rad: float  # on the same footing as `Track.heading_at`
    yaw_radps: float
    accel_mps2: float
    slide_rad: float  # the direction of travel, left of where the car points
    rear_slip_rad: float  # the same at the rear axle
    mass_kg: float


@compiled
def observe(sensors: Sensors, segments: Table, car: Car, memory: Memory) -> Motion:
    segment: Segment = segments[segment_index(segments, sensors.distance_m)]
    turned_rad = (sensors.distance_m - segment.start_m) * segment.curvature_per_m
    heading_rad = segment.heading_rad + turned_rad - sensors.angle_rad
    elapsed_s = sensors.lap_time_s - memory.lap_time_s
    if elapsed_s < 0.0:
        elapsed_s += sensors.last_lap_time_s
    elapsed_s = clamp(elapsed_s, TICK_S, 1.0)
    # SCR has no yaw rate sensor.
    yaw_radps = wrap_angle(heading_rad - memory.heading_rad) / elapsed_s if memory.started else 0.0
    gain_mps2 = (sensors.speed_mps - memory.speed_mps) / elapsed_s if memory.started else 0.0
    accel_mps2 = gain_mps2 - sensors.lateral_speed_mps * yaw_radps
    accel_mps2 = clamp(accel_mps2, -_HARDEST_MPS2, _HARDEST_MPS2)
    memory.accel_mps2 = blend(memory.accel_mps2, accel_mps2, _ACCEL_SMOOTHING)
    memory.lap_time_s, memory.heading_rad = sensors.lap_time_s, heading_rad
    memory.speed_mps = sensors.speed_mps
    forward_mps = max(abs(sensors.speed_mps), CRAWL_MPS)
    rear_mps = sensors.lateral_speed_mps - yaw_radps * car.wheelbase_m * car.weight_share[0]
    return Motion(
        elapsed_s,
        sensors.track_position * segment.width_m / 2,
        segment.width_m / 2,
        heading_rad,
        yaw_radps,
        memory.accel_mps2,
        math.atan(sensors.lateral_speed_mps / forward_mps),
        math.atan(rear_mps / forward_mps),
        car.mass_kg + clamp(sensors.fuel_l, 0.0, car.start_fuel_l),
    )
