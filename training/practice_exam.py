"""Whether a candidate can be trusted, and slowing it down where it cannot."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..driver.lanes import SAFE
from ..driver.line import stations_m
from ..driver.maths import blurred
from ..driver.pilot import new_pilot
from ..driver.plan import CONTROLLERS_VERSION, Plan, Practised
from ..driver.records import Table
from ..driver.stock import stock_car
from ..driver.timing import timed_laps
from ..driver.track import Track
from ..racing.pool import borrowed
from ..simulator.engine import Engine
from ..simulator.loops import drive_race
from ..simulator.race import Race
from ..simulator.trials import Conditions, run_trial
from .practice_model import reachable_mps
from .practice_trials import (
    LATE_SHARE,
    SLOWEST_TRIAL_MPS,
    Candidate,
    grid_slot,
    low_fuel_l,
    most_ticks,
    station_of,
)

_PRESSED_LAPS = 2
# One round of calming: the stations before trouble that it covers, and what it leaves of the speed
# and of the offset there.
_CALMED_STATIONS = 20
_CALMED_SPEED, _CALMED_OFFSET = 0.92, 0.8
_SPUN_RAD = 1.3  # from the road's direction; a line through a hairpin comes to about 1
# A car in the air can neither brake nor steer, so trouble soon after is put down to its take-off.
_AIRBORNE_M = 0.25  # above its usual height
_AFTER_FLIGHT_TICKS = 150
_TAKE_OFF_TICKS = 15  # from the ramp until it is that high


@dataclass(frozen=True)
class Exam:
    plan: Plan | None  # if it passed
    lap_time_s: float  # infinite if it failed for any reason but its pace


def hardships(track: Track, car: str, seed: int = 0) -> Iterator[Conditions]:
    full_l = float(stock_car(car)[0]["start_fuel_l"])
    low_l = low_fuel_l(car, _PRESSED_LAPS * track.length_m)
    for slot, fuel_l in ((1, low_l), (2, (full_l + low_l) / 2), (5, full_l)):
        yield Conditions(grid_slot(track, slot), fuel_l, LATE_SHARE, seed=10 * seed + slot)


def _pressed(engine: Engine, plan: Plan, conditions: Conditions) -> Table:
    length_m = _PRESSED_LAPS * plan.track.length_m
    pilot = new_pilot(plan, last_route=SAFE)
    return run_trial(engine, pilot, conditions, length_m, most_ticks(length_m))


def _in_trouble(samples: Table) -> Table:
    spun = np.abs(samples["angle_rad"]) > _SPUN_RAD
    return np.asarray(samples["fault"] | spun | (np.abs(samples["track_position"]) > 1))


def _standard_race(engine: Engine, plan: Plan, standing: bool) -> tuple[float, Table]:
    """The lap time, infinite unless every lap was clean, and the last lap's ticks."""
    laps = list(timed_laps(drive_race(engine, new_pilot(plan, last_route=SAFE))))
    # On a very long track, the tank may not last.
    driven = [lap for lap in laps if lap[0].complete or lap[1]["fuel_l"][-1] > 0]
    clean = driven and all(result.clean for result, _ in driven)
    times_s = [result.time_s for result, _ in driven[: 1 if standing else None]]
    return (min(times_s) if clean else np.inf), (driven or laps)[-1][1]


