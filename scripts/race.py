import sys
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from ..driver.errors import GhostlapError
from . import options
from .output import (
    LAP_HEADINGS,
    counted,
    lap_cells,
    lap_json,
    print_json,
    print_table,
    printable,
    progress_bar,
    say,
)

if TYPE_CHECKING:
    from ..racing.results import RaceResult


def race_json(result: "RaceResult") -> dict[str, Any]:
    laps = [lap_json(lap) for lap in result.laps]
    return vars(result) | {"laps": laps, "best_clean_s": result.best_clean_s}


def print_plan(result: "RaceResult") -> None:
    if result.practised:
        print("It drove a practised Plan.")
    else:
        print(f"The grip cap lowered the network's speed on {result.capped_share:.0%} of the lap.")


def _print_race(result: "RaceResult") -> None:
    print_table(LAP_HEADINGS, map(lap_cells, result.laps))
    best = "none" if result.best_clean_s is None else f"{result.best_clean_s:.3f} s"
    where = printable(f"{result.track} in {result.car}")
    print(f"Best clean lap of {where}: {best}. Position {result.position}.")
    print_plan(result)
    if result.late_ticks:
        print(f"{counted(result.late_ticks, 'tick')} went by without a reply in time.")
    if any(lap.complete and lap.valid is None for lap in result.laps):
        print("SCR does not send TORCS's verdict: laps were judged by position and damage alone.")


def _connected(text: str, **details: Any) -> Any:
    return Option(help=f"With --connect: {text}", **details)


def command(
    driver_file: options.OptionalDriver = None,
    track: options.OptionalTrack = None,
    connect: options.Connect = None,
    car: options.Car = None,
    laps: options.LapCount = None,
    opponents: options.Opponents = "",
    window: Annotated[bool, Option("--window", help="Watch, in TORCS's own window.")] = False,
    margin: Annotated[
        float, Option(metavar="M", help="Trade pace for safety, from 0 (fastest) to 1.")
    ] = 0.0,
    output: options.OptionalLapsFolder = None,
    port: Annotated[
        int | None, Option(metavar="P", min=1, max=65535, help="Short for --connect 127.0.0.1:P.")
    ] = None,
    id: Annotated[str, _connected("the name to shake hands with.")] = "SCR",
    stage: Annotated[
        Literal["warm-up", "qualifying", "race"], _connected("a warm-up is driven with care.")
    ] = "race",
    track_name: Annotated[str, _connected("what to call a surveyed track.", metavar="NAME")] = "",
    episodes: Annotated[int | None, _connected("races to drive.", metavar="N", min=1)] = None,
    steps: Annotated[
        int | None, _connected("ticks after which to ask for a restart.", metavar="N", min=1)
    ] = None,
    wait: Annotated[float, _connected("how long the server may be silent.", metavar="S")] = 10,
    json: options.Json = False,
) -> None:
    """Race a driver, in a hosted TORCS or on an SCR server.

    Examples: 'ghostlap race --track corkscrew', 'ghostlap race my.driver --connect :3001'
    """
    if port is not None:
        connect = f"{(connect or '').partition(':')[0]}:{port}"
    if connect is not None and (opponents or window):
        raise GhostlapError("the server chooses opponents and windows; leave those options out")
    if connect is None and (episodes or steps or track_name or id != "SCR" or stage != "race"):
        raise GhostlapError("SCR client options need a server; add --connect HOST:PORT")
    from ..driver.driver import SHIPPED_DRIVER, load_driver

    driver = load_driver(driver_file or SHIPPED_DRIVER)
    if connect is not None:
        from ..racing.connected import ClientOptions, race_connected
        from ..simulator.tracks import find_track

        guess = None if track is None else find_track(track)
        chosen = ClientOptions(
            guess, car, margin, laps, episodes, steps, stage, id, track_name, wait
        )
        if sys.stderr.isatty():
            say(f"Connecting to {connect}. The first run compiles, for up to half a minute.")
        result = race_connected(driver, connect, chosen, output, say)
    else:
        from ..racing.races import race_hosted, race_over_udp

        race = options.race_from(track, car, laps, opponents)
        with progress_bar("Racing"):
            if window:
                result = race_over_udp(driver, race, output, margin=margin, say=say, window=True)
            else:
                result = race_hosted(driver, race, output, margin=margin, say=say)
    if json:
        print_json(race_json(result))
    else:
        _print_race(result)
