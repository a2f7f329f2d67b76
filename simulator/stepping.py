"""Compiled control of a running race: step TORCS to the next tick, and work a car's controls."""

import sys
from typing import Annotated

import numpy as np

from ..driver.compiled import compiled
from ..driver.maths import clamp
from ..driver.records import Floats, Record, Table
from ..driver.ticks import BEAM_COUNT, TICK_S, Action
from .layout import (
    CAR_FINISHED,
    CAR_NOT_SIMULATED,
    RACE_COUNTDOWN,
    RACE_ENDED,
    call_for_int,
    car_at,
    race_engine_at,
    situation_at,
)

STEP_S = 0.002


class Session(Record):
    """Addresses within TORCS, and what all seats share."""

    race_engine: int
    update: int  # ReUpdate
    ground_height: int  # RtTrackHeightL
    track_length_m: float
    steps: int
    noisy: bool


class Seat(Record):
    """A car that we drive or watch, and what SCR's server remembers about it."""

    car: int  # its address
    beam_angles_rad: Annotated[Floats, BEAM_COUNT]  # clockwise
    focus_deg: float
    focus_ready_s: float
    last_distance_m: float = -1.0
    raced_m: float
    laps_begun: int
    lap_valid: bool = True
    last_lap_valid: bool


@compiled
def _robots_are_due(session: Session) -> bool:
    race_engine = race_engine_at(session.race_engine)
    situation = situation_at(race_engine.situation)
    next_time_s = situation.time_s + STEP_S
    if situation.state == RACE_COUNTDOWN and next_time_s >= 0.0:
        return False  # TORCS resets both clocks on this step
    return next_time_s - race_engine.robots_last_drove_s >= TICK_S


@compiled
def note_verdict(seat: Seat) -> None:
    """Keep a lap's verdict, which TORCS clears on the step that crosses the line."""
    car = car_at(seat.car)
    if car.laps_begun != seat.laps_begun:
        seat.laps_begun, seat.last_lap_valid = car.laps_begun, seat.lap_valid
    seat.lap_valid = car.lap_valid != 0


@compiled
def advance_at_most(sessions: Table, seats: Table, steps: int) -> bool:
    """Part of `advance`, to draw between ticks. Returns whether the tick was reached."""
    session: Session = sessions[0]
    for _ in range(steps):
        call_for_int(session.update, 0)
        session.steps += 1
        for index in range(len(seats)):
            note_verdict(seats[index])
        if _robots_are_due(session):
            return True
    return False


@compiled
def advance(sessions: Table, seats: Table) -> None:
    """Step until the robots are due again, which is when SCR sends a state."""
    advance_at_most(sessions, seats, sys.maxsize)


@compiled
def apply_action(seat: Seat, action: Action) -> None:
    """Work the controls. TORCS alters them as it steps, so this is needed on every tick."""
    car = car_at(seat.car)
    car.accel = clamp(_number(action.accel), 0.0, 1.0)
    car.brake = clamp(_number(action.brake), 0.0, 1.0)
    car.clutch = clamp(_number(action.clutch), 0.0, 1.0)
    car.steer = clamp(_number(action.steer), -1.0, 1.0)
    car.gear_request = int(clamp(_number(action.gear_request), -99.0, 99.0))
    seat.focus_deg = np.trunc(action.focus_deg)


@compiled
def _number(value: float) -> float:
    return 0.0 if np.isnan(value) else value


@compiled
def read_action(seat: Seat, action: Action) -> None:
    """The controls as a built-in robot has set them."""
    car = car_at(seat.car)
    action.accel, action.brake, action.clutch = car.accel, car.brake, car.clutch
    action.steer, action.gear_request = car.steer, car.gear_request


@compiled
def is_out(seat: Seat) -> bool:
    """Wrecked, out of fuel, put out for being slow, or lost by the physics.

    Very rarely TORCS finds a collision that has no direction, and the car's position becomes NaN.
    """
    car = car_at(seat.car)
    return car.state & CAR_NOT_SIMULATED != 0 or bool(np.isnan(car.x_m))


@compiled
def is_done(seat: Seat) -> bool:
    """Past the flag, or out."""
    return car_at(seat.car).state & CAR_FINISHED != 0 or is_out(seat)


@compiled
def race_has_ended(session: Session) -> bool:
    return situation_at(race_engine_at(session.race_engine).situation).state == RACE_ENDED
