from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from . import options
from .output import counted, print_json, print_table, printable, progress_bar

if TYPE_CHECKING:
    from ..racing.bench import Bench


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _print_bench(result: "Bench") -> None:
    print_table(
        ("track", "driver", "lap (s)", "standing (s)", "ratio", "clean laps", "damage"),
        (
            (
                row.track,
                row.driver,
                *map(_number, (row.lap_time_s, row.standing_lap_s, row.ratio)),
                row.clean_laps,
                f"{row.damage:.0f}",
            )
            for row in result.rows
        ),
    )
    for one in result.summaries:
        if one.failures:
            outcome = f"no clean lap on {one.failures} of {counted(one.tracks, 'track')}"
        elif one.ratio is None:
            outcome = "no rival's time to compare with; add --robots"
        else:
            interval = f"95% interval {_number(one.low)} to {_number(one.high)}"
            outcome = f"ratio {one.ratio:.3f} over {counted(one.tracks, 'track')} ({interval})"
        print(f"{printable(one.driver)}: {outcome}.")


def command(
    driver_files: Annotated[
        list[Path] | None,
        Argument(metavar="[DRIVER...]", help="Without any, the driver that ships is used."),
    ] = None,
    tracks: Annotated[
        str, Option(metavar="T,T", help="Tracks, or all, road, oval or dirt.")
    ] = "all",
    car: options.Car = None,
    robots: Annotated[str, Option(metavar="R,R", help="Built-in robots to race as well.")] = "",
    client: Annotated[
        list[str] | None,
        Option(metavar="COMMAND", help="Another SCR client to time; {port} is the server's port."),
    ] = None,
    udp: Annotated[bool, Option("--udp", help="Race the drivers over UDP, not hosted.")] = False,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="RESULTS", help="A JSON file to write, or a .csv one."),
    ] = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> None:
    """Time drivers against the best rivals.

    Example: ghostlap bench my.driver --tracks road --robots inferno -o results.json
    """
    from ..driver.driver import load_driver
    from ..driver.stock import DEFAULT_CAR
    from ..racing.bench import Entry, OtherClient, Robot, bench, save_bench
    from ..racing.cluster import on_cluster

    entries: dict[str, Entry] = {str(file): load_driver(file) for file in driver_files or ()}
    entries = entries or {"shipped": load_driver()}
    entries |= {name: Robot(name) for name in options.names(robots)}
    entries |= {line: OtherClient(line) for line in client or ()}
    with progress_bar("Racing") as progress, on_cluster(cluster):
        result = bench(
            entries, options.names(tracks), car or DEFAULT_CAR, over_udp=udp, progress=progress
        )
    if json:
        print_json(result.to_json())
    else:
        _print_bench(result)
    if output is not None:
        save_bench(result, output)
