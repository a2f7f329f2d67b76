import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from . import options
from .laps import print_laps
from .output import counted, printable


def _pair(mapping: str) -> tuple[str, str]:
    field, _, name = (part.strip() for part in mapping.partition("="))
    if not (field and name):
        raise BadParameter("write it like distFromStart=metres.", param_hint="--column")
    return field, name


def command(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="CSV or (name value) logs, of up to 1 GB each."),
    ],
    output: options.LapsFolder,
    track: options.OptionalTrack = None,
    car: Annotated[str | None, Option(metavar="C", help="The stock car that was driven.")] = None,
    driver: Annotated[
        str | None, Option(metavar="NAME", help="Who drove.  [default: the file's name]")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="FIELD=NAME", help="The log's name for an SCR field. May be repeated."),
    ] = None,
    speed_unit: Annotated[
        Literal["km/h", "m/s", "mph"], Option(help="Of speeds whose name gives no unit.")
    ] = "km/h",
    row_ms: Annotated[
        float | None,
        Option(metavar="MS", min=1, help="Time between rows, if there is no clock.  [default: 20]"),
    ] = None,
    grid: Annotated[
        float | None,
        Option(metavar="M", min=0, max=1000, help="Metres before the line where distRaced is 0."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Turn another client's logs into laps.

    The track is worked out from the distances where only one fits.

    Example: ghostlap import log.csv -o laps
    """
    from ..recordings.importing import ImportOptions, import_logs

    columns = dict(map(_pair, column or ()))
    chosen = ImportOptions(track, car, driver, columns, speed_unit, row_ms and row_ms / 1000, grid)
    imported = import_logs(files, output, chosen)
    for note in imported.notes:
        print(printable(note), file=sys.stderr)
    print_laps(imported.laps, json)
    if not json:
        known = len(imported.laps) - imported.added
        already = f"; {known:,} already there" if known else ""
        print(f"Added {counted(imported.added, 'lap')} to {printable(output)}{already}.")
