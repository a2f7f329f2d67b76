"""Which ticks of a lap give examples."""

import numpy as np
from numpy.typing import NDArray

from ..driver.ticks import TICK_S
from .lap import Lap

Mask = NDArray[np.bool_]

_STANDING_MPS = 3.0
# The launch is over once the car gains less than this in a second.
_LAUNCH_GAIN_MPS = 0.2


def segment_entries(lap: Lap) -> Mask:
    """The ticks on which the car is in a new segment. A flying lap starts with one."""
    index = lap.track.index_at(lap.ticks["distance_m"])
    return np.asarray(np.diff(index, prepend=-1 if index[0] == 0 else index[0]) != 0)


def _launch(lap: Lap) -> Mask:
    """From a standing start, the car is slow for no reason that the track ahead shows."""
    speed_mps = lap.ticks["speed_mps"]
    second = round(1 / TICK_S)
    gain_mps = speed_mps[second:] - speed_mps[:-second]
    settled = (gain_mps < _LAUNCH_GAIN_MPS) & (speed_mps[:-second] > _STANDING_MPS)
    end = settled.argmax() if settled.any() else len(speed_mps)
    return np.arange(len(speed_mps)) < (end if abs(speed_mps[0]) < _STANDING_MPS else 0)


def usable_ticks(lap: Lap) -> Mask:
    """All but the countdown, the launch, and where the car is off the road or going backwards."""
    racing = (np.abs(lap.ticks["track_position"]) <= 1) & (lap.ticks["speed_mps"] > 0)
    return np.asarray(racing & ~_launch(lap))
