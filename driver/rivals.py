"""Following other cars from tick to tick, in the road's coordinates, by the `opponents` sensor."""

import math
from typing import NamedTuple

from .compiled import compiled
from .lanes import OWN
from .maths import blend, clamp
from .motion import Motion
from .records import Record, Table
from .route import Station, locate
from .sight import sensor_range_m
from .ticks import OPPONENT_SECTORS, SENSOR_RANGE_M, Sensors

MOST_RIVALS = 12
_WATCHED_SHARE = 0.85  # of the sensor's range, which an empty sector reads, give or take noise
_FORGET_S = 0.6  # a car can be hidden behind a nearer one for this long
_SECTOR_RAD = math.tau / OPPONENT_SECTORS
# Gains of the filter on the gap; more follows braking sooner, and the sensor's noise too.
_GAP_GAIN = 0.2
_SPEED_GAIN = 0.02
_DRIFT_GAIN = 0.08  # the same across the road
_FASTEST_DRIFT_MPS = 15.0  # more is a jump from one sector to the next
_STANDING_MPS, _STANDING_S, _START_S = 4.0, 0.1, 2.0
_TO_MID_SECTOR = 0.02


class Rival(Record):
    sightings: int  # 0 for an empty slot
    unseen_s: float
    gap_m: float  # ahead of us, along the centre line
    offset_m: float
    speed_mps: float  # along the centre line
    drift_mps: float  # across the road, to the left
    slow_s: float
    standing: bool
    side: float  # on which we mean to pass it, if it is standing: +1 is its left


class Arc(NamedTuple):
    """Where a sighted car can be: the gap and offset at each side of its sector."""

    first_gap_m: float
    first_m: float
    last_gap_m: float
    last_m: float


@compiled
def _in_road_terms(
    routes: Table, distance_m: float, offset_m: float, bearing_rad: float, range_m: float
) -> tuple[float, float]:
    """The gap and offset of a point that lies `bearing_rad` left of the road's direction."""
    ahead_m, left_m = range_m * math.cos(bearing_rad), offset_m + range_m * math.sin(bearing_rad)
    spacing_m = math.copysign(routes[OWN, 1].distance_m, ahead_m)
    gap_m = 0.0
    while ahead_m / spacing_m > 1.0 and abs(gap_m) < 2 * SENSOR_RANGE_M:
        station: Station = routes[OWN, locate(routes, distance_m + gap_m + spacing_m / 2)[0]]
        turn_rad = station.road_curvature_per_m * spacing_m
        ahead_m, left_m = ahead_m - spacing_m, left_m - spacing_m * turn_rad / 2
        cos, sin = math.cos(turn_rad), math.sin(turn_rad)
        ahead_m, left_m = ahead_m * cos + left_m * sin, left_m * cos - ahead_m * sin
        gap_m += spacing_m
    return gap_m + ahead_m, left_m


@compiled
def _nearest_in(arc: Arc, rival: Rival) -> float:
    """The share of the way across a sector that is nearest to where a car should be."""
    along_m, across_m = arc.last_gap_m - arc.first_gap_m, arc.last_m - arc.first_m
    towards = (rival.gap_m - arc.first_gap_m) * along_m + (rival.offset_m - arc.first_m) * across_m
    return clamp(towards / (along_m**2 + across_m**2 + 1e-9), 0.0, 1.0)


@compiled
def _part_of(arc: Arc, share: float) -> tuple[float, float]:
    return blend(arc.first_gap_m, arc.last_gap_m, share), blend(arc.first_m, arc.last_m, share)


@compiled
def _slot_for(rivals: Table, arc: Arc, range_m: float) -> int:
    """The known car that this sighting is, or else an empty slot, or else -1."""
    best, least_m, empty = -1, 2.5 + 0.1 * range_m, -1
    for index in range(len(rivals)):
        rival: Rival = rivals[index]
        if rival.sightings == 0:
            empty = index
        elif rival.unseen_s > 0.0:
            gap_m, offset_m = _part_of(arc, _nearest_in(arc, rival))
            miss_m = math.hypot(rival.gap_m - gap_m, rival.offset_m - offset_m)
            if miss_m < least_m:
                best, least_m = index, miss_m
    return best if best >= 0 else empty


