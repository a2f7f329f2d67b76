"""A folder of laps."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..driver.errors import GhostlapError
from ..driver.timing import LapResult
from .lap import SUFFIX, Lap, LapSummary, lap_path, load_lap, save_lap

EXCLUDED = "excluded"  # the subfolder where excluded laps wait, unchanged
SHORTEST_ID = 4  # so that a lap's number is never taken for the start of an id
GROUPS: dict[str, Callable[[LapResult], bool]] = {
    "all": lambda result: True,
    "unclean": lambda result: not result.clean,
    "unfinished": lambda result: not result.complete,
}


def lap_files(*sources: str | Path) -> list[Path]:
    """The lap files in these folders, and any files named directly, each once."""
    files: dict[Path, Path] = {}
    for source in map(Path, sources):
        if not source.exists():
            raise GhostlapError(f"there is no {source}; make laps with 'ghostlap record -o'")
        found = sorted(source.glob(f"[!.]*{SUFFIX}")) if source.is_dir() else [source]
        files |= {file.resolve(): file for file in found}
    return list(files.values())


def load_laps(*sources: str | Path) -> list[Lap]:
    """The laps of these folders or files that are not excluded, in the order they were recorded."""
    return sorted(map(load_lap, lap_files(*sources)), key=lambda lap: lap.recorded_at)


def list_laps(*sources: str | Path) -> list[LapSummary]:
    """Like `load_laps`, holding only one lap in memory at a time."""
    summaries = (load_lap(file).summary() for file in lap_files(*sources))
    return sorted(summaries, key=lambda lap: lap.recorded_at)


def catalogue(
    folder: str | Path,
    *,
    track: str | None = None,
    car: str | None = None,
    driver: str | None = None,
    clean: bool = False,
) -> dict[Path, LapSummary]:
    """The laps that pass the filters, excluded or not, by file, in the order they were recorded."""
    aside = Path(folder) / EXCLUDED
    laps = {}
    for file in lap_files(folder, *([aside] if aside.is_dir() else [])):
        lap = load_lap(file)
        if (
            _is_called(track, lap.track.name, lap.track.title)
            and _is_called(car, lap.car)
            and _is_called(driver, lap.driver)
            and (lap.result.clean or not clean)
        ):
            laps[file] = replace(lap.summary(), excluded=file.parent == aside)
    return dict(sorted(laps.items(), key=lambda entry: entry[1].recorded_at))


def _is_called(wanted: str | None, *names: str) -> bool:
    return wanted is None or wanted.strip().casefold() in map(str.casefold, names)


def is_excluded(lap: Lap, folder: str | Path) -> bool:
    return lap_path(lap, Path(folder) / EXCLUDED).exists()


def set_excluded(
    laps: Mapping[Path, LapSummary], *, exclude: Iterable[str] = (), restore: Iterable[str] = ()
) -> dict[Path, LapSummary]:
    """Exclude some laps of a `catalogue` from training, then restore some; give the new catalogue.

    A lap is named by the start of its id, or by one of GROUPS. If a name is wrong, nothing moves.
    """
    wanted = {file: True for name in exclude for file in _named(laps, name)}
    wanted |= {file: False for name in restore for file in _named(laps, name)}
    moves = {
        file: (file.parent / EXCLUDED if excluded else file.parent.parent) / file.name
        for file, excluded in wanted.items()
        if excluded != laps[file].excluded
    }
    for file, target in moves.items():
        if target.exists():
            raise GhostlapError(f"both {file} and {target} exist; remove or rename one")
    for file, target in moves.items():
        prepare_folder(target.parent)
        try:
            file.rename(target)
        except OSError as error:
            raise GhostlapError(
                f"cannot move {file}: {error.strerror}; check its folder"
            ) from error
    return {
        moves.get(file, file): replace(lap, excluded=wanted.get(file, lap.excluded))
        for file, lap in laps.items()
    }


def _named(laps: Mapping[Path, LapSummary], name: str) -> list[Path]:
    if name in GROUPS:
        return [file for file, lap in laps.items() if GROUPS[name](lap.result)]
    files = [file for file, lap in laps.items() if lap.id.startswith(name.lower())]
    if len(name) < SHORTEST_ID or len({laps[file].id for file in files}) != 1:
        raise GhostlapError(
            f"{name!r} does not name one lap; give {SHORTEST_ID} or more letters from the start "
            f"of a listed id, or one of: {', '.join(GROUPS)}"
        )
    return files


def prepare_folder(folder: str | Path) -> None:
    """Fail now, not after the first lap has been driven, if laps cannot be saved there."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise GhostlapError(
            f"cannot keep laps in {folder}: {error.strerror}; give a folder that you can write to"
        ) from error


def saved(laps: Iterable[Lap], folder: str | Path | None) -> Iterator[Lap]:
    """Pass laps on, each once it is on disk. Without a folder, just pass them on."""
    if folder is not None:
        prepare_folder(folder)
    for lap in laps:
        if folder is not None:
            save_lap(lap, folder)
        yield lap
