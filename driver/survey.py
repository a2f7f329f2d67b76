"""Measuring an unknown track from the driver's seat, into segments of 5 m."""

import math

from .car import Car, axle_grip_mps2
from .compiled import compiled
from .maths import clamp, wrap_angle
from .records import Record, Table
from .sight import Sight, curvature_through, edge_point, sees_road
from .ticks import BEAM_COUNT, Tick
from .track import LONGEST_TRACK_M

SEGMENT_M = 5.0
MOST_SEGMENTS = int(LONGEST_TRACK_M / SEGMENT_M)
_LINE_JUMP_M = 40.0
_LONGEST_TICK_S = 0.1
_MOVING_MPS = 3.0
_NEAREST_EDGE_M, _FURTHEST_EDGE_M = 0.8, 7.0
_AIRBORNE_M = 0.012
_STEADY_SLIP_MPS = 18.0  # any slower, and wheel speeds flutter
_SETTLED_S = 0.25
_NOISY_BEAMS_WEIGHT = 1e-3  # they count only where the wheels say nothing
_LINEAR_SLIP = 0.12  # beyond this, a tyre's force says little about the road


class Stretch(Record):
    """Weighted sums for one segment."""

    curvature: float
    curvature_weight: float
    friction: float
    friction_weight: float
    height_m: float = math.nan


class Surveyor(Record):
    """The last tick, and what is known of the whole track."""

    ticks: int
    lap_time_s: float
    distance_m: float
    raced_m: float
    angle_rad: float
    lateral_speed_mps: float
    steer: float
    yaw_radps: float
    rolling_s: float  # since the wheels were last off the ground
    speed_mps: float
    traction: float  # weighted sums, as in a Stretch
    traction_weight: float
    climbed_m: float
    length_m: float  # 0 until the car has crossed the line


@compiled
def _front_wheels_rad(steer: float, car: Car) -> tuple[float, float]:
    """The right and the left wheel's angle: the outer one turns less."""
    inner_rad = abs(steer) * car.steer_lock_rad
    tangent = math.tan(inner_rad)
    reach_m = car.wheelbase_m + tangent * (sum(car.wheel_track_m) / 2)
    outer_rad = math.atan2(car.wheelbase_m * tangent, reach_m)
    return (outer_rad, inner_rad) if steer > 0 else (-inner_rad, -outer_rad)


@compiled
def _wheel_yaw_radps(tick: Tick, steer: float, car: Car) -> float:
    """From how much faster the outer of two undriven wheels turns."""
    axle = 1 if car.drive_share[0] > car.drive_share[1] else 0
    right_rad, left_rad = _front_wheels_rad(0.0 if axle else steer, car)
    spins = tick.wheel_spin_radps
    faster_mps = (spins[2 * axle] - spins[2 * axle + 1]) * car.wheel_radius_m[axle]
    sines = math.sin(right_rad) - math.sin(left_rad)
    faster_mps -= tick.speed_mps * (math.cos(right_rad) - math.cos(left_rad))
    faster_mps -= tick.lateral_speed_mps * sines
    lever_m = car.wheel_track_m[axle] / 2 * (math.cos(right_rad) + math.cos(left_rad))
    return float(faster_mps / (lever_m + car.wheelbase_m * car.weight_share[1] * sines))


@compiled
def _stretch_at(stretches: Table, distance_m: float, length_m: float) -> Stretch:
    within_m = distance_m % length_m if length_m > 0.0 else distance_m
    stretch: Stretch = stretches[int(clamp(within_m / SEGMENT_M, 0, len(stretches) - 1))]
    return stretch


@compiled
def _add_curvature(stretch: Stretch, curvature_per_m: float, weight: float) -> None:
    if abs(curvature_per_m) < 0.25:
        stretch.curvature += weight * curvature_per_m
        stretch.curvature_weight += weight


@compiled
def _curvature_by_beams(
    tick: Tick, sight: Sight, moved_m: float, surveyor: Surveyor, stretches: Table
) -> None:
    for beam in range(BEAM_COUNT):
        ahead_m, left_m = edge_point(tick, sight, beam, tick.beams_m[beam])
        if _NEAREST_EDGE_M < ahead_m < _FURTHEST_EDGE_M and abs(sight.beam_angles_rad[beam]) > 0.6:
            edge_m = -math.copysign(sight.half_width_m, sight.beam_angles_rad[beam])
            # An edge's bend is mostly made in the first third of the way to where it is seen.
            stretch = _stretch_at(stretches, tick.distance_m + ahead_m / 3, surveyor.length_m)
            _add_curvature(stretch, curvature_through(ahead_m, left_m, edge_m), moved_m / ahead_m)


@compiled
def _curvature_by_wheels(
    tick: Tick,
    sight: Sight,
    turned_rad: float,
    moved_m: float,
    surveyor: Surveyor,
    stretch: Stretch,
) -> None:
    """For when the beams are noisy: the car's own turning, plus the road's turning against it."""
    turned_rad += wrap_angle(tick.angle_rad - surveyor.angle_rad)
    if surveyor.rolling_s > _SETTLED_S:
        # Braked wheels slip, and unequally in a turn.
        _add_curvature(stretch, turned_rad / moved_m, moved_m / (1 + 30 * tick.brake) ** 2)
    _add_curvature(stretch, sight.curvature_per_m, moved_m * _NOISY_BEAMS_WEIGHT)


@compiled
def _share_of_grip(slip: float, car: Car) -> float:
    """The magic formula, with the shape that TORCS's cars have."""
    stiff = slip * car.tyre_stiffness / 1.41
    return math.sin(1.41 * math.atan(0.3 * stiff + 0.7 * math.atan(stiff)))