@compiled
def _on_the_road(arc: Arc, edge_m: float) -> Arc:
    """Far away, a sector is wider than the road; a car is most likely on the part that is road."""
    low_m, high_m = min(arc.first_m, arc.last_m), max(arc.first_m, arc.last_m)
    if not (low_m < edge_m - 1.0 and high_m > 1.0 - edge_m and high_m > low_m):
        return arc
    across_m = arc.last_m - arc.first_m
    first = _part_of(arc, (clamp(arc.first_m, -edge_m, edge_m) - arc.first_m) / across_m)
    last = _part_of(arc, (clamp(arc.last_m, -edge_m, edge_m) - arc.first_m) / across_m)
    return Arc(first[0], first[1], last[0], last[1])


@compiled
def _sight(sensors: Sensors, motion: Motion, routes: Table, sector: int, rivals: Table) -> None:
    range_m = sensors.opponents_m[sector]
    bearing_rad = math.pi - sector * _SECTOR_RAD - sensors.angle_rad
    place = (routes, sensors.distance_m, motion.offset_m)
    first_gap_m, first_m = _in_road_terms(*place, bearing_rad, range_m)
    last_gap_m, last_m = _in_road_terms(*place, bearing_rad - _SECTOR_RAD, range_m)
    if min(abs(first_m), abs(last_m)) > motion.half_width_m + 4.0 and first_m * last_m > 0.0:
        return  # in the run-off, or on another part of the track
    arc = _on_the_road(Arc(first_gap_m, first_m, last_gap_m, last_m), motion.half_width_m)
    slot = _slot_for(rivals, arc, range_m)
    if slot < 0:
        return
    rival: Rival = rivals[slot]
    # The car is somewhere across the sector: most likely where it was expected.
    share = blend(_nearest_in(arc, rival), 0.5, _TO_MID_SECTOR) if rival.sightings > 0 else 0.5
    gap_m, offset_m = _part_of(arc, share)
    rival.sightings += 1
    count = rival.sightings
    if count == 1:
        rival.gap_m, rival.speed_mps = gap_m, max(sensors.speed_mps, 0.0)
        rival.offset_m = offset_m
        rival.slow_s = rival.side = rival.drift_mps = 0.0
    # A least-squares line through the first sightings, and then fixed gains.
    surprise_m = gap_m - rival.gap_m
    rival.gap_m += surprise_m * max(2 * (2 * count - 1) / (count * (count + 1)), _GAP_GAIN)
    speed_gain = max(6 / (max(count, 8) * (max(count, 8) + 1)), _SPEED_GAIN)
    rival.speed_mps = clamp(
        rival.speed_mps + surprise_m * speed_gain / motion.elapsed_s, 0.0, 100.0
    )
    drift_mps = (offset_m - rival.offset_m) / max(rival.unseen_s, motion.elapsed_s)
    drift_mps = clamp(drift_mps, -_FASTEST_DRIFT_MPS, _FASTEST_DRIFT_MPS)
    rival.drift_mps = blend(rival.drift_mps, drift_mps, _DRIFT_GAIN)
    rival.offset_m, rival.unseen_s = offset_m, 0.0


@compiled
def progress_mps(sensors: Sensors, motion: Motion, station: Station) -> float:
    """Our own speed along the centre line."""
    cos, sin = math.cos(sensors.angle_rad), math.sin(sensors.angle_rad)
    along_mps = sensors.speed_mps * cos + sensors.lateral_speed_mps * sin
    return along_mps / max(1.0 - station.road_curvature_per_m * motion.offset_m, 0.3)


@compiled
def watch_rivals(
    sensors: Sensors, motion: Motion, routes: Table, station: Station, rivals: Table
) -> bool:
    """Bring `rivals` up to date; return whether there are any."""
    anyone = False
    for index in range(len(rivals)):
        rival: Rival = rivals[index]
        if rival.sightings > 0:
            anyone = True
            if sensors.lap_time_s > 0.0:
                own_mps = progress_mps(sensors, motion, station)
                rival.gap_m += (rival.speed_mps - own_mps) * motion.elapsed_s
            rival.unseen_s += motion.elapsed_s
            if rival.unseen_s > _FORGET_S:
                rival.sightings = 0
            # On the grid, everybody stands.
            started = sensors.lap_time_s > _START_S or sensors.last_lap_time_s > 0.0
            slow_mps = _STANDING_MPS * (2 if rival.standing else 1)
            slow = started and rival.speed_mps < slow_mps
            rival.slow_s = rival.slow_s + motion.elapsed_s if slow else 0.0
            rival.standing = rival.sightings > 0 and rival.slow_s > _STANDING_S
    watched_m = _WATCHED_SHARE * sensor_range_m(sensors)
    for sector in range(OPPONENT_SECTORS):
        if 0.0 < sensors.opponents_m[sector] < watched_m:
            _sight(sensors, motion, routes, sector, rivals)
            anyone = True
    return anyone
