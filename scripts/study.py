from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..driver.errors import GhostlapError, unknown_name
from ..driver.files import check_writable
from . import options
from .output import counted, print_json, print_table, progress_bar

# Each measure's heading and decimals.
_COLUMNS = {
    "lap_time_s": ("lap (s)", 1),
    "laps_finished": ("finished", 1),
    "clean_laps": ("clean", 1),
    "damage": ("damage", 0),
    "spins": ("spins", 1),
    "speed_error_mps": ("error (m/s)", 1),
    "offset_error_m": ("error (m)", 2),
}


def _cell(estimate: dict[str, Any], decimals: int) -> str:
    margin = "" if estimate["margin"] is None else f" ±{estimate['margin']:.{decimals}f}"
    return f"{estimate['mean']:.{decimals}f}{margin}"


def _print_study(results: dict[str, Any]) -> None:
    from ..training.study_summary import OVERALL

    rows = {(row["driver"], row["group"]): row for row in results["summary"]}
    drivers = sorted(results["drivers"], key=lambda name: rows[name, OVERALL]["lap_time_s"]["mean"])
    groups = list(dict.fromkeys(group for _, group in rows if group != OVERALL))
    print(f"Means per race of 3 laps, with 95% intervals over {counted(results['seeds'], 'seed')}.")
    print_table(
        ("driver", *(heading for heading, _ in _COLUMNS.values())),
        (
            (name, *(_cell(rows[name, OVERALL][key], each[1]) for key, each in _COLUMNS.items()))
            for name in drivers
        ),
    )
    print("\nLap time in seconds, by the laps learnt from.")
    print_table(
        ("driver", *groups),
        ((name, *(_cell(rows[name, at]["lap_time_s"], 1) for at in groups)) for name in drivers),
    )


def command(
    sources: Annotated[
        list[Path] | None,
        Argument(metavar="[LAPS...]", help="Folders of laps. Without them, a robot is recorded."),
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="RESULTS", help="The JSON file to write.")
    ] = None,
    teacher: Annotated[
        str | None, Option(metavar="R", help="The robot to record.  [default: inferno]")
    ] = None,
    seeds: Annotated[int, Option(metavar="N", help="How often each driver is trained.")] = 5,
    driver: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this driver; can be repeated.")
    ] = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> None:
    """Compare the preprocessing methods by racing the drivers that they make.

    It takes some minutes. If it is interrupted, the same command goes on from where it stopped.

    Example: ghostlap study -o study.json
    """
    if sources and teacher:
        raise GhostlapError("the study learns from laps or from a teacher; give only one of them")
    if output is not None:
        check_writable(output)
    import platformdirs

    from ..racing.cluster import on_cluster
    from ..recordings.folder import load_laps
    from ..training.study import TEACHER, save_study, study
    from ..training.study_design import DRIVERS

    for name in set(driver or ()) - DRIVERS.keys():
        raise unknown_name("driver", name, DRIVERS)
    checkpoint = Path(f"{output or platformdirs.user_cache_path('ghostlap') / 'study'}.unfinished")
    with progress_bar("Training and racing") as progress, on_cluster(cluster):
        results = study(
            load_laps(*sources) if sources else None,
            teacher=teacher or TEACHER,
            drivers={name: DRIVERS[name] for name in driver or DRIVERS},
            seeds=seeds,
            checkpoint=checkpoint,
            progress=progress,
        )
    if output is not None:
        save_study(results, output)
    checkpoint.unlink(missing_ok=True)
    if json:
        print_json(results)
    else:
        _print_study(results)
