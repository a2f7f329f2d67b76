"""A person's ticks as they come: cut into laps, saved, and compared with the best."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..driver.cartographer import Cartographer
from ..driver.records import Floats, Table
from ..driver.sight import SURVEY_ANGLES_DEG
from ..driver.timing import LapResult, LapTimer
from ..driver.track import Track
from .folder import EXCLUDED, prepare_folder
from .lap import Lap, LapSummary, save_lap

# A car that was never faster has only settled on its springs.
_MOVING_MPS = 0.5


@dataclass(frozen=True)
class Status:
    lap: int = 1  # of this race
    lap_time_s: float = 0.0
    gap_s: float | None = None  # behind the best lap, at the same place
    best_s: float | None = None  # of this recording's complete laps, unless discarded
    examples: int = 0  # one per segment entered, in all laps not discarded
    discarding: bool = False
    connected: bool = True


class Logbook:
    """`judge` may improve on a complete lap's result, with TORCS's own verdict.

    On another server, a `cartographer` has the last word on the track and the car.
    """

    def __init__(
        self,
        track: Track,
        car: str,
        driver: str,
        folder: str | Path,
        judge: Callable[[LapResult], LapResult] = lambda result: result,
        cartographer: Cartographer | None = None,
    ) -> None:
        prepare_folder(folder)
        self.track, self._cartographer = track, cartographer
        self.status = Status()
        self._car, self._driver, self._folder, self._judge = car, driver, Path(folder), judge
        self._timer = LapTimer()
        self._segment: int | None = None
        self._kept_examples = self._lap_examples = 0
        self._best: tuple[Floats, Floats] | None = None  # distances, and the times at them

    def add(
        self, tick: Table, *, discard: bool = False, connected: bool = True
    ) -> list[LapSummary]:
        """Take a table of one Tick, and save the lap that it ends. `discard` is a toggle."""
        if self._cartographer is not None and self._cartographer.observe(tick):
            self.track = self._cartographer.best_track()
        saved = self._save(self._timer.feed(tick))
        segment = int(self.track.index_at(tick["distance_m"])[0])
        self._lap_examples += self._segment not in (None, segment)
        self._segment = segment
        discarding = self.status.discarding != discard
        self.status = replace(
            self.status,
            lap_time_s=float(tick["lap_time_s"][0]),
            gap_s=self._gap_s(tick),
            examples=self._kept_examples + (0 if discarding else self._lap_examples),
            discarding=discarding,
            connected=connected,
        )
        return saved

    def end_race(self) -> list[LapSummary]:
        """Save the part of a lap that was driven."""
        laps = self._timer.finish()
        saved = self._save([lap for lap in laps if abs(lap[1]["speed_mps"]).max() > _MOVING_MPS])
        self._timer, self._segment, self._lap_examples = LapTimer(), None, 0
        if self._cartographer is not None:
            self._cartographer.restart()
        self.status = replace(self.status, lap=1, examples=self._kept_examples, discarding=False)
        return saved

    def _save(self, laps: list[tuple[LapResult, Table]]) -> list[LapSummary]:
        saved = []
        for result, ticks in laps:
            result = self._judge(result) if result.complete else result
            lap = Lap(self.track, self._car, self._driver, result, ticks)
            if (seen := self._cartographer) is not None:
                lap = replace(
                    lap, track=seen.best_track(), car=seen.car, beam_angles_deg=SURVEY_ANGLES_DEG
                )
            discarded, best_s = self.status.discarding, self.status.best_s
            save_lap(lap, self._folder / EXCLUDED if discarded else self._folder)
            saved.append(replace(lap.summary(), excluded=discarded))
            if not discarded:
                self._kept_examples += self._lap_examples
                if result.complete and (best_s is None or result.time_s < best_s):
                    best_s, self._best = result.time_s, self._timeline(ticks)
            self._lap_examples = 0
            self.status = replace(
                self.status, lap=result.number + 1, best_s=best_s, discarding=False
            )
        return saved

    def _timeline(self, ticks: Table) -> tuple[Floats, Floats]:
        distance_m = np.unwrap(ticks["distance_m"], period=self.track.length_m)
        # A first lap starts before the line, but every complete lap ends at it.
        distance_m += ticks["distance_m"][-1] - distance_m[-1]
        return np.maximum.accumulate(distance_m), ticks["lap_time_s"]

    def _gap_s(self, tick: Table) -> float | None:
        distance_m, raced_m = tick["distance_m"][0], tick["raced_m"][0]
        before_the_line = self.status.lap == 1 and distance_m > raced_m
        if self._best is None or before_the_line:
            return None
        return float(tick["lap_time_s"][0] - np.interp(distance_m, *self._best))
