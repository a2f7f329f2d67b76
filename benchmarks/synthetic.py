"""Any number of examples, for the benchmarks of training and preprocessing."""

import functools
import math

import numpy as np

from ghostlap.driver.lookahead import BY_DISTANCE
from ghostlap.preprocessing.examples import Examples, examples_from
from ghostlap.recordings.lap import Lap
from ghostlap.training.study_design import TAUGHT_TRACKS, teachers_lap

_DEVIATIONS = (0.5, 0.03)  # of speed in m/s, and of track position
_LATEST_ENTRY_M = 1.0  # about what the car covers in a tick


@functools.cache
def _laps() -> list[Lap]:
    return [teachers_lap(track, "inferno") for track in TAUGHT_TRACKS]


def noisy_laps(count: int) -> Examples:
    """A robot's laps of three tracks, over and over, with noise in the places and the outputs."""
    random = np.random.default_rng(0)
    once = examples_from(_laps(), BY_DISTANCE)
    examples = once.take(np.arange(count) % len(once))
    examples.outputs[:] += random.normal(0, _DEVIATIONS, (count, 2))
    examples.distance_m[:] += random.uniform(0, _LATEST_ENTRY_M, count)
    for lap in _laps():
        rows = np.flatnonzero(examples.lap == lap.id)
        for block in np.array_split(rows, math.ceil(count / 10_000)):
            examples.inputs[block] = BY_DISTANCE.angles(lap.track, examples.distance_m[block])
    return examples
