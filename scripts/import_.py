from pathlib import Path
from typing import Annotated

from typer import Argument

from . import options
from .laps import print_laps


def command(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="CSV logs, a tick to a row.")],
    output: options.LapsFolder,
    track: options.Track,
    json: options.Json = False,
) -> None:
    """Turn another client's logs into laps.

    Example: ghostlap import log.csv --track corkscrew -o laps
    """
    from ..recordings.importing import import_logs

    print_laps([lap.summary() for lap in import_logs(files, track, output)], json)
