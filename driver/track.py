"""A track: its centre line as segments, by distance from the start line."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .compiled import compiled
from .records import Floats, Record, Table

LONGEST_TRACK_M = 100_000.0
SHORTEST_TRACK_M = 50.0
SURVEYED = "survey"  # the category of a track that was measured by driving round it


class SegmentShape(Record):
    """What is measured of a segment, and stored."""

    length_m: float
    curvature_per_m: float  # positive to the left
    width_m: float
    friction: float = 1.0
    height_m: float  # of the centre line, where the segment starts
    bank_rad: float  # there too; positive when the left edge is higher
    roughness_m: float
    left_friction: float  # of the ground just beyond the edge
    right_friction: float
    left_room_m: float  # from the edge to the nearest wall
    right_room_m: float


class Segment(SegmentShape):
    start_m: float
    heading_rad: float  # where it starts, counted on from the start line without wrapping
    turn_cos: float
    turn_sin: float


@dataclass(frozen=True, eq=False)
class Track:
    """Two tracks are equal if their geometry is, whatever they are called."""

    name: str
    segments: Table
    title: str = ""
    category: str = ""

    @classmethod
    def from_shapes(
        cls, name: str, shapes: Mapping[str, ArrayLike], title: str = "", category: str = ""
    ) -> "Track":
        """Build a track from columns named as in `SegmentShape`. Raises ValueError if unsound."""
        columns = {key: np.asarray(shapes[key], np.float32) for key in shapes}
        segments = Segment.table(len(columns["length_m"]), **columns)
        lengths = segments["length_m"]
        if not (
            all(np.isfinite(column).all() for column in columns.values())
            and all((segments[key] > 0).all() for key in ("length_m", "width_m", "friction"))
            and SHORTEST_TRACK_M <= lengths.sum() <= LONGEST_TRACK_M
        ):
            raise ValueError(
                f"a track needs {SHORTEST_TRACK_M:.0f} m to {LONGEST_TRACK_M / 1000:.0f} km of "
                "segments with positive length, width and friction"
            )
        turns = lengths * segments["curvature_per_m"]
        segments["start_m"][1:] = np.cumsum(lengths)[:-1]
        segments["heading_rad"][1:] = np.cumsum(turns)[:-1]
        segments["turn_cos"], segments["turn_sin"] = np.cos(turns), np.sin(turns)
        return cls(str(name), segments, str(title or name), str(category))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Track":
        return cls.from_shapes(
            stored["name"], stored["segments"], stored["title"], stored["category"]
        )

    def to_json(self) -> dict[str, Any]:
        # Through str, a 32-bit float keeps only the digits that it needs.
        shapes = {
            key: self.segments[key].astype(np.float32).astype(str).astype(float).tolist()
            for key in SegmentShape.names()
        }
        return {
            "name": self.name,
            "title": self.title,
            "category": self.category,
            "segments": shapes,
        }

    @cached_property
    def length_m(self) -> float:
        return float(self.segments["length_m"].sum())

    @cached_property
    def turns_rad(self) -> Floats:
        """How far each segment turns to the left."""
        return np.asarray(self.segments["length_m"] * self.segments["curvature_per_m"])

    @cached_property
    def fingerprint(self) -> str:
        geometry = [self.segments[key] for key in ("length_m", "curvature_per_m", "width_m")]
        return hashlib.sha256(np.array(geometry, "<f4").tobytes()).hexdigest()[:16]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Track) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def index_at(self, distance_m: Floats) -> NDArray[np.intp]:
        """The segment at each distance, which may lie in another lap."""
        return np.searchsorted(self.segments["start_m"], distance_m % self.length_m, "right") - 1

    def heading_at(self, distance_m: Floats) -> Floats:
        """The centre line's direction, continuous from one lap into the next."""
        laps, within_m = np.divmod(distance_m, self.length_m)
        total_rad = self.turns_rad.sum()
        starts_m = np.append(self.segments["start_m"], self.length_m)
        headings_rad = np.append(self.segments["heading_rad"], total_rad)
        return np.asarray(np.interp(within_m, starts_m, headings_rad) + laps * total_rad)

    def interpolate(self, key: str, distance_m: Floats) -> Floats:
        """A column that is measured at segment starts, at any distance."""
        starts_m = self.segments["start_m"]
        return np.asarray(np.interp(distance_m, starts_m, self.segments[key], period=self.length_m))

    def centre_at(self, distance_m: Floats) -> NDArray[np.complex128]:
        """Points x + iy of the first lap's centre line, which starts at 0 along the x axis."""
        segments = self.segments
        ends = np.cumsum(_chords(segments, segments["length_m"]))
        index = np.searchsorted(segments["start_m"], distance_m, "right") - 1
        along_m = distance_m - segments["start_m"][index]
        return np.asarray(np.append(0, ends)[index] + _chords(segments[index], along_m))


def _chords(segments: Table, along_m: Floats) -> NDArray[np.complex128]:
    turns_rad = along_m * segments["curvature_per_m"]
    directions = np.exp(1j * (segments["heading_rad"] + turns_rad / 2))
    return np.asarray(along_m * np.sinc(turns_rad / math.tau) * directions)


@compiled
def segment_index(segments: Table, distance_m: float) -> int:
    """The segment at a distance within the lap."""
    low, high = 0, len(segments)
    while high - low > 1:
        middle = (low + high) // 2
        if segments[middle].start_m <= distance_m:
            low = middle
        else:
            high = middle
    return low
