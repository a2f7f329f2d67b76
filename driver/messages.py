"""The SCR protocol's messages (Loiacono, Cardamone and Lanzi, arXiv:1304.1672)."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .compiled import compiled
from .maths import KMH_PER_MPS, single
from .records import Floats
from .scanner import GROUP, Bytes, scan, times_power_of_ten
from .ticks import BEAM_ANGLES_DEG, BEAM_COUNT, columns_of

DEFAULT_PORT = 3001
LARGEST_DATAGRAM = 65535
HELLO = b"SCR"
IDENTIFIED = b"***identified***"
RESTART = b"***restart***"
SHUTDOWN = b"***shutdown***"
NO_FOCUS_DEG = 360.0


class Field(NamedTuple):
    wire_name: str
    name: str  # in a Tick
    wire_per_si: float = 1.0
    default: float = math.nan


SENSOR_FIELDS = (
    Field("angle", "angle_rad"),
    Field("curLapTime", "lap_time_s"),
    Field("damage", "damage"),
    Field("distFromStart", "distance_m"),
    Field("distRaced", "raced_m"),
    Field("fuel", "fuel_l"),
    Field("gear", "gear"),
    Field("lastLapTime", "last_lap_time_s"),
    Field("opponents", "opponents_m"),
    Field("racePos", "race_position"),
    Field("rpm", "engine_radps", 10.0),
    Field("speedX", "speed_mps", KMH_PER_MPS),
    Field("speedY", "lateral_speed_mps", KMH_PER_MPS),
    Field("speedZ", "vertical_speed_mps", KMH_PER_MPS),
    Field("track", "beams_m"),
    Field("trackPos", "track_position"),
    Field("wheelSpinVel", "wheel_spin_radps"),
    Field("z", "ride_height_m"),
    Field("focus", "focus_m"),
)
POSE_FIELDS = (
    Field("x", "x_m"),
    Field("y", "y_m"),
    Field("roll", "roll_rad"),
    Field("pitch", "pitch_rad"),
    Field("yaw", "yaw_rad"),
    Field("speedGlobalX", "speed_x_mps"),
    Field("speedGlobalY", "speed_y_mps"),
)
# A server gives defaults to what a cut-off action lacks, so the most harmful to lose come first.
ACTION_FIELDS = (
    Field("gear", "gear_request", default=1.0),
    Field("steer", "steer", default=0.0),
    Field("brake", "brake", default=0.0),
    Field("accel", "accel", default=0.0),
    Field("clutch", "clutch", default=0.0),
    Field("focus", "focus_deg", default=0.0),
    Field("meta", "meta", default=0.0),
)


class Message:
    """One kind of message, read into and written from a row of `as_matrix(ticks)`."""

    def __init__(self, fields: Sequence[Field], number_format: str) -> None:
        self.fields = fields
        self.groups = np.array(
            [_group(field, columns_of(field.name)) for field in fields], dtype=GROUP
        )
        self._columns = np.concatenate([columns_of(field.name) for field in fields])
        self._wire_per_si = np.repeat(self.groups["wire_per_si"], self.groups["count"])
        self._template = "".join(
            f"({field.wire_name}{f' {number_format}' * len(columns_of(field.name))})"
            for field in fields
        ).encode()

    def bits(self, names: Iterable[str]) -> int:
        """The bits that `read` sets for these Tick fields."""
        return sum(1 << [field.name for field in self.fields].index(name) for name in names)

    def read(self, text: Bytes, size: int, row: Floats) -> int:
        """Fill this message's columns of `row`; return a bit for each field that was there."""
        return scan(text, size, self.groups, row)

    def write(self, row: Floats) -> bytes:
        return self._template % tuple((row[self._columns] * self._wire_per_si).tolist())


def _group(field: Field, columns: range) -> tuple[object, ...]:
    name = field.wire_name.encode()
    padded = list(name.ljust(GROUP["name"].itemsize))
    return padded, len(name), columns.start, len(columns), field.wire_per_si, field.default


STATE = Message(SENSOR_FIELDS + POSE_FIELDS, "%.6g")
# Nine digits carry one of TORCS's floats exactly.
ACTION = Message(ACTION_FIELDS, "%.9g")
_INIT_GROUPS = np.array([_group(Field("init", ""), range(BEAM_COUNT))], dtype=GROUP)


def as_text(datagram: bytes) -> Bytes:
    """A datagram in the form that `Message.read` takes."""
    return np.frombuffer(bytearray(datagram), np.uint8)


def write_hello(beam_angles_deg: Sequence[float], client_id: str = HELLO.decode()) -> bytes:
    return f"{client_id}(init {' '.join(f'{angle:g}' for angle in beam_angles_deg)})".encode()


def read_beam_angles(hello: bytes) -> Floats:
    """The angles that a client asks for, in degrees, or SCR's default if they are not valid."""
    angles = np.empty(BEAM_COUNT)
    found = scan(as_text(hello), len(hello), _INIT_GROUPS, angles)
    return angles if found else np.array(BEAM_ANGLES_DEG)


@compiled
def as_sent(value: float) -> float:
    """`value` after a trip over the wire: 6 significant digits of a 32-bit float."""
    value = single(value)
    if not 1e-30 < abs(value) < 1e30:
        return 0.0
    power = math.floor(math.log10(abs(value))) - 5
    return times_power_of_ten(np.rint(times_power_of_ten(value, -power)), power)
