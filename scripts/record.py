from typing import Annotated

from typer import Option

from . import options
from .laps import print_laps
from .output import progress_bar


def command(
    track: options.Track,
    teacher: Annotated[
        str, Option(metavar="R", help="The built-in robot to watch: berniw, bt, inferno, ...")
    ],
    output: options.LapsFolder,
    car: options.Car = None,
    laps: options.LapCount = None,
    opponents: options.Opponents = "",
    json: options.Json = False,
) -> None:
    """Record laps to learn from.

    Example: ghostlap record --track corkscrew --teacher inferno -o laps
    """
    from ..recordings.teacher import record_teacher

    race = options.race_from(track, car, laps, opponents, teacher)
    recorded = []
    with progress_bar("Recording") as progress:
        for lap in record_teacher(race, output):
            recorded.append(lap.summary())
            progress(len(recorded) / race.laps)
    print_laps(recorded, json)
