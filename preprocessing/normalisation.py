"""Normalisation: the Scales between examples and what the network sees."""

import math

import numpy as np

from ..driver.network import Scale
from ..driver.records import Floats

NORMALISATIONS = ("published", "published-narrow", "measured", "measured-narrow", "standardised")
TOP_SPEED_MPS = 83.0
_NARROW_MARGIN = 0.05
# More keeps outputs further off the sigmoid's flat ends, and lets them stray further.
_OUTPUT_MARGIN = 0.1
_CONSTANT = 1e-9  # a column that varies less than this holds only rounding noise
_ROWS_PER_BLOCK = 10_000  # bounds the memory for deviations


def between(low: Floats, high: Floats, margin: float = 0.0) -> Scale:
    """Maps `low` to `margin` and `high` to 1 - `margin`; a constant column goes to a half."""
    span = np.where(high - low > _CONSTANT, (high - low) / (1 - 2 * margin), 1.0)
    return Scale((low + high - span) / 2, span)


def measured(values: Floats, margin: float) -> Scale:
    """The range that each column has."""
    return between(values.min(axis=0), values.max(axis=0), margin)


def standardised(values: Floats) -> Scale:
    """Mean 0 and deviation 1, which inputs learn far faster from than from a fixed range."""
    mean = values.mean(axis=0)
    blocks = np.array_split(values, math.ceil(len(values) / _ROWS_PER_BLOCK))
    deviation = np.sqrt(sum(((block - mean) ** 2).sum(axis=0) for block in blocks) / len(values))
    return Scale(mean, np.where(deviation > _CONSTANT, deviation, 1.0))


def scales_for(inputs: Floats, outputs: Floats, normalisation: str) -> tuple[Scale, Scale]:
    """For inputs and outputs, by one of NORMALISATIONS. The published ones suit only a driver."""
    if normalisation == "standardised":
        return standardised(inputs), measured(outputs, _OUTPUT_MARGIN)
    margin = _NARROW_MARGIN if normalisation.endswith("narrow") else 0.0
    if normalisation.startswith("measured"):
        return measured(inputs, margin), measured(outputs, margin)
    half_turn_rad = np.full(inputs.shape[1], math.pi)
    return (
        between(-half_turn_rad, half_turn_rad, margin),
        between(np.array([0.0, -1.0]), np.array([TOP_SPEED_MPS, 1.0]), margin),
    )
