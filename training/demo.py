"""The whole product in one call."""

from collections.abc import Callable
from dataclasses import dataclass

from ..driver.driver import Driver
from ..driver.timing import LapResult
from ..racing.races import race_over_udp
from ..racing.results import RaceResult
from ..recordings.teacher import record_teacher
from ..simulator.race import Race
from .train import train


@dataclass(frozen=True)
class Lesson:
    teacher: list[LapResult]
    driver: Driver
    pupil: RaceResult


def demo(
    track: str = "corkscrew",
    teacher: str = "inferno",
    progress: Callable[[float], None] = lambda share: None,
) -> Lesson:
    """Record a robot's standard race, train a driver on it, and race that over UDP."""
    laps = list(record_teacher(Race(track, teacher=teacher)))
    driver = train(laps, progress=lambda share: progress((1 + share) / 3))
    pupil = race_over_udp(driver, Race(track, car=laps[0].car))
    return Lesson([lap.result for lap in laps], driver, pupil)
