"""The one function from sensors and a Plan to an Action, for UDP and hosted races alike."""

import math
from typing import NamedTuple

from .car import Car
from .cardamone import published_pedals, published_steer
from .caution import update_margin
from .compiled import compiled
from .errors import GhostlapError
from .gearbox import clutch, forward_gear
from .grip import NO_LIMIT_MPS
from .lanes import OWN, RIGHT, all_routes
from .maths import single
from .messages import NO_FOCUS_DEG
from .motion import Memory, observe
from .obstacles import avoid_obstacles
from .pedals import pedals
from .plan import CONTROLLERS_VERSION, Plan
from .records import Table
from .recovery import RACING, choose_manoeuvre, shunt
from .rivals import MOST_RIVALS, Rival, watch_rivals
from .route import Station, locate
from .settings import Settings, settings_table
from .steering import steer
from .stock import stock_car
from .target import aim, rejoin_line
from .ticks import Action, Sensors
from .traffic import choose_lane, following_limit_mps, rival_is_coming, rival_is_near

# For a Plan that was practised with other controllers than these.
_OUTDATED_MARGIN = 0.3


class Pilot(NamedTuple):
    """What `drive` needs for one race. `car`, `settings` and `memory` have one row."""

    segments: Table
    routes: Table
    car: Table
    settings: Table
    memory: Table
    rivals: Table


def check_margin(margin: float) -> None:
    if not 0 <= margin <= 1:
        raise GhostlapError(f"a margin of {margin} is out of range; choose 0 (fastest) to 1")


def new_pilot(plan: Plan, margin: float = 0.0, *, last_route: int = RIGHT) -> Pilot:
    """`margin`, from 0 to 1, trades pace for safety.

    A pilot is made sooner with a `last_route` of SAFE, which leaves it no lane to overtake in, or
    of OWN, which also leaves it no margin to raise.
    """
    check_margin(margin)
    settings = settings_table(plan.settings)
    outdated = plan.practised is not None and plan.practised.controllers != CONTROLLERS_VERSION
    settings["margin"] += margin + outdated * _OUTDATED_MARGIN
    routes = all_routes(plan, OWN if settings[0].published_only else last_route)
    if plan.practised is not None:
        routes["driven_m"][OWN, :-1] = plan.practised.driven_m
    car = stock_car(plan.car)
    return Pilot(
        plan.track.segments, routes, car, settings, Memory.table(), Rival.table(MOST_RIVALS)
    )


@compiled
def drive(sensors: Sensors, pilot: Pilot, action: Action) -> None:
    car: Car = pilot.car[0]
    settings: Settings = pilot.settings[0]
    memory: Memory = pilot.memory[0]
    routes, rivals = pilot.routes, pilot.rivals
    motion = observe(sensors, pilot.segments, car, memory)
    station: Station = routes[OWN, locate(routes, sensors.distance_m)[0]]
    limit_mps, in_traffic, yielding = NO_LIMIT_MPS, False, False
    memory.wanted_lane, memory.swerve_m, memory.obstructed = 0.0, math.nan, False
    if not settings.published_only and watch_rivals(sensors, motion, routes, station, rivals):
        choose_lane(sensors, motion, routes, rivals, car, memory)
        limit_mps = following_limit_mps(sensors, motion, routes, station, rivals, car, memory)
        limit_mps = min(limit_mps, avoid_obstacles(sensors, motion, routes, rivals, car, memory))
        in_traffic, yielding = rival_is_near(rivals), rival_is_coming(rivals)
    update_margin(sensors, motion, station, in_traffic, car, settings, memory)
    choose_manoeuvre(sensors, motion, yielding, settings, memory)
    if memory.manoeuvre != RACING or not memory.started:
        rejoin_line(sensors, motion, routes, memory)
    memory.started = True

    gear = forward_gear(sensors, car, settings.shift_up, settings.shift_down)
    action.gear_request, action.clutch = gear, clutch(sensors.speed_mps, gear, car)
    action.focus_deg, action.meta = NO_FOCUS_DEG, 0
    if memory.manoeuvre != RACING:
        shunt(sensors, motion, car, settings, memory, action)
    elif settings.published_only:
        offset_error_m = station.offset_m - motion.offset_m
        action.steer = published_steer(sensors.angle_rad, offset_error_m, car.steer_lock_rad)
        action.accel, action.brake = published_pedals(sensors.speed_mps, station.speed_mps)
    else:
        target = aim(sensors, motion, routes, station, limit_mps, settings, memory)
        action.steer = steer(sensors.speed_mps, motion, target, station, car, settings)
        action.accel, action.brake = pedals(
            target.accel_mps2, sensors, motion, station, car, settings, memory
        )
    # Rounded here to TORCS's floats, nine digits on the wire lose nothing more.
    action.steer, action.clutch = single(action.steer), single(action.clutch)
    action.accel, action.brake = single(action.accel), single(action.brake)


@compiled
def drive_tick(
    tick: Table,
    segments: Table,
    routes: Table,
    car: Table,
    settings: Table,
    memory: Table,
    rivals: Table,
) -> None:
    """`drive` for a table of one Tick, as `drive_tick(tick, *pilot)`: the quick way from Python."""
    drive(tick[0], Pilot(segments, routes, car, settings, memory, rivals), tick[0])
