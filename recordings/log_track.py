"""Which track a log was driven on, and where on it each row lies."""

import math

import numpy as np

from ..driver.errors import GhostlapError
from ..driver.records import Floats
from ..driver.stock import stock_track, track_index
from ..driver.ticks import TICK_S
from ..driver.track import Track
from .log import Log

FURTHEST_GRID_M = 250.0
_LENGTH_SLACK_M = 1.0
# Bends are compared at this spacing: finer than a car can turn in, coarser than a tick.
_BEND_STEP_M = 2.0
_BEND_STRETCH_M = 6000.0
_FAINTEST_KINK_RAD = 2e-4
_SHARPEST_KINK_RAD = 0.02
_GOOD_MATCH = 0.3  # a correlation; wrong tracks give about 0.1


def place_on_track(log: Log, track: Track | None, grid_m: float | None) -> Track:
    """Check `track` against the log, or find it. Adds `distance_m` to a log that lacks it."""
    if np.nanmax(np.abs(log["angle_rad"]), initial=0) > math.pi + 0.01:
        raise GhostlapError("its angle passes pi, so is not in radians; name that column angle_deg")
    if "distance_m" not in log:
        if track is None:
            raise GhostlapError(
                "it has distRaced but no distFromStart, so it does not show its track; give --track"
            )
        if grid_m is None:
            grid_m = _find_grid_m(log, track)
            log.notes.append(f"distRaced was found to start {grid_m:.1f} m before the line")
        log["distance_m"] = (log["raced_m"] - grid_m) % track.length_m
        _check_bends(log, track)
        return track
    lengths_m, slack_m = _lap_lengths_m(log)
    fitting = [
        name
        for name, facts in track_index().items()
        if (np.abs(lengths_m - facts["length_m"]) <= slack_m).any()
    ]
    fitting_m = [track_index()[name]["length_m"] for name in fitting]
    if fitting and np.ptp(fitting_m) > 2 * slack_m.max():
        raise GhostlapError(f"it has laps of several tracks ({', '.join(fitting)}); split it")
    if track is None:
        track = stock_track(_only(fitting, lengths_m))
    elif len(lengths_m) and not (np.abs(lengths_m - track.length_m) <= slack_m).any():
        raise GhostlapError(
            f"its laps are {np.median(lengths_m):.0f} m long, but {track.name} is "
            f"{track.length_m:.0f} m; give {_track_options(fitting)}"
        )
    distance_m = log["distance_m"]
    if distance_m.max() > track.length_m + _LENGTH_SLACK_M:
        raise GhostlapError(
            f"it gets {distance_m.max():.0f} m from the start line, but {track.name} is "
            f"{track.length_m:.0f} m long; correct --track, or if the distance runs on from lap "
            "to lap, give --column distRaced=NAME"
        )
    if not len(lengths_m):
        _check_bends(log, track)
    return track


def _track_options(names: list[str]) -> str:
    return " or ".join(f"--track {name}" for name in names) or "the track's XML file with --track"


def _only(fitting: list[str], lengths_m: Floats) -> str:
    if not len(lengths_m):
        raise GhostlapError(
            "the car never crosses the start line, so the track cannot be told; give --track"
        )
    if len(fitting) != 1:
        raise GhostlapError(
            f"its laps are {np.median(lengths_m):.0f} m long, like {len(fitting) or 'no'} stock "
            f"tracks; give {_track_options(fitting)}"
        )
    return fitting[0]


def _lap_lengths_m(log: Log) -> tuple[Floats, Floats]:
    """The track's length as shown by each crossing of the line, and how far out each may be."""
    distance_m, speed_mps = log["distance_m"], log["speed_mps"]
    steps_m = np.diff(distance_m)
    before = np.flatnonzero(steps_m < -FURTHEST_GRID_M)
    # The step over the line is about as long as its neighbour.
    step_m = np.abs(steps_m[np.where(before > 0, before - 1, min(1, len(steps_m) - 1))])
    crossing = (distance_m[before + 1] <= 3 * step_m + _LENGTH_SLACK_M) & (
        np.abs(speed_mps[before + 1] - speed_mps[before]) <= 2 + step_m
    )
    lengths_m = step_m - steps_m[before]
    return lengths_m[crossing], (_LENGTH_SLACK_M + step_m / 2)[crossing]


