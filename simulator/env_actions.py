"""The environment's actions, a lateral and a forward number from -1 to 1, as a car's controls."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..driver.car import Car
from ..driver.compiled import compiled
from ..driver.errors import GhostlapError, unknown_name
from ..driver.gearbox import clutch, forward_gear
from ..driver.lanes import OWN, point_at
from ..driver.line import stations_m
from ..driver.maths import clamp, single
from ..driver.messages import NO_FOCUS_DEG
from ..driver.motion import Memory, observe
from ..driver.pedals import pedals
from ..driver.pilot import Pilot, new_pilot
from ..driver.plan import Plan
from ..driver.records import Table
from ..driver.route import Station, locate
from ..driver.settings import Settings
from ..driver.steering import steer
from ..driver.target import Target
from ..driver.ticks import Tick
from ..driver.track import Track
from .env_observations import Singles

PEDALS, TARGETS = "pedals", "targets"
TOP_TARGET_MPS = 100.0
# How far the car's position trails its target. Shorter follows more closely, but weaves.
POSITION_LAG_S = 0.35


def uses_targets(actions: str) -> bool:
    if actions not in (PEDALS, TARGETS):
        raise unknown_name("kind of actions", str(actions), (PEDALS, TARGETS))
    return actions == TARGETS


def checked_action(action: Any) -> tuple[float, float]:
    try:
        lateral, forward = action if type(action) is list else np.asarray(action).tolist()
        if math.isfinite(lateral) and math.isfinite(forward):
            return lateral, forward
    except (TypeError, ValueError):
        pass
    shown = " ".join(repr(action).split())
    raise GhostlapError(f"cannot act on {shown:.80}; give two finite numbers from -1 to 1")


def _as_actions(lateral: ArrayLike, forward: ArrayLike) -> Singles:
    return np.asarray(np.stack([lateral, forward], axis=-1).clip(-1, 1), np.float32)


def pedal_actions(ticks: Table) -> Singles:
    """The actions that work the controls as on these ticks."""
    return _as_actions(ticks["steer"], ticks["accel"] - ticks["brake"])


def target_actions(track_position: ArrayLike, speed_mps: ArrayLike) -> Singles:
    """The actions that ask for these targets."""
    return _as_actions(track_position, 2 * np.asarray(speed_mps) / TOP_TARGET_MPS - 1)


def centre_line_pilot(track: Track, car: str) -> Pilot:
    """The controllers' view of the road, from which targets are measured."""
    zeros = np.zeros(len(stations_m(track)))
    plan = Plan(
        track, car, zeros + TOP_TARGET_MPS, zeros, {"offset_gain_per_s": 1 / POSITION_LAG_S}
    )
    return new_pilot(plan, last_route=OWN)


@compiled
def _follow_targets(track_position: float, speed_mps: float, pilot: Pilot, tick: Tick) -> None:
    car: Car = pilot.car[0]
    settings: Settings = pilot.settings[0]
    memory: Memory = pilot.memory[0]
    routes = pilot.routes
    motion = observe(tick, pilot.segments, car, memory)
    memory.started = True
    station: Station = routes[OWN, locate(routes, tick.distance_m)[0]]
    ahead = point_at(routes, tick.distance_m + tick.speed_mps * settings.preview_s, 0.0, 0.0)
    # A turn is tighter on its inside; the floor is for a car that is far off the road.
    radius_share = max(1.0 - ahead.curvature_per_m * motion.offset_m, 0.1)
    target = Target(
        track_position * motion.half_width_m,
        point_at(routes, tick.distance_m, 0.0, 0.0).heading_rad,
        ahead.curvature_per_m / radius_share,
        (speed_mps - tick.speed_mps) / settings.speed_preview_s,
    )
    tick.steer = steer(tick.speed_mps, motion, target, station, car, settings)
    tick.accel, tick.brake = pedals(target.accel_mps2, tick, motion, station, car, settings, memory)


@compiled
def work_controls(lateral: float, forward: float, targets: bool, pilot: Pilot, tick: Tick) -> None:
    """Fill in the tick's Action."""
    lateral, forward = clamp(lateral, -1.0, 1.0), clamp(forward, -1.0, 1.0)
    if targets:
        _follow_targets(lateral, (forward + 1.0) / 2 * TOP_TARGET_MPS, pilot, tick)
    else:
        tick.steer, tick.accel, tick.brake = lateral, max(forward, 0.0), max(-forward, 0.0)
    car: Car = pilot.car[0]
    settings: Settings = pilot.settings[0]
    gear = forward_gear(tick, car, settings.shift_up, settings.shift_down)
    tick.gear_request, tick.clutch = gear, single(clutch(tick.speed_mps, gear, car))
    tick.steer, tick.accel, tick.brake = single(tick.steer), single(tick.accel), single(tick.brake)
    tick.focus_deg, tick.meta = NO_FOCUS_DEG, 0
