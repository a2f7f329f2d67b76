"""Laps from other clients' logs."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..driver.errors import GhostlapError, unknown_name
from ..driver.stock import car_name
from ..driver.timing import judge
from ..driver.track import Track
from ..simulator.tracks import find_track
from .exporting import is_export, read_export
from .folder import is_excluded, prepare_folder
from .lap import MOST_TICKS, Lap, LapSummary, lap_path, laps_from, save_lap
from .log import MOST_BYTES, Log, in_threads
from .log_groups import group_names, read_groups
from .log_names import SPEED_UNITS_PER_MPS, check_filled
from .log_races import split_races
from .log_table import read_table
from .log_track import place_on_track

_HEAD_BYTES = 1 << 19
_SHORTEST_LAP_M = 1.0  # less is a countdown that was restarted, or a stray row


@dataclass(frozen=True)
class ImportOptions:
    """What a log does not say about itself."""

    track: str | None = None  # found from the distances if not given
    car: str | None = None
    driver: str | None = None  # the file's name if not given
    columns: Mapping[str, str] = field(default_factory=dict)  # the log's names, by SCR's
    speed_unit: str = "km/h"
    row_s: float | None = None  # for a log without a clock that skips ticks
    grid_m: float | None = None  # how far before the line distRaced starts


@dataclass
class Imported:
    laps: list[LapSummary] = field(default_factory=list)  # all that the logs hold
    added: int = 0  # the rest were in the folder already
    notes: list[str] = field(default_factory=list)  # what was skipped or inferred


def import_logs(
    files: Iterable[str | Path], folder: str | Path, options: ImportOptions | None = None
) -> Imported:
    """Add the laps of these logs to `folder`. If any log is refused, nothing is added."""
    options = options or ImportOptions()
    if options.speed_unit not in SPEED_UNITS_PER_MPS:
        raise unknown_name("speed unit", options.speed_unit, SPEED_UNITS_PER_MPS)
    options = replace(options, car=options.car and car_name(options.car))
    track = find_track(options.track) if options.track else None
    paths = list(map(Path, files))
    # Reading twice is the price of holding only one log in memory.
    for path in paths[1:]:
        _read(path, track, options, [])

    def add(lap: Lap) -> tuple[LapSummary, bool]:
        excluded = is_excluded(lap, folder)
        new = not (excluded or lap_path(lap, folder).exists())
        if new:
            save_lap(lap, folder)
        return replace(lap.summary(), excluded=excluded), new

    imported = Imported()
    for path in paths:
        laps = _read(path, track, options, imported.notes)
        prepare_folder(folder)
        for summary, new in in_threads(add, laps):
            imported.laps.append(summary)
            imported.added += new
    return imported


def _read(
    path: Path, track: Track | None, options: ImportOptions, notes: list[str]
) -> Iterator[Lap]:
    """Check a whole log at once, and give its laps one at a time."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise GhostlapError(f"it is over {MOST_BYTES / 1e9:g} GB; split it")
        with path.open("rb") as stream:
            head = stream.read(_HEAD_BYTES).splitlines(keepends=True)
            if is_export(head):
                return read_export(path, track, options.car, options.driver)
            if names := group_names(head):
                log = read_groups(stream, names, options.columns, options.speed_unit)
            else:
                log = read_table(stream, head, options.columns, options.speed_unit)
        check_filled(list(log.columns))
        if len(log) < 2:
            raise GhostlapError("it has under two whole rows; check the file")
        track = place_on_track(log, track, options.grid_m)
        races, estimated = split_races(log, track, options.row_s)
        _check_lap_sizes(log, races)
    except OSError as error:
        raise GhostlapError(f"cannot read {path}: {error.strerror}; check the path") from error
    except pa.ArrowException as error:
        raise GhostlapError(
            f"cannot import {path}: it is not sound CSV in UTF-8 ({error}); check the file"
        ) from error
    except GhostlapError as error:
        raise GhostlapError(f"cannot import {path}: {error}") from error
    if len(races) > 1:
        log.notes.append(f"restarts or gaps divide it into {len(races):,} runs")
    notes += [f"{path.name}: {note}" for note in log.notes]
    laps = _laps(log, races, track, options.car or "", options.driver or path.stem)
    return (replace(lap, time_estimated=estimated) for lap in laps)


def _check_lap_sizes(log: Log, races: list[slice]) -> None:
    resets = np.flatnonzero(np.diff(log["lap_time_s"]) < 0) + 1
    if np.diff(np.union1d(resets, [0, *(race.stop for race in races)])).max() > MOST_TICKS:
        raise GhostlapError(f"it has a lap of over {MOST_TICKS:,} rows; split it")


def _laps(log: Log, races: list[slice], track: Track, car: str, driver: str) -> Iterator[Lap]:
    seen: Counter[bytes] = Counter()
    for race in races:
        for lap in laps_from(log.batches(race), track, car, driver):
            progress_m = np.unwrap(lap.ticks["distance_m"], period=track.length_m)
            if np.ptp(progress_m) < _SHORTEST_LAP_M:
                continue
            # A whole lap lacks only the two steps over the line.
            unseen_m = track.length_m - (progress_m[-1] - progress_m[0])
            whole = unseen_m <= 3 * np.diff(progress_m).max() + _SHORTEST_LAP_M
            result = lap.result if whole else judge(lap.result.number, lap.ticks, None)
            # Robots repeat a race exactly, and each repeat is a lap of its own.
            digest = _digest(lap)
            seen[digest] += 1
            lap_id = hashlib.sha256(digest + b"%d" % seen[digest]).hexdigest()[:12]
            yield replace(lap, result=result, beam_angles_deg=(), id=lap_id)


def _digest(lap: Lap) -> bytes:
    """The same for the same driving, whatever else was logged and however it was laid out."""
    positions = lap.ticks["track_position"].astype("<f4") + np.float32(0)  # -0 becomes 0
    speeds_mps = np.rint(lap.ticks["speed_mps"].mean())
    return hashlib.sha256(positions.tobytes() + b"%d" % speeds_mps).digest()
