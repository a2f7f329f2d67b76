from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options
from .output import counted, printable, progress_bar


def command(
    sources: Annotated[
        list[Path],
        Argument(
            metavar="(LAPS | DRIVER | RESULTS)...",
            help="Folders or files of laps, drivers, and results of 'bench' or 'study'.",
        ),
    ],
    output: Annotated[
        Path, Option("-o", "--output", metavar="REPORT.html", help="The page to write.")
    ],
    track: options.OptionalTrack = None,
    car: Annotated[
        str | None, Option(metavar="C", help="Draw Plans for this car.  [default: the laps' car]")
    ] = None,
) -> None:
    """Draw laps, drivers and results on one page that works offline.

    Each track of the laps gets a section, with the drivers' Plans in it. --track keeps to one
    track, and shows a driver on it even without laps.

    Example: ghostlap report laps my.driver -o report.html
    """
    from ..reports.report import write_report

    with progress_bar("Drawing") as progress:
        titles = write_report(sources, output, track=track, car=car, progress=progress)
    print(f"Wrote {counted(len(titles), 'section')} to {printable(output)}. Open it in a browser.")
