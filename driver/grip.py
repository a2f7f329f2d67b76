"""The cap on speed: how fast the tyres can take each corner, and brake for it."""

import math

import numpy as np

from .car import Car, grip_mps2
from .compiled import compiled, compiled_making_arrays
from .maths import GRAVITY_MPS2
from .records import Floats, Table
from .route import Station

NO_LIMIT_MPS = 120.0
# Braking and cornering combine along a curve with this exponent. 2 is the usual ellipse, but
# braking also lifts the rear, so less is safer into a corner and slower.
COMBINED_EXPONENT = 1.7
_SLOWEST_MPS = 4.0
_LEAST_GRIP_MPS2 = 0.01


@compiled
def cornering_mps2(station: Station, speed_mps: float, curvature_per_m: float) -> float:
    """What the tyres must give to the left; banking does a part of the work."""
    return speed_mps**2 * curvature_per_m + GRAVITY_MPS2 * station.bank


@compiled
def road_grip_mps2(station: Station, car: Car, speed_mps: float) -> float:
    return max(station.friction * grip_mps2(car, speed_mps, station.dip_per_m), _LEAST_GRIP_MPS2)


@compiled
def straight_braking_mps2(station: Station, car: Car, speed_mps: float) -> float:
    brakes_mps2 = car.brake_force_n / (car.mass_kg + car.start_fuel_l)
    return min(road_grip_mps2(station, car, speed_mps), brakes_mps2)


@compiled
def resistance_mps2(station: Station, car: Car, speed_mps: float) -> float:
    """Air and slope."""
    drag_mps2 = car.drag_kg_per_m * speed_mps**2 / (car.mass_kg + car.start_fuel_l)
    return drag_mps2 + GRAVITY_MPS2 * station.slope


@compiled
def grip_used(station: Station, car: Car, speed_mps: float) -> float:
    needed_mps2 = abs(cornering_mps2(station, speed_mps, station.curvature_per_m))
    return needed_mps2 / road_grip_mps2(station, car, speed_mps)


@compiled
def _corner_speed_mps(station: Station, car: Car, share: float) -> float:
    if grip_used(station, car, NO_LIMIT_MPS) <= share:
        return NO_LIMIT_MPS
    low_mps, high_mps = _SLOWEST_MPS, NO_LIMIT_MPS
    while high_mps - low_mps > 0.01:
        middle_mps = (low_mps + high_mps) / 2
        if grip_used(station, car, middle_mps) <= share:
            low_mps = middle_mps
        else:
            high_mps = middle_mps
    return low_mps


@compiled_making_arrays
def grip_cap_mps(route: Table, cars: Table, cornering: Floats, braking: Floats) -> Floats:
    """The highest speed at each station from which the car can still follow the line.

    `cornering` and `braking` are the shares of the modelled grip to count on at each station.
    The route's own speeds are a ceiling.
    """
    count, car = len(route) - 1, cars[0]
    cap_mps = np.empty(count)
    for index in range(count):
        corner_mps = _corner_speed_mps(route[index], car, cornering[index])
        cap_mps[index] = min(corner_mps, route[index].speed_mps)
    slowest = int(cap_mps.argmin())
    for step in range(1, count):
        index = (slowest - step) % count
        station, next_mps = route[index], cap_mps[(index + 1) % count]
        used = grip_used(station, car, next_mps) / cornering[index]
        spare = braking[index] * max(1.0 - used**COMBINED_EXPONENT, 0.0) ** (1 / COMBINED_EXPONENT)
        slowing_mps2 = spare * straight_braking_mps2(station, car, next_mps)
        slowing_mps2 = max(slowing_mps2 + resistance_mps2(station, car, next_mps), 0.0)
        reach_mps = math.sqrt(next_mps**2 + 2 * station.step_m * slowing_mps2)
        cap_mps[index] = min(cap_mps[index], reach_mps)
    return cap_mps
