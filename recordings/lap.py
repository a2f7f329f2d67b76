"""A Lap, and its file: one Parquet table that is complete in itself."""

import functools
import json
import re
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from datetime import datetime, timezone
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..driver.errors import GhostlapError
from ..driver.files import MALFORMED, check_format, replacing
from ..driver.records import Table
from ..driver.ticks import BEAM_ANGLES_DEG, Tick, as_matrix, columns_of, unknown_ticks
from ..driver.timing import LapResult, timed_laps
from ..driver.track import Track

FORMAT_VERSION = 1
MOST_TICKS = 500_000  # nearly three hours
SUFFIX = ".parquet"
VITAL_FIELDS = ("distance_m", "speed_mps", "track_position")
_HEADER_KEY = b"ghostlap"
# With the bytes of its floats grouped, LZ4 packs a lap smaller than plain zstd, and sooner.
_LAYOUT = {
    "compression": "lz4",
    "use_byte_stream_split": True,
    "use_dictionary": False,
    "write_statistics": False,
    "store_schema": False,
    "write_page_checksum": True,
}

# A field of several numbers is stored as `beams_m_0`, `beams_m_1` and so on.
COLUMNS = {
    name if len(columns_of(name)) == 1 else f"{name}_{place}": column
    for name in Tick.names()
    for place, column in enumerate(columns_of(name))
}


def _now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="microseconds")


@dataclass(frozen=True)
class LapSummary:
    """A Lap without its ticks and its map."""

    id: str
    track: str
    car: str
    driver: str
    recorded_at: str
    time_estimated: bool
    result: LapResult
    excluded: bool = False  # from training; a fact of the folder, not of the lap


@dataclass(frozen=True, eq=False)
class Lap:
    track: Track
    car: str  # empty if not known
    driver: str
    result: LapResult
    ticks: Table  # of Tick; a first lap includes the countdown and the way to the line
    beam_angles_deg: tuple[float, ...] = BEAM_ANGLES_DEG  # empty if not known
    time_estimated: bool = False  # for a log that has no clock
    recorded_at: str = field(default_factory=_now)
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])

    def summary(self) -> LapSummary:
        return LapSummary(
            self.id,
            self.track.name,
            self.car,
            self.driver,
            self.recorded_at,
            self.time_estimated,
            self.result,
        )


def laps_from(batches: Iterable[Table], track: Track, car: str, driver: str) -> Iterator[Lap]:
    """Each lap of one race as it ends, and then the unfinished one."""
    return (Lap(track, car, driver, result, ticks) for result, ticks in timed_laps(batches))


def lap_path(lap: Lap, folder: str | Path) -> Path:
    return Path(folder) / (re.sub(r"[^\w-]+", "-", f"{lap.track.name[:60]}-{lap.id}") + SUFFIX)


@functools.lru_cache(maxsize=1)
def _track_json(track: Track, identity: int) -> str:
    """Slower to make than a lap is to write. Equal tracks may differ in name, hence `identity`."""
    return json.dumps(track.to_json())


def _header_json(lap: Lap) -> str:
    facts = {
        "format": "ghostlap lap",
        "version": FORMAT_VERSION,
        **{key: value for key, value in vars(lap).items() if key not in ("ticks", "track")},
        "result": asdict(lap.result),
    }
    return f'{json.dumps(facts)[:-1]}, "track": {_track_json(lap.track, id(lap.track))}}}'


def as_columns(ticks: Table, *, nan_is_null: bool = False) -> dict[str, pa.Array]:
    """Every column, known or not. TORCS itself computes in 32 bits."""
    # One conversion for all: each would let go of the GIL, which is slow beside other threads.
    values = pa.array(as_matrix(ticks).astype(np.float32).T.ravel(), from_pandas=nan_is_null)
    return {name: values.slice(at * len(ticks), len(ticks)) for name, at in COLUMNS.items()}


def from_columns(table: pa.Table) -> Table:
    """Ticks from some or all of COLUMNS."""
    ticks = unknown_ticks(table.num_rows)
    matrix = as_matrix(ticks)
    for name in table.column_names:
        matrix[:, COLUMNS[name]] = table[name].to_numpy()
    return ticks


def save_lap(lap: Lap, folder: str | Path) -> Path:
    """Add a lap to a folder. Its file appears whole, or not at all."""
    if len(lap.ticks) > MOST_TICKS:
        raise GhostlapError(f"a lap of over {MOST_TICKS:,} ticks cannot be saved; split it")
    known = np.asarray(~np.isnan(as_matrix(lap.ticks)).all(axis=0))
    table = pa.table(
        {name: values for name, values in as_columns(lap.ticks).items() if known[COLUMNS[name]]}
    )
    path = lap_path(lap, folder)
    with replacing(path) as stream, pq.ParquetWriter(stream, table.schema, **_LAYOUT) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({_HEADER_KEY: _header_json(lap)})
    return path


def load_lap(path: str | Path) -> Lap:
    try:
        with Path(path).open("rb") as stream:
            return _read(Path(path), pq.ParquetFile(stream, page_checksum_verification=True))
    except (pa.ArrowException, OSError, *MALFORMED) as error:
        if isinstance(error, OSError) and error.strerror:
            raise GhostlapError(f"cannot read {path}: {error.strerror}; check the path") from error
        raise GhostlapError(
            f"{path} is not a ghostlap lap, or is cut off or damaged; move it out of the folder"
        ) from error


def _read(path: Path, file: pq.ParquetFile) -> Lap:
    header = json.loads(file.metadata.metadata[_HEADER_KEY])
    check_format(path, header, "lap", FORMAT_VERSION)
    if not 0 < file.metadata.num_rows <= MOST_TICKS:
        raise ValueError("too few or too many ticks")
    ticks = from_columns(file.read(use_threads=False))
    if not all(np.isfinite(ticks[name]).all() for name in VITAL_FIELDS):
        raise ValueError("ticks without a place or a speed")
    return Lap(
        track=Track.from_json(header["track"]),
        car=str(header["car"]),
        driver=str(header["driver"]),
        result=LapResult(**header["result"]),
        ticks=ticks,
        beam_angles_deg=tuple(header["beam_angles_deg"]),
        time_estimated=bool(header["time_estimated"]),
        recorded_at=str(header["recorded_at"]),
        id=str(header["id"]),
    )
