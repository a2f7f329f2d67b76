"""The network's inputs: how the road turns around a place."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .records import Floats
from .track import Track


@dataclass(frozen=True)
class Lookahead:
    """Angles in radians, one for each stretch of road.

    A stretch runs from one of `edges_m`, in metres ahead of the car, to the next. If it runs
    forwards, its angle is the heading at its start minus that at its end, so a left turn is
    negative. If it runs backwards, its angle is all the turning in it, left and right alike.
    Without edges, the stretches are the car's segment and those after it, `segments` in all.
    """

    edges_m: tuple[float, ...] = ()
    segments: int = 0

    def __post_init__(self) -> None:
        if not (np.isfinite(self.edges_m).all() and np.diff(self.edges_m).all()):
            raise ValueError("each stretch of a lookahead needs a finite length")

    @property
    def size(self) -> int:
        return len(self.edges_m) - 1 if self.edges_m else self.segments

    @property
    def signed(self) -> NDArray[np.bool_]:
        """Which angles tell left from right."""
        return np.diff(self.edges_m) > 0 if self.edges_m else np.full(self.segments, True)

    @property
    def here(self) -> int:
        """The first angle whose stretch ends ahead of the car: that of the road under it."""
        return int(np.argmax(np.array(self.edges_m[1:]) > 0)) if self.edges_m else 0

    def angles(self, track: Track, distance_m: Floats) -> Floats:
        """A row of angles for each distance."""
        if not self.edges_m:
            ahead = track.index_at(distance_m)[:, None] + np.arange(self.segments)
            return -track.turns_rad.take(ahead, mode="wrap")
        places_m = distance_m[:, None] + np.array(self.edges_m)
        net_rad, all_rad = np.diff([track.heading_at(places_m), _turning_rad(track, places_m)])
        return np.asarray(-np.where(self.signed, net_rad, all_rad))


def _turning_rad(track: Track, distance_m: Floats) -> Floats:
    """How much the road has turned since the start line, counting both ways as positive."""
    laps, within_m = np.divmod(distance_m, track.length_m)
    starts_m = np.append(track.segments["start_m"], track.length_m)
    turned_rad = np.append(0, np.abs(track.turns_rad).cumsum())
    return np.asarray(np.interp(within_m, starts_m, turned_rad) + laps * turned_rad[-1])


# Twenty of TORCS's segments can be shorter than a braking distance, and say nothing of the
# corner that the car is leaving.
BY_SEGMENT = Lookahead(segments=20)
# Nine signed angles place the car. Eleven unsigned ones give its speed: a chicane does not cancel
# out in them, and a neuron that has learnt a left turn has learnt the right turn too.
BY_DISTANCE = Lookahead(
    (
        *(-90, -50, -25, -8, 8, 25, 50, 85, 140, 230),
        *(165, 115, 75, 44, 20, 0, -20, -48, -95, -170, -300),
    )
)
LOOKAHEADS = {
    "segments": BY_SEGMENT,
    "even": Lookahead(tuple(range(0, 301, 15))),
    "widening": Lookahead(
        (
            *(-240, -150, -95, -60, -38, -22, -10, 0, 10, 20, 32),
            *(45, 60, 77, 96, 118, 143, 171, 203, 241, 285),
        )
    ),
    "there-and-back": BY_DISTANCE,
}
