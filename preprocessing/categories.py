"""Category balancing (Pettersson, 2017): rare kinds of road are repeated until none is rare."""

from typing import Any, NamedTuple

import numpy as np

from ..driver.errors import GhostlapError
from .examples import Examples, Rows

SECTION_RAD = 1.0
START_OFFSET_RAD = -0.4
MOST_BALANCED = 10_000_000  # about 2 GB
_STRAIGHT_RAD = 1e-9  # an angle below this is rounding noise


class Categories(NamedTuple):
    """Per category that has examples: its type, its section and its count."""

    is_turn: Rows
    sections: Rows
    counts: Rows
    of_example: Rows


def categorise(examples: Examples, section_rad: float, start_offset_rad: float) -> Categories:
    """A turn is where the road under the car bends; the rest are speed zones."""
    is_turn = np.abs(examples.inputs[:, examples.lookahead.here]) > _STRAIGHT_RAD
    total_rad = np.abs(examples.inputs).sum(axis=1)
    sections = np.floor((total_rad - start_offset_rad) / section_rad).astype(np.intp)
    keys, of_example, counts = np.unique(
        2 * sections + is_turn, return_inverse=True, return_counts=True
    )
    return Categories(keys % 2, keys // 2, counts, of_example)


def category_counts(
    examples: Examples, section_rad: float, start_offset_rad: float
) -> list[dict[str, Any]]:
    """For each category that has examples, its `type`, `section` and `count`."""
    *columns, _ = categorise(examples, section_rad, start_offset_rad)
    return [
        {"type": "turn" if is_turn else "speed zone", "section": section, "count": count}
        for is_turn, section, count in sorted(np.transpose(columns).tolist())
    ]


def balanced(examples: Examples, section_rad: float, start_offset_rad: float) -> Examples:
    """Each category's examples are repeated in turn until it is as large as the largest."""
    _, _, counts, of_example = categorise(examples, section_rad, start_offset_rad)
    largest = int(counts.max())
    if largest * len(counts) > MOST_BALANCED:
        raise GhostlapError(
            f"balancing {len(counts):,} categories would make {largest * len(counts):,} examples; "
            "reduce them first, or widen the section angle"
        )
    members = np.split(np.argsort(of_example, kind="stable"), counts.cumsum()[:-1])
    repeats = [np.resize(rows, largest - len(rows)) for rows in members]
    grown = examples.take(np.concatenate([np.arange(len(examples)), *repeats]))
    grown.original[len(examples) :] = False
    return grown
