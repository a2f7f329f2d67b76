"""How a lap or a Plan takes each corner."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .corners import Corner
from .traces import Trace

_LEAST_BRAKING_MPS = 2.0  # a smaller loss of speed is the tyres scrubbing, or a gear change


class Passage(NamedTuple):
    """What is not known is NaN."""

    time_s: float = math.nan  # over the corner's whole stretch
    braking_m: float = math.nan  # where the speed peaks before it; NaN also if the car kept on
    apex_mps: float = math.nan
    exit_mps: float = math.nan


def passages(trace: Trace, corners: Sequence[Corner]) -> list[Passage]:
    """Braking is told from the speed, since Plans and many logs have no pedals."""
    if trace.ceiling:
        return [Passage()] * len(corners)
    found, last_apex_m = [], 0.0
    for corner in corners:
        from_s, to_s = trace.at(trace.time_s, np.array([corner.from_m, corner.to_m]))
        # The way from the grid counts with the first corner, so that the times add up to the lap's.
        time_s = to_s if corner.from_m == 0 and np.isfinite(from_s) else to_s - from_s
        through_m = np.arange(last_apex_m, corner.end_m, 1.0)
        speed_mps = trace.at(trace.speed_mps, through_m)
        inside = (through_m >= corner.start_m) & np.isfinite(speed_mps)
        if not inside.any() or trace.distance_m[-1] < corner.end_m:
            found.append(Passage(float(time_s)))
            last_apex_m = corner.middle_m
            continue
        # The apex is the deepest dip in speed within the corner, or else the corner's middle.
        lost_mps = np.where(inside, np.fmax.accumulate(speed_mps) - speed_mps, 0.0)
        apex, braking_m = int(lost_mps.argmax()), math.nan
        if lost_mps[apex] >= _LEAST_BRAKING_MPS and through_m[apex] < through_m[-1]:
            braking_m = float(through_m[np.nanargmax(speed_mps[:apex])])
        else:
            apex = int(np.abs(through_m - corner.middle_m).argmin())
        last_apex_m = float(through_m[apex])
        found.append(Passage(float(time_s), braking_m, speed_mps[apex], speed_mps[-1]))
    return found
