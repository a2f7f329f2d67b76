"""A Plan as the controllers read it: everything about the line, station by station."""

import numpy as np

from .car import Car
from .compiled import compiled
from .line import line_shape, stations_m
from .maths import blurred
from .records import Floats, Record, Table
from .track import Track

# Between the car's side and a wall; less saves a little time and risks the lap.
WALL_CLEARANCE_M = 0.7
_SHIFT_EDGE_M = 1.0
# Heights are known at segment starts only, and the suspension evens out the kinks between them.
_HEIGHT_BLUR_M = 5.0


class Station(Record):
    """A route has one more of these than its Plan: the first again, at the finish line."""

    distance_m: float
    offset_m: float
    speed_mps: float
    step_m: float  # along the line, to the next station
    heading_rad: float
    curvature_per_m: float
    road_curvature_per_m: float
    driven_m: float = np.nan  # the offset that the car drove in practice
    friction: float
    slope: float  # rise per metre
    dip_per_m: float  # vertical curvature; negative over a crest
    bank: float  # rise per metre to the left
    leftmost_m: float  # the offsets between which the car is safely on the road
    rightmost_m: float


def offset_limits(
    track: Track, car: Car, margin_m: float, clearance_m: float = WALL_CLEARANCE_M
) -> tuple[Floats, Floats]:
    """The lowest and highest offset at each station that keep clear of edges and walls."""
    segments = track.segments[track.index_at(stations_m(track))]
    limits = []
    for side in ("right", "left"):
        from_wall_m = car.width_m / 2 + clearance_m - segments[f"{side}_room_m"]
        limit_m = np.maximum(segments["width_m"] / 2 - np.maximum(margin_m, from_wall_m), 0.01)
        # The car's nose and tail reach the stations on either side.
        limits.append(np.min([np.roll(limit_m, shift) for shift in (-1, 0, 1)], axis=0))
    return -limits[0], limits[1]


def build_route(track: Track, car: Car, offset_m: Floats, speed_mps: Floats) -> Table:
    distance_m = stations_m(track)
    shape = line_shape(track, offset_m)
    bank = np.tan(track.interpolate("bank_rad", distance_m))
    height_m = blurred(
        track.interpolate("height_m", distance_m) + offset_m * bank, _HEIGHT_BLUR_M / distance_m[1]
    )
    slope = (np.roll(height_m, -1) - height_m) / shape.step_m
    rightmost_m, leftmost_m = offset_limits(track, car, _SHIFT_EDGE_M)
    stations = Station.table(
        len(distance_m),
        distance_m=distance_m,
        offset_m=offset_m,
        speed_mps=speed_mps,
        step_m=shape.step_m,
        heading_rad=shape.heading_rad,
        curvature_per_m=shape.curvature_per_m,
        road_curvature_per_m=np.diff(track.heading_at(np.append(distance_m, track.length_m)))
        / distance_m[1],
        friction=track.segments["friction"][track.index_at(distance_m)],
        slope=slope,
        dip_per_m=(slope - np.roll(slope, 1)) / shape.step_m,
        bank=bank,
        leftmost_m=leftmost_m,
        rightmost_m=rightmost_m,
    )
    route = stations.take(np.arange(len(stations) + 1), mode="wrap")
    route["distance_m"][-1] = track.length_m
    route["heading_rad"][-1] += track.turns_rad.sum()
    return route


@compiled
def locate(routes: Table, distance_m: float) -> tuple[int, float]:
    """The station at or before a distance in any lap, and the share of the way to the next."""
    count = routes.shape[1] - 1
    place = (distance_m / routes[0, 1].distance_m) % count
    index = min(int(place), count - 1)
    return index, place - index