@compiled
def _traction(tick: Tick, accel_mps2: float, car: Car, surveyor: Surveyor) -> None:
    """A rougher measure of friction that needs no turn: how much the driven wheels slip."""
    expected_mps2 = 0.0
    for axle in range(2):
        spins = tick.wheel_spin_radps
        rim_mps = (spins[2 * axle] + spins[2 * axle + 1]) / 2 * car.wheel_radius_m[axle]
        grip_mps2 = axle_grip_mps2(car, axle, tick.speed_mps, 0.0, accel_mps2)
        share = _share_of_grip(rim_mps / tick.speed_mps - 1, car)
        expected_mps2 += share * grip_mps2 * car.weight_share[axle]
    drag_mps2 = car.drag_kg_per_m * tick.speed_mps**2 / (car.mass_kg + car.start_fuel_l)
    surveyor.traction += expected_mps2 * (accel_mps2 + drag_mps2)
    surveyor.traction_weight += expected_mps2**2


@compiled
def _friction(
    tick: Tick, steer: float, yaw_radps: float, sideways_mps2: float, car: Car, stretch: Stretch
) -> None:
    """TORCS's tyre force is proportional to friction at any slip, so gentle turns show it too."""
    expected_mps2 = 0.0
    right_rad, left_rad = _front_wheels_rad(steer, car)
    for axle in range(2):
        lever_m = car.wheelbase_m * car.weight_share[1 - axle] * (1 - 2 * axle)
        slip = -math.atan((tick.lateral_speed_mps + yaw_radps * lever_m) / tick.speed_mps)
        slip += 0.0 if axle else (right_rad + left_rad) / 2
        spins = tick.wheel_spin_radps
        rim_mps = (spins[2 * axle] + spins[2 * axle + 1]) / 2 * car.wheel_radius_m[axle]
        combined = math.hypot(slip, rim_mps / tick.speed_mps - 1) + 1e-9
        if combined > _LINEAR_SLIP:
            return
        share = _share_of_grip(combined, car) * slip / combined
        grip_mps2 = axle_grip_mps2(car, axle, tick.speed_mps, 0.0, 0.0)
        expected_mps2 += share * grip_mps2 * car.weight_share[axle]
    stretch.friction += expected_mps2 * sideways_mps2
    stretch.friction_weight += expected_mps2**2


@compiled
def _measure(
    tick: Tick,
    sight: Sight,
    car: Car,
    elapsed_s: float,
    yaw_radps: float,
    surveyor: Surveyor,
    stretches: Table,
) -> None:
    moved_m = tick.raced_m - surveyor.raced_m
    airborne = tick.ride_height_m > car.mass_height_m + _AIRBORNE_M
    surveyor.rolling_s = 0.0 if airborne else surveyor.rolling_s + elapsed_s
    if math.isfinite(tick.vertical_speed_mps):
        surveyor.climbed_m += tick.vertical_speed_mps * elapsed_s
    if not (tick.speed_mps > _MOVING_MPS and 0.0 < moved_m < _LINE_JUMP_M and sees_road(tick)):
        return
    stretch = _stretch_at(stretches, tick.distance_m - moved_m / 2, surveyor.length_m)
    mean_radps = (yaw_radps + surveyor.yaw_radps) / 2
    if sight.noisy:
        _curvature_by_wheels(tick, sight, mean_radps * elapsed_s, moved_m, surveyor, stretch)
    else:
        _curvature_by_beams(tick, sight, moved_m, surveyor, stretches)
    if surveyor.rolling_s > _SETTLED_S and tick.brake == 0.0:
        sliding_mps2 = (tick.lateral_speed_mps - surveyor.lateral_speed_mps) / elapsed_s
        sideways_mps2 = tick.speed_mps * mean_radps + sliding_mps2
        _friction(tick, surveyor.steer, yaw_radps, sideways_mps2, car, stretch)
        if tick.speed_mps > _STEADY_SLIP_MPS:
            _traction(tick, (tick.speed_mps - surveyor.speed_mps) / elapsed_s, car, surveyor)
    if math.isnan(stretch.height_m):
        stretch.height_m = surveyor.climbed_m - tick.ride_height_m


@compiled
def survey(tick: Tick, sight: Sight, car: Car, surveyor: Surveyor, stretches: Table) -> bool:
    """Take in an answered tick; return whether the car has just crossed the line."""
    moved_m = tick.raced_m - surveyor.raced_m
    jump_m = moved_m - (tick.distance_m - surveyor.distance_m)
    crossed = surveyor.ticks > 0 and jump_m > _LINE_JUMP_M and abs(moved_m) < _LINE_JUMP_M
    if crossed and surveyor.length_m == 0.0:
        surveyor.length_m = jump_m
    elapsed_s = tick.lap_time_s - surveyor.lap_time_s
    elapsed_s += tick.last_lap_time_s if elapsed_s < 0.0 else 0.0
    yaw_radps = _wheel_yaw_radps(tick, surveyor.steer, car)
    if surveyor.ticks > 0 and tick.lap_time_s > 0.0 and 0.0 < elapsed_s < _LONGEST_TICK_S:
        _measure(tick, sight, car, elapsed_s, yaw_radps, surveyor, stretches)
    surveyor.ticks += 1
    surveyor.lap_time_s, surveyor.distance_m = tick.lap_time_s, tick.distance_m
    surveyor.raced_m, surveyor.angle_rad = tick.raced_m, tick.angle_rad
    surveyor.lateral_speed_mps, surveyor.yaw_radps = tick.lateral_speed_mps, yaw_radps
    surveyor.speed_mps = tick.speed_mps
    surveyor.steer = tick.steer if math.isfinite(tick.steer) else 0.0
    return crossed
