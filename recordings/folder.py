"""A folder of laps."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..driver.errors import GhostlapError
from .lap import SUFFIX, Lap, LapSummary, load_lap, save_lap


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
    """All the laps of these folders or files, in the order they were recorded."""
    return sorted(map(load_lap, lap_files(*sources)), key=lambda lap: lap.recorded_at)


def list_laps(*sources: str | Path) -> list[LapSummary]:
    """Like `load_laps`, holding only one lap in memory at a time."""
    summaries = (load_lap(file).summary() for file in lap_files(*sources))
    return sorted(summaries, key=lambda lap: lap.recorded_at)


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
