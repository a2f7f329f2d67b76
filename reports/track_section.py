"""All that the page needs to compare the laps and Plans of one track, in the screen's units."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..driver.maths import KMH_PER_MPS
from ..driver.records import Floats
from ..driver.track import Track
from .corners import Corner, find_corners
from .passages import passages
from .sections import Json, rounded
from .traces import Trace

_SPACING_M = 3.0
_MOST_POINTS = 2400  # of a lap; more shows more of a long track, and makes the file larger
_PEDAL_SAMPLES = 7
_MOST_SHOWN = 6  # at first; more lines hide each other


def track_section(track: Track, traces: Sequence[Trace]) -> Json:
    """The traces come best first: clean laps, other whole laps, Plans, and unfinished laps."""
    count = min(math.ceil(track.length_m / _SPACING_M), _MOST_POINTS)
    distance_m = np.linspace(0, track.length_m, count + 1)
    corners = find_corners(track)
    traces = sorted(traces, key=_rank)
    return {
        "title": track.title,
        "length_m": track.length_m,
        "road": _road(track, distance_m),
        "corners": [vars(corner) for corner in corners],
        "traces": [
            _facts(trace) | {"name": name} | _channels(trace, distance_m, corners)
            for trace, name in zip(traces, _names(traces), strict=True)
        ],
        "shown": _first_shown(traces),
    }


def _rank(trace: Trace) -> tuple[int, float]:
    if trace.result is None:
        return 2, trace.ceiling
    if not trace.result.complete:
        return 3, -trace.distance_m[-1]
    return 0 if trace.result.clean else 1, trace.result.time_s


def _first_shown(traces: Sequence[Trace]) -> list[int]:
    """Each driver's best lap in each car, and each Plan; at least two, to have a comparison."""
    firsts: dict[object, int] = {}
    for index, trace in enumerate(traces):
        firsts.setdefault((trace.driver, trace.car) if trace.result else index, index)
    shown = list(firsts.values())[:_MOST_SHOWN]
    return shown if len(shown) > 1 else list(range(min(len(traces), 2)))


def _names(traces: Sequence[Trace]) -> list[str]:
    """Every race has a lap 1, so repeats are numbered."""
    several_cars = len({trace.car for trace in traces} - {""}) > 1
    seen: Counter[str] = Counter()
    names = []
    for trace in traces:
        name = ", ".join(filter(None, (trace.driver, trace.car * several_cars, trace.title)))
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _road(track: Track, distance_m: Floats) -> Json:
    """The centre line, turned to lie along the page, and the direction to its left."""
    centre = track.centre_at(distance_m)
    centre -= centre.mean()
    # Squaring doubles every angle, so that the two ends of the longest axis add up.
    turn = np.exp(-0.5j * np.angle(np.sum(centre**2)))
    centre, left = centre * turn, 1j * np.exp(1j * track.heading_at(distance_m)) * turn
    return {
        "x_m": rounded(centre.real, 2),
        "y_m": rounded(centre.imag, 2),
        "left_x": rounded(left.real, 3),
        "left_y": rounded(left.imag, 3),
        "half_width_m": rounded(track.segments["width_m"][track.index_at(distance_m)] / 2, 2),
    }


def _facts(trace: Trace) -> Json:
    result = trace.result
    complete = result is not None and result.complete
    notes = {
        "clean": result is not None and result.clean,
        "not clean": result is not None and complete and not result.clean,
        "unfinished": result is not None and not complete,
        "standing start": trace.standing,
        "time estimated": trace.time_estimated,
        "speed is a ceiling": trace.ceiling,
    }
    return {
        "car": trace.car,
        "lap_time_s": rounded(result.time_s, 3) if result and complete else None,
        "notes": ", ".join(note for note, applies in notes.items() if applies),
        "driven": result is not None,
        "standing": trace.standing,
        "ceiling": trace.ceiling,
    }


def _mean_pedals(trace: Trace, distance_m: Floats) -> Floats:
    """Over each point's share of the lap, since anti-lock braking pulses between two points."""
    near_m = distance_m[:, None] + np.linspace(-0.5, 0.5, _PEDAL_SAMPLES) * distance_m[1]
    return np.asarray(trace.at(trace.pedals, near_m.clip(0, distance_m[-1])).mean(axis=1))


def _channels(trace: Trace, distance_m: Floats, corners: Sequence[Corner]) -> Json:
    time_s, braking_m, apex_mps, exit_mps = np.reshape(passages(trace, corners), (-1, 4)).T
    return {
        "time_s": rounded(trace.at(trace.time_s, distance_m), 3),
        "speed_kmh": rounded(trace.at(trace.speed_mps, distance_m) * KMH_PER_MPS, 1),
        "offset_m": rounded(trace.at(trace.offset_m, distance_m), 2),
        "pedals": rounded(_mean_pedals(trace, distance_m), 2),
        "passages": {
            "time_s": rounded(time_s, 3),
            "braking_m": rounded(braking_m, 0),
            "apex_kmh": rounded(apex_mps * KMH_PER_MPS, 1),
            "exit_kmh": rounded(exit_mps * KMH_PER_MPS, 1),
        },
    }
