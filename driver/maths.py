"""Small helpers for numbers."""

import math

import numpy as np

from .compiled import compiled
from .records import Floats

GRAVITY_MPS2 = 9.80665
KMH_PER_MPS = 3.6


@compiled
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@compiled
def wrap_angle(angle_rad: float) -> float:
    """The same direction, between -pi and pi."""
    return angle_rad - math.tau * math.floor(angle_rad / math.tau + 0.5)


@compiled
def blend(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


@compiled
def single(value: float) -> float:
    """`value` as a 32-bit float, which is what TORCS and SCR's server work in."""
    return np.float64(np.float32(value))


def blurred(values: Floats, deviation: float) -> Floats:
    """A closed loop of values, smoothed by a Gaussian whose deviation is in samples."""
    gaussian = np.exp(-2 * (np.pi * np.fft.rfftfreq(len(values)) * deviation) ** 2)
    return np.fft.irfft(np.fft.rfft(values) * gaussian, len(values))
