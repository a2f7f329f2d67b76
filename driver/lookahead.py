"""The network's inputs: how the road turns ahead of a place."""

from dataclasses import dataclass

import numpy as np

from .records import Floats
from .track import Track


@dataclass(frozen=True)
class Lookahead:
    """Angles in radians, each a heading minus the next one, so a left turn is negative.

    The headings are taken at `edges_m` from the car or, if there are none, at the starts of the
    car's segment and the `segments` after it.
    """

    edges_m: tuple[float, ...] = ()
    segments: int = 0

    @property
    def size(self) -> int:
        return len(self.edges_m) - 1 if self.edges_m else self.segments

    def angles(self, track: Track, distance_m: Floats) -> Floats:
        """A row of angles for each distance."""
        if self.edges_m:
            return -np.diff(track.heading_at(distance_m[:, None] + np.array(self.edges_m)))
        ahead = track.index_at(distance_m)[:, None] + np.arange(self.segments)
        return -track.turns_rad.take(ahead, mode="wrap")


BY_SEGMENT = Lookahead(segments=20)
# Twenty of TORCS's segments can be shorter than a braking distance, and say nothing of the
# corner that the car is leaving.
BY_DISTANCE = Lookahead(
    (
        -240,
        -150,
        -95,
        -60,
        -38,
        -22,
        -10,
        0,
        10,
        20,
        32,
        45,
        60,
        77,
        96,
        118,
        143,
        171,
        203,
        241,
        285,
    )
)
