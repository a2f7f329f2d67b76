"""The server's side of the SCR conversation. It runs in the worker, with or without a window."""

import select
import socket
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from ..driver.compiled import compiled
from ..driver.messages import (
    ACTION,
    HELLO,
    IDENTIFIED,
    LARGEST_DATAGRAM,
    RESTART,
    SHUTDOWN,
    STATE,
    read_beam_angles,
)
from ..driver.records import Table
from ..driver.ticks import TICK_S, Tick, as_matrix, columns_of
from ..driver.timing import LapResult, LapTimer
from .engine import Engine
from .real_time import RealTime
from .sensors import sense_car, sense_road
from .stepping import STEP_S, advance, advance_at_most, apply_action, is_out, race_has_ended
from .window import WindowSetup

DEFAULT_TIMEOUT_S = 0.01
_TICKS_PER_JUDGING = 50
_WAITING_FRAME_S = 0.1
_META = columns_of("meta").start
_ACTION_COLUMNS = slice(columns_of("accel").start, _META + 1)


@dataclass(frozen=True)
class Rules:
    """As `Server` describes them."""

    timeout_s: float
    noisy: bool
    seed: int
    real_time: bool
    patient: bool
    restart_when_out: bool


@dataclass(frozen=True)
class LateReplies:
    number: int  # since the last report


News = tuple[int, LapResult] | LateReplies


class _Client:
    """One seat's socket, and the conversation on it."""

    def __init__(self, descriptor: int, tick: Table) -> None:
        self.socket = socket.socket(fileno=descriptor)
        self.socket.setblocking(False)
        self.row = as_matrix(tick)[0]
        self._address: Any = None
        self._text = np.zeros(LARGEST_DATAGRAM, np.uint8)
        self._reply = self.row.copy()
        self._readable = select.poll()
        self._readable.register(self.socket, select.POLLIN)

    def greet(self, seat: Table) -> bool:
        """Take a datagram from anyone. If it is a handshake, its sender has the seat."""
        datagram, address = self.socket.recvfrom(LARGEST_DATAGRAM)
        if not datagram.startswith(HELLO):
            return False
        seat["beam_angles_rad"] = np.radians(read_beam_angles(datagram))
        self._address = address
        self.row[:] = 0.0
        self.send(IDENTIFIED)
        return True

    def send(self, message: bytes) -> None:
        with suppress(OSError):  # to the race, an unreachable client is only a silent one
            self.socket.sendto(message + b"\0", self._address)

    def await_action(self, deadline_s: float) -> bool:
        """Take one action, as SCR's server does. False if none came, and the last stands."""
        while self._readable.poll(max(deadline_s - time.monotonic(), 0.0) * 1000):
            size, address = self.socket.recvfrom_into(self._text.data)
            if address == self._address and ACTION.read(self._text, size, self._reply):
                self.row[_ACTION_COLUMNS] = self._reply[_ACTION_COLUMNS]
                return True
            if time.monotonic() > deadline_s + DEFAULT_TIMEOUT_S:
                break  # a flood must not hold up the race
        return False


@compiled
def _sense_all(sessions: Table, seats: Table, segments: Table, ticks: Table) -> int:
    """Returns a bit for each seat whose car is still in the race."""
    racing = 0
    for index in range(len(seats)):
        sense_car(sessions[0], seats[index], ticks[index])
        sense_road(sessions[0], seats[index], segments, ticks[index])
        if not is_out(seats[index]):
            racing |= 1 << index
    return racing


@compiled
def _act(seats: Table, ticks: Table) -> None:
    for index in range(len(seats)):
        apply_action(seats[index], ticks[index])


@compiled
def _has_ended(sessions: Table) -> bool:
    return race_has_ended(sessions[0])


@compiled
def _act_and_advance(sessions: Table, seats: Table, ticks: Table) -> bool:
    """Returns whether the race has ended."""
    _act(seats, ticks)
    advance(sessions, seats)
    return _has_ended(sessions)


@compiled
def _end_of_batch(step: int) -> int:
    """TORCS looks for the end of a race only after each batch of steps that fills 2 s."""
    steps, clock_s = 0, 0.0
    while steps < step:
        batch_start_s = clock_s
        while batch_start_s - clock_s + 2.0 > 0.0:
            steps, clock_s = steps + 1, clock_s + STEP_S
    return steps


