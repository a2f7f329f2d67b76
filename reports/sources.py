"""Sorting the paths given to a report into laps, drivers and results, and reading the results."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..driver.errors import GhostlapError
from ..driver.files import MALFORMED, check_format
from ..recordings.folder import lap_files
from ..recordings.lap import SUFFIX
from .bench_section import bench_section
from .sections import Section
from .study_section import study_section

MOST_LAPS = 1000
LARGEST_RESULTS_BYTES = 16_000_000
_RESULTS_VERSION = 1
_RESULTS = {"bench": bench_section, "study": study_section}
_GZIP_MAGIC = b"\x1f\x8b"  # a driver's file may have any name


class Sources(NamedTuple):
    laps: list[Path]
    drivers: list[Path]
    results: list[Path]


def sort_sources(paths: Iterable[str | Path]) -> Sources:
    sources = Sources([], [], [])
    for path in dict.fromkeys(map(Path, paths)):
        if path.is_dir() or path.suffix == SUFFIX:
            if not lap_files(path):
                raise GhostlapError(f"{path} holds no laps; make some with 'ghostlap record -o'")
            sources.laps.append(path)
        elif _head(path, len(_GZIP_MAGIC)) == _GZIP_MAGIC:
            sources.drivers.append(path)
        else:
            sources.results.append(path)
    laps = lap_files(*sources.laps)
    if len(laps) > MOST_LAPS:
        raise GhostlapError(
            f"a report takes up to {MOST_LAPS:,} laps, not {len(laps):,}; give fewer of them"
        )
    return sources._replace(laps=laps)


def _head(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(size)
    except OSError as error:
        raise GhostlapError(f"cannot read {path}: {error.strerror}; check the path") from error


@contextmanager
def well_formed(path: Path) -> Iterator[None]:
    """Turns what picking apart a file's JSON raises into advice."""
    try:
        yield
    except (*MALFORMED, AttributeError) as error:
        raise GhostlapError(
            f"{path} is not ghostlap's laps, driver or results, or is cut off or damaged; "
            "give what 'ghostlap record', 'train', 'bench' or 'study' wrote, but not CSV"
        ) from error


def results_section(path: Path) -> Section:
    text = _head(path, LARGEST_RESULTS_BYTES + 1)
    if len(text) > LARGEST_RESULTS_BYTES:
        raise GhostlapError(
            f"{path} is over {LARGEST_RESULTS_BYTES // 10**6} MB, which no results are; "
            "give laps, a driver, or what 'ghostlap bench' or 'study' wrote"
        )
    with well_formed(path):
        results = json.loads(text)
        kind = results["format"].removeprefix("ghostlap ")
        section_of = _RESULTS[kind]
        check_format(path, results, kind, _RESULTS_VERSION)
        return section_of(path.name, results)
