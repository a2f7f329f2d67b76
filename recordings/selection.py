"""Which ticks of a lap give examples, and why the others do not."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..driver.records import Floats
from ..driver.ticks import COUNTDOWN_BELOW_S
from .lap import Lap

Mask = NDArray[np.bool_]

_STANDING_MPS = 3.0
# A launch or a recovery is over once the car gains less than this in a second.
_SETTLED_GAIN_MPS = 0.2
# Not if it is faster again this soon: that was a lift or a nudge, not a corner.
_HESITATION_S = 3.0
# With its centre this far past the edge, a car has no wheel on the road. Less is a kerb.
_OFF_ROAD_M = 1.0
# Between the car and the road. Drifts on dirt come close to it.
_SPIN_RAD = 1.2
# Less in one tick is a scrape or a hard landing, which costs no speed.
_CRASH_DAMAGE = 50.0
_CRASH_LOSS_MPS = 7.0  # within _CRASH_S, which is more than brakes can do
_CRASH_S = 0.1
# The mistake comes before the accident.
_LEAD_UP_S = 1.0


def segment_entries(lap: Lap) -> Mask:
    """The ticks on which the car is in a new segment. A flying lap starts with one."""
    index = lap.track.index_at(lap.ticks["distance_m"])
    return np.asarray(np.diff(index, prepend=-1 if index[0] == 0 else index[0]) != 0)


def usable_ticks(lap: Lap) -> Mask:
    """All but the countdown, the launch, and accidents with their lead-up and recovery."""
    return np.asarray(~np.logical_or.reduce(list(_faults(lap).values())))


def left_out(laps: Iterable[Lap]) -> dict[str, int]:
    """How many examples `usable_ticks` drops, by reason. Each counts once; no count is 0."""
    counts: Counter[str] = Counter()
    for lap in laps:
        remaining = segment_entries(lap)
        for reason, ticks in _faults(lap).items():
            counts[reason] += int((remaining & ticks).sum())
            remaining &= ~ticks
    return {reason: count for reason, count in counts.most_common() if count}


def _faults(lap: Lap) -> dict[str, Mask]:
    """The ticks that each reason rules out, the most telling reason first."""
    ticks = lap.ticks
    clock_s, speed_mps = ticks["lap_time_s"], ticks["speed_mps"]
    half_width_m = lap.track.segments["width_m"][lap.track.index_at(ticks["distance_m"])] / 2
    settled = (speed_mps > _STANDING_MPS) & (_gain_mps(lap, 1.0) < _SETTLED_GAIN_MPS)
    settled &= ~(_gain_mps(lap, _HESITATION_S) > _SETTLED_GAIN_MPS * _HESITATION_S)
    launch = ~np.logical_or.accumulate(settled) & (abs(speed_mps[0]) < _STANDING_MPS)
    accidents = {
        "reversing": (speed_mps < -0.5) & ~launch,
        "spins": np.abs(ticks["angle_rad"]) > _SPIN_RAD,
        "crashes": _crashes(lap),
        "off the road": (np.abs(ticks["track_position"]) - 1) * half_width_m > _OFF_ROAD_M,
        "stops": (speed_mps < _STANDING_MPS) & ~launch,
    }
    accident = np.logical_or.reduce(list(accidents.values()))
    next_accident_s = np.minimum.accumulate(np.where(accident, clock_s, np.inf)[::-1])[::-1]
    return {
        "the countdown": clock_s < COUNTDOWN_BELOW_S,
        "the launch": launch,
        **accidents,
        "recoveries": _latest(accident) > _latest(settled & ~accident),
        "the second before an accident": next_accident_s - clock_s <= _LEAD_UP_S,
    }


def _gain_mps(lap: Lap, within_s: float) -> Floats:
    """How much faster the car is a while later. By the clock, as logs may skip ticks."""
    clock_s, speed_mps = lap.ticks["lap_time_s"], lap.ticks["speed_mps"]
    later_mps = np.interp(clock_s + within_s, clock_s, speed_mps, right=np.nan)
    return np.asarray(later_mps - speed_mps)


def _crashes(lap: Lap) -> Mask:
    """By damage where it was logged, and by a sudden loss of speed, since it may be off."""
    damaged = np.diff(lap.ticks["damage"], prepend=np.nan) >= _CRASH_DAMAGE
    return np.asarray(damaged | (_gain_mps(lap, _CRASH_S) < -_CRASH_LOSS_MPS))


def _latest(happens: Mask) -> NDArray[np.intp]:
    """For each tick, the last on which it happened, or -1."""
    return np.maximum.accumulate(np.where(happens, np.arange(len(happens)), -1))
