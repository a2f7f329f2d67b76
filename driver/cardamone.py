"""The controllers of Cardamone, Loiacono and Lanzi (2009), as Pettersson (2017) used them."""

from .compiled import compiled
from .maths import KMH_PER_MPS, clamp

OFFSET_GAIN_RAD_PER_M = 0.05
FULL_PEDAL_ERROR_MPS = 20 / KMH_PER_MPS


@compiled
def published_steer(angle_rad: float, offset_error_m: float, steer_lock_rad: float) -> float:
    """`offset_error_m` is the target offset minus the car's."""
    return clamp((angle_rad + OFFSET_GAIN_RAD_PER_M * offset_error_m) / steer_lock_rad, -1.0, 1.0)


@compiled
def published_pedals(speed_mps: float, target_mps: float) -> tuple[float, float]:
    """Accelerator and brake."""
    error = (target_mps - speed_mps) / FULL_PEDAL_ERROR_MPS
    return clamp(error, 0.0, 1.0), clamp(-error, 0.0, 1.0)
