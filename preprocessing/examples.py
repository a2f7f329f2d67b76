"""Examples: one for each segment that the car enters."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from ..driver.errors import GhostlapError
from ..driver.lookahead import Lookahead
from ..driver.records import Floats
from ..recordings.lap import Lap
from ..recordings.selection import segment_entries, usable_ticks

SPEED, POSITION = range(2)


@dataclass(frozen=True, eq=False)
class Examples:
    """A row per example."""

    inputs: Floats  # lookahead angles, in radians
    outputs: Floats  # speed in m/s, and track position from -1 (right edge) to 1
    half_width_m: Floats
    lap: NDArray[np.int64]  # which lap it came from, counting from 0
    distance_m: Floats

    def __len__(self) -> int:
        return len(self.inputs)

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> "Examples":
        return Examples(*(getattr(self, field.name)[rows] for field in fields(self)))


def join(parts: Iterable[Examples]) -> Examples:
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return Examples(*map(np.concatenate, columns))


def _from_lap(number: int, lap: Lap, lookahead: Lookahead) -> Examples:
    ticks = lap.ticks[segment_entries(lap) & usable_ticks(lap)]
    distance_m = ticks["distance_m"]
    return Examples(
        inputs=lookahead.angles(lap.track, distance_m),
        outputs=np.column_stack([ticks["speed_mps"], ticks["track_position"]]),
        half_width_m=lap.track.segments["width_m"][lap.track.index_at(distance_m)] / 2,
        lap=np.full(len(ticks), number),
        distance_m=distance_m,
    )


def examples_from(laps: Iterable[Lap], lookahead: Lookahead) -> Examples:
    parts = [_from_lap(number, lap, lookahead) for number, lap in enumerate(laps)]
    if not parts:
        raise GhostlapError("there are no laps to learn from; make some with 'ghostlap record'")
    return join(parts)
