from itertools import zip_longest
from typing import Annotated

from typer import Option

from . import options
from .output import lap_json, print_json, print_table, progress_bar, verdict
from .race import print_plan, race_json
from .train import print_training


def command(
    track: options.Track = "corkscrew",
    teacher: Annotated[str, Option(metavar="R", help="The built-in robot to copy.")] = "inferno",
    json: options.Json = False,
) -> None:
    """Record a robot, train a driver on its laps, and race it."""
    with progress_bar("Recording, training, racing (the first run compiles)") as progress:
        from ..training.demo import demo

        lesson = demo(track, teacher, progress)
    if json:
        print_json(
            {
                "teacher": [lap_json(lap) for lap in lesson.teacher],
                "training": lesson.driver.training,
                "pupil": race_json(lesson.pupil),
            }
        )
        return
    print(f"Recorded the robot {teacher} on {lesson.pupil.track} in {lesson.pupil.car}.")
    print_training(lesson.driver)
    print("Raced it over UDP against a hosted SCR server.\n")
    rows = []
    for number, pair in enumerate(zip_longest(lesson.teacher, lesson.pupil.laps), 1):
        cells = [(f"{lap.time_s:.3f}", verdict(lap)) if lap else ("-", "") for lap in pair]
        rows.append((number, *cells[0], *cells[1]))
    print_table(("lap", "teacher (s)", "", "pupil (s)", ""), rows)
    print()
    print_plan(lesson.pupil)
