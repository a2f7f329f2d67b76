from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from . import options
from .output import LAP_HEADINGS, lap_cells, lap_json, print_json, print_table

if TYPE_CHECKING:
    from ..recordings.lap import LapSummary


def print_laps(laps: Sequence["LapSummary"], json: bool) -> None:
    if json:
        facts = (
            {key: value for key, value in vars(lap).items() if key != "result"} for lap in laps
        )
        print_json([each | lap_json(lap.result) for each, lap in zip(facts, laps, strict=True)])
        return
    print_table(
        ("id", "track", "car", "driver", *LAP_HEADINGS),
        ((lap.id, lap.track, lap.car or "-", lap.driver, *lap_cells(lap.result)) for lap in laps),
    )
    if any(lap.time_estimated for lap in laps):
        print("Where a log has no clock, times are estimated from its speeds and distances.")


def command(
    folder: Annotated[Path, Argument(metavar="LAPS", help="A folder of laps.")],
    json: options.Json = False,
) -> None:
    """List recorded laps."""
    from ..recordings.folder import list_laps

    print_laps(list_laps(folder), json)
