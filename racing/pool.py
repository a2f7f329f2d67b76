"""Simulators kept running between tasks, since starting one takes longer than many laps."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..simulator.host import Simulator
from ..simulator.race import Race

# Each takes about 200 MB. The study goes round six tracks.
_MOST_IDLE_RACES = 6

_idle: dict[Race, list[Simulator]] = {}  # the race that was used last comes last
_lock = threading.Lock()


@contextmanager
def borrowed(race: Race) -> Iterator[Simulator]:
    """An idle simulator of this race, or else a new one."""
    with _lock:
        found = _idle[race].pop() if _idle.get(race) else None
    simulator = found or Simulator(race)
    try:
        yield simulator
    except BaseException:
        simulator.close()
        raise
    with _lock:
        _idle[race] = [*_idle.pop(race, []), simulator]
    close_idle(keep=_MOST_IDLE_RACES)


def close_idle(keep: int = 0) -> None:
    """Close the idle simulators, but for those of the `keep` races that were used last."""
    with _lock:
        while len(_idle) > keep:
            for simulator in _idle.pop(next(iter(_idle))):
                simulator.close()
