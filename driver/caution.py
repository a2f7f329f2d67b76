"""The margin: how far to give up the Plan's line and speeds for the safe ones, from 0 to 1."""

import math

from .car import Car
from .compiled import compiled
from .maths import blend, clamp
from .motion import Memory, Motion
from .route import WALL_CLEARANCE_M, Station
from .settings import Settings
from .ticks import TICK_S, Sensors

# Each lesson adds to the margin, once per pause, and is forgotten slowly.
_STRAY_LESSON = 0.08
_OFF_ROAD_LESSON = 0.2
_DAMAGE_LESSON = 0.1
_LESSON_PAUSE_S = 1.5
_FORGETTING_PER_S = 0.0001
_MOST_LEARNED = 0.7
# Straying, or a knock from another car, hardly shows that the Plan is too fast. More would slow a
# long race for little.
_MOST_FOR_HINTS = 0.15
_STRAY_M = 0.5  # from where the car drove in practice, towards the nearer edge
_NEAR_EDGE_M = 1.0  # further in, straying does no harm
_AT_EDGE = 0.995  # track position
# Damage in one tick that is no sign of a mistake. A jump does the same on every lap.
_SCRAPE_DAMAGE = 20.0
_LANDING_DAMAGE = 150.0
_REBOUND_M = 0.2  # from a wall, by the time that the damage is reported
_TRAFFIC_MARGIN = 0.15
_MARGIN_PER_MISSED_SHARE = 1.0
_MOST_FOR_NETWORK = 0.3
_NETWORK_MEMORY_TICKS = 500.0
_CHANGE_PER_S = 0.25  # any faster, and the moving line would unsettle the car


@compiled
def _has_strayed(sensors: Sensors, motion: Motion, station: Station, memory: Memory) -> bool:
    if abs(sensors.track_position) > _AT_EDGE:
        return True
    if abs(memory.shift_m) > 0.1 or memory.lane != 0.0:
        return False
    # Without practice `driven_m` is NaN, and nothing counts as straying.
    return (
        abs(motion.offset_m) - max(abs(station.driven_m), motion.half_width_m - _NEAR_EDGE_M)
        > _STRAY_M
    )


@compiled
def _harmless_damage(
    sensors: Sensors, motion: Motion, station: Station, in_traffic: bool, car: Car
) -> float:
    swung_m = car.length_m / 2 * abs(math.sin(sensors.angle_rad))
    reach_m = abs(motion.offset_m) + swung_m + _REBOUND_M
    limit_m = station.leftmost_m if motion.offset_m > 0.0 else -station.rightmost_m
    if reach_m > limit_m + WALL_CLEARANCE_M:
        return 0.0  # the lightest touch of a wall spoils a lap
    at_edge = reach_m + car.width_m / 2 > motion.half_width_m
    return _SCRAPE_DAMAGE if in_traffic or at_edge else _LANDING_DAMAGE


@compiled
def update_margin(
    sensors: Sensors,
    motion: Motion,
    station: Station,
    in_traffic: bool,
    car: Car,
    settings: Settings,
    memory: Memory,
) -> None:
    memory.lesson_pause_s -= motion.elapsed_s
    knock = sensors.damage - memory.damage if memory.started else 0.0
    damaged = knock > 0.0 and knock > _harmless_damage(sensors, motion, station, in_traffic, car)
    memory.damage = sensors.damage
    if memory.lesson_pause_s <= 0.0 and sensors.lap_time_s > 0.0:
        strayed = not in_traffic and _has_strayed(sensors, motion, station, memory)
        most_learned = _MOST_LEARNED if damaged and not in_traffic else _MOST_FOR_HINTS
        if (damaged or strayed) and memory.learned_margin < most_learned:
            memory.learned_margin += _DAMAGE_LESSON if damaged else _STRAY_LESSON
            memory.lesson_pause_s = _LESSON_PAUSE_S
    off_road = abs(sensors.track_position) > 1.0
    if off_road and not (memory.off_road or in_traffic) and memory.started:
        memory.learned_margin += _OFF_ROAD_LESSON
    memory.off_road = off_road
    forgotten = _FORGETTING_PER_S * motion.elapsed_s
    memory.learned_margin = clamp(memory.learned_margin - forgotten, 0.0, _MOST_LEARNED)

    # The gap where the countdown ends is no fault of the network's.
    missed = round(motion.elapsed_s / TICK_S) - 1 if sensors.lap_time_s > 3 * TICK_S else 0
    memory.missed_share = blend(memory.missed_share, missed, 1 / _NETWORK_MEMORY_TICKS)
    network = min(_MARGIN_PER_MISSED_SHARE * memory.missed_share, _MOST_FOR_NETWORK)

    wanted = settings.margin + memory.learned_margin + network + _TRAFFIC_MARGIN * in_traffic
    most = _CHANGE_PER_S * motion.elapsed_s if memory.started else 1.0
    memory.margin += clamp(min(wanted, 1.0) - memory.margin, -most, most)
