"""What passes between a server and a driver on one tick, in SI units. Left is positive."""

from typing import Annotated, Any

import numpy as np

from .records import Floats, Record, Table

TICK_S = 0.02
# Not 0, since rounding can start a flying lap a few microseconds below it.
COUNTDOWN_BELOW_S = -0.001
BEAM_COUNT = 19
OPPONENT_SECTORS = 36
FOCUS_BEAM_COUNT = 5
SENSOR_RANGE_M = 200.0
# SCR's default. Beam angles alone count clockwise, as on the wire.
BEAM_ANGLES_DEG = tuple(float(angle) for angle in range(-90, 91, 10))


class Sensors(Record):
    """What every SCR server sends, and so all that a controller may use."""

    angle_rad: float  # the road's direction minus the car's
    lap_time_s: float  # negative during the countdown
    damage: float
    distance_m: float  # from the start line, along the centre line
    raced_m: float
    fuel_l: float
    gear: float
    last_lap_time_s: float
    opponents_m: Annotated[Floats, OPPONENT_SECTORS]  # clockwise from straight behind
    race_position: float
    engine_radps: float
    speed_mps: float
    lateral_speed_mps: float
    vertical_speed_mps: float
    beams_m: Annotated[Floats, BEAM_COUNT]  # all -1 off the road
    track_position: float  # +1 at the left edge, -1 at the right
    wheel_spin_radps: Annotated[Floats, 4]  # front right, front left, rear right, rear left
    ride_height_m: float
    focus_m: Annotated[Floats, FOCUS_BEAM_COUNT]


class Pose(Record):
    """World coordinates, which only some servers send."""

    x_m: float
    y_m: float
    roll_rad: float
    pitch_rad: float
    yaw_rad: float
    speed_x_mps: float
    speed_y_mps: float


class Action(Record):
    accel: float  # 0 to 1, as are brake and clutch
    brake: float
    gear_request: float  # -1 is reverse, 0 neutral
    steer: float  # +1 is full left lock
    clutch: float
    focus_deg: float  # outside -90 to 90: no focus reading wanted
    meta: float  # 1 asks for a restart


class Tick(Action, Pose, Sensors):
    """A state and its answer. What is not known is NaN."""

    last_lap_valid: float  # TORCS's verdict, 1 or 0, which SCR does not send


def unknown_ticks(count: int) -> Table:
    """Ticks with every field NaN."""
    ticks = Tick.table(count)
    as_matrix(ticks)[:] = np.nan
    return ticks


def as_matrix(ticks: Table) -> Floats:
    """A view of `ticks` with a row per tick and a column per number."""
    return ticks.view(np.float64).reshape(len(ticks), ticks.dtype.itemsize // 8)


def columns_of(name: str) -> range:
    """Where a field lies in `as_matrix`."""
    fields: Any = Tick.dtype.fields
    field, offset = fields[name]
    return range(offset // 8, (offset + field.itemsize) // 8)
