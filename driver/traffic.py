"""Racing among other cars: which lane to take, how fast to follow, and when to wait."""

import math

from .car import Car
from .compiled import compiled
from .grip import NO_LIMIT_MPS
from .lanes import point_at
from .maths import blend, clamp
from .motion import Memory, Motion
from .records import Table
from .rivals import Rival, progress_mps
from .route import Station
from .ticks import Sensors

_NEAR_M = 25.0
_LANE_CHOICES = 9
# Between the cars' sides: what to leave when passing, and below what a car is in the way.
_PASSING_ROOM_M = 1.4
_TOUCHING_ROOM_M = 0.6
_NOSE_ROOM_M = 1.5
_PULL_OUT_S = 2.5  # before catching a car; sooner leaves the quick line for longer
_PULL_OUT_M = 12.0
# Against the squared metres of room that a lane lacks.
_OFF_LINE_COST = 0.5
_SWITCHING_COST = 0.6
# Following: the braking kept in hand for a car that is itself braking hard, and the time gap.
_SPARE_BRAKING_MPS2 = 6.0
_STANDING_BRAKING_MPS2 = 11.0
_HEADWAY_S = 0.08
# For a car that comes across our path. Longer gives way more often, and overtakes later.
_FORESIGHT_S = 0.35
_LASTING_DRIFT = 0.5  # the share of its drift that a car is expected to keep up
_LEVEL = 0.6  # of a car's length; one that is less far ahead has to give way to us
_SLOW_RIVAL_MPS = 8.0
_CREEP_MPS = 4.0
_YIELD_S = 3.0


@compiled
def rival_is_near(rivals: Table) -> bool:
    for index in range(len(rivals)):
        if rivals[index].sightings > 0 and -_NEAR_M / 2 < rivals[index].gap_m < _NEAR_M:
            return True
    return False


@compiled
def rival_is_coming(rivals: Table) -> bool:
    """Whether to wait before rejoining the road."""
    for index in range(len(rivals)):
        rival: Rival = rivals[index]
        moving = rival.sightings > 0 and rival.speed_mps > _SLOW_RIVAL_MPS
        if moving and 0.0 < -rival.gap_m < rival.speed_mps * _YIELD_S:
            return True
    return False


@compiled
def _lack_of_room(
    sensors: Sensors,
    motion: Motion,
    routes: Table,
    lane: float,
    rival: Rival,
    car: Car,
    memory: Memory,
) -> float:
    """The squared metres by which a lane passes too close, now and a moment later."""
    lack_m2 = 0.0
    overlapping = rival.gap_m < car.length_m + _NOSE_ROOM_M
    for later_s in (0.2, 0.8):
        distance_m = sensors.distance_m + max(rival.gap_m, 0.0) + rival.speed_mps * later_s
        rival_m = rival.offset_m + rival.drift_mps * later_s * _LASTING_DRIFT
        room_m = point_at(routes, distance_m, memory.margin, lane).offset_m - rival_m
        # Beside a car, its other side is out of reach.
        side = motion.offset_m - rival.offset_m if overlapping else room_m
        lack_m = car.width_m + _PASSING_ROOM_M - room_m * math.copysign(1.0, side)
        lack_m2 += max(lack_m, 0.0) ** 2
    return lack_m2 * (3.0 if overlapping else 0.5)


@compiled
def choose_lane(
    sensors: Sensors, motion: Motion, routes: Table, rivals: Table, car: Car, memory: Memory
) -> None:
    best_lane, least_cost = 0.0, math.inf
    for choice in range(_LANE_CHOICES):
        lane = blend(-1.0, 1.0, choice / (_LANE_CHOICES - 1))
        cost = _OFF_LINE_COST * abs(lane) + _SWITCHING_COST * (lane - memory.lane) ** 2
        for index in range(len(rivals)):
            rival: Rival = rivals[index]
            reach_m = _PULL_OUT_M + max(sensors.speed_mps - rival.speed_mps, 0.0) * _PULL_OUT_S
            racing = rival.sightings > 0 and not rival.standing
            if racing and -car.length_m - 1.0 < rival.gap_m < car.length_m + reach_m:
                cost += _lack_of_room(sensors, motion, routes, lane, rival, car, memory)
        if cost < least_cost:
            best_lane, least_cost = lane, cost
    memory.wanted_lane = best_lane


@compiled
def _least_apart_m(
    sensors: Sensors, motion: Motion, routes: Table, rival: Rival, memory: Memory
) -> float:
    """Across the road, between now and a moment later. A far car is met on our line."""
    there = point_at(routes, sensors.distance_m + rival.gap_m, memory.margin, memory.lane)
    far = clamp(rival.gap_m / _NEAR_M, 0.0, 1.0)
    now_m = blend(motion.offset_m, there.offset_m + memory.shift_m, far) - rival.offset_m
    cos, sin = math.cos(sensors.angle_rad), math.sin(sensors.angle_rad)
    own_mps = (1 - far) * (sensors.lateral_speed_mps * cos - sensors.speed_mps * sin)
    later_m = now_m + (own_mps - rival.drift_mps) * _FORESIGHT_S
    return clamp(later_m * math.copysign(1.0, now_m), 0.0, abs(now_m))


@compiled
def following_limit_mps(
    sensors: Sensors,
    motion: Motion,
    routes: Table,
    station: Station,
    rivals: Table,
    car: Car,
    memory: Memory,
) -> float:
    """The highest speed that leaves room to stay behind every car in our way."""
    limit_mps = NO_LIMIT_MPS
    for index in range(len(rivals)):
        rival: Rival = rivals[index]
        if rival.sightings == 0 or rival.standing or rival.gap_m < _LEVEL * car.length_m:
            continue
        slow = clamp(1.0 - rival.speed_mps / _SLOW_RIVAL_MPS, 0.0, 1.0)
        # A sector widens with distance, and there is less time to correct for a slow car.
        doubt_m = blend(0.02, 0.06, slow) * rival.gap_m
        apart_m = _least_apart_m(sensors, motion, routes, rival, memory)
        if apart_m > car.width_m + _TOUCHING_ROOM_M + doubt_m:
            continue
        nose_m = rival.gap_m - car.length_m - _NOSE_ROOM_M
        room_m = nose_m - _HEADWAY_S * sensors.speed_mps
        braking_mps2 = station.friction * blend(_SPARE_BRAKING_MPS2, _STANDING_BRAKING_MPS2, slow)
        closing_mps = min(math.sqrt(2 * braking_mps2 * max(room_m, 0.0)), 1.5 * room_m)
        # The rival's speed is along the centre line, and ours is not.
        allowed_mps = rival.speed_mps + closing_mps
        allowed_mps += sensors.speed_mps - progress_mps(sensors, motion, station)
        limit_mps = min(limit_mps, max(allowed_mps, _CREEP_MPS if nose_m > -1.0 else 0.0))
    return limit_mps
