"""Laps as one CSV file, a tick to a row, and back again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, fields
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..driver.errors import GhostlapError
from ..driver.files import replacing, spreadsheet_cell
from ..driver.stock import stock_track
from ..driver.timing import LapResult
from ..driver.track import Track
from .lap import COLUMNS, MOST_TICKS, SUFFIX, VITAL_FIELDS, Lap, as_columns, from_columns

_TEXTS = ("id", "track", "car", "driver", "recorded_at", "geometry", "beam_angles_deg")
_RESULT_TYPES = {int: pa.int64(), float: pa.float64()}
# They fill only a lap's first row, apart from the few that people group rows by.
_FACTS = pa.schema(
    [(name, pa.string()) for name in _TEXTS]
    + [("time_estimated", pa.bool_()), ("rows", pa.int64())]
    + [
        (f"result_{each.name}", _RESULT_TYPES.get(each.type, pa.bool_()))  # type: ignore[arg-type]
        for each in fields(LapResult)
    ]
)
_ON_EVERY_ROW = ("id", "track", "car", "driver")
_SCHEMA = pa.schema([*_FACTS, *((name, pa.float32()) for name in COLUMNS)])


def export_csv(laps: Iterable[Lap], path: str | Path) -> None:
    """Write every tick of these laps, in SI units. `import_logs` reads the file back."""
    if Path(path).suffix == SUFFIX:
        raise GhostlapError(f"{path} is named like a lap file; give a name that ends in .csv")
    with replacing(Path(path)) as stream, pyarrow.csv.CSVWriter(stream, _SCHEMA) as writer:
        for lap in laps:
            count = len(lap.ticks)
            facts = _facts(lap)
            columns = [
                pa.repeat(facts[each.name], count)
                if each.name in _ON_EVERY_ROW
                else pa.array([facts[each.name]] + [None] * (count - 1), each.type)
                for each in _FACTS
            ]
            columns += as_columns(lap.ticks, nan_is_null=True).values()
            writer.write_table(pa.table(columns, schema=_SCHEMA))


def _facts(lap: Lap) -> dict[str, Any]:
    facts: dict[str, Any] = vars(lap) | {
        "track": lap.track.name,
        "rows": len(lap.ticks),
        "geometry": lap.track.fingerprint,
        "beam_angles_deg": " ".join(map(str, lap.beam_angles_deg)),
    }
    for name in _TEXTS:
        facts[name] = spreadsheet_cell(facts[name])
    return facts | {f"result_{name}": value for name, value in asdict(lap.result).items()}


def is_export(head: Sequence[bytes]) -> bool:
    return bool(head) and all(name.encode() in head[0] for name in _FACTS.names)


def read_export(
    path: Path, track: Track | None, car: str | None, driver: str | None
) -> Iterator[Lap]:
    """Check a file from `export_csv`, and give its laps. `track` is for one that is not stock."""
    table = pyarrow.csv.read_csv(
        path,
        parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
        convert_options=pyarrow.csv.ConvertOptions(
            column_types=_SCHEMA, include_columns=_SCHEMA.names, include_missing_columns=True
        ),
    )
    starts = np.flatnonzero(pc.is_valid(table["result_number"]).to_numpy()).tolist()
    parts = [table[start:stop] for start, stop in pairwise([*starts, len(table)])]
    if starts[:1] != [0] or not all(map(_is_sound, parts)):
        raise GhostlapError("it is an export with no laps, or with parts missing; export it again")
    found = [_read_facts(part, track) for part in parts]
    if track and all(facts["track"] != track for facts in found):
        raise GhostlapError(f"none of its laps is on {track.name}; leave out --track")
    return (
        _lap(part, facts | {"car": car or facts["car"], "driver": driver or facts["driver"]})
        for part, facts in zip(parts, found, strict=True)
    )


def _is_sound(part: Any) -> bool:
    needed = [name for name in _FACTS.names if name != "result_valid"]
    return (
        part["rows"][0].as_py() == len(part) <= MOST_TICKS
        and len(part["id"].unique()) == 1
        and all(part[name][0].is_valid for name in needed)
        and all(np.isfinite(part[name].to_numpy()).all() for name in VITAL_FIELDS)
    )


def _read_facts(part: Any, given: Track | None) -> dict[str, Any]:
    facts: dict[str, Any] = part.select(_FACTS.names)[:1].to_pylist()[0]
    facts |= {name: facts[name].removeprefix("'") for name in _TEXTS}
    del facts["rows"]
    geometry, name = facts.pop("geometry"), facts["track"]
    try:
        track = given if given and given.fingerprint == geometry else stock_track(name)
    except GhostlapError:
        track = None
    if track is None or track.fingerprint != geometry:
        raise GhostlapError(f"its {name!r} is no stock track; give its XML file with --track")
    try:
        angles_deg = tuple(map(float, facts["beam_angles_deg"].split()))
    except ValueError as error:
        raise GhostlapError("its beam angles are not numbers; export it again") from error
    result = LapResult(
        **{each.name: facts.pop(f"result_{each.name}") for each in fields(LapResult)}
    )
    return facts | {"track": track, "beam_angles_deg": angles_deg, "result": result}


def _lap(part: Any, facts: dict[str, Any]) -> Lap:
    return Lap(ticks=from_columns(part.select(list(COLUMNS))), **facts)
