"""The one function from sensors and a Plan to an Action, for UDP and hosted races alike."""

from typing import NamedTuple

from .car import Car
from .cardamone import published_pedals, published_steer
from .compiled import compiled
from .gearbox import clutch, forward_gear
from .maths import single
from .messages import NO_FOCUS_DEG
from .motion import Memory, observe
from .pedals import pedals
from .plan import Plan
from .records import Table
from .recovery import RACING, choose_manoeuvre, shunt
from .route import Station, locate
from .settings import Settings, settings_table
from .steering import steer
from .stock import stock_car
from .target import aim, rejoin_line
from .ticks import Action, Sensors


class Pilot(NamedTuple):
    """What `drive` needs for one race. The last three are tables of one row."""

    segments: Table
    route: Table
    car: Table
    settings: Table
    memory: Table


def new_pilot(plan: Plan) -> Pilot:
    settings = settings_table(plan.settings)
    return Pilot(plan.track.segments, plan.route(), stock_car(plan.car), settings, Memory.table())


@compiled
def drive(sensors: Sensors, pilot: Pilot, action: Action) -> None:
    car: Car = pilot.car[0]
    settings: Settings = pilot.settings[0]
    memory: Memory = pilot.memory[0]
    motion = observe(sensors, pilot.segments, car, memory)
    station: Station = pilot.route[locate(pilot.route, sensors.distance_m)[0]]
    choose_manoeuvre(sensors, motion, settings, memory)
    if memory.manoeuvre != RACING or not memory.started:
        rejoin_line(sensors, motion, pilot.route, memory)
    memory.started = True

    gear = forward_gear(sensors, car)
    action.gear_request, action.clutch = gear, clutch(sensors.speed_mps, gear, car)
    action.focus_deg, action.meta = NO_FOCUS_DEG, 0
    if memory.manoeuvre != RACING:
        shunt(sensors, motion, car, settings, memory, action)
    elif settings.published_only:
        offset_error_m = station.offset_m - motion.offset_m
        action.steer = published_steer(sensors.angle_rad, offset_error_m, car.steer_lock_rad)
        action.accel, action.brake = published_pedals(sensors.speed_mps, station.speed_mps)
    else:
        target = aim(sensors, motion, pilot.route, settings, memory)
        action.steer = steer(sensors.speed_mps, motion, target, station, car, settings)
        action.accel, action.brake = pedals(
            target.accel_mps2, sensors, motion, station, car, settings, memory
        )
    # Rounded here to TORCS's floats, nine digits on the wire lose nothing more.
    action.steer, action.clutch = single(action.steer), single(action.clutch)
    action.accel, action.brake = single(action.accel), single(action.brake)


@compiled
def drive_tick(
    tick: Table, segments: Table, route: Table, car: Table, settings: Table, memory: Table
) -> None:
    """`drive` for a table of one Tick, as `drive_tick(tick, *pilot)`: the quick way from Python."""
    drive(tick[0], Pilot(segments, route, car, settings, memory), tick[0])
