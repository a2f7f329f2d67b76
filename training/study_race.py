"""One race of the study, which has to cope with drivers that never finish."""

from itertools import takewhile
from typing import Any

import numpy as np

from ..driver.driver import Driver
from ..driver.pilot import Pilot, new_pilot
from ..driver.records import Floats
from ..driver.timing import timed_laps
from ..racing.pool import borrowed
from ..simulator.engine import Engine
from ..simulator.loops import drive_race
from ..simulator.race import Race

# A lap at a lower average speed is given up. Lower waits longer for cars that are stuck for good.
SLOWEST_LAP_MPS = 10.0
_SPUN_RAD, _STRAIGHTENED_RAD = np.pi / 2, np.pi / 6


def count_spins(angle_rad: Floats) -> int:
    """How often the car turned past a right angle to the road, having been nearly straight."""
    size_rad = np.abs(angle_rad)
    spun = size_rad[(size_rad > _SPUN_RAD) | (size_rad < _STRAIGHTENED_RAD)] > _SPUN_RAD
    return int((np.diff(spun, prepend=0) > 0).sum())


def drive_and_score(engine: Engine, pilot: Pilot) -> dict[str, Any]:
    """Runs in the simulator's worker. A race with no finished lap is timed at the limit."""
    limit_s = engine.track.length_m / SLOWEST_LAP_MPS
    race = drive_race(engine, pilot)
    batches = list(takewhile(lambda ticks: ticks["lap_time_s"][0] < limit_s, race))
    finished = [lap for lap, _ in timed_laps(batches) if lap.complete]
    return {
        "lap_time_s": min([limit_s, *(lap.time_s for lap in finished)]),
        "laps_finished": len(finished),
        "clean_laps": sum(lap.clean for lap in finished),
        "damage": float(batches[-1]["damage"][-1]),
        "spins": count_spins(np.concatenate([ticks["angle_rad"] for ticks in batches])),
    }


def score_race(driver: Driver, race: Race) -> dict[str, Any]:
    with borrowed(race) as simulator:
        plan = driver.plan(simulator.track, simulator.car)
        scores = simulator.call(drive_and_score, new_pilot(plan))
    return {"track": race.track, **scores, "capped_share": plan.capped_share}
