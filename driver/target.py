"""What to aim for on this tick: the line, shifted sideways where the car is not yet on it."""

import math
from typing import NamedTuple

from .compiled import compiled
from .lanes import OWN, point_at
from .maths import blend, clamp
from .motion import CRAWL_MPS, Memory, Motion
from .records import Table
from .route import Station, locate
from .settings import Settings
from .ticks import Sensors

# How briskly a shift dies away, and a lane is changed; more takes grip from cornering.
_SHIFT_RATE_PER_S = 1.0
_HURRIED_SHIFT_RATE_PER_S = 3.0
_LANE_RATE_PER_S = 2.0
_FULL_RATE_MPS = 15.0
_LANE_PREVIEW_S = 0.8
_SWERVE_URGENCY = 1.7
# Running wide takes this much from the acceleration before the brakes come on, and at most this.
_FULL_THROTTLE_MPS2 = 8.0
_HARDEST_SLOWING_MPS2 = 7.0
_CLEAR_TURN_MPS2 = 5.0
_NO_SLOWING_MPS = 10.0


class Target(NamedTuple):
    offset_m: float
    heading_rad: float
    curvature_per_m: float  # a little way ahead
    accel_mps2: float


@compiled
def rejoin_line(sensors: Sensors, motion: Motion, routes: Table, memory: Memory) -> None:
    """Take the car's place as the target, to merge from there: on the grid, or after a spin."""
    line = point_at(routes, sensors.distance_m, memory.margin, memory.lane)
    memory.shift_m, memory.shift_mps = motion.offset_m - line.offset_m, 0.0


@compiled
def _pull(error: float, rate_of_change: float, rate_per_s: float) -> float:
    """The acceleration of a critically damped spring."""
    return rate_per_s**2 * error - 2 * rate_per_s * rate_of_change


@compiled
def _shift_rate_per_s(sensors: Sensors, routes: Table, memory: Memory) -> float:
    """Brisker where the line is about to sweep to the edge that the car is shifted towards."""
    if abs(memory.shift_m) > 0.05:
        for later_s in (0.4, 0.8, 1.3, 2.0):
            distance_m = sensors.distance_m + max(sensors.speed_mps, _FULL_RATE_MPS) * later_s
            station: Station = routes[OWN, locate(routes, distance_m)[0]]
            offset_m = point_at(routes, distance_m, memory.margin, memory.lane).offset_m
            limit_m = station.leftmost_m if memory.shift_m > 0.0 else station.rightmost_m
            if (offset_m + memory.shift_m - limit_m) * memory.shift_m > 0.0:
                return min(_SHIFT_RATE_PER_S + 2.0 / later_s, _HURRIED_SHIFT_RATE_PER_S)
    return _SHIFT_RATE_PER_S


@compiled
def _drift(sensors: Sensors, motion: Motion, routes: Table, memory: Memory) -> tuple[float, float]:
    """Move the shift and the lane on; return the sideways speed and acceleration that this asks."""
    briskness = clamp(sensors.speed_mps / _FULL_RATE_MPS, 0.0, 1.0)
    shift_rate_per_s = _shift_rate_per_s(sensors, routes, memory) * briskness
    sideways_mps2 = _pull(-memory.shift_m, memory.shift_mps, shift_rate_per_s)
    memory.shift_mps += sideways_mps2 * motion.elapsed_s
    memory.shift_m += memory.shift_mps * motion.elapsed_s
    if memory.lane == 0.0 and memory.wanted_lane == 0.0:
        return memory.shift_mps, sideways_mps2
    side = math.copysign(1.0, memory.lane + memory.lane_per_s * motion.elapsed_s)
    own = point_at(routes, sensors.distance_m, memory.margin, 0.0)
    lane_m = abs(point_at(routes, sensors.distance_m, memory.margin, side).offset_m - own.offset_m)
    # A lane that is far away takes longer to reach.
    rate_per_s = _LANE_RATE_PER_S * math.sqrt(briskness / max(lane_m / 2.5, 1.0))
    lane_per_s2 = _pull(memory.wanted_lane - memory.lane, memory.lane_per_s, rate_per_s)
    memory.lane_per_s += lane_per_s2 * motion.elapsed_s
    memory.lane = clamp(memory.lane + memory.lane_per_s * motion.elapsed_s, -1.0, 1.0)
    if memory.wanted_lane == 0.0 and abs(memory.lane) + abs(memory.lane_per_s) < 0.002:
        memory.lane = memory.lane_per_s = 0.0
    return memory.shift_mps + lane_m * memory.lane_per_s, sideways_mps2 + lane_m * lane_per_s2


