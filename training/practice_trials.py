"""Trying a candidate in TORCS: what each station cost."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..driver.grip import NO_LIMIT_MPS
from ..driver.lanes import OWN
from ..driver.line import stations_m
from ..driver.pilot import new_pilot
from ..driver.plan import Plan, speed_cap_mps
from ..driver.records import Floats, Table
from ..driver.route import offset_limits
from ..driver.stock import stock_car
from ..driver.ticks import TICK_S
from ..driver.track import Track
from ..racing.pool import borrowed
from ..racing.races import MOST_FUEL_L_PER_M
from ..simulator.engine import Engine, Place
from ..simulator.race import Race
from ..simulator.trials import Conditions, run_trial

LATE_SHARE = 0.01
# Practice charges for coming nearer than this to an edge, or with the car's side to a wall.
_EDGE_M = 0.15
_WALL_M = 0.3
_SECONDS_PER_M_OVER = 0.5  # for each second spent there
_SECONDS_PER_FAULT = 0.3
_SECONDS_PER_DAMAGE = 0.004
SLOWEST_TRIAL_MPS = 12.0


@dataclass(frozen=True, eq=False)
class Candidate:
    """What practice varies. The speeds follow from it."""

    offset_m: Floats
    cornering: Floats
    braking: Floats
    settings: Mapping[str, float]
    ceiling_mps: Floats | float = NO_LIMIT_MPS  # for jumps and bumps, which grip does not explain

    def plan(self, track: Track, car: str) -> Plan:
        """Rounded as it will be stored, so that what is tried is what is kept."""
        offset_m = self.offset_m.round(4)
        speed_mps = speed_cap_mps(
            track, car, offset_m, self.cornering, self.braking, ceiling_mps=self.ceiling_mps
        ).round(2)
        return Plan(track, car, speed_mps, offset_m, self.settings)


@dataclass(frozen=True)
class Trial:
    conditions: Conditions
    run_up_m: float  # driven before the timing starts
    timed_m: float


def most_ticks(length_m: float) -> int:
    return round((length_m / SLOWEST_TRIAL_MPS + 20) / TICK_S)


def station_of(track: Track, progress_m: Floats) -> Table:
    count = len(stations_m(track))
    return np.asarray(np.floor(progress_m * (count / track.length_m)) % count, int)


def _station_costs(engine: Engine, candidate: Candidate, trial: Trial) -> Floats:
    track, car = engine.track, engine.setup.grid[-1].car
    length_m = trial.run_up_m + trial.timed_m
    pilot = new_pilot(candidate.plan(track, car), last_route=OWN)
    samples = run_trial(engine, pilot, trial.conditions, length_m, most_ticks(length_m))
    progress_m = np.maximum.accumulate(samples["progress_m"])
    start_m, count = progress_m[0] + trial.run_up_m, len(candidate.offset_m)
    edges_m = (
        np.append(np.arange(0, trial.timed_m, track.length_m / count), trial.timed_m) + start_m
    )
    # Whatever the car did not reach is charged as at a crawl.
    times_s = np.interp(edges_m, progress_m, np.maximum(samples["time_s"], 0))
    times_s += np.maximum(edges_m - progress_m[-1], 0) / SLOWEST_TRIAL_MPS
    costs_s = np.bincount(station_of(track, edges_m[:-1] + 1e-3), np.diff(times_s), count)

    station = station_of(track, samples["progress_m"])
    half_width_m = track.segments["width_m"][track.index_at(samples["progress_m"])] / 2
    offset_m = samples["track_position"] * half_width_m
    lowest_m, highest_m = offset_limits(track, pilot.car[0], _EDGE_M, _WALL_M)
    over_m = np.maximum(offset_m - highest_m[station], lowest_m[station] - offset_m).clip(0, 4)
    # The root makes even a brief touch count for more than the time that it gains.
    charges_s = (
        _SECONDS_PER_M_OVER * TICK_S * (over_m + 2 * np.sqrt(over_m))
        + _SECONDS_PER_FAULT * (np.diff(samples["fault"].astype(int), prepend=0) > 0)
        + _SECONDS_PER_DAMAGE * np.diff(samples["damage"], prepend=0)
    )
    timed = progress_m >= start_m
    return np.asarray(costs_s + np.bincount(station[timed], charges_s[timed], count))


def station_costs(race: Race, candidate: Candidate, trial: Trial) -> Floats:
    """Seconds spent at each station, with charges for edges, walls and damage."""
    with borrowed(race) as simulator:
        return simulator.call(_station_costs, candidate, trial)


def grid_slot(track: Track, slot: int) -> Place:
    """About where SCR's grid puts a car; 0 and 1 are the front row."""
    side = 1 if slot % 2 else -1
    return Place(-25.0 - 10 * slot, side * track.segments["width_m"][-1] / 6)


def low_fuel_l(car: str, length_m: float) -> float:
    return min(length_m * MOST_FUEL_L_PER_M + 1, float(stock_car(car)[0]["start_fuel_l"]))
