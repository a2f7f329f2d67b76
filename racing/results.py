"""The outcome of a race."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..driver.plan import Plan
from ..driver.records import Table
from ..driver.timing import LapResult
from ..driver.track import Track

DRIVER_NAME = "ghostlap"


@dataclass(frozen=True)
class RaceResult:
    track: str
    car: str
    laps: list[LapResult]  # the last may be unfinished
    position: int
    practised: bool = False  # whether the Plan came from practice, not from the network
    capped_share: float = 0.0  # of the lap, where the grip cap lowered the network's speed
    late_ticks: int = 0  # over UDP: ticks that got no reply of their own

    @property
    def best_clean_s(self) -> float | None:
        return min((lap.time_s for lap in self.laps if lap.clean), default=None)


def finish(
    track: Track, car: str, laps: list[LapResult], last_ticks: Table, plan: Plan | None
) -> RaceResult:
    position = int(np.nan_to_num(last_ticks["race_position"][-1]))
    if plan is None:
        return RaceResult(track.name, car, laps, position)
    return RaceResult(
        track.name, car, laps, position, plan.practised is not None, plan.capped_share
    )


def fuel_warning(second_lap: Table, laps: int) -> str | None:
    """If the fuel will not last for so many laps. The first, with its launch, is no guide."""
    before_l, after_l = second_lap["fuel_l"][[0, -1]]
    if not (laps - 1) * (before_l - after_l) > before_l:
        return None
    lasts = 1 + int(before_l / (before_l - after_l))
    return f"The fuel lasts about {lasts} of the {laps} laps, with no pit stops."


def lap_keeper(
    folder: str | Path | None, beam_angles_deg: Sequence[float]
) -> Callable[[Track, str, LapResult, Table], object]:
    """A function that adds a lap to `folder`, if there is one."""
    if folder is None:
        return lambda *lap: None
    # Parquet takes time and memory to load, which most races can do without.
    from ..recordings.folder import prepare_folder
    from ..recordings.lap import Lap, save_lap

    prepare_folder(folder)
    return lambda track, car, result, ticks: save_lap(
        Lap(track, car, DRIVER_NAME, result, ticks, tuple(beam_angles_deg)), folder
    )
