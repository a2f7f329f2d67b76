"""Whole races in compiled loops, with no Python between ticks. These run in the worker."""

import time
from collections.abc import Iterator, Sequence

from ..driver.compiled import compiled
from ..driver.messages import NO_FOCUS_DEG
from ..driver.pilot import Pilot, drive
from ..driver.records import Table
from ..driver.ticks import unknown_ticks
from .engine import Engine, Place
from .sensors import sense_car, sense_road
from .stepping import Seat, Session, advance, apply_action, is_done, read_action

TICKS_PER_BATCH = 2000


@compiled
def drive_ticks(
    sessions: Table, seats: Table, pilot: Pilot, ticks: Table, with_beams: bool
) -> tuple[int, bool]:
    """Race until `ticks` is full or the race is over; return how many, and whether it is."""
    session: Session = sessions[0]
    seat: Seat = seats[0]
    for index in range(len(ticks)):
        tick = ticks[index]
        sense_car(session, seat, tick)
        if with_beams:
            sense_road(session, seat, pilot.segments, tick)
        drive(tick, pilot, tick)
        if is_done(seat):
            return index + 1, True
        apply_action(seat, tick)
        advance(sessions, seats)
    return len(ticks), False


@compiled
def _watch_ticks(sessions: Table, seats: Table, segments: Table, ticks: Table) -> tuple[int, bool]:
    session: Session = sessions[0]
    seat: Seat = seats[0]
    for index in range(len(ticks)):
        sense_car(session, seat, ticks[index])
        sense_road(session, seat, segments, ticks[index])
        done = is_done(seat)
        advance(sessions, seats)
        read_action(seat, ticks[index])
        if done:
            return index + 1, True
    return len(ticks), False


@compiled
def _replay_ticks(sessions: Table, seats: Table, actions: Table) -> None:
    for index in range(len(actions)):
        apply_action(seats[0], actions[index])
        advance(sessions, seats)


def time_bare_engine(engine: Engine, actions: Table) -> float:
    """Seconds that TORCS alone needs for these ticks, with no sensors and no driver."""
    engine.start()
    _replay_ticks(engine.sessions, engine.seats, actions[:0])
    started_s = time.perf_counter()
    _replay_ticks(engine.sessions, engine.seats, actions)
    return time.perf_counter() - started_s


def drive_race(
    engine: Engine, pilot: Pilot, *, with_beams: bool = False, places: Sequence[Place] = ()
) -> Iterator[Table]:
    """Start the race and drive it, giving its ticks in batches."""
    engine.start(places=places)
    done = False
    while not done:
        ticks = unknown_ticks(TICKS_PER_BATCH)
        count, done = drive_ticks(engine.sessions, engine.seats, pilot, ticks, with_beams)
        yield ticks[:count]


def watch_race(engine: Engine) -> Iterator[Table]:
    """Start the race and watch its teacher, giving the ticks in batches."""
    engine.start()
    engine.seats["focus_deg"] = NO_FOCUS_DEG
    done = False
    while not done:
        ticks = unknown_ticks(TICKS_PER_BATCH)
        count, done = _watch_ticks(engine.sessions, engine.seats, engine.track.segments, ticks)
        yield ticks[:count]
