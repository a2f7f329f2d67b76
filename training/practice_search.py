"""Two searches by CMA-ES: over the controller settings, and over every corner at once."""

from dataclasses import replace

import numpy as np
from cmaes import CMA
from numpy.typing import NDArray

from ..driver.records import Floats
from ..driver.settings import settings_table
from ..driver.stock import stock_car
from ..driver.track import Track
from .practice_model import limits_along, reachable_mps, station_times_s
from .practice_trials import Candidate

POPULATION = 12
# How far each setting is varied at first, as a logarithm.
_SETTING_SPREADS = {
    **dict.fromkeys(("preview_s", "offset_gain_per_s", "course_gain_per_s", "yaw_gain_s"), 0.15),
    **dict.fromkeys(("countersteer", "slip_growth", "front_slip_limit_rad"), 0.15),
    **dict.fromkeys(("speed_preview_s", "eagerness_s", "traction_grip", "traction_sharing"), 0.15),
    **dict.fromkeys(("wheelspin_limit", "lock_limit", "brake_sharing", "launch_spin_mps"), 0.2),
    **dict.fromkeys(("slide_limit_rad", "slide_range_rad"), 0.15),
    **dict.fromkeys(("wide_m", "wide_preview_s", "wide_slowing_per_s2"), 0.2),
    **dict.fromkeys(("most_grip_asked", "slip_allowance"), 0.06),
    **dict.fromkeys(("shift_up", "shift_down"), 0.01),
}
# The same for the line and the grip counted on.
_OFFSET_SPREAD_M = 0.2
_CORNERING_SPREAD = 0.025
_BRAKING_SPREAD = 0.05
_KNOT_SPACING_S = 1.5  # at full grip; closer knots shape the line more finely, and learn slower
_IDLE_KNOT_SHARE = 0.3  # of that density, on a straight
_BEFORE_BRAKING_S = 0.8
_SHORTEST_SECTOR_S = 3.5
_LONGEST_SECTOR_S = 16.0
_SPILL_S = 1.2  # a sector also answers for the start of the next
_UPSET_S = 1.5  # a loss that spoils the next sector's result too


class SettingsSearch:
    """Varies what is the same all round the lap, judged by the whole lap."""

    def __init__(self, base: Candidate, seed: int) -> None:
        self._base = base
        self._start = settings_table(base.settings)[0]
        self._strategy = CMA(
            np.zeros(len(_SETTING_SPREADS) + 2), 1.0, seed=seed, population_size=POPULATION
        )
        self._asked: list[Floats] = []

    def _candidate(self, steps: Floats) -> Candidate:
        varied = {
            name: round(float(self._start[name] * np.exp(spread * step)), 4)
            for (name, spread), step in zip(_SETTING_SPREADS.items(), steps[2:], strict=True)
        }
        return replace(
            self._base,
            cornering=self._base.cornering * np.exp(_CORNERING_SPREAD * steps[0]),
            braking=self._base.braking * np.exp(_BRAKING_SPREAD * steps[1]),
            settings={**self._base.settings, **varied},
        )

    def ask(self) -> list[Candidate]:
        self._asked = [self._strategy.ask() for _ in range(POPULATION)]
        return [self._candidate(steps) for steps in self._asked]

    def tell(self, costs_s: Floats) -> None:
        """`costs_s` has a row for each candidate asked for, and a column for each station."""
        self._strategy.tell(list(zip(self._asked, costs_s.sum(axis=1), strict=True)))

    def best(self) -> Candidate:
        return self._candidate(self._strategy.mean)


