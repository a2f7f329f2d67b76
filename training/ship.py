"""Making the driver that ships: practise every stock track, then train a network on the laps."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from joblib import delayed

from ..driver.driver import Driver, load_driver, save_driver
from ..driver.errors import GhostlapError
from ..driver.lookahead import Lookahead
from ..driver.network import Network, Scale, weight_count
from ..driver.pilot import new_pilot
from ..driver.plan import CONTROLLERS_VERSION, Plan
from ..driver.stock import DEFAULT_CAR, stock_track, track_index
from ..racing.cluster import in_processes
from ..recordings.lap import Lap, laps_from
from ..simulator.host import Simulator
from ..simulator.loops import drive_race
from ..simulator.race import Race
from .practice import PracticeOptions, practise
from .train import train

# The IBM AI Racing League times one lap of this, from a standing start.
LEAGUE_ENTRY = ("corkscrew", "car1-ow1")
_PRACTICE_M = 3_000_000
_LAP_RANGE = (240, 900)
_OVAL_LAPS = 300  # there is little to learn where the throttle is always open


def _blank_driver() -> Driver:
    """Follows the centre line at 20 m/s, so that no Plan depends on an earlier network."""
    sizes = (1, 1, 2)
    scales = Scale(np.zeros(1), np.ones(1)), Scale(np.array([0.0, -1.0]), np.array([40.0, 2.0]))
    return Driver(Network(sizes, np.zeros(weight_count(sizes)), *scales), Lookahead(segments=1))


def _practised(track: str, car: str, folder: Path) -> Plan:
    checkpoint = folder / f"{track}-{car}-{CONTROLLERS_VERSION}.driver"
    if not checkpoint.exists():
        laps = int(np.clip(_PRACTICE_M / stock_track(track).length_m, *_LAP_RANGE))
        options = PracticeOptions(
            laps=_OVAL_LAPS if stock_track(track).category == "oval" else laps,
            standing=(track, car) == LEAGUE_ENTRY,
            cores=1,
        )
        result = practise(_blank_driver(), track, car, options)
        if result.interrupted:
            raise KeyboardInterrupt
        if not result.driver.plans:
            raise GhostlapError(
                f"practice found no clean Plan for {track}; look at the controllers"
            )
        save_driver(result.driver, checkpoint)
    return load_driver(checkpoint).plans[0]


def practised_plans(folder: Path, cores: int = -1) -> Iterator[Plan]:
    """Every shipped Plan. Each is kept in `folder` when done, and taken from there next time."""
    entries = [LEAGUE_ENTRY, *((track, DEFAULT_CAR) for track in reversed(track_index()))]
    tasks = (delayed(_practised)(track, car, folder) for track, car in entries)
    yield from in_processes(cores, return_as="generator")(tasks)


def flying_lap(plan: Plan) -> Lap:
    with Simulator(Race(plan.track.name, plan.car, laps=2)) as simulator:
        ticks = simulator.stream(drive_race, new_pilot(plan))
        return list(laps_from(ticks, plan.track, plan.car, "ghostlap"))[1]


def shipped_driver(plans: list[Plan]) -> Driver:
    """The network learns from road tracks, since its inputs say nothing of dirt or banking."""
    teachers = [plan for plan in plans if (plan.track.category, plan.car) == ("road", DEFAULT_CAR)]
    return replace(train([flying_lap(plan) for plan in teachers]), plans=tuple(plans))
