from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from . import options
from .output import LAP_HEADINGS, counted, lap_cells, lap_json, print_json, print_table, printable

if TYPE_CHECKING:
    from ..recordings.lap import LapSummary


def _row(lap: "LapSummary") -> tuple[object, ...]:
    number, time, *figures, verdict = lap_cells(lap.result)
    time = f"~{time}" if lap.time_estimated else time
    verdict = f"{verdict} (excluded)" if lap.excluded else verdict
    return lap.id, lap.track, lap.car or "-", lap.driver, number, time, *figures, verdict


def print_laps(laps: Sequence["LapSummary"], json: bool) -> None:
    if json:
        facts = (
            {key: value for key, value in vars(lap).items() if key != "result"} for lap in laps
        )
        print_json([each | lap_json(lap.result) for each, lap in zip(facts, laps, strict=True)])
        return
    if not laps:
        print("No laps.")
        return
    print_table(("id", "track", "car", "driver", *LAP_HEADINGS), map(_row, laps))
    if any(lap.time_estimated for lap in laps):
        print(
            "~ The log has no lap clock. Missing times are estimated from its distances and speeds."
        )
    if any(lap.result.complete and lap.result.valid is None for lap in laps):
        print("Laps without TORCS's own verdict are judged by position and damage alone.")


def command(
    folder: Annotated[Path, Argument(metavar="LAPS", help="A folder of laps.")],
    track: Annotated[str | None, Option(metavar="T", help="Only laps of this track.")] = None,
    car: Annotated[str | None, Option(metavar="C", help="Only laps in this car.")] = None,
    driver: Annotated[str | None, Option(metavar="NAME", help="Only this driver's laps.")] = None,
    clean: Annotated[bool, Option("--clean", help="Only clean laps.")] = False,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="ID,ID", help="Keep out of training: ids, unclean, unfinished or all."),
    ] = None,
    restore: Annotated[list[str] | None, Option(metavar="ID,ID", help="Undo --exclude.")] = None,
    csv: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the ticks of the listed laps, unless excluded."),
    ] = None,
    json: options.Json = False,
) -> None:
    """List, exclude, restore and export laps.

    The filters also limit what is excluded, restored or exported.

    Example: ghostlap laps laps --track corkscrew --exclude unclean
    """
    from ..recordings.exporting import export_csv
    from ..recordings.folder import catalogue, set_excluded
    from ..recordings.lap import load_lap

    laps = set_excluded(
        catalogue(folder, track=track, car=car, driver=driver, clean=clean),
        exclude=options.names(",".join(exclude or ())),
        restore=options.names(",".join(restore or ())),
    )
    included = [file for file, lap in laps.items() if not lap.excluded]
    if csv is not None:
        export_csv(map(load_lap, included), csv)
    print_laps(list(laps.values()), json)
    if csv is not None and not json:
        print(f"Wrote {counted(len(included), 'lap')} to {printable(csv)}.")