def _sector_starts(times_s: Floats, braking: NDArray[np.bool_]) -> list[int]:
    """A little before each braking point, where the car forgets how it left the last corner."""
    lap_s = times_s[-1]
    onsets = np.flatnonzero(braking > np.roll(braking, 1))
    wanted_s = np.sort((times_s[onsets] - _BEFORE_BRAKING_S) % lap_s).tolist() or [0.0]
    kept_s = wanted_s[:1]
    for start_s in wanted_s:
        if min(start_s - kept_s[-1], kept_s[0] + lap_s - start_s) >= _SHORTEST_SECTOR_S:
            kept_s.append(start_s)
    starts_s: list[float] = []
    for start_s, end_s in zip(kept_s, [*kept_s[1:], kept_s[0] + lap_s], strict=True):
        parts = int((end_s - start_s) // _LONGEST_SECTOR_S) + 1 if len(onsets) else 1
        starts_s.extend(np.linspace(start_s, end_s, parts, endpoint=False) % lap_s)
    return sorted({int(index) - 1 for index in np.searchsorted(times_s, starts_s, "right")})


def _spline(values: Floats, place: Floats) -> Floats:
    """A closed cubic B-spline through knots 0, 1, 2, ... at each `place`."""
    knot = np.floor(place).astype(int)
    t = place - knot
    weights = ((1 - t) ** 3, 3 * t**3 - 6 * t**2 + 4, 1 + 3 * (t + t**2 - t**3), t**3)
    parts = (weight * values.take(knot + at - 1, mode="wrap") for at, weight in enumerate(weights))
    return np.asarray(sum(parts) / 6)


class CornerSearch:
    """Corners are nearly independent, so each has its own search, judged by its own sector.

    One lap then tries a change in every corner.
    """

    def __init__(self, base: Candidate, track: Track, car: str, seed: int, spread: float) -> None:
        self._base = base
        plan, cars = base.plan(track, car), stock_car(car)
        route = plan.route()
        speed_mps = reachable_mps(route, cars, plan.speed_mps)
        times_s = station_times_s(route, speed_mps)
        braking = (np.roll(speed_mps, -1) < speed_mps) & (speed_mps >= plan.speed_mps - 0.01)
        starts = _sector_starts(times_s, braking)
        self._sector = (np.searchsorted(starts, np.arange(len(speed_mps)), "right") - 1) % len(
            starts
        )
        since_s = (times_s[:-1] - times_s[starts][self._sector]) % times_s[-1]
        self._spills = (since_s < _SPILL_S) & (len(starts) > 1)

        turning = np.abs(route["curvature_per_m"][:-1]) * speed_mps**2
        effort = np.maximum(
            turning / limits_along(route, cars, speed_mps)["cornering"], 0.6 * braking
        )
        busy_s = np.cumsum(np.diff(times_s) * effort.clip(_IDLE_KNOT_SHARE, 1))
        knots = max(round(busy_s[-1] / _KNOT_SPACING_S), 4)
        self._place = busy_s * (knots / busy_s[-1])
        knot_sector = self._sector[np.searchsorted(self._place, np.arange(knots))]
        self._knots = [np.flatnonzero(knot_sector == sector) for sector in range(len(starts))]
        self._strategies = [
            CMA(np.zeros(2 * len(own) + 2), spread, seed=seed + sector, population_size=POPULATION)
            for sector, own in enumerate(self._knots)
        ]
        self._asked: list[list[Floats]] = []

    def _candidate(self, steps_by_sector: list[Floats]) -> Candidate:
        offset, cornering = np.zeros((2, sum(map(len, self._knots))))
        for own, steps in zip(self._knots, steps_by_sector, strict=True):
            offset[own], cornering[own] = steps[2::2], steps[3::2] + steps[1] / 2
        braking = np.array([steps[0] for steps in steps_by_sector])[self._sector]
        return replace(
            self._base,
            offset_m=self._base.offset_m + _OFFSET_SPREAD_M * _spline(offset, self._place),
            cornering=self._base.cornering
            * np.exp(_CORNERING_SPREAD * _spline(cornering.clip(-40, 20), self._place)),
            braking=self._base.braking * np.exp(_BRAKING_SPREAD * braking.clip(-20, 10)),
        )

    def ask(self) -> list[Candidate]:
        self._asked = [[strategy.ask() for strategy in self._strategies] for _ in range(POPULATION)]
        return [self._candidate(steps) for steps in self._asked]

    def tell(self, costs_s: Floats) -> None:
        """`costs_s` has a row for each candidate asked for, and a column for each station."""
        count = len(self._strategies)
        own_s = np.array([np.bincount(self._sector, row, count) for row in costs_s])
        spilt_s = np.array(
            [np.bincount(self._sector, row * self._spills, count) for row in costs_s]
        )
        judged_s = own_s + np.roll(spilt_s, -1, axis=1)
        upset = np.roll(own_s > own_s.min(axis=0) + _UPSET_S, 1, axis=1) & (count > 1)
        judged_s = np.where(upset, np.median(judged_s, axis=0), judged_s)
        for sector, strategy in enumerate(self._strategies):
            steps = [asked[sector] for asked in self._asked]
            strategy.tell(list(zip(steps, judged_s[:, sector], strict=True)))

    def best(self) -> Candidate:
        return self._candidate([strategy.mean for strategy in self._strategies])
