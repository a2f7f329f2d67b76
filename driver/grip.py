"""The cap on speed: how fast the tyres can take each corner, and brake for it."""

import math

import numpy as np

from .car import Car, grip_mps2
from .compiled import compiled
from .maths import GRAVITY_MPS2
from .records import Floats, Table
from .route import Station
from .settings import Settings

NO_LIMIT_MPS = 120.0
_SLOWEST_MPS = 4.0


@compiled
def cornering_mps2(station: Station, speed_mps: float, curvature_per_m: float) -> float:
    """What the tyres must give to the left; banking does a part of the work."""
    return speed_mps**2 * curvature_per_m + GRAVITY_MPS2 * station.bank


@compiled
def _grip_mps2(station: Station, car: Car, settings: Settings, speed_mps: float) -> float:
    dip_per_m = station.dip_per_m * (settings.crest_caution if station.dip_per_m < 0 else 1.0)
    return station.friction * grip_mps2(car, speed_mps, dip_per_m)


@compiled
def _grip_used(station: Station, car: Car, settings: Settings, speed_mps: float) -> float:
    available_mps2 = settings.cornering_grip * _grip_mps2(station, car, settings, speed_mps)
    needed_mps2 = abs(cornering_mps2(station, speed_mps, station.curvature_per_m))
    return needed_mps2 / available_mps2 if available_mps2 > 0.0 else math.inf


@compiled
def _corner_speed_mps(station: Station, car: Car, settings: Settings) -> float:
    low_mps, high_mps = _SLOWEST_MPS, NO_LIMIT_MPS
    while high_mps - low_mps > 0.01:
        middle_mps = (low_mps + high_mps) / 2
        if _grip_used(station, car, settings, middle_mps) <= 1.0:
            low_mps = middle_mps
        else:
            high_mps = middle_mps
    return low_mps


@compiled
def _braking_mps2(station: Station, car: Car, settings: Settings, speed_mps: float) -> float:
    mass_kg = car.mass_kg + car.start_fuel_l
    spare = math.sqrt(max(1.0 - _grip_used(station, car, settings, speed_mps) ** 2, 0.0))
    tyres_mps2 = spare * _grip_mps2(station, car, settings, speed_mps)
    brakes_mps2 = settings.braking_grip * min(tyres_mps2, car.brake_force_n / mass_kg)
    drag_mps2 = car.drag_kg_per_m * speed_mps**2 / mass_kg
    return max(brakes_mps2 + drag_mps2 + GRAVITY_MPS2 * station.slope, 0.0)


@compiled
def grip_cap_mps(route: Table, cars: Table, settings: Table) -> Floats:
    """The highest speed at each station from which the car can still follow the line."""
    count = len(route) - 1
    cap_mps = np.empty(count)
    for index in range(count):
        cap_mps[index] = _corner_speed_mps(route[index], cars[0], settings[0])
    # Backwards, twice round, since the first corner's braking may start before the line.
    for step in range(2 * count - 1, -1, -1):
        station, next_mps = route[step % count], cap_mps[(step + 1) % count]
        gained = 2 * station.step_m * _braking_mps2(station, cars[0], settings[0], next_mps)
        cap_mps[step % count] = min(cap_mps[step % count], math.sqrt(next_mps**2 + gained))
    return cap_mps
