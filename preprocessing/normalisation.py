"""Normalisation: the Scales between examples and what the network sees."""

import math

import numpy as np

from ..driver.network import Scale
from ..driver.records import Floats

TOP_SPEED_MPS = 83.0


def between(low: Floats, high: Floats, margin: float = 0.0) -> Scale:
    """Maps `low` to `margin` and `high` to 1 - `margin`; a constant column goes to a half."""
    span = np.where(high > low, (high - low) / (1 - 2 * margin), 1.0)
    return Scale((low + high - span) / 2, span)


def published_scales(input_count: int) -> tuple[Scale, Scale]:
    """Pettersson's fixed ranges, for inputs and outputs."""
    angles = np.full(input_count, math.pi)
    return between(-angles, angles), between(np.array([0.0, -1.0]), np.array([TOP_SPEED_MPS, 1.0]))


def measured(values: Floats, margin: float) -> Scale:
    """The range that each column has. A margin keeps outputs off the sigmoid's flat ends."""
    return between(values.min(axis=0), values.max(axis=0), margin)


def standardised(values: Floats) -> Scale:
    """Mean 0 and deviation 1, which inputs learn far faster from than from a fixed range."""
    deviation = values.std(axis=0)
    return Scale(values.mean(axis=0), np.where(deviation > 1e-9, deviation, 1.0))