def prepare(engine: Engine, window: WindowSetup | None) -> None:
    """Compile everything, and let TORCS fail if it is going to, before any client is waiting."""
    engine.start(noisy=True)
    ticks = Tick.table(len(engine.seats))
    _sense_all(engine.sessions, engine.seats, engine.track.segments, ticks)
    _act_and_advance(engine.sessions, engine.seats, ticks)
    _act(engine.seats, ticks)
    advance_at_most(engine.sessions, engine.seats, 1)
    _has_ended(engine.sessions)
    _end_of_batch(0)
    read_beam_angles(HELLO)
    if window is not None:
        engine.open_window(window)


def serve(engine: Engine, descriptors: list[int], rules: Rules) -> Iterator[News]:
    ticks = Tick.table(len(descriptors))
    clients = [_Client(each, ticks[seat : seat + 1]) for seat, each in enumerate(descriptors)]
    for seed in count(rules.seed):
        engine.start(noisy=rules.noisy, seed=seed, patient=rules.patient)
        if not _greet_all(engine, clients):
            return
        again = yield from _run_race(engine, clients, ticks, rules)
        for client in clients:
            client.send(RESTART if again else SHUTDOWN)
        if not again:
            return


def _greet_all(engine: Engine, clients: list[_Client]) -> bool:
    """False if the window was closed first."""
    window = engine.window
    waiting = {client.socket: seat for seat, client in enumerate(clients)}
    while waiting:
        if window is not None:
            window.draw("Waiting for a driver")
            if window.closed:
                return False
        timeout_s = None if window is None else _WAITING_FRAME_S
        for ready in select.select(list(waiting), [], [], timeout_s)[0]:
            seat = waiting[ready]
            if clients[seat].greet(engine.seats[seat : seat + 1]):
                del waiting[ready]
    return True


def _run_race(
    engine: Engine, clients: list[_Client], ticks: Table, rules: Rules
) -> Generator[News, None, bool]:
    """Returns whether to restart."""
    sessions, seats, segments = engine.sessions, engine.seats, engine.track.segments
    window = engine.window
    real_time = RealTime(engine) if rules.real_time else None
    timers = [LapTimer() for _ in clients]
    recent = [Tick.table(_TICKS_PER_JUDGING) for _ in clients]
    recent_rows = [as_matrix(table) for table in recent]
    filled, late, last_step, over = 0, 0, None, False
    while not over:
        racing = _sense_all(sessions, seats, segments, ticks)
        active = [client for seat, client in enumerate(clients) if racing >> seat & 1]
        for client in active:
            client.send(STATE.write(client.row))
        deadline_s = time.monotonic() + rules.timeout_s
        for client in active:
            late += not client.await_action(deadline_s)
        over = not active or any(client.row[_META] == 1 for client in active)
        if real_time is None:
            ended = _act_and_advance(sessions, seats, ticks)
        else:
            _act(seats, ticks)
            real_time.advance()
            ended = _has_ended(sessions)
            over = over or (window is not None and window.closed)
        if last_step is not None:
            over = over or sessions[0]["steps"] >= last_step
        elif ended:  # at least one more state follows, with the last lap's time
            last_step = _end_of_batch(int(sessions[0]["steps"]))
        for rows, client in zip(recent_rows, clients, strict=True):
            rows[filled] = client.row
        filled += 1
        # Someone who drives in real time is waiting for the lap's verdict.
        crossed = real_time is not None and _just_crossed(ticks)
        if over or crossed or filled == _TICKS_PER_JUDGING:
            for seat, timer in enumerate(timers):
                yield from ((seat, result) for result, _ in timer.feed(recent[seat][:filled]))
            if late:
                yield LateReplies(late)
            filled = late = 0
    if window is not None and window.closed:
        return False
    return bool((ticks["meta"] == 1).any()) or (rules.restart_when_out and not active)


def _just_crossed(ticks: Table) -> bool:
    return bool((np.abs(ticks["lap_time_s"]) < 2 * TICK_S).any())
