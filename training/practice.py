"""Practice: improving a driver's Plan for one track and car, in real TORCS."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from ..driver.driver import Driver
from ..driver.errors import GhostlapError
from ..driver.grip import NO_LIMIT_MPS
from ..driver.line import smooth_line, stations_m
from ..driver.plan import Plan
from ..driver.route import offset_limits
from ..driver.stock import DEFAULT_CAR, car_name, stock_car
from ..racing.pool import borrowed, close_idle
from ..simulator.engine import Place
from ..simulator.race import Race
from ..simulator.trials import Conditions
from . import practice_exam as exams
from . import practice_trials as trials
from .practice_line import Allowance, quickest_line
from .practice_model import reachable_mps
from .practice_search import POPULATION, CornerSearch, SettingsSearch
from .practice_trials import Candidate, Trial

_FIRST_CORNERING, _FIRST_BRAKING = 1.06, 0.88
_FIRST_EDGE_M = 0.9
_FIRST_REACH_M = 50.0
# Where in the budget each search ends, and how widely one over the corners starts.
_STAGES = ((0.12, None), (0.45, 1.0), (0.55, None), (1.0, 0.6))
_EXAM_EVERY = 0.1  # of the budget
# A candidate that fails its exam is tried with a small margin, and then slowed where it went wrong.
# A large margin slows the whole lap, so it is the last resort.
_SMALL_MARGINS = (0.02, 0.05, 0.1)
_MOST_CALMING_ROUNDS = 20
_LAST_ROUNDS = 5  # once the time is up, if there is a Plan to fall back on
_LARGE_MARGINS = (0.2, 0.4, 0.7, 1.0)
_ROUNDING_MPS = 0.5
_RUN_UP_MPS2 = 2.5
_EXIT_S = 5.0  # for which a corner's entry still shows; longer makes every trial longer


@dataclass(frozen=True)
class PracticeOptions:
    minutes: float = 2.0
    laps: int | None = None  # a budget of trial laps instead, with which a seed repeats exactly
    standing: bool = False  # aim for one lap from the grid, not for a flying lap
    seed: int = 0
    cores: int = -1  # all

    def __post_init__(self) -> None:
        if not (0 < self.minutes < math.inf and (self.laps is None or self.laps > 0)):
            raise GhostlapError("practice needs a budget; give more than 0 minutes or laps")


@dataclass(frozen=True)
class PracticeResult:
    driver: Driver  # the one given, if nothing faster was found
    before_s: float  # lap times in a standard race; infinite unless every lap is clean
    after_s: float
    laps: int
    interrupted: bool


DEFAULT_OPTIONS = PracticeOptions()


def _first_candidate(plan: Plan) -> Candidate:
    if plan.practised is not None:
        settings = {name: value for name, value in plan.settings.items() if name != "margin"}
        shares = plan.practised.cornering, plan.practised.braking
        free = Candidate(plan.offset_m, shares[0], shares[1], settings)
        calmed = plan.speed_mps < free.plan(plan.track, plan.car).speed_mps - _ROUNDING_MPS
        return replace(free, ceiling_mps=np.where(calmed, plan.speed_mps, NO_LIMIT_MPS))
    cars, ones = stock_car(plan.car), np.ones(len(plan.offset_m))
    limits = offset_limits(plan.track, cars[0], _FIRST_EDGE_M)
    allowance = Allowance(_FIRST_CORNERING * ones, _FIRST_BRAKING * ones, *limits)
    offset_m = smooth_line(plan.track, plan.offset_m, _FIRST_REACH_M * ones, *limits)
    offset_m = quickest_line(plan.track, cars, offset_m, allowance)
    return Candidate(offset_m, allowance.cornering, allowance.braking, {})


class _Session:
    """One practice: its budget, and the best Plan that has passed the exam."""

    def __init__(
        self,
        race: Race,
        plan: Plan,
        options: PracticeOptions,
        progress: Callable[[float, float], None],
    ) -> None:
        self._race, self._given, self._options, self._progress = race, plan, options, progress
        self._started_s = time.monotonic()
        self.laps = 0
        self.before_s = self.best_s = exams.lap_time_s(race, plan, options.standing)
        self.best: Plan | None = None

    def _spent(self) -> float:
        if self._options.laps is not None:
            return self.laps / self._options.laps
        return (time.monotonic() - self._started_s) / (60 * self._options.minutes)

    def _trial(self, candidate: Candidate) -> Trial:
        """Conditions change from one generation to the next, so that no Plan fits just one."""
        track, car = self._given.track, self._given.car
        generation = self.laps // POPULATION
        seed = self._options.seed * 100_003 + generation
        full_l = float(stock_car(car)[0]["start_fuel_l"])
        if (generation % 4 == 1) != self._options.standing:
            slot = generation // 4 % 3
            place = trials.grid_slot(track, slot)
            conditions = Conditions(place if slot else None, None, trials.LATE_SHARE, seed)
            return Trial(conditions, 0.0, track.length_m + 10)
        plan = candidate.plan(track, car)
        speed_mps = reachable_mps(plan.route(), stock_car(car), plan.speed_mps)
        slowest = int(speed_mps.argmin())
        # The slowest corner needs the least run-up. Timing starts after it, so that its exit is
        # judged a lap later, when the car has braked for it from full speed.
        run_up_m = 60 + speed_mps[slowest] ** 2 / (2 * _RUN_UP_MPS2)
        start_m = stations_m(track)[slowest] - run_up_m
        offset_m = np.interp(start_m, stations_m(track), plan.offset_m, period=track.length_m)
        untimed_m = run_up_m + _EXIT_S * speed_mps[slowest]
        low_l = trials.low_fuel_l(car, track.length_m + untimed_m)
        fuel_l = low_l if generation % 4 == 3 else max(0.93 * full_l, low_l)
        conditions = Conditions(
            Place(start_m, 0.8 * float(offset_m)), fuel_l, trials.LATE_SHARE, seed
        )
        return Trial(conditions, untimed_m, track.length_m)

    def _examine(self, candidate: Candidate, margins: tuple[float, ...] = (0.0,)) -> bool:
        """Keep a candidate if it passes, with the least of `margins`.

        Returns whether that is settled: it passed, or it is too slow to be worth making safer.
        """
        for margin in margins:
            careful = replace(candidate, settings={**candidate.settings, "margin": margin})
            exam = exams.examine(self._race, careful, self._options.standing, self.best_s)
            if exam.plan is not None:
                self.best, self.best_s = exam.plan, exam.lap_time_s
            if math.isfinite(exam.lap_time_s):
                return True
        return False

    def _calm(self, candidate: Candidate, parallel: Parallel, rounds: int) -> Candidate:
        """Slow a candidate down wherever it goes wrong, until it passes."""
        track, car = self._given.track, self._given.car
        for seed in range(rounds):
            tries = (Conditions(), *exams.hardships(track, car, seed))
            tasks = (delayed(exams.trouble_spots)(self._race, candidate, each) for each in tries)
            spots = np.concatenate(parallel(tasks))
            if len(spots):
                candidate = exams.calmed(candidate, track, car, spots)
            elif self._examine(candidate):
                break
        return candidate

    def run(self, parallel: Parallel) -> None:
        track, car, seed = self._given.track, self._given.car, self._options.seed
        self._progress(0.0, self.best_s)
        candidate = first = _first_candidate(self._given)
        next_exam = _EXAM_EVERY
        for stage, (end, spread) in enumerate(_STAGES):
            if stage == 1 and not self._examine(candidate, (0.0, *_SMALL_MARGINS)):
                candidate = self._calm(first, parallel, _MOST_CALMING_ROUNDS)
            stage_seed = (seed * len(_STAGES) + stage) * 1000 % 2**31
            search = (
                SettingsSearch(candidate, stage_seed)
                if spread is None
                else CornerSearch(candidate, track, car, stage_seed, spread)
            )
            while self._spent() < end:
                trial = self._trial(candidate)
                tasks = (
                    delayed(trials.station_costs)(self._race, one, trial) for one in search.ask()
                )
                costs = np.array(parallel(tasks))
                search.tell(costs)
                self.laps += POPULATION
                candidate = search.best()
                if next_exam <= self._spent() < 1:
                    next_exam = self._spent() + _EXAM_EVERY
                    self._examine(candidate)
                self._progress(min(self._spent(), 1.0), self.best_s)
        if not self._examine(candidate):
            self._examine(candidate, _SMALL_MARGINS)
            self._calm(candidate, parallel, _LAST_ROUNDS if self.best else _MOST_CALMING_ROUNDS)
        if self.best is None:
            self._examine(candidate, _LARGE_MARGINS)


def practise(
    driver: Driver,
    track: str,
    car: str = DEFAULT_CAR,
    options: PracticeOptions = DEFAULT_OPTIONS,
    progress: Callable[[float, float], None] = lambda share, lap_time_s: None,
) -> PracticeResult:
    """Practise one track, going on from any Plan that the driver has for it.

    `progress` is told the share of the budget spent and the best lap time. Ctrl-C ends the
    practice early with the best so far.
    """
    race, interrupted = Race(track, car_name(car)), False
    try:
        with borrowed(race) as simulator:
            plan = driver.plan(simulator.track, car)
        session = _Session(race, plan, options, progress)
        try:
            # The work is done in TORCS's processes; these threads only wait for it.
            with threadpool_limits(1), Parallel(options.cores, prefer="threads") as parallel:
                session.run(parallel)
        except KeyboardInterrupt:
            interrupted = True
    finally:
        close_idle()
    better = driver if session.best is None else driver.with_plan(session.best)
    return PracticeResult(better, session.before_s, session.best_s, session.laps, interrupted)