def _kinks(values: Floats) -> Floats:
    return np.clip(np.diff(values, n=2), -_SHARPEST_KINK_RAD, _SHARPEST_KINK_RAD)


def _angle_kinks(along_m: Floats, angle_rad: Floats) -> tuple[Floats, Floats]:
    """Evenly spaced places along the log's longest unbroken run, and the angle's kinks there.

    A car turns smoothly but the road's curvature changes in steps, so the angle between the two
    has a kink wherever a bend starts or ends. That is a signature of the track.
    """
    breaks = np.flatnonzero(np.abs(np.diff(along_m)) > 20) + 1
    rows = max(np.split(np.arange(len(along_m)), breaks), key=lambda run: np.ptp(along_m[run]))
    reached_m = np.maximum.accumulate(along_m[rows])
    places_m = np.arange(reached_m[0], reached_m[-1], _BEND_STEP_M)
    places_m = places_m[: round(_BEND_STRETCH_M / _BEND_STEP_M)]
    kinks = _kinks(np.interp(places_m, reached_m, np.nan_to_num(angle_rad[rows])))
    # Scaled by their neighbours, so that spins and weaving cannot outweigh the calm stretches.
    nearby = np.convolve(np.pad(kinks**2, 11), np.ones(21) / 21, "valid")[1:-1]
    return places_m, kinks / (np.sqrt(nearby) + _FAINTEST_KINK_RAD)


def _bend_match(track: Track, places_m: Floats, kinks: Floats) -> float:
    """The correlation of the log's kinks with the track's, or 0 if it has too few to tell."""
    expected = _kinks(track.heading_at(places_m))
    if np.count_nonzero(np.abs(expected) > _FAINTEST_KINK_RAD) < 6:
        return 0.0
    return float(expected @ kinks / (np.linalg.norm(expected) * np.linalg.norm(kinks) + 1e-12))


def _check_bends(log: Log, track: Track) -> None:
    bends = _angle_kinks(log["distance_m"], log["angle_rad"])
    if (match := _bend_match(track, *bends)) >= _GOOD_MATCH:
        return
    matches = {name: _bend_match(stock_track(name), *bends) for name in track_index()}
    best = max(matches, key=matches.__getitem__)
    if matches[best] > max(match, 0) + 1.5 * _GOOD_MATCH:
        raise GhostlapError(f"its bends are those of {best}, not {track.name}; correct --track")
    log.notes.append(f"it shows too little of the bends to confirm that the track is {track.name}")


def _find_grid_m(log: Log, track: Track) -> float:
    """How far before the line the car stood: by the server's clocks, or else by the bends."""
    raced_m, clock_s = log["raced_m"], log["lap_time_s"]
    lapped = (np.diff(clock_s) < 0) | (np.abs(np.diff(log["last_lap_time_s"])) > 0)
    after = np.flatnonzero(lapped & (np.diff(raced_m) > 0) & (raced_m[1:] > FURTHEST_GRID_M)) + 1
    if len(after):
        beyond_m = log["speed_mps"][after] * np.nan_to_num(clock_s[after], nan=TICK_S / 2)
        grids_m = (raced_m[after] - beyond_m) % track.length_m
        if grids_m[0] <= FURTHEST_GRID_M and np.median(np.abs(grids_m[:5] - grids_m[0])) < 3:
            return float(grids_m[0])
        raise GhostlapError(
            f"its first lap ends after {raced_m[after[0]]:.0f} m, and its laps do not fit "
            f"{track.name}, which is {track.length_m:.0f} m long; correct --track"
        )
    places_m, kinks = _angle_kinks(raced_m, log["angle_rad"])
    grids_m = np.arange(0, FURTHEST_GRID_M, 0.5)
    matches = [_bend_match(track, places_m - grid_m, kinks) for grid_m in grids_m]
    if max(matches) < _GOOD_MATCH:
        raise GhostlapError(
            f"its angles do not show the bends of {track.name}, so the start line cannot be "
            "found; correct --track, or say with --grid how far before the line the car stood"
        )
    return float(grids_m[np.argmax(matches)])
