"""The SCR server: a hosted race behind the UDP protocol."""

import errno
import select
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np

from ..driver.compiled import compiled
from ..driver.errors import GhostlapError
from ..driver.messages import (
    ACTION,
    DEFAULT_PORT,
    HELLO,
    IDENTIFIED,
    LARGEST_DATAGRAM,
    RESTART,
    SHUTDOWN,
    STATE,
    read_beam_angles,
)
from ..driver.records import Table
from ..driver.ticks import Tick, as_matrix, columns_of
from ..driver.timing import LapResult, LapTimer
from .engine import Engine
from .host import Simulator
from .race import Race
from .sensors import sense_car, sense_road
from .stepping import STEP_S, advance, apply_action, is_out, race_has_ended

LOOPBACK = "127.0.0.1"
DEFAULT_TIMEOUT_S = 0.01
LONGEST_TIMEOUT_S = 3600.0
_TICKS_PER_JUDGING = 50
_META = columns_of("meta").start
_ACTION_COLUMNS = slice(columns_of("accel").start, _META + 1)


class Server:
    """A race for SCR clients, one per seat on consecutive ports. Use it in a `with` block.

    Port 0 picks a free port. `timeout_s` is how long a reply may take before the last one is
    repeated. `seed` is for the noise.
    """

    def __init__(
        self,
        race: Race,
        *,
        host: str = LOOPBACK,
        port: int = DEFAULT_PORT,
        timeout_s: float = DEFAULT_TIMEOUT_S,
        noisy: bool = False,
        seed: int = 0,
    ) -> None:
        if not 0 < timeout_s <= LONGEST_TIMEOUT_S:
            raise GhostlapError(f"cannot wait {timeout_s * 1000:g} ms; choose up to an hour")
        self._options = (timeout_s, noisy, seed)
        with ExitStack() as stack:
            sockets = [
                stack.enter_context(_listen(host, port and port + seat))
                for seat in range(race.seats)
            ]
            self.ports: list[int] = [each.getsockname()[1] for each in sockets]
            self._descriptors = [each.fileno() for each in sockets]
            self.simulator = Simulator(race, shared_descriptors=self._descriptors)
        try:
            self.simulator.call(_rehearse)
        except BaseException:
            self.close()
            raise

    def run(self) -> Iterator[tuple[int, LapResult]]:
        """Serve until a race ends without a restart, giving the seat and result of each lap."""
        return self.simulator.stream(_serve, self._descriptors, *self._options)

    def close(self) -> None:
        self.simulator.close()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _listen(host: str, port: int) -> socket.socket:
    listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError, TypeError) as error:
        listener.close()
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise GhostlapError(
                f"UDP port {port} is in use; stop the other server or choose another --port"
            ) from None
        raise GhostlapError(
            f"cannot listen on {host}:{port} ({error}); choose another --host or --port"
        ) from None
    return listener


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

    def await_action(self, deadline_s: float) -> None:
        """Take one action, as SCR's server does; without one, the last stands."""
        while self._readable.poll(max(deadline_s - time.monotonic(), 0.0) * 1000):
            size, address = self.socket.recvfrom_into(self._text.data)
            if address == self._address and ACTION.read(self._text, size, self._reply):
                self.row[_ACTION_COLUMNS] = self._reply[_ACTION_COLUMNS]
                return
            if time.monotonic() > deadline_s + DEFAULT_TIMEOUT_S:
                return  # a flood must not hold up the race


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
def _act_and_advance(sessions: Table, seats: Table, ticks: Table) -> bool:
    """Returns whether the race has ended."""
    for index in range(len(seats)):
        apply_action(seats[index], ticks[index])
    advance(sessions, seats)
    return race_has_ended(sessions[0])


@compiled
def _end_of_batch(step: int) -> int:
    """TORCS looks for the end of a race only after each batch of steps that fills 2 s."""
    steps, clock_s = 0, 0.0
    while steps < step:
        batch_start_s = clock_s
        while batch_start_s - clock_s + 2.0 > 0.0:
            steps, clock_s = steps + 1, clock_s + STEP_S
    return steps


def _rehearse(engine: Engine) -> None:
    """Compile everything, and let TORCS fail if it is going to, before any client is waiting."""
    engine.start(noisy=True)
    ticks = Tick.table(len(engine.seats))
    _sense_all(engine.sessions, engine.seats, engine.track.segments, ticks)
    _act_and_advance(engine.sessions, engine.seats, ticks)
    _end_of_batch(0)
    read_beam_angles(HELLO)


def _serve(
    engine: Engine, descriptors: list[int], timeout_s: float, noisy: bool, seed: int
) -> Iterator[tuple[int, LapResult]]:
    ticks = Tick.table(len(descriptors))
    clients = [_Client(each, ticks[seat : seat + 1]) for seat, each in enumerate(descriptors)]
    farewell = RESTART
    while farewell == RESTART:
        engine.start(noisy=noisy, seed=seed)
        seed += 1
        waiting = {client.socket: seat for seat, client in enumerate(clients)}
        while waiting:
            for ready in select.select(list(waiting), [], [])[0]:
                seat = waiting[ready]
                if clients[seat].greet(engine.seats[seat : seat + 1]):
                    del waiting[ready]
        yield from _run_race(engine, clients, ticks, timeout_s)
        farewell = RESTART if (ticks["meta"] == 1).any() else SHUTDOWN
        for client in clients:
            client.send(farewell)


def _run_race(
    engine: Engine, clients: list[_Client], ticks: Table, timeout_s: float
) -> Iterator[tuple[int, LapResult]]:
    sessions, seats, segments = engine.sessions, engine.seats, engine.track.segments
    timers = [LapTimer() for _ in clients]
    recent = [Tick.table(_TICKS_PER_JUDGING) for _ in clients]
    recent_rows = [as_matrix(table) for table in recent]
    filled, last_step, over = 0, None, False
    while not over:
        racing = _sense_all(sessions, seats, segments, ticks)
        active = [client for seat, client in enumerate(clients) if racing >> seat & 1]
        for client in active:
            client.send(STATE.write(client.row))
        deadline_s = time.monotonic() + timeout_s
        for client in active:
            client.await_action(deadline_s)
        over = not active or any(client.row[_META] == 1 for client in active)
        ended = _act_and_advance(sessions, seats, ticks)
        if last_step is not None:
            over = over or sessions[0]["steps"] >= last_step
        elif ended:  # at least one more state follows, with the last lap's time
            last_step = _end_of_batch(int(sessions[0]["steps"]))
        for rows, client in zip(recent_rows, clients, strict=True):
            rows[filled] = client.row
        filled += 1
        if over or filled == _TICKS_PER_JUDGING:
            for seat, timer in enumerate(timers):
                yield from ((seat, result) for result, _ in timer.feed(recent[seat][:filled]))
            filled = 0
