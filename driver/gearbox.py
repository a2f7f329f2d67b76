"""An automatic gearbox and clutch."""

from .car import Car, engine_turn_per_m, torque_nm
from .compiled import compiled
from .maths import clamp
from .ticks import Sensors

# Shares of the limiter's speed. The gap between them keeps the gearbox from hunting.
_SHIFT_UP = 0.99
_SHIFT_UP_ROLLING = 0.86  # by road speed, so that wheelspin alone does not change gear
_SHIFT_DOWN = 0.82
_PHYSICS_STEP_S = 0.002
# TORCS passes full torque up to two thirds of the pedal, and cuts it in a shift only below 0.01.
_MOST_CLUTCH = 0.66
_LEAST_CLUTCH = 0.02


@compiled
def _pull_n(car: Car, gear: int, speed_mps: float) -> float:
    turn_per_m = engine_turn_per_m(car, gear)
    return turn_per_m * torque_nm(car, max(speed_mps * turn_per_m, car.peak_torque_radps))


@compiled
def forward_gear(sensors: Sensors, car: Car) -> int:
    gear = int(clamp(sensors.gear, 1.0, car.gear_count))
    speed_mps = sensors.speed_mps
    rolling = speed_mps / car.limiter_radps
    if gear < car.gear_count:
        revs = rolling * engine_turn_per_m(car, gear)
        at_limiter = sensors.engine_radps > _SHIFT_UP * car.limiter_radps or revs > _SHIFT_UP
        if at_limiter and revs > _SHIFT_UP_ROLLING:
            return gear + 1
        if _pull_n(car, gear + 1, speed_mps) > _pull_n(car, gear, speed_mps):
            return gear + 1
    if (
        gear > 1
        and rolling * engine_turn_per_m(car, gear - 1) < _SHIFT_DOWN
        and _pull_n(car, gear - 1, speed_mps * 1.05) > _pull_n(car, gear, speed_mps * 1.05)
    ):
        return gear - 1
    return gear


@compiled
def clutch(speed_mps: float, gear: int, car: Car) -> float:
    """Slip just enough to hold the engine at its peak torque: off the line, and after a shift.

    On each step TORCS pulls the engine towards the wheels by the fourth power of the engagement.
    """
    shortfall_radps = car.peak_torque_radps - abs(speed_mps) * engine_turn_per_m(car, gear)
    gain_radps = torque_nm(car, car.peak_torque_radps) / car.engine_inertia_kgm2 * _PHYSICS_STEP_S
    engagement = (gain_radps / (gain_radps + max(shortfall_radps, 0.0))) ** 0.25
    return clamp(1.0 - engagement, _LEAST_CLUTCH, _MOST_CLUTCH)
