"""Where the car is and how it moves, from the sensors and the map; and what a driver remembers."""

import math
from typing import NamedTuple

from .car import Car
from .compiled import compiled
from .maths import clamp, wrap_angle
from .records import Record, Table
from .ticks import TICK_S, Sensors
from .track import Segment, segment_index

# Below this, the direction of travel is mostly noise.
CRAWL_MPS = 5.0


class Memory(Record):
    """All that the controllers carry from one tick to the next."""

    started: bool
    lap_time_s: float
    heading_rad: float
    shift_m: float  # how far left of the Plan's line the car is meant to be just now
    shift_mps: float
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
    memory.lap_time_s, memory.heading_rad = sensors.lap_time_s, heading_rad
    forward_mps = max(abs(sensors.speed_mps), CRAWL_MPS)
    rear_mps = sensors.lateral_speed_mps - yaw_radps * car.wheelbase_m * car.weight_share[0]
    return Motion(
        elapsed_s,
        sensors.track_position * segment.width_m / 2,
        segment.width_m / 2,
        heading_rad,
        yaw_radps,
        math.atan(sensors.lateral_speed_mps / forward_mps),
        math.atan(rear_mps / forward_mps),
        car.mass_kg + clamp(sensors.fuel_l, 0.0, car.start_fuel_l),
    )
