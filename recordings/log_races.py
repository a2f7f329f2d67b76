"""Splitting a log into races, each with the clock that the lap timer needs."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..driver.errors import GhostlapError
from ..driver.maths import KMH_PER_MPS
from ..driver.records import Floats
from ..driver.ticks import COUNTDOWN_BELOW_S, TICK_S
from ..driver.track import Track
from .log import Log
from .log_names import SPEED_UNITS_PER_MPS
from .log_track import FURTHEST_GRID_M

Mask = NDArray[np.bool_]

_LONG_TICK_S = 0.022
_MOVING_MPS = 3.0
_STILL_MPS = 0.1
_TOLERANCE = 0.12  # between speed and distance over time; mph differs from km/h by 0.6
_JUMP_M = 15.0
_LONGEST_GAP_S = 2.0
_SMOOTHING_ROWS = 25  # each way; short and long ticks come in far longer runs


def split_races(log: Log, track: Track, row_s: float | None) -> tuple[list[slice], bool]:
    """The rows of each unbroken run, and whether their times are estimates. Sets the clocks."""
    # Steps lead up to a row, so the first is 0.
    progress_m = np.unwrap(log["distance_m"], period=track.length_m)
    steps_m = np.diff(progress_m, prepend=progress_m[0])
    along_mps = _speed_along_mps(log, track)
    breaks = np.abs(steps_m) > max(_JUMP_M, 4 * np.percentile(np.abs(steps_m), 95))
    steady = ~breaks & (along_mps > _MOVING_MPS) & (np.abs(log["track_position"]) <= 1)
    steady[0] = False
    if not steady.any():
        raise GhostlapError(
            "the car never drives along the road at over 11 km/h; check that speedX and trackPos "
            "are as the server sends them, not rescaled"
        )
    clock_s = log["lap_time_s"]
    estimated = not np.nanmax(clock_s, initial=0) > np.nanmin(clock_s, initial=np.inf)
    if estimated:
        steps_s = _estimate_steps_s(log, steps_m, along_mps, steady, row_s)
        breaks |= (steps_m < -_MOVING_MPS) & (np.roll(along_mps, 1) > _MOVING_MPS)
    else:
        known = np.flatnonzero(~np.isnan(clock_s))
        clock_s = np.interp(np.arange(len(log)), known, clock_s[known])
        steps_s = np.diff(clock_s, prepend=clock_s[0])
        steady &= steps_s >= 0
        _check_speed(steps_m[steady].sum(), (along_mps * steps_s)[steady].sum())
        breaks = _clock_breaks(log, clock_s, steps_s, steps_m, along_mps)
    raced_m = log["raced_m"]
    breaks[1:] |= (raced_m[1:] == 0) & (np.abs(raced_m[:-1]) > 1)
    breaks[0] = True
    if breaks.sum() > 2 + len(log) / 20:
        raise GhostlapError(
            "its rows jump about the track; keep them in the order they were driven"
        )
    races = [slice(*ends) for ends in pairwise([*np.flatnonzero(breaks).tolist(), len(log)])]
    last_s, distance_m, speed_mps = log["last_lap_time_s"], log["distance_m"], log["speed_mps"]
    for race in races:
        runs_on = np.ptp(progress_m[race]) > track.length_m + FURTHEST_GRID_M
        if estimated or (runs_on and (steps_s[race][1:] >= 0).all()):
            place_m = distance_m[race.start] + progress_m[race] - progress_m[race.start]
            clock_s[race] = _lap_clock(place_m, steps_s[race], speed_mps[race], track)
        last_s[race] = _last_lap_times_s(clock_s[race], last_s[race])
    log["lap_time_s"], log["last_lap_time_s"] = clock_s, last_s
    return races, estimated


def _speed_along_mps(log: Log, track: Track) -> Floats:
    """How fast the distance should be growing, since the row before."""
    index = track.index_at(log["distance_m"])
    angle_rad = np.nan_to_num(log["angle_rad"])
    sideways_mps = np.nan_to_num(log["lateral_speed_mps"])
    along_mps = log["speed_mps"] * np.cos(angle_rad) + sideways_mps * np.sin(angle_rad)
    # The inside of a bend is shorter than the centre line.
    inward = (track.segments["curvature_per_m"] * track.segments["width_m"] / 2)[index]
    along_mps /= np.maximum(1 - inward * log["track_position"], 0.2)
    along_mps[1:] = (along_mps[1:] + along_mps[:-1]) / 2
    return np.asarray(along_mps)


def _likely_unit(ratio: float) -> str:
    """Advice, if distance over time is `ratio` times the speed read as km/h."""
    for unit, per_mps in SPEED_UNITS_PER_MPS.items():
        if abs(ratio * per_mps / KMH_PER_MPS - 1) < _TOLERANCE:
            return f"if they are in {unit}, give --speed-unit {unit}"
    return "log km/h, metres and seconds as the server sends them, in the order driven"


def _check_speed(driven_m: float, expected_m: float) -> None:
    ratio = driven_m / expected_m if expected_m else math.inf
    if abs(ratio - 1) > _TOLERANCE:
        raise GhostlapError(
            f"its speeds disagree with its distance over time, which is {ratio:.3g} times as "
            f"much; {_likely_unit(ratio)}"
        )


def _estimate_steps_s(
    log: Log, steps_m: Floats, along_mps: Floats, steady: Mask, row_s: float | None
) -> Floats:
    """The time between rows, as distance over speed, once that is known to be plausible."""
    mean_s = steps_m[steady].sum() / along_mps[steady].sum()
    tick_s = (TICK_S + _LONG_TICK_S) / 2
    stamps_s = [log.stamp_step, log.stamp_step / 1000] if log.stamp_step else []
    if not any(
        abs(mean_s / each - 1) <= _TOLERANCE for each in ([row_s] if row_s else [tick_s, *stamps_s])
    ):
        raise GhostlapError(
            f"it has no lap clock, and by speed and distance its rows are {mean_s * 1000:.0f} ms "
            f"apart, not {(row_s or TICK_S) * 1000:.0f}; if that is right give --row-ms "
            f"{mean_s * 1000:.0f}, or {_likely_unit(mean_s / (row_s or tick_s))}"
        )

    def nearby(values: Floats) -> Floats:
        padded = np.pad(values * steady, _SMOOTHING_ROWS)
        return np.convolve(padded, np.ones(2 * _SMOOTHING_ROWS + 1), "valid")

    # The small weight on the mean covers stretches where the car stands still.
    steps_s = (nearby(steps_m) + mean_s * _MOVING_MPS) / (nearby(along_mps) + _MOVING_MPS)
    return np.asarray(np.clip(steps_s, mean_s * 0.8, mean_s * 1.2))


def _clock_breaks(
    log: Log, clock_s: Floats, steps_s: Floats, steps_m: Floats, along_mps: Floats
) -> Mask:
    """Restarts, gaps in the log, and moves that the speed does not explain."""
    usual_s = np.percentile(steps_s, 90)
    reset = steps_s < 0
    since_s = np.where(reset, np.maximum(clock_s, usual_s), steps_s)
    expected_m = along_mps * since_s
    at_line = (
        (clock_s >= COUNTDOWN_BELOW_S)
        & (steps_m > 0)
        & (log["distance_m"] <= _JUMP_M + 2 * expected_m)
    )
    return np.asarray(
        (reset & ~at_line)
        | (since_s > max(_LONGEST_GAP_S, 5 * usual_s))
        | (np.abs(steps_m - expected_m) > _JUMP_M + np.abs(expected_m) / 2)
    )


def _last_lap_times_s(clock_s: Floats, logged_s: Floats) -> Floats:
    """The server's lap times where they were logged; otherwise the lap clock's last reading."""
    starts = np.flatnonzero(np.diff(clock_s) < 0) + 1
    step_s = clock_s[starts - 1] - clock_s[np.maximum(starts - 2, 0)]
    times_s = clock_s[starts - 1] + np.maximum(step_s - clock_s[starts], 0)
    # The logged time may change a row or two away from the line. If it does not change at all,
    # it is stale, unless the lap took just as long as the last.
    before_s, after_s = (logged_s.take(starts + rows, mode="clip") for rows in (-3, 2))
    slack_s = np.where(after_s != before_s, _LONGEST_GAP_S, _LONG_TICK_S)
    times_s = np.where(np.abs(after_s - times_s) <= slack_s, after_s, times_s)
    lap = np.searchsorted(starts, np.arange(len(clock_s)), "right")
    return np.asarray(np.append(np.nan_to_num(logged_s[0]), times_s)[lap])


def _lap_clock(place_m: Floats, steps_s: Floats, speed_mps: Floats, track: Track) -> Floats:
    """What the server's lap clock would have read. A standing start is timed from moving off."""
    elapsed_s = np.cumsum(steps_s) - steps_s[0]
    standing = abs(speed_mps[0]) < _MOVING_MPS
    if standing:
        under_way = int(np.argmax(speed_mps > _MOVING_MPS))
        elapsed_s -= elapsed_s[np.flatnonzero(speed_mps[:under_way] < _STILL_MPS).max(initial=0)]
    if standing and place_m[0] > track.length_m - min(FURTHEST_GRID_M, track.length_m / 2):
        place_m = place_m - track.length_m  # leaving the grid does not end a lap
    reached_m = np.maximum.accumulate(place_m)
    lap = np.maximum(reached_m // track.length_m, 0).astype(int)
    starts_s = np.append(
        0, np.interp(np.arange(1, lap[-1] + 1) * track.length_m, reached_m, elapsed_s)
    )
    if not standing and 0 < place_m[0] < _JUMP_M:
        starts_s[0] = -place_m[0] / speed_mps[0]
    return np.asarray(elapsed_s - starts_s[lap])
