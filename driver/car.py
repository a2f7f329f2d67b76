"""What the controllers know of a car, and what follows from it."""

import math
from typing import Annotated

from .compiled import compiled
from .maths import GRAVITY_MPS2, blend, clamp
from .records import Floats, Record

MOST_GEARS = 8
TORQUE_SAMPLES = 41


class Car(Record):
    """Facts of one car in its stock setup. Pairs are front, rear."""

    mass_kg: float  # without fuel; TORCS counts a litre as a kilogram
    start_fuel_l: float
    length_m: float
    width_m: float
    wheelbase_m: float
    mass_height_m: float  # above the road
    weight_share: Annotated[Floats, 2]
    tyre_grip: Annotated[Floats, 2]  # friction coefficient at the rated load
    downforce_kg_per_m: Annotated[Floats, 2]  # newtons per (m/s)^2
    drive_share: Annotated[Floats, 2]
    wheel_radius_m: Annotated[Floats, 2]
    wheel_track_m: Annotated[Floats, 2]
    tyre_stiffness: float  # share of the grip gained per radian of slip
    drag_kg_per_m: float
    brake_force_n: float  # at full pedal
    steer_lock_rad: float
    engine_inertia_kgm2: float
    idle_radps: float
    limiter_radps: float
    peak_torque_radps: float
    torque_nm: Annotated[Floats, TORQUE_SAMPLES]  # evenly from rest to the limiter
    gear_count: int
    gear_ratios: Annotated[Floats, MOST_GEARS]  # engine to wheel, from first gear


@compiled
def torque_nm(car: Car, engine_radps: float) -> float:
    place = clamp(engine_radps / car.limiter_radps, 0.0, 1.0) * (TORQUE_SAMPLES - 1)
    index = min(int(place), TORQUE_SAMPLES - 2)
    return blend(car.torque_nm[index], car.torque_nm[index + 1], place - index)


@compiled
def engine_turn_per_m(car: Car, gear: int) -> float:
    """Radians that the engine turns per metre driven, which is also newtons per newton metre."""
    radius_m = car.wheel_radius_m[0 if car.drive_share[0] > car.drive_share[1] else 1]
    return float(car.gear_ratios[max(gear, 1) - 1] / radius_m)


@compiled
def axle_grip_mps2(
    car: Car, axle: int, speed_mps: float, dip_per_m: float, accel_mps2: float
) -> float:
    """The acceleration that one axle can give its share of the car, on a road of friction 1.

    `dip_per_m` is the road's vertical curvature: negative over a crest.
    """
    share = car.weight_share[axle]
    mass_kg = car.mass_kg + car.start_fuel_l
    pressing_per_m = dip_per_m + car.downforce_kg_per_m[axle] / (share * mass_kg)
    shifted_mps2 = (2 * axle - 1) * accel_mps2 * car.mass_height_m / (car.wheelbase_m * share)
    load_mps2 = max(GRAVITY_MPS2 + pressing_per_m * speed_mps**2 + shifted_mps2, 0.0)
    # TORCS's tyres grip relatively less the more they carry.
    overload = load_mps2 * mass_kg / (1.2 * GRAVITY_MPS2 * car.mass_kg)
    load_factor = 0.8 + 0.8 * math.exp(-math.log(4.0) * overload)
    return float(car.tyre_grip[axle] * load_factor * load_mps2)


@compiled
def grip_mps2(car: Car, speed_mps: float, dip_per_m: float) -> float:
    """The cornering that the weaker axle allows, on a road of friction 1."""
    return min(
        axle_grip_mps2(car, 0, speed_mps, dip_per_m, 0.0),
        axle_grip_mps2(car, 1, speed_mps, dip_per_m, 0.0),
    )
