"""The point-mass model that practice starts from: what the car can do at each station."""

import math

import numpy as np

from ..driver.car import Car, axle_grip_mps2, engine_turn_per_m
from ..driver.compiled import compiled, compiled_making_arrays
from ..driver.gearbox import pull_n
from ..driver.grip import cornering_mps2, resistance_mps2, road_grip_mps2, straight_braking_mps2
from ..driver.records import Floats, Record, Table
from ..driver.route import Station

# The wheels and gears have to be spun up too, and the tyres slip and roll.
_PULL_EFFICIENCY = 0.89
# Accelerating moves weight onto the rear wheels.
_TRACTION_BONUS = 1.15


class Limits(Record):
    """In m/s^2, at a station and a speed."""

    cornering: float
    braking: float
    engine: float
    traction: float  # that the driven wheels can pass on, in a straight line
    driven_cornering: float  # that they could corner with, if not pulling
    resistance: float


@compiled
def _engine_mps2(car: Car, speed_mps: float) -> float:
    gear = car.gear_count
    while gear > 1 and speed_mps * engine_turn_per_m(car, gear - 1) < car.limiter_radps:
        gear -= 1
    return _PULL_EFFICIENCY * pull_n(car, gear, speed_mps) / (car.mass_kg + car.start_fuel_l)


@compiled
def _fill(station: Station, car: Car, speed_mps: float, limits: Limits) -> None:
    axle = 0 if car.drive_share[0] > car.drive_share[1] else 1
    driven_mps2 = station.friction * axle_grip_mps2(car, axle, speed_mps, station.dip_per_m, 0.0)
    limits.cornering = road_grip_mps2(station, car, speed_mps)
    limits.braking = straight_braking_mps2(station, car, speed_mps)
    limits.engine = _engine_mps2(car, speed_mps)
    limits.driven_cornering = max(driven_mps2, limits.cornering)
    limits.traction = limits.driven_cornering * _TRACTION_BONUS * car.weight_share[axle]
    limits.traction /= car.drive_share[axle]
    limits.resistance = resistance_mps2(station, car, speed_mps)


@compiled
def _fill_all(route: Table, cars: Table, speed_mps: Floats, limits: Table) -> None:
    for index in range(len(speed_mps)):
        _fill(route[index], cars[0], speed_mps[index], limits[index])


def limits_along(route: Table, cars: Table, speed_mps: Floats) -> Table:
    limits = Limits.table(len(speed_mps))
    _fill_all(route, cars, speed_mps, limits)
    return limits


@compiled_making_arrays
def _accelerate(route: Table, cars: Table, cap_mps: Floats, scratch: Table) -> Floats:
    count, speed_mps = len(cap_mps), cap_mps.copy()
    limits: Limits = scratch[0]
    for step in range(3 * count):  # on an oval, the speed takes laps to settle
        index, following = step % count, (step + 1) % count
        station, now_mps = route[index], speed_mps[index]
        _fill(station, cars[0], now_mps, limits)
        used = cornering_mps2(station, now_mps, station.curvature_per_m) / limits.driven_cornering
        pull_mps2 = min(limits.engine, limits.traction * math.sqrt(max(1.0 - used**2, 0.04)))
        gained = 2 * station.step_m * (pull_mps2 - limits.resistance)
        speed_mps[following] = min(cap_mps[following], math.sqrt(max(now_mps**2 + gained, 9.0)))
    return speed_mps


def reachable_mps(route: Table, cars: Table, cap_mps: Floats) -> Floats:
    """The speeds of a flying lap that keeps under `cap_mps`."""
    return _accelerate(route, cars, cap_mps, Limits.table())


def station_times_s(route: Table, speed_mps: Floats) -> Floats:
    """When each station is reached, and last the finish line."""
    return np.append(0.0, np.cumsum(route["step_m"][:-1] / speed_mps))
