"""Reading a Track and a Car out of a loaded TORCS."""

import ctypes
import math
from typing import Any

import numpy as np

from ..driver.car import MOST_GEARS, TORQUE_SAMPLES, Car
from ..driver.records import Table
from ..driver.track import Track
from .layout import (
    LEFT_TURN,
    STRAIGHT,
    WALL_STYLE,
    TorcsCar,
    TorcsSegment,
    TorcsSurface,
    TorcsTrack,
)
from .library import Library

_AXLES = ("Front", "Rear")
_DRIVE_SHARES = {b"FWD": (1.0, 0.0), b"RWD": (0.0, 1.0), b"4WD": (0.5, 0.5)}
_AIR_DENSITY_KG_PER_M3 = 1.23


def segment_addresses(track: TorcsTrack) -> list[int]:
    addresses = [track.last_segment]
    for _ in range(track.segment_count):
        addresses.append(TorcsSegment.at(addresses[-1]).following)
    return addresses[1:]


def _verge(segment: TorcsSegment, side: str) -> dict[str, float]:
    strips = []
    while address := getattr(segment, f"{side}_side"):
        segment = TorcsSegment.at(address)
        if segment.style >= WALL_STYLE:
            break
        strips.append((min(segment.start_width_m, segment.end_width_m), segment.surface))
    frictions = [TorcsSurface.at(surface).friction for width_m, surface in strips if width_m > 0]
    return {
        f"{side}_friction": frictions[0] if frictions else 0.0,
        f"{side}_room_m": sum(width_m for width_m, _ in strips),
    }


def _shape(segment: TorcsSegment) -> dict[str, float]:
    surface = TorcsSurface.at(segment.surface)
    side = 1 if segment.kind == LEFT_TURN else -1
    return {
        "length_m": segment.length_m,
        "curvature_per_m": 0.0 if segment.kind == STRAIGHT else side / segment.radius_m,
        "width_m": segment.width_m,
        "friction": surface.friction,
        "height_m": (segment.left_height_m + segment.right_height_m) / 2,
        "bank_rad": math.atan2(segment.left_height_m - segment.right_height_m, segment.width_m),
        "roughness_m": surface.roughness_m,
        **_verge(segment, "left"),
        **_verge(segment, "right"),
    }


def measure_track(track: TorcsTrack, name: str, category: str) -> Track:
    """Raises ValueError if what TORCS loaded is no circuit."""
    shapes = [_shape(TorcsSegment.at(address)) for address in segment_addresses(track)]
    if not any(shape["curvature_per_m"] for shape in shapes):
        raise ValueError("it has no turns")
    columns = {key: [shape[key] for shape in shapes] for key in shapes[0]}
    title = ctypes.string_at(int(track.title)).decode(errors="replace")
    return Track.from_shapes(name, columns, title, category)


def measure_car(library: Library, car: TorcsCar) -> Table:
    """A table of one `Car`. The formulas and defaults are those of TORCS's physics, simuv2."""
    handle = int(car.parameters)

    def number(section: str, key: str, default: float = 0.0) -> float:
        return float(library["GfParmGetNum"](handle, section.encode(), key.encode(), None, default))

    def pair(section: str, key: str, default: float = 0.0) -> Any:
        return np.array([number(section.format(axle), key, default) for axle in _AXLES])

    wheel, brake = "{} Right Wheel", "{} Right Brake"
    tyre_height_m = pair(wheel, "tire width", 0.145) * pair(wheel, "tire height-width ratio", 0.75)
    radius_m = pair(wheel, "rim diameter", 0.33) / 2 + tyre_height_m
    axle_x_m = pair("{} Axle", "xpos")
    wheelbase_m = axle_x_m[0] - axle_x_m[1]
    front_weight = number("Car", "front-rear weight repartition", 0.5)

    wing_drag = _AIR_DENSITY_KG_PER_M3 * pair("{} Wing", "area") * np.sin(pair("{} Wing", "angle"))
    wings_on_front = 4 * wing_drag @ (pair("{} Wing", "xpos") - axle_x_m[1]) / wheelbase_m
    ground_effect = 2 * math.exp(-3 * (3 * pair(wheel, "ride height", 0.2).sum()) ** 4)
    body_lift = np.array([number("Aerodynamics", f"{axle.lower()} Clift") for axle in _AXLES])
    body_drag = (
        0.645 * number("Aerodynamics", "Cx", 0.4) * number("Aerodynamics", "front area", 2.5)
    )

    front_braking = number("Brake System", "front-rear brake repartition", 0.5)
    pressure_pa = number("Brake System", "max pressure", 1e6)
    piston_n = pair(brake, "piston area", 0.002) * pressure_pa * [front_braking, 1 - front_braking]
    axle_braking_nm = piston_n * pair(brake, "mu", 0.3) * pair(brake, "disk diameter", 0.2)

    point_count = library["GfParmGetEltNb"](handle, b"Engine/data points")
    points = [f"Engine/data points/{point}" for point in range(1, point_count + 1)]
    limiter_radps = number("Engine", "revs limiter", 800)
    engine_radps = np.linspace(0, limiter_radps, TORQUE_SAMPLES)
    curve = [[number(point, key) for point in points] for key in ("rpm", "Tq")]
    torque_nm = np.interp(engine_radps, curve[0], curve[1])
    ratios = car.gear_ratios[2 : 2 + MOST_GEARS]

    return Car.table(
        mass_kg=number("Car", "mass", 1500),
        start_fuel_l=min(number("Car", "initial fuel", 80), car.tank_l),
        length_m=number("Car", "body length", 4.7),
        width_m=number("Car", "overall width", number("Car", "body width", 1.9)),
        wheelbase_m=wheelbase_m,
        mass_height_m=number("Car", "GC height", 0.5) + pair(wheel, "ride height", 0.2).mean(),
        weight_share=[front_weight, 1 - front_weight],
        tyre_grip=pair(wheel, "mu", 1) * (1 + 0.05 * np.sin(-18 * pair(wheel, "camber"))),
        downforce_kg_per_m=body_lift * ground_effect
        + [wings_on_front, 4 * wing_drag.sum() - wings_on_front],
        drive_share=_DRIVE_SHARES[library["GfParmGetStr"](handle, b"Drivetrain", b"type", b"RWD")],
        wheel_radius_m=radius_m,
        wheel_track_m=-2 * pair(wheel, "ypos"),
        tyre_stiffness=pair(wheel, "stiffness", 30).mean(),
        drag_kg_per_m=body_drag + wing_drag.sum(),
        brake_force_n=(axle_braking_nm / radius_m).sum(),
        steer_lock_rad=car.steer_lock_rad,
        engine_inertia_kgm2=number("Engine", "inertia", 0.2423),
        idle_radps=number("Engine", "tickover", 150),
        limiter_radps=limiter_radps,
        peak_torque_radps=engine_radps[torque_nm.argmax()],
        torque_nm=torque_nm,
        gear_count=np.count_nonzero(ratios),
        gear_ratios=ratios,
    )
