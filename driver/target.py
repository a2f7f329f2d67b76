"""What to aim for on this tick: the Plan's line, shifted sideways where the car is not on it."""

import math
from typing import NamedTuple

from .compiled import compiled
from .maths import blend, clamp
from .motion import CRAWL_MPS, Memory, Motion
from .records import Table
from .route import Station, curvature_at, locate, speed_at
from .settings import Settings
from .ticks import Sensors

# A shift dies away at this rate; faster takes more grip from cornering.
_SHIFT_RATE_PER_S = 1.0
_FULL_RATE_MPS = 25.0
# Running wider than this is no longer ordinary tracking error.
_WIDE_M = 0.3
_WIDE_PREVIEW_S = 0.4
_MOST_SLOWING = 0.4


class Target(NamedTuple):
    offset_m: float
    heading_rad: float
    curvature_per_m: float  # a little way ahead
    accel_mps2: float


@compiled
def rejoin_line(sensors: Sensors, motion: Motion, route: Table, memory: Memory) -> None:
    """Take the car's place as the target, to merge from there: on the grid, or after a spin."""
    memory.shift_m = motion.offset_m - route[locate(route, sensors.distance_m)[0]].offset_m
    memory.shift_mps = 0.0


@compiled
def _ease_shift(memory: Memory, wanted_m: float, speed_mps: float, elapsed_s: float) -> float:
    """Move the shift as a critically damped spring; return its acceleration."""
    rate_per_s = _SHIFT_RATE_PER_S * clamp(speed_mps / _FULL_RATE_MPS, 0.0, 1.0)
    pull_mps2 = rate_per_s**2 * (wanted_m - memory.shift_m) - 2 * rate_per_s * memory.shift_mps
    memory.shift_mps += pull_mps2 * elapsed_s
    memory.shift_m += memory.shift_mps * elapsed_s
    return pull_mps2


@compiled
def aim(
    sensors: Sensors, motion: Motion, route: Table, settings: Settings, memory: Memory
) -> Target:
    index, share = locate(route, sensors.distance_m)
    here: Station = route[index]
    following: Station = route[index + 1]
    speed_mps = max(sensors.speed_mps, CRAWL_MPS)
    progress_mps = speed_mps * route[1].distance_m / here.step_m

    line_m = blend(here.offset_m, following.offset_m, share)
    shift_mps2 = _ease_shift(memory, 0.0, sensors.speed_mps, motion.elapsed_s)
    memory.shift_m = clamp(
        memory.shift_m, here.rightmost_m - here.offset_m, here.leftmost_m - here.offset_m
    )
    offset_m = line_m + memory.shift_m
    heading_rad = blend(here.heading_rad, following.heading_rad, share)
    heading_rad += math.atan(memory.shift_mps / speed_mps)
    curvature_per_m = curvature_at(route, sensors.distance_m + progress_mps * settings.preview_s)
    curvature_per_m += shift_mps2 / speed_mps**2

    ahead_m = sensors.distance_m + progress_mps * settings.speed_preview_s
    wanted_mps = speed_at(route, ahead_m)
    if wanted_mps >= speed_at(route, sensors.distance_m):
        wanted_mps = max(wanted_mps, speed_at(route, ahead_m + progress_mps * settings.eagerness_s))
    drift_mps = speed_mps * math.sin(motion.heading_rad + motion.slide_rad - heading_rad)
    astray_m = motion.offset_m - offset_m + drift_mps * _WIDE_PREVIEW_S
    # Slowing helps only where the car runs wide of a turn.
    turning = clamp(curvature_per_m * speed_mps**2 / 5.0, -1.0, 1.0)
    wide_m = max(-astray_m * turning - _WIDE_M, 0.0)
    wanted_mps *= 1.0 - min(settings.wide_slowing_per_m * wide_m, _MOST_SLOWING)
    accel_mps2 = (wanted_mps - sensors.speed_mps) / settings.speed_preview_s
    return Target(offset_m, heading_rad, curvature_per_m, accel_mps2)