@compiled
def _wanted_speed_mps(
    distance_m: float, progress_mps: float, routes: Table, settings: Settings, memory: Memory
) -> float:
    margin, lane = memory.margin, memory.lane
    ahead_m = distance_m + progress_mps * settings.speed_preview_s
    wanted_mps = point_at(routes, ahead_m, margin, lane).speed_mps
    if wanted_mps >= point_at(routes, distance_m, margin, lane).speed_mps:
        later_m = ahead_m + progress_mps * settings.eagerness_s
        wanted_mps = max(wanted_mps, point_at(routes, later_m, margin, lane).speed_mps)
    if memory.wanted_lane != lane:
        coming = clamp(lane + memory.lane_per_s * _LANE_PREVIEW_S, -1.0, 1.0)
        wanted_mps = min(wanted_mps, point_at(routes, ahead_m, margin, coming).speed_mps)
    return wanted_mps


@compiled
def _swerve(
    sensors: Sensors,
    motion: Motion,
    routes: Table,
    station: Station,
    limit_mps: float,
    settings: Settings,
    memory: Memory,
) -> Target:
    """Leave the line for a fixed offset, from which the car will merge again."""
    rejoin_line(sensors, motion, routes, memory)
    speed_mps = max(sensors.speed_mps, CRAWL_MPS)
    ahead_m = sensors.distance_m + speed_mps * _LANE_PREVIEW_S
    side = math.copysign(1.0, memory.swerve_m)
    for distance_m in (sensors.distance_m, ahead_m):
        limit_mps = min(limit_mps, point_at(routes, distance_m, 1.0, side).speed_mps)
    road_per_m = station.road_curvature_per_m
    # The steering closes on an offset gently; near an obstacle it has to be asked for more.
    wanted_m = blend(motion.offset_m, memory.swerve_m, _SWERVE_URGENCY)
    return Target(
        wanted_m,
        motion.heading_rad + sensors.angle_rad,
        road_per_m / max(1.0 - road_per_m * motion.offset_m, 0.3),
        (limit_mps - sensors.speed_mps) / settings.speed_preview_s,
    )


@compiled
def aim(
    sensors: Sensors,
    motion: Motion,
    routes: Table,
    station: Station,
    limit_mps: float,
    settings: Settings,
    memory: Memory,
) -> Target:
    """`limit_mps` is the speed that traffic allows."""
    speed_mps = max(sensors.speed_mps, CRAWL_MPS)
    progress_mps = speed_mps * routes[OWN, 1].distance_m / station.step_m
    sideways_mps, sideways_mps2 = _drift(sensors, motion, routes, memory)
    line = point_at(routes, sensors.distance_m, memory.margin, memory.lane)
    if not math.isnan(memory.swerve_m):
        return _swerve(sensors, motion, routes, station, limit_mps, settings, memory)
    memory.shift_m = clamp(
        memory.shift_m,
        min(station.rightmost_m - line.offset_m, 0.0),
        max(station.leftmost_m - line.offset_m, 0.0),
    )
    offset_m = line.offset_m + memory.shift_m
    heading_rad = line.heading_rad + math.atan(sideways_mps / speed_mps)
    ahead_m = sensors.distance_m + progress_mps * settings.preview_s
    curvature_per_m = point_at(routes, ahead_m, memory.margin, memory.lane).curvature_per_m
    curvature_per_m += sideways_mps2 / speed_mps**2

    wanted_mps = _wanted_speed_mps(sensors.distance_m, progress_mps, routes, settings, memory)
    accel_mps2 = (min(wanted_mps, limit_mps) - sensors.speed_mps) / settings.speed_preview_s
    drift_mps = speed_mps * math.sin(motion.heading_rad + motion.slide_rad - heading_rad)
    astray_m = motion.offset_m - offset_m + drift_mps * settings.wide_preview_s
    # Slowing helps only where the car runs wide of a turn.
    turning = clamp(curvature_per_m * speed_mps**2 / _CLEAR_TURN_MPS2, -1.0, 1.0)
    wide_m = -astray_m * turning - settings.wide_m
    if wide_m > 0.0 and speed_mps > _NO_SLOWING_MPS:
        eased_mps2 = min(accel_mps2, _FULL_THROTTLE_MPS2) - settings.wide_slowing_per_s2 * wide_m
        accel_mps2 = min(accel_mps2, max(eased_mps2, -_HARDEST_SLOWING_MPS2))
    return Target(offset_m, heading_rad, curvature_per_m, accel_mps2)
