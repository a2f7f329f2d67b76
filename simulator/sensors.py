"""SCR's sensors, compiled. They are rounded as on the wire, so hosted and UDP races are equal."""

import math

import numpy as np

from ..driver.beams import cast_beam
from ..driver.compiled import compiled
from ..driver.maths import KMH_PER_MPS, single, wrap_angle
from ..driver.messages import as_sent
from ..driver.records import Table
from ..driver.ticks import (
    BEAM_COUNT,
    FOCUS_BEAM_COUNT,
    OPPONENT_SECTORS,
    SENSOR_RANGE_M,
    Pose,
    Sensors,
    Tick,
)
from .layout import (
    CAR_SIZE,
    LEFT_TURN,
    STRAIGHT,
    TRACK_PLACE_OFFSET,
    TorcsCar,
    call_for_float,
    car_at,
    race_engine_at,
    segment_at,
    situation_at,
)
from .stepping import Seat, Session

# Deviations of noisy mode's factors.
BEAM_NOISE = 0.1
OPPONENT_NOISE = 0.02
FOCUS_NOISE = 0.01
FOCUS_PAUSE_S = 1.0
# A longer jump in distance from one tick to the next is the start line.
_LINE_JUMP_M = 100.0


@compiled
def seed_noise(seed: int) -> None:
    np.random.seed(seed)


@compiled
def _reading(session: Session, distance_m: float, noise: float) -> float:
    if session.noisy:
        return as_sent(distance_m * np.random.normal(1.0, noise))
    return distance_m if distance_m == SENSOR_RANGE_M else as_sent(distance_m)


@compiled
def _angle_rad(car: TorcsCar) -> float:
    segment = segment_at(car.segment)
    turned_rad = car.into_segment if segment.kind == LEFT_TURN else -car.into_segment
    heading_rad = segment.heading_rad + turned_rad
    if segment.kind == STRAIGHT:
        heading_rad = segment.heading_rad
    return wrap_angle(single(heading_rad - car.yaw_rad))


@compiled
def _track_position(car: TorcsCar) -> float:
    return single(2 * car.offset_m / segment_at(car.segment).width_m)


@compiled
def _update_raced_m(session: Session, seat: Seat, distance_m: float) -> None:
    moved_m = single(distance_m - seat.last_distance_m) if seat.last_distance_m >= 0 else 0.0
    if abs(moved_m) > _LINE_JUMP_M:
        moved_m = single(moved_m - math.copysign(session.track_length_m, moved_m))
    seat.last_distance_m, seat.raced_m = distance_m, single(seat.raced_m + moved_m)


@compiled
def sense_car(session: Session, seat: Seat, tick: Tick) -> None:
    """All that the car knows of itself. Call once a tick."""
    car = car_at(seat.car)
    _update_raced_m(session, seat, car.distance_m)
    ground_m = call_for_float(session.ground_height, seat.car + TRACK_PLACE_OFFSET)
    tick.angle_rad = as_sent(_angle_rad(car))
    tick.lap_time_s = as_sent(car.lap_time_s)
    tick.damage = car.damage
    tick.distance_m = as_sent(car.distance_m)
    tick.raced_m = as_sent(seat.raced_m)
    tick.fuel_l = as_sent(car.fuel_l)
    tick.gear = car.gear
    tick.last_lap_time_s = as_sent(car.last_lap_time_s)
    tick.race_position = car.race_position
    tick.engine_radps = as_sent(car.engine_radps * 10.0) / 10.0
    tick.speed_mps = as_sent(car.speed_mps * KMH_PER_MPS) / KMH_PER_MPS
    tick.lateral_speed_mps = as_sent(car.lateral_speed_mps * KMH_PER_MPS) / KMH_PER_MPS
    tick.vertical_speed_mps = as_sent(car.vertical_speed_mps * KMH_PER_MPS) / KMH_PER_MPS
    tick.track_position = as_sent(_track_position(car))
    tick.wheel_spin_radps[0] = as_sent(car.front_right_radps)
    tick.wheel_spin_radps[1] = as_sent(car.front_left_radps)
    tick.wheel_spin_radps[2] = as_sent(car.rear_right_radps)
    tick.wheel_spin_radps[3] = as_sent(car.rear_left_radps)
    tick.ride_height_m = as_sent(car.z_m - ground_m)
    tick.last_lap_valid = seat.last_lap_valid
    _sense_pose(car, tick)
    _sense_opponents(session, car, tick)


@compiled
def _sense_pose(car: TorcsCar, pose: Pose) -> None:
    pose.x_m, pose.y_m = as_sent(car.x_m), as_sent(car.y_m)
    pose.roll_rad, pose.pitch_rad = as_sent(car.roll_rad), as_sent(car.pitch_rad)
    pose.yaw_rad = as_sent(car.yaw_rad)
    pose.speed_x_mps, pose.speed_y_mps = as_sent(car.speed_x_mps), as_sent(car.speed_y_mps)


@compiled
def _sense_opponents(session: Session, car: TorcsCar, sensors: Sensors) -> None:
    race_engine = race_engine_at(session.race_engine)
    nearest_m = sensors.opponents_m
    nearest_m[:] = SENSOR_RANGE_M
    for index in range(situation_at(race_engine.situation).car_count):
        other = car_at(race_engine.cars + index * CAR_SIZE)
        east_m, north_m = np.float64(other.x_m - car.x_m), np.float64(other.y_m - car.y_m)
        distance_m = math.sqrt(east_m**2 + north_m**2)
        if 0.0 < distance_m < SENSOR_RANGE_M:
            from_behind_rad = wrap_angle(car.yaw_rad - math.atan2(north_m, east_m)) + math.pi
            sector = int(from_behind_rad / math.tau * OPPONENT_SECTORS) % OPPONENT_SECTORS
            nearest_m[sector] = min(nearest_m[sector], distance_m)
    for sector in range(OPPONENT_SECTORS):
        nearest_m[sector] = _reading(session, nearest_m[sector], OPPONENT_NOISE)


@compiled
def sense_road(session: Session, seat: Seat, segments: Table, sensors: Sensors) -> None:
    """The beams and the focus beams, which a driver with a map can do without."""
    car = car_at(seat.car)
    sensors.focus_m[:] = -1.0
    if not abs(_track_position(car)) <= 1.0:
        sensors.beams_m[:] = -1.0
        return
    segment = segment_at(car.segment)
    index, offset_m, angle_rad = int(segment.number), np.float64(car.offset_m), _angle_rad(car)
    along_m = car.into_segment * (1.0 if segment.kind == STRAIGHT else np.float64(segment.radius_m))
    for beam in range(BEAM_COUNT):
        left_rad = -angle_rad - seat.beam_angles_rad[beam]
        distance_m = cast_beam(segments, index, along_m, offset_m, left_rad, SENSOR_RANGE_M)
        sensors.beams_m[beam] = _reading(session, distance_m, BEAM_NOISE)
    race_time_s = car.lap_time_s + car.earlier_laps_s
    if abs(seat.focus_deg) <= 90 and seat.focus_ready_s <= race_time_s:
        seat.focus_ready_s = single(race_time_s + FOCUS_PAUSE_S)
        for beam in range(FOCUS_BEAM_COUNT):
            left_rad = -angle_rad - math.radians(seat.focus_deg + beam - FOCUS_BEAM_COUNT // 2)
            distance_m = cast_beam(segments, index, along_m, offset_m, left_rad, SENSOR_RANGE_M)
            sensors.focus_m[beam] = _reading(session, distance_m, FOCUS_NOISE)
