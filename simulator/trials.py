"""A trial for practice: a stretch of driving under chosen conditions. It runs in the worker."""

from typing import NamedTuple

import numpy as np

from ..driver.compiled import compiled
from ..driver.pilot import Pilot, drive
from ..driver.records import Record, Table
from ..driver.ticks import Tick
from .engine import Engine, Place
from .layout import car_at
from .sensors import sense_car
from .stepping import Seat, advance, apply_action, is_done


class Conditions(NamedTuple):
    place: Place | None = None  # None is the grid
    fuel_l: float | None = None  # None is the stock load
    late_share: float = 0.0  # of replies that miss their tick, so that the last one stands
    seed: int = 0


class Sample(Record):
    """One tick of a trial."""

    time_s: float
    progress_m: float  # the distance from the start line, counting on into the next lap
    track_position: float
    angle_rad: float
    damage: float
    ride_height_m: float
    fault: bool  # a wall touched or a corner cut since the last tick


@compiled
def _run(
    sessions: Table,
    seats: Table,
    pilot: Pilot,
    ticks: Table,
    late: Table,
    length_m: float,
    samples: Table,
) -> int:
    seat: Seat = seats[0]
    tick, applied = ticks[0], ticks[1]
    first_m = 0.0
    for index in range(len(samples)):
        sense_car(sessions[0], seat, tick)
        drive(tick, pilot, tick)
        if index == 0:
            first_m = tick.distance_m
        sample: Sample = samples[index]
        sample.time_s = tick.lap_time_s + car_at(seat.car).earlier_laps_s
        sample.progress_m = first_m + seat.raced_m
        sample.track_position, sample.damage = tick.track_position, tick.damage
        sample.angle_rad, sample.ride_height_m = tick.angle_rad, tick.ride_height_m
        sample.fault = not seat.lap_valid
        car_at(seat.car).lap_valid = 1  # so that the next fault shows too
        if seat.raced_m > length_m or is_done(seat):
            return index + 1
        if not late[index]:
            ticks[1] = ticks[0]
        apply_action(seat, applied)
        advance(sessions, seats)
    return len(samples)


def run_trial(
    engine: Engine, pilot: Pilot, conditions: Conditions, length_m: float, most_ticks: int
) -> Table:
    """Drive `length_m`, or as far as `most_ticks` go; return a Sample for each tick."""
    places = [] if conditions.place is None else [conditions.place]
    engine.start(places=places, fuel_l=conditions.fuel_l)
    late = np.random.default_rng(conditions.seed).random(most_ticks) < conditions.late_share
    samples = Sample.table(most_ticks)
    count = _run(engine.sessions, engine.seats, pilot, Tick.table(2), late, length_m, samples)
    return samples[:count]
