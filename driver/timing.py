"""The lap timer and judge: it cuts a stream of ticks into laps, and says which were clean."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from .errors import GhostlapError
from .records import Table
from .ticks import Tick, as_matrix

# A server goes on for up to 2 s after the flag, which is not the start of another lap.
RUN_OUT_S = 2.1


@dataclass(frozen=True)
class LapResult:
    number: int
    complete: bool
    time_s: float  # of the part driven, if the lap is not complete
    top_speed_mps: float
    damage: float  # taken during this lap
    on_road: bool  # |trackPos| <= 1 on every tick
    valid: bool | None  # TORCS's verdict: no wall and no cut corner. SCR does not send it.

    @property
    def clean(self) -> bool:
        """Without TORCS's verdict, any damage counts as a wall."""
        unharmed = self.damage == 0 if self.valid is None else self.valid
        return self.complete and self.on_road and unharmed


def judge(number: int, ticks: Table, next_tick: Table | None) -> LapResult:
    """Judge a lap. `next_tick` holds the first tick after the line, if the car got there."""
    last = (ticks if next_tick is None else next_tick)[-1]
    verdict = np.nan if next_tick is None else last["last_lap_valid"]
    time_s = last["lap_time_s" if next_tick is None else "last_lap_time_s"]
    return LapResult(
        number=number,
        complete=next_tick is not None,
        time_s=max(float(time_s), 0.0),
        top_speed_mps=float(ticks["speed_mps"].max()),
        damage=float(np.nan_to_num(last["damage"] - ticks[0]["damage"])),
        on_road=bool((np.abs(ticks["track_position"]) <= 1).all()),
        valid=None if np.isnan(verdict) else bool(verdict),
    )


class LapTimer:
    """Feed it the ticks of one race, in batches of any size."""

    def __init__(self) -> None:
        self._number = 1
        # It grows in place, so a long lap is never in memory twice.
        self._lap = bytearray()
        self._clock_s = -np.inf

    def feed(self, ticks: Table) -> list[tuple[LapResult, Table]]:
        """The laps that these ticks complete, each with its ticks."""
        if not len(ticks):
            return []
        clock_s = ticks["lap_time_s"]
        crossed = (np.diff(clock_s, prepend=self._clock_s) < 0) & (ticks["last_lap_time_s"] > 0)
        self._clock_s, rows = clock_s[-1], np.ascontiguousarray(as_matrix(ticks))
        laps, start = [], 0
        for end in np.flatnonzero(crossed).tolist():
            self._lap += rows[start:end].data
            laps.append(self._close(ticks[end : end + 1]))
            start = end
        self._lap += rows[start:].data
        return laps

    def finish(self) -> list[tuple[LapResult, Table]]:
        """The unfinished lap, if there is one."""
        if not self._lap:
            return []
        self._clock_s = -np.inf
        result, ticks = self._close(None)
        return [(result, ticks)] if result.number == 1 or result.time_s > RUN_OUT_S else []

    def _close(self, next_tick: Table | None) -> tuple[LapResult, Table]:
        ticks = np.frombuffer(self._lap, Tick.dtype)
        result = judge(self._number, ticks, next_tick)
        self._number, self._lap = self._number + 1, bytearray()
        return result, ticks


def timed_laps(batches: Iterable[Table]) -> Iterator[tuple[LapResult, Table]]:
    """Each lap of one race as it ends, and then the unfinished one, even if the race broke off."""
    timer = LapTimer()
    try:
        for ticks in batches:
            yield from timer.feed(ticks)
    except (GhostlapError, KeyboardInterrupt):
        yield from timer.finish()
        raise
    yield from timer.finish()
