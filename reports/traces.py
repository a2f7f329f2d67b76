"""A Trace: a lap or a Plan as values against distance, which is how they can be compared."""

from dataclasses import dataclass

import numpy as np

from ..driver.grip import NO_LIMIT_MPS
from ..driver.line import stations_m
from ..driver.plan import Plan
from ..driver.records import Floats
from ..driver.ticks import COUNTDOWN_BELOW_S
from ..driver.timing import LapResult
from ..recordings.lap import Lap

# A lap whose first tick is this near the line, by clock and by distance, was logged from its start.
_FROM_THE_START_S, _FROM_THE_START_M = 1.0, 100.0
_STANDING_MPS = 1.0


@dataclass(frozen=True, eq=False)
class Trace:
    """The arrays have a value for each distance, and are NaN where that is not known."""

    driver: str
    title: str  # tells it from the driver's other traces
    car: str
    distance_m: Floats  # rising; below 0 on the way from the grid to the line
    time_s: Floats  # on the lap clock, when the car first got there
    speed_mps: Floats
    offset_m: Floats  # left of the centre line
    pedals: Floats  # throttle minus brake
    result: LapResult | None = None  # a Plan has none
    time_estimated: bool = False
    standing: bool = False
    ceiling: bool = False  # the speed is only a limit, which the engine often does not reach

    def at(self, values: Floats, distance_m: Floats) -> Floats:
        """One of the arrays at other distances; NaN where the car has not been."""
        return np.asarray(np.interp(distance_m, self.distance_m, values, np.nan, np.nan))


def trace_of_lap(lap: Lap) -> Trace:
    """Ticks that gain no ground are dropped, so a spin or a stop shows as a jump in time."""
    length_m = lap.track.length_m
    # A lap that ended during the countdown keeps its last tick.
    first = min(np.sum(lap.ticks["lap_time_s"] < COUNTDOWN_BELOW_S), len(lap.ticks) - 1)
    ticks = lap.ticks[first:]
    distance_m = np.unwrap(ticks["distance_m"], period=length_m)
    # The grid is behind the line, so a first lap starts at the far end of the lap before.
    distance_m -= (distance_m[0] + distance_m.max()) / 2 // length_m * length_m
    furthest_m = np.maximum.accumulate(distance_m)
    rows = np.flatnonzero((np.diff(furthest_m, prepend=-np.inf) > 0) & (distance_m < length_m))
    distance_m, time_s = distance_m[rows], ticks["lap_time_s"][rows]
    # The line is crossed between two ticks. The server timed those moments.
    if distance_m[0] > 0 and time_s[0] < _FROM_THE_START_S and distance_m[0] < _FROM_THE_START_M:
        rows, distance_m, time_s = np.r_[rows[0], rows], np.r_[0, distance_m], np.r_[0, time_s]
    if lap.result.complete:
        rows, distance_m = np.r_[rows, rows[-1]], np.r_[distance_m, length_m]
        time_s = np.r_[time_s, lap.result.time_s]
    half_width_m = lap.track.segments["width_m"][lap.track.index_at(distance_m)] / 2
    return Trace(
        driver=lap.driver,
        title=f"lap {lap.result.number}",
        car=lap.car,
        distance_m=distance_m,
        time_s=time_s,
        speed_mps=ticks["speed_mps"][rows],
        offset_m=ticks["track_position"][rows] * half_width_m,
        pedals=(ticks["accel"] - ticks["brake"])[rows],
        result=lap.result,
        time_estimated=lap.time_estimated,
        standing=bool(abs(ticks["speed_mps"][0]) < _STANDING_MPS),
    )


def trace_of_plan(plan: Plan, driver: str, title: str) -> Trace:
    """A Plan has no clock and no pedals, and no speed where it asks for full throttle."""
    distance_m = np.append(stations_m(plan.track), plan.track.length_m)
    speed_mps, offset_m = (np.append(each, each[0]) for each in (plan.speed_mps, plan.offset_m))
    speed_mps[speed_mps >= NO_LIMIT_MPS] = np.nan
    unknown = np.full(len(distance_m), np.nan)
    channels = (distance_m, unknown, speed_mps, offset_m, unknown)
    return Trace(driver, title, plan.car, *channels, ceiling=plan.practised is not None)
