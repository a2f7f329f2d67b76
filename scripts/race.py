from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..driver.errors import GhostlapError
from . import options
from .output import LAP_HEADINGS, lap_cells, lap_json, print_json, print_table, progress_bar

if TYPE_CHECKING:
    from ..racing.races import RaceResult


def race_json(result: "RaceResult") -> dict[str, Any]:
    laps = [lap_json(lap) for lap in result.laps]
    return vars(result) | {"laps": laps, "best_clean_s": result.best_clean_s}


def print_capped_share(result: "RaceResult") -> None:
    print(f"The grip cap lowered the network's speed on {result.capped_share:.0%} of the lap.")


def _print_race(result: "RaceResult") -> None:
    print_table(LAP_HEADINGS, map(lap_cells, result.laps))
    best = "none" if result.best_clean_s is None else f"{result.best_clean_s:.3f} s"
    print(f"Best clean lap of {result.track} in {result.car}: {best}. Position {result.position}.")
    print_capped_share(result)
    if any(lap.complete and lap.valid is None for lap in result.laps):
        print(
            "SCR does not send TORCS's verdict, so laps were judged by position and damage alone."
        )


def command(
    driver_file: Annotated[
        Path | None, Argument(metavar="[DRIVER]", help="Without it, the shipped driver races.")
    ] = None,
    track: options.OptionalTrack = None,
    connect: options.Connect = None,
    car: options.Car = None,
    laps: options.LapCount = None,
    opponents: options.Opponents = "",
    output: options.OptionalLapsFolder = None,
    wait: Annotated[
        float, Option(metavar="S", help="With --connect: how long the server may be silent.")
    ] = 10,
    json: options.Json = False,
) -> None:
    """Race a driver, in a hosted TORCS or on an SCR server.

    Example: ghostlap race my.driver --track corkscrew
    """
    if track is None:
        raise GhostlapError("no track was given; add --track, with a name from 'ghostlap tracks'")
    if connect is not None and opponents:
        raise GhostlapError("the server chooses the opponents; leave out --opponents")
    from ..driver.driver import SHIPPED_DRIVER, load_driver
    from ..racing.races import race_connected, race_hosted

    driver = load_driver(driver_file or SHIPPED_DRIVER)
    race = options.race_from(track, car, laps, opponents)
    with progress_bar("Racing"):
        if connect is None:
            result = race_hosted(driver, race, output)
        else:
            result = race_connected(
                driver, connect, track, car=race.car, laps=laps, folder=output, wait_s=wait
            )
    if json:
        print_json(race_json(result))
    else:
        _print_race(result)
