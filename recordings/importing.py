"""Laps from a CSV log that has SCR's field names, a tick to a row."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ..driver.errors import GhostlapError
from ..driver.messages import ACTION_FIELDS, SENSOR_FIELDS
from ..driver.records import Table
from ..driver.ticks import TICK_S, columns_of, unknown_ticks
from ..driver.track import Track
from ..simulator.tracks import find_track
from .folder import saved
from .lap import VITAL_FIELDS, Lap, laps_from


def _read_ticks(path: Path) -> Table:
    try:
        table = pyarrow.csv.read_csv(path)
        ticks = unknown_ticks(table.num_rows)
        for field in SENSOR_FIELDS + ACTION_FIELDS:
            if field.wire_name in table.column_names and len(columns_of(field.name)) == 1:
                column = table[field.wire_name].cast(pa.float64()).to_numpy()
                ticks[field.name] = column / field.wire_per_si
    except (OSError, pa.ArrowException) as error:
        raise GhostlapError(f"cannot read {path} as CSV ({error}); check the file") from error
    for field in SENSOR_FIELDS:
        if field.name in VITAL_FIELDS and not (len(ticks) and np.isfinite(ticks[field.name]).all()):
            raise GhostlapError(f"{path} lacks {field.wire_name}; log it on every row")
    return ticks


def _add_clock(ticks: Table, track: Track) -> None:
    progress_m = np.unwrap(ticks["distance_m"], period=track.length_m)
    on_grid = progress_m[0] > track.length_m / 2
    lap = np.maximum(np.maximum.accumulate(progress_m) // track.length_m - on_grid, 0).astype(int)
    starts = np.searchsorted(lap, np.arange(lap[-1] + 1))
    ticks["lap_time_s"] = (np.arange(len(ticks)) - starts[lap]) * TICK_S
    ticks["last_lap_time_s"] = np.diff(starts, prepend=0)[lap] * TICK_S


def import_logs(files: Iterable[str | Path], track: str, folder: str | Path) -> list[Lap]:
    """Add the laps of these logs to `folder`, once all have been read."""
    circuit, laps = find_track(track), []
    for path in map(Path, files):
        ticks = _read_ticks(path)
        estimated = bool(np.isnan(ticks["lap_time_s"] + ticks["last_lap_time_s"]).any())
        if estimated:
            _add_clock(ticks, circuit)
        for lap in laps_from([ticks], circuit, "", path.stem):
            digest = hashlib.sha256(lap.ticks.tobytes()).hexdigest()[:12]
            laps.append(replace(lap, id=digest, beam_angles_deg=(), time_estimated=estimated))
    return list(saved(laps, folder))
