"""Stepping a race by the wall clock, and drawing it in the time left over."""

import time

from .engine import Engine
from .stepping import STEP_S, advance_at_most

# A little under a 60 Hz screen's, so that the screen sets the rate where it can.
_SHORTEST_FRAME_S = 1 / 75
# A longer hold-up is not made up for, since nobody could drive the rush that would follow.
_LONGEST_LAG_S = 0.5


class RealTime:
    """The clock of one race, which runs from now."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._steps = engine.sessions["steps"]
        self._drawn_s = time.monotonic()
        self._origin_s = self._drawn_s - self._race_time_s()

    def advance(self) -> None:
        """Like `stepping.advance`, but no step is taken before its time."""
        engine = self._engine
        while True:
            now_s = time.monotonic()
            lag_s = now_s - self._origin_s - self._race_time_s()
            if lag_s > _LONGEST_LAG_S:
                self._origin_s += lag_s
            elif lag_s >= STEP_S:
                if advance_at_most(engine.sessions, engine.seats, int(lag_s / STEP_S)):
                    return
            elif engine.window is not None and now_s - self._drawn_s >= _SHORTEST_FRAME_S:
                self._drawn_s = now_s
                engine.window.draw()
                # Even if every frame takes too long, the race must go on.
                self._origin_s += max(time.monotonic() - now_s - _LONGEST_LAG_S / 2, 0.0)
            else:
                time.sleep(STEP_S - lag_s)

    def _race_time_s(self) -> float:
        return float(self._steps[0]) * STEP_S
