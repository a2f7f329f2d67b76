"""Driving with no map: the usual controllers, on a made-up road that bends as the beams show."""

import math

import numpy as np

from .compiled import compiled
from .lanes import LEFT, RIGHT
from .line import STATION_SPACING_M
from .maths import clamp
from .motion import Memory
from .pilot import Pilot, drive
from .records import Table
from .rivals import MOST_RIVALS, Rival
from .route import Station
from .settings import Settings
from .sight import Sight
from .stock import stock_car
from .ticks import Tick
from .track import Segment

_STATIONS = 40
_ASSUMED_FRICTION = 1.1  # for steering and pedals; too low a guess would hold the brakes back
# About half of what a stock car has on dirt.
_CORNERING_MPS2 = 7.0
_BRAKING_MPS2 = 6.0
_SLOWEST_MPS, _FASTEST_MPS = 9.0, 45.0
_STOP_SHORT_M = 12.0
_LANE_M, _EDGE_M = 2.6, 1.3


def exploring_pilot(car: str) -> Pilot:
    distance_m = np.arange(_STATIONS + 1) * STATION_SPACING_M
    route = Station.table(
        _STATIONS + 1, distance_m=distance_m, step_m=STATION_SPACING_M, friction=_ASSUMED_FRICTION
    )
    segments = Segment.table(length_m=distance_m[-1])
    tables = (Settings.table(), Memory.table(), Rival.table(MOST_RIVALS))
    return Pilot(segments, np.stack([route] * 4), stock_car(car), *tables)


@compiled
def _imagine_road(sight: Sight, pilot: Pilot) -> None:
    curvature_per_m = sight.curvature_per_m
    braking_room_m = max(sight.clear_m - _STOP_SHORT_M, 0.0)
    speed_mps = min(
        math.sqrt(_SLOWEST_MPS**2 + 2 * _BRAKING_MPS2 * braking_room_m),
        math.sqrt(_CORNERING_MPS2 / (abs(curvature_per_m) + 1e-9)),
        _FASTEST_MPS,
    )
    pilot.segments[0].width_m = 2 * sight.half_width_m
    room_m = max(sight.half_width_m - _EDGE_M, 0.0)
    for which in range(len(pilot.routes)):
        offset_m = min(_LANE_M, room_m) * ((which == LEFT) - (which == RIGHT))
        for index in range(_STATIONS + 1):
            station: Station = pilot.routes[which, index]
            station.offset_m, station.speed_mps = offset_m, speed_mps
            # A car that comes off a wrong map near an edge needs its grip to brake, not to swerve.
            station.leftmost_m, station.rightmost_m = sight.half_width_m, -sight.half_width_m
            station.road_curvature_per_m = curvature_per_m
            station.curvature_per_m = curvature_per_m / max(1.0 - curvature_per_m * offset_m, 0.5)


@compiled
def explore_tick(
    ticks: Table,
    sights: Table,
    segments: Table,
    routes: Table,
    car: Table,
    settings: Table,
    memory: Table,
    rivals: Table,
) -> None:
    """Like `drive_tick`, as `explore_tick(tick, sight, *exploring_pilot(car))`."""
    tick: Tick = ticks[0]
    sight: Sight = sights[0]
    pilot = Pilot(segments, routes, car, settings, memory, rivals)
    _imagine_road(sight, pilot)
    # The car is always at the start of that road, which has turned under it since the last tick.
    elapsed_s = clamp(tick.lap_time_s - memory[0].lap_time_s, 0.02, 0.1)
    memory[0].heading_rad -= sight.curvature_per_m * tick.speed_mps * elapsed_s
    distance_m, tick.distance_m = tick.distance_m, 0.0
    drive(tick, pilot, tick)
    tick.distance_m = distance_m