def _examine(engine: Engine, candidate: Candidate, standing: bool, to_beat_s: float) -> Exam:
    track, car = engine.track, engine.setup.grid[-1].car
    plan = candidate.plan(track, car)
    lap_time_s, ticks = _standard_race(engine, plan, standing)
    if not lap_time_s < to_beat_s:
        return Exam(None, lap_time_s)
    half_width_m = track.segments["width_m"][track.index_at(ticks["distance_m"])] / 2
    offset_m = ticks["track_position"] * half_width_m
    driven_m = np.interp(stations_m(track), ticks["distance_m"], offset_m, period=track.length_m)
    arrays = (driven_m.round(2), candidate.cornering.round(3), candidate.braking.round(3))
    practised = Practised(CONTROLLERS_VERSION, standing, lap_time_s, *arrays)
    plan = replace(plan, practised=practised)
    for conditions in hardships(track, car):
        samples = _pressed(engine, plan, conditions)
        finished = np.ptp(samples["progress_m"]) >= _PRESSED_LAPS * track.length_m
        if not finished or _in_trouble(samples).any():
            return Exam(None, np.inf)
    # Knowing where it should be, the car may now raise its own margin.
    lap_time_s, _ = _standard_race(engine, plan, standing)
    if not lap_time_s < to_beat_s:
        return Exam(None, np.inf)
    return Exam(replace(plan, practised=replace(practised, lap_time_s=lap_time_s)), lap_time_s)


def examine(race: Race, candidate: Candidate, standing: bool, to_beat_s: float) -> Exam:
    """A candidate passes if it is faster than `to_beat_s` and stays clean when pressed.

    That is: through a standard race, and for two laps each from three other grid slots, with a
    full, half and nearly empty tank and one reply in a hundred late.
    """
    with borrowed(race) as simulator:
        return simulator.call(_examine, candidate, standing, to_beat_s)


def _onsets(happening: Table) -> Table:
    return np.flatnonzero(np.diff(happening.astype(int), prepend=0) > 0)


def _causes(samples: Table) -> Iterator[int]:
    """For each piece of trouble, the tick before which the car should have been slower."""
    airborne = samples["ride_height_m"] > np.median(samples["ride_height_m"]) + _AIRBORNE_M
    take_offs = _onsets(airborne)
    for tick in _onsets(_in_trouble(samples)):
        since = max(tick - _AFTER_FLIGHT_TICKS, 0)
        flying = since + np.flatnonzero(airborne[since : tick + 1])
        if len(flying):
            yield max(take_offs[take_offs <= flying[0]][-1] - _TAKE_OFF_TICKS, 0)
        else:
            yield tick


def _trouble_spots(engine: Engine, candidate: Candidate, conditions: Conditions) -> Table:
    plan = candidate.plan(engine.track, engine.setup.grid[-1].car)
    samples = _pressed(engine, plan, conditions)
    return station_of(plan.track, samples["progress_m"][list(_causes(samples))])


def trouble_spots(race: Race, candidate: Candidate, conditions: Conditions) -> Table:
    """The stations before which it should be slower, not to spin, leave the road or hit a wall."""
    with borrowed(race) as simulator:
        return simulator.call(_trouble_spots, candidate, conditions)


def calmed(candidate: Candidate, track: Track, car: str, spots: Table) -> Candidate:
    """A little slower and more central on the way to these stations."""
    plan = candidate.plan(track, car)
    before_trouble = np.zeros(len(plan.offset_m))
    before_trouble[spots[:, None] - np.arange(_CALMED_STATIONS + 1)] = 1
    speed_mps = reachable_mps(plan.route(), stock_car(car), plan.speed_mps)
    ceiling_mps = np.maximum(_CALMED_SPEED * speed_mps, SLOWEST_TRIAL_MPS)
    inwards = (1 - _CALMED_OFFSET) * blurred(np.roll(before_trouble, 5), _CALMED_STATIONS / 3)
    return replace(
        candidate,
        offset_m=candidate.offset_m * (1 - inwards),
        ceiling_mps=np.where(before_trouble, ceiling_mps, candidate.ceiling_mps),
    )


def _lap_time_s(engine: Engine, plan: Plan, standing: bool) -> float:
    return _standard_race(engine, plan, standing)[0]


def lap_time_s(race: Race, plan: Plan, standing: bool) -> float:
    """In a standard race; infinite unless every lap is clean."""
    with borrowed(race) as simulator:
        return simulator.call(_lap_time_s, plan, standing)
