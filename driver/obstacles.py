"""Getting round a car that has stopped. Which way it points is unknown, so it gets wide room."""

import math

from .car import Car
from .compiled import compiled
from .grip import NO_LIMIT_MPS
from .lanes import OWN, point_at
from .maths import clamp
from .motion import Memory, Motion
from .records import Table
from .rivals import Rival
from .route import Station, locate
from .ticks import Sensors

_SIDE_ROOM_M = 0.7
_NOTICED_M = 8.0  # a car further to the side than this, or the road's edge, needs nothing done
_SWERVE_M = 25.0  # from here on, hold a fixed offset that clears it
_LANE_CHANGE_S = 3.0  # and this long before that, take the lane on that side
_COMMITTED_M = 30.0  # nearer than this, changing sides would mean crossing its path
_SQUEEZE_M = 1.2  # the room that may be lacking, since most cars stop along the road
_PASSING_MPS = 20.0
_CREEP_MPS = 4.0
_BRAKING_MPS2 = 12.0
_STEERING_ROOM_M = 12.0


@compiled
def _choose_side(
    rival: Rival, own_m: float, line_m: float, room_m: float, station: Station
) -> None:
    """The side that has room; of two, the one already chosen, or else the line's."""
    left_m = min(station.leftmost_m - rival.offset_m, room_m)
    right_m = min(rival.offset_m - station.rightmost_m, room_m)
    beside = rival.gap_m < _COMMITTED_M and rival.side * (own_m - rival.offset_m) > 1.0
    if beside and (left_m if rival.side > 0.0 else right_m) > room_m - _SQUEEZE_M:
        return
    if abs(left_m - right_m) > 0.5:
        rival.side = math.copysign(1.0, left_m - right_m)
    elif rival.side == 0.0 or rival.gap_m > 4 * _SWERVE_M:
        rival.side = math.copysign(1.0, line_m - rival.offset_m)


@compiled
def avoid_obstacles(
    sensors: Sensors, motion: Motion, routes: Table, rivals: Table, car: Car, memory: Memory
) -> float:
    """Set any lane or offset to swerve to; return the speed that standing cars allow."""
    limit_mps, nearest_m = NO_LIMIT_MPS, _SWERVE_M + _LANE_CHANGE_S * max(sensors.speed_mps, 0.0)
    touching_m = (car.length_m + car.width_m) / 2
    room_m = touching_m + _SIDE_ROOM_M
    for index in range(len(rivals)):
        rival: Rival = rivals[index]
        if not rival.standing or rival.gap_m < -car.length_m:
            continue
        distance_m = sensors.distance_m + max(rival.gap_m, 0.0)
        station: Station = routes[OWN, locate(routes, distance_m)[0]]
        line_m = point_at(routes, distance_m, memory.margin, 0.0).offset_m
        off_road = abs(rival.offset_m) > motion.half_width_m + touching_m
        if off_road or abs(line_m - rival.offset_m) > _NOTICED_M + 0.05 * rival.gap_m:
            continue
        _choose_side(rival, motion.offset_m, line_m, room_m, station)
        if rival.gap_m < nearest_m:
            nearest_m = rival.gap_m
            passing_m = rival.side * (line_m - rival.offset_m)
            if passing_m < room_m:
                memory.wanted_lane = rival.side
            if rival.gap_m < _SWERVE_M:
                wanted_m = rival.offset_m + rival.side * max(passing_m, room_m)
                memory.swerve_m = clamp(wanted_m, station.rightmost_m, station.leftmost_m)
        clear = rival.side * (motion.offset_m - rival.offset_m) > touching_m
        arriving_mps, short_m = _PASSING_MPS, _SWERVE_M
        if not clear and rival.gap_m < 2 * _SWERVE_M:
            arriving_mps, short_m = _CREEP_MPS, _STEERING_ROOM_M
            memory.obstructed = memory.obstructed or 0.0 < rival.gap_m < _STEERING_ROOM_M
        gained = 2 * station.friction * _BRAKING_MPS2 * max(rival.gap_m - short_m, 0.0)
        limit_mps = min(limit_mps, math.sqrt(arriving_mps**2 + gained))
    return limit_mps
