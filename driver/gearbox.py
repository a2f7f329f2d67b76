"""An automatic gearbox and clutch."""

from .car import Car, engine_turn_per_m, torque_nm
from .compiled import compiled
from .maths import clamp
from .settings import Settings
from .ticks import Sensors

# The share of the limiter that road speed must reach too, so that wheelspin does not change gear.
_SHIFT_UP_ROLLING = 0.86
_LATEST_SHIFT_UP = 0.997  # the limiter makes the revs flutter just below it
_PHYSICS_STEP_S = 0.002
# TORCS passes full torque up to two thirds of the pedal, and cuts it in a shift only below 0.01.
_MOST_CLUTCH = 0.66
_LEAST_CLUTCH = 0.02


@compiled
def pull_n(car: Car, gear: int, speed_mps: float) -> float:
    """The engine's force on the road at full throttle, with the clutch as `clutch` works it."""
    turn_per_m = engine_turn_per_m(car, gear)
    return turn_per_m * torque_nm(car, max(speed_mps * turn_per_m, car.peak_torque_radps))


@compiled
def forward_gear(
    sensors: Sensors,
    car: Car,
    shift_up: float = Settings.shift_up,
    shift_down: float = Settings.shift_down,
) -> int:
    gear = int(clamp(sensors.gear, 1.0, car.gear_count))
    speed_mps = sensors.speed_mps
    rolling = speed_mps / car.limiter_radps
    # A server selects first gear when a reply is garbled, and at speed that locks the wheels.
    while gear < car.gear_count and rolling * engine_turn_per_m(car, gear + 1) > 1.0:
        gear += 1
    if gear < car.gear_count:
        revs = rolling * engine_turn_per_m(car, gear)
        at_limiter = max(sensors.engine_radps / car.limiter_radps, revs) > min(
            shift_up, _LATEST_SHIFT_UP
        )
        if at_limiter and revs > _SHIFT_UP_ROLLING:
            return gear + 1
        if pull_n(car, gear + 1, speed_mps) > pull_n(car, gear, speed_mps):
            return gear + 1
    if (
        gear > 1
        and rolling * engine_turn_per_m(car, gear - 1) < min(shift_down, _SHIFT_UP_ROLLING)
        and pull_n(car, gear - 1, speed_mps * 1.05) > pull_n(car, gear, speed_mps * 1.05)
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
