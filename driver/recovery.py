"""Getting back to racing when stuck, spun or off the road: shunt until the car points the way."""

import math

from .car import Car
from .cardamone import published_pedals
from .compiled import compiled
from .maths import clamp, wrap_angle
from .motion import Memory, Motion
from .pedals import anti_lock, traction_control
from .settings import Settings
from .ticks import Action, Sensors

RACING, FORWARDS, BACKWARDS, WAITING = range(4)

_SPUN_RAD = 1.0
_OFF_ROAD_M = 1.5  # nearer than this, the ordinary controllers bring the car back
_BLOCKED_MPS = 0.8
_GAINING_MPS2 = 0.4
_BLOCKED_S = 0.6
_STUCK_S = 1.5
_APPROACH_RAD_PER_M = 0.12
_STEEPEST_APPROACH_RAD = 0.6
_ALIGNED_RAD = 0.3
_SHORTEST_SHUNT_S = 1.0
_LONGEST_REVERSE_S = 3.0
_SHUNT_MPS = 6.0
_REJOIN_MPS = 16.0
_STEER_GAIN = 1.5
_FULL_LOCK_MPS = 8.0
_MOST_BRAKE = 0.4


@compiled
def _begin(memory: Memory, manoeuvre: int) -> None:
    memory.manoeuvre, memory.manoeuvre_s, memory.blocked_s = manoeuvre, 0.0, 0.0


@compiled
def _direction(memory: Memory) -> float:
    return -1.0 if memory.manoeuvre == BACKWARDS else 1.0


@compiled
def _heading_error_rad(sensors: Sensors, motion: Motion) -> float:
    """How far left to turn, to point along the road and towards its middle."""
    inward_rad = -_APPROACH_RAD_PER_M * motion.offset_m
    return wrap_angle(
        sensors.angle_rad + clamp(inward_rad, -_STEEPEST_APPROACH_RAD, _STEEPEST_APPROACH_RAD)
    )


@compiled
def choose_manoeuvre(
    sensors: Sensors, motion: Motion, yielding: bool, settings: Settings, memory: Memory
) -> None:
    """`yielding` is whether a car is coming up from behind."""
    memory.manoeuvre_s += motion.elapsed_s
    blocked = abs(sensors.speed_mps) < _BLOCKED_MPS and sensors.lap_time_s > 0.0
    # Changing direction on grass is slow too, but the car does gather speed.
    gaining = _direction(memory) * motion.accel_mps2 > _GAINING_MPS2
    memory.blocked_s = memory.blocked_s + motion.elapsed_s * (not gaining) if blocked else 0.0
    error_rad = abs(_heading_error_rad(sensors, motion))
    beyond_edge_m = abs(motion.offset_m) - motion.half_width_m
    # The published controllers are left to themselves for as long as the car moves.
    astray = not settings.published_only and (
        abs(sensors.angle_rad) > _SPUN_RAD or beyond_edge_m > _OFF_ROAD_M
    )
    if memory.manoeuvre == RACING:
        if memory.blocked_s > _STUCK_S:
            _begin(memory, BACKWARDS)
        elif astray:
            _begin(memory, FORWARDS)
    elif memory.manoeuvre == WAITING:
        if not yielding:
            _begin(memory, FORWARDS)
    elif yielding and beyond_edge_m > 0.0 and abs(sensors.speed_mps) < _REJOIN_MPS:
        _begin(memory, WAITING)
    elif memory.manoeuvre == FORWARDS:
        facing_out = motion.offset_m * math.sin(sensors.angle_rad) < 0.0
        cornered = facing_out and beyond_edge_m > -2.0 and error_rad > _SPUN_RAD
        settled = memory.manoeuvre_s > _SHORTEST_SHUNT_S
        if memory.blocked_s > _BLOCKED_S or (cornered and settled):
            _begin(memory, BACKWARDS)
        elif beyond_edge_m < -0.5 and abs(sensors.angle_rad) < _ALIGNED_RAD and not blocked:
            _begin(memory, RACING)
    elif memory.manoeuvre_s > _SHORTEST_SHUNT_S and (
        (error_rad < _ALIGNED_RAD and not memory.obstructed)
        or memory.blocked_s > _BLOCKED_S
        or memory.manoeuvre_s > _LONGEST_REVERSE_S
    ):
        _begin(memory, FORWARDS)


@compiled
def shunt(
    sensors: Sensors, motion: Motion, car: Car, settings: Settings, memory: Memory, action: Action
) -> None:
    """Steering and pedals for the manoeuvre in hand."""
    error_rad = _heading_error_rad(sensors, motion)
    direction = _direction(memory)
    rolling = math.copysign(1.0, sensors.speed_mps) if abs(sensors.speed_mps) > 1.0 else direction
    # At speed, steer by where the car is going, and gently: more would only spin it.
    sliding = clamp(sensors.speed_mps / _REJOIN_MPS - 0.5, 0.0, 1.0)
    most_rad = car.steer_lock_rad * min(_FULL_LOCK_MPS / max(abs(sensors.speed_mps), 1.0), 1.0)
    wheels_rad = clamp(rolling * _STEER_GAIN * error_rad, -most_rad, most_rad)
    wheels_rad += sliding * motion.rear_slip_rad
    action.steer = clamp(wheels_rad / car.steer_lock_rad, -1.0, 1.0)
    most_brake = _MOST_BRAKE * anti_lock(sensors, car, settings, memory)
    if rolling != direction or memory.manoeuvre == WAITING:
        action.accel, action.brake = 0.0, most_brake
        return
    wanted_mps = _REJOIN_MPS if direction > 0 and abs(error_rad) < _ALIGNED_RAD else _SHUNT_MPS
    accel, brake = published_pedals(direction * sensors.speed_mps, wanted_mps)
    action.accel = 0.6 * accel * traction_control(sensors, car, settings)
    action.brake = most_brake * brake
    if direction < 0:
        action.gear_request = -1
