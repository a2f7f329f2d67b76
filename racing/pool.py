"""Simulators kept running between tasks, since starting one takes longer than many laps."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..simulator.host import Simulator
from ..simulator.race import Race

_idle: list[Simulator] = []
_lock = threading.Lock()


@contextmanager
def borrowed(race: Race) -> Iterator[Simulator]:
    """An idle simulator of this race, or else a new one, which takes the place of another's."""
    with _lock:
        ready = [simulator for simulator in _idle if simulator.race == race] or _idle
        simulator = ready[0] if ready else None
        if simulator is not None:
            _idle.remove(simulator)
    if simulator is None or simulator.race != race:
        if simulator is not None:
            simulator.close()
        simulator = Simulator(race)
    try:
        yield simulator
    except BaseException:
        simulator.close()
        raise
    with _lock:
        _idle.append(simulator)


def close_idle() -> None:
    with _lock:
        while _idle:
            _idle.pop().close()
