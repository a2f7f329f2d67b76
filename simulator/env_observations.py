"""The environment's observations: chosen sensors and the lookahead, scaled into one vector."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..driver.compiled import compiled
from ..driver.errors import GhostlapError, unknown_name
from ..driver.lookahead import BY_DISTANCE, Lookahead
from ..driver.maths import clamp
from ..driver.records import Floats
from ..driver.ticks import BEAM_COUNT, SENSOR_RANGE_M, columns_of
from ..driver.track import Track

Singles = NDArray[np.float32]

# What each sensor is divided by, so that it stays near -1 to 1.
SENSOR_UNITS = {
    "angle_rad": math.pi,
    "track_position": 1.0,
    "speed_mps": 100.0,
    "lateral_speed_mps": 100.0,
    "vertical_speed_mps": 100.0,
    "beams_m": SENSOR_RANGE_M,
    "wheel_spin_radps": 300.0,
    "engine_radps": 1000.0,
    "gear": 6.0,
    "ride_height_m": 1.0,
    "opponents_m": SENSOR_RANGE_M,
    "race_position": 10.0,
    "damage": 10_000.0,
    "fuel_l": 100.0,
    "distance_m": 10_000.0,
    "raced_m": 10_000.0,
    "lap_time_s": 100.0,
    "last_lap_time_s": 100.0,
}
ALL_SENSORS = tuple(SENSOR_UNITS)
OBSERVATION_LIMIT = 10.0
# The lookahead is tabulated, since working it out takes longer than a tick of TORCS.
_LOOKAHEAD_SPACING_M = 0.25
_DISTANCE = columns_of("distance_m").start


class Observer(NamedTuple):
    """What `observe_tick` needs, on one track."""

    columns: NDArray[np.int64]  # of `as_matrix(ticks)`
    units: Floats
    lookahead_rad: Singles  # a row for each place; no columns if it is not wanted

    @property
    def size(self) -> int:
        return len(self.columns) + int(self.lookahead_rad.shape[1])


def new_observer(track: Track, sensors: Sequence[str], lookahead: bool | Lookahead) -> Observer:
    if isinstance(sensors, str) or not (len(sensors) or lookahead):
        raise GhostlapError(f"cannot observe {sensors!r}; give a list such as ['beams_m']")
    for name in sensors:
        if name not in SENSOR_UNITS:
            raise unknown_name("sensor", str(name), SENSOR_UNITS)
    angles_rad = np.empty((1, 0))
    if lookahead:
        chosen = lookahead if isinstance(lookahead, Lookahead) else BY_DISTANCE
        angles_rad = chosen.angles(track, np.arange(0, track.length_m, _LOOKAHEAD_SPACING_M))
    return Observer(
        np.array([column for name in sensors for column in columns_of(name)], np.int64),
        np.array([SENSOR_UNITS[name] for name in sensors for _ in columns_of(name)], float),
        angles_rad.astype(np.float32),
    )


def checked_beam_angles(angles_deg: Sequence[float]) -> tuple[float, ...]:
    if np.shape(angles_deg) != (BEAM_COUNT,) or not all(abs(each) <= 90 for each in angles_deg):
        raise GhostlapError(f"these beam angles do not fit SCR; give {BEAM_COUNT}, from -90 to 90")
    return tuple(map(float, angles_deg))


@compiled
def observe_tick(
    row: Floats,
    columns: NDArray[np.int64],
    units: Floats,
    lookahead_rad: Singles,
    observation: Singles,
) -> None:
    """Call as `observe_tick(row, *observer, observation)`, with a row of `as_matrix(ticks)`."""
    for index in range(len(columns)):
        value = row[columns[index]] / units[index]
        known = not np.isnan(value)  # another server may leave a sensor out
        observation[index] = clamp(value, -OBSERVATION_LIMIT, OBSERVATION_LIMIT) if known else 0.0
    place = int(row[_DISTANCE] / _LOOKAHEAD_SPACING_M + 0.5) % len(lookahead_rad)
    for index in range(lookahead_rad.shape[1]):
        angle_rad = lookahead_rad[place, index]
        observation[len(columns) + index] = clamp(angle_rad, -OBSERVATION_LIMIT, OBSERVATION_LIMIT)
