"""Recording a built-in robot."""

from collections.abc import Iterator
from pathlib import Path

from ..driver.errors import GhostlapError
from ..simulator.host import Simulator
from ..simulator.loops import watch_race
from ..simulator.race import Race
from .folder import saved
from .lap import Lap, laps_from


def record_teacher(race: Race, folder: str | Path | None = None) -> Iterator[Lap]:
    """Watch `race.teacher` drive. Gives each lap as it ends, having added it to `folder`."""
    if race.teacher is None:
        raise GhostlapError("this race has no teacher; name a built-in robot, such as inferno")
    with Simulator(race) as simulator:
        ticks = simulator.stream(watch_race)
        driver = race.teacher.strip().lower()
        yield from saved(laps_from(ticks, simulator.track, simulator.car, driver), folder)
