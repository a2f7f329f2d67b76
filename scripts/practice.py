import math
import sys
from typing import Annotated

from typer import Option

from . import options
from .output import counted, print_json, progress_bar


def _seconds(time_s: float) -> str:
    return f"{time_s:.3f} s" if math.isfinite(time_s) else "no clean race"


def command(
    track: options.Track,
    output: options.DriverOutput,
    driver_file: options.OptionalDriver = None,
    car: options.Car = None,
    minutes: Annotated[float, Option(metavar="M", help="How long to practise.")] = 2,
    laps: Annotated[
        int | None,
        Option(metavar="N", help="Trial laps to drive instead; a seed then repeats exactly."),
    ] = None,
    standing: Annotated[
        bool, Option("--standing", help="Aim for one lap from the grid, not a flying lap.")
    ] = False,
    seed: options.Seed = 0,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> None:
    """Make a driver faster on one track. Ctrl-C keeps the best so far.

    Example: ghostlap practice my.driver --track corkscrew --minutes 1 -o my.driver
    """
    from ..driver.driver import SHIPPED_DRIVER, load_driver, save_driver
    from ..driver.files import check_writable
    from ..driver.stock import DEFAULT_CAR
    from ..racing.cluster import on_cluster
    from ..training.practice import PracticeOptions, practise

    driver = load_driver(driver_file or SHIPPED_DRIVER)
    chosen = PracticeOptions(minutes, laps, standing, seed)
    check_writable(output)
    shown_s = math.inf
    with progress_bar("Practising") as progress, on_cluster(cluster):

        def show(share: float, lap_time_s: float) -> None:
            nonlocal shown_s
            progress(share)
            if lap_time_s < shown_s and sys.stderr.isatty():
                print(f"{lap_time_s:.3f} s", file=sys.stderr)
            shown_s = lap_time_s

        result = practise(driver, track, car or DEFAULT_CAR, chosen, show)
    save_driver(result.driver, output)
    if json:
        times = {"before_s": result.before_s, "after_s": result.after_s}
        finite = {key: value if math.isfinite(value) else None for key, value in times.items()}
        print_json(finite | {"laps": result.laps, "interrupted": result.interrupted})
    else:
        print(
            f"Before: {_seconds(result.before_s)}. After {counted(result.laps, 'trial lap')}: "
            f"{_seconds(result.after_s)}."
        )
