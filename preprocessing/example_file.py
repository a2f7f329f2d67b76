"""The CSV file of examples, which `train` and other tools read."""

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from ..driver.errors import GhostlapError
from ..driver.files import MALFORMED, check_format, replacing
from ..driver.lookahead import Lookahead
from .examples import Examples
from .normalisation import NORMALISATIONS
from .steps import Preprocessed, check_examples

FORMAT_VERSION = 1
_OUTPUTS = ("speed_mps", "track_position")
_ORIGIN = {
    "half_width_m": pa.float64(),
    "distance_m": pa.float64(),
    "track": pa.string(),
    "lap": pa.string(),
    "original": pa.bool_(),
}
_STRETCH = re.compile(r"angle_(.+)m_to_(.+)m")
_ROWS_PER_BLOCK = 50_000  # bounds the memory for writing


class ExampleFile(NamedTuple):
    examples: Examples
    normalisation: str


def is_example_file(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def _angle_names(lookahead: Lookahead) -> list[str]:
    """They spell out the lookahead, so the file needs nothing beside its table."""
    stretches = [
        f"angle_{start:.15g}m_to_{end:.15g}m" for start, end in pairwise(lookahead.edges_m)
    ]
    return stretches or [f"angle_segment_{number}" for number in range(lookahead.segments)]


def _lookahead_of(names: list[str]) -> Lookahead:
    angles = [name for name in names if name.startswith("angle_")]
    stretches = [found.groups() for name in angles if (found := _STRETCH.fullmatch(name))]
    if not stretches:
        return Lookahead(segments=len(angles))
    return Lookahead((float(stretches[0][0]), *(float(end) for _, end in stretches)))


def _table(prepared: Preprocessed, examples: Examples) -> pa.Table:
    input_scale, output_scale = prepared.scales
    names = [*_angle_names(examples.lookahead), *_OUTPUTS]
    normalised = [input_scale.normalise(examples.inputs), output_scale.normalise(examples.outputs)]
    constants = {
        "normalisation": prepared.normalisation,
        "format": "ghostlap examples",
        "version": FORMAT_VERSION,
    }
    return pa.table(
        dict(zip(names, [*examples.inputs.T, *examples.outputs.T], strict=True))
        | dict(zip([f"normalised_{name}" for name in names], np.hstack(normalised).T, strict=True))
        | {name: getattr(examples, name) for name in _ORIGIN}
        | {name: pa.repeat(value, len(examples)) for name, value in constants.items()}
    )


def save_examples(prepared: Preprocessed, path: str | Path) -> None:
    """A row per example: its values, the same normalised, and where it came from."""
    count = len(prepared.examples)
    with replacing(Path(path)) as stream:
        for start in range(0, count, _ROWS_PER_BLOCK):
            block = prepared.examples.take(np.arange(start, min(start + _ROWS_PER_BLOCK, count)))
            header = csv.WriteOptions(include_header=start == 0)
            csv.write_csv(_table(prepared, block), stream, header)


def load_examples(path: str | Path) -> ExampleFile:
    try:
        with Path(path).open("rb") as stream:
            typed = csv.ConvertOptions(column_types=_ORIGIN)
            loaded = _read(Path(path), csv.read_csv(stream, convert_options=typed))
    except OSError as error:
        raise GhostlapError(f"cannot read {path}: {error.strerror}; check the path") from error
    except (pa.ArrowException, *MALFORMED) as error:
        raise GhostlapError(
            f"{path} is not a file of examples, or is empty or damaged; make one with "
            "'ghostlap preprocess', or turn a log into laps with 'ghostlap import'"
        ) from error
    check_examples(loaded.examples)
    return loaded


def _read(path: Path, table: pa.Table) -> ExampleFile:
    first = table.slice(0, 1).to_pylist()[0]
    check_format(path, first, "examples", FORMAT_VERSION)
    if first["normalisation"] not in NORMALISATIONS or table["original"].null_count:
        raise ValueError("a column holds what it cannot")
    lookahead = _lookahead_of(table.column_names)
    inputs, outputs = (
        np.column_stack([table[name].cast(pa.float64()).to_numpy() for name in names])
        for names in (_angle_names(lookahead), _OUTPUTS)
    )
    origin = {name: table[name].to_numpy() for name in _ORIGIN}
    return ExampleFile(Examples(lookahead, inputs, outputs, **origin), first["normalisation"])
