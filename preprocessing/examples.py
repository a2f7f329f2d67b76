"""Examples: one for each segment that the car enters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..driver.errors import GhostlapError
from ..driver.lookahead import Lookahead
from ..driver.records import Floats
from ..recordings.lap import Lap
from ..recordings.selection import Mask, segment_entries, usable_ticks

SPEED, POSITION = range(2)
Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Examples:
    """A row per example. A copy keeps its lap and its distance, so it can be held out with them."""

    lookahead: Lookahead
    inputs: Floats  # lookahead angles, in radians
    outputs: Floats  # speed in m/s, and track position from -1 (right edge) to 1
    half_width_m: Floats
    distance_m: Floats
    track: NDArray[np.object_]  # its name
    lap: NDArray[np.object_]  # its id
    original: Mask  # not a repeat or a mirror image

    def __len__(self) -> int:
        return len(self.inputs)

    def columns(self) -> list[NDArray[Any]]:
        return [getattr(self, field.name) for field in fields(self)[1:]]

    def take(self, rows: Rows | Mask) -> "Examples":
        return Examples(self.lookahead, *(column[rows] for column in self.columns()))

    def where(self, kept: Mask) -> "Examples":
        """Like `take`, but with no copy if all are kept."""
        return self if kept.all() else self.take(kept)


def join(parts: Sequence[Examples]) -> Examples:
    if len({part.lookahead for part in parts}) > 1:
        raise GhostlapError(
            "these examples have different lookaheads; make them all with the same --lookahead"
        )
    columns = zip(*(part.columns() for part in parts), strict=True)
    return Examples(parts[0].lookahead, *map(np.concatenate, columns))


def _from_lap(lap: Lap, lookahead: Lookahead) -> Examples:
    ticks = lap.ticks[segment_entries(lap) & usable_ticks(lap)]
    distance_m = ticks["distance_m"]
    return Examples(
        lookahead,
        inputs=lookahead.angles(lap.track, distance_m),
        outputs=np.column_stack([ticks["speed_mps"], ticks["track_position"]]),
        half_width_m=lap.track.segments["width_m"][lap.track.index_at(distance_m)] / 2,
        distance_m=distance_m,
        track=np.array([lap.track.name] * len(ticks), object),
        lap=np.array([lap.id] * len(ticks), object),
        original=np.full(len(ticks), True),
    )


def examples_from(laps: Iterable[Lap], lookahead: Lookahead) -> Examples:
    parts = [_from_lap(lap, lookahead) for lap in laps]
    if not parts:
        raise GhostlapError("there are no laps to learn from; make some with 'ghostlap record'")
    return join(parts)
