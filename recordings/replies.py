"""Answering a server with a person's inputs, in a process that does nothing else.

A thread would not do: it would wait for Python's lock whenever a lap is saved or a line is drawn.
"""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import NamedTuple

from ..driver.client import Client
from ..driver.errors import GhostlapError
from ..driver.recognition import recognise_car
from ..driver.stock import DEFAULT_CAR, stock_car
from ..driver.ticks import BEAM_ANGLES_DEG, Tick
from .cockpit import Aids, Cockpit
from .controls import Inputs, OpenControls
from .profile import DISCARD

STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_LAST_REPORTS_WAIT_S = 10.0  # only a process that hangs takes this long


@dataclass(frozen=True)
class Assignment:
    address: str
    wait_s: float
    car: str | None  # None is recognised on the grid
    aids: Aids
    open_controls: OpenControls
    beam_angles_deg: tuple[float, ...] = BEAM_ANGLES_DEG


class Answered(NamedTuple):
    tick: bytes  # one Tick
    discard: bool  # whether that button was pressed
    connected: bool


class RaceOver(NamedTuple):
    restarting: bool


Report = Answered | RaceOver | GhostlapError


class Replier:
    """The process, as seen from outside."""

    def __init__(self, assignment: Assignment) -> None:
        context = multiprocessing.get_context("spawn")
        self._link, its_end = context.Pipe()
        self._process = context.Process(target=_main, args=(assignment, its_end), daemon=True)
        self.ended = False
        with its_end, _ignoring_interrupts():
            self._process.start()

    def reports(self, wait_s: float) -> list[Report]:
        """All that have come, waiting this long for the first."""
        reports: list[Report] = []
        try:
            while not self.ended and self._link.poll(0 if reports else wait_s):
                reports.append(self._link.recv())
        except (EOFError, OSError):
            self.ended = True
        return reports

    def stop(self) -> list[Report]:
        """End it, and give the reports that were still on their way."""
        with suppress(OSError):  # it has ended by itself
            self._link.send(None)
        reports: list[Report] = []
        while more := self.reports(_LAST_REPORTS_WAIT_S):
            reports += more
        self._process.kill()
        self._process.join()
        self.ended = True
        self._link.close()
        return reports


@contextmanager
def _ignoring_interrupts() -> Iterator[None]:
    """A process that starts meanwhile inherits this, and so is safe from Ctrl-C as it loads."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


class _Outbox:
    """Reports for the parent. There is no limit, so a parent that is held up delays no reply."""

    def __init__(self, parent: Connection) -> None:
        self.replying = threading.Lock()  # held from sending a reply until it is reported
        self._parent = parent
        self._queue: SimpleQueue[Report | None] = SimpleQueue()
        self.put = self._queue.put
        self._sender = threading.Thread(target=self._forward)
        self._sender.start()

    def flush(self) -> None:
        self._queue.put(None)
        self._sender.join()

    def end_process(self) -> None:
        """Reply no more, and exit once the parent has every tick that was answered."""
        with self.replying:
            self.flush()
            os._exit(0)

    def _forward(self) -> None:
        with suppress(OSError):  # the parent was killed
            for report in iter(self._queue.get, None):
                self._parent.send(report)


def _main(assignment: Assignment, parent: Connection) -> None:
    outbox = _Outbox(parent)

    def end_when_told() -> None:
        with suppress(EOFError, OSError):  # the parent's death says as much
            parent.recv()
        outbox.end_process()

    threading.Thread(target=end_when_told, daemon=True).start()
    # A terminal signals the whole group of processes.
    for each in STOP_SIGNALS:
        signal.signal(each, lambda *_: threading.Thread(target=outbox.end_process).start())
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides whether that is a stop
    try:
        _drive(assignment, outbox)
    except GhostlapError as error:
        outbox.put(error)
    finally:
        outbox.flush()


def _drive(assignment: Assignment, outbox: _Outbox) -> None:
    car = assignment.car
    Cockpit(stock_car(car or DEFAULT_CAR), assignment.aids).answer(
        Tick.table(), Inputs(0.0, 0.0, 0.0)
    )  # compiles
    with Client(
        assignment.address, wait_s=assignment.wait_s, beam_angles_deg=assignment.beam_angles_deg
    ) as client:
        controls = assignment.open_controls()
        speed_mps = client.tick["speed_mps"]
        gc.freeze()  # a full collection of all that is imported would take longer than a tick
        while True:
            cockpit = None
            client.identify()
            controls.read(0.0)  # buttons pressed between races are not meant for this one
            while client.receive():
                if cockpit is None:
                    car = car or recognise_car(client.tick[0])[0]
                    cockpit = Cockpit(stock_car(car), assignment.aids)
                inputs = controls.read(float(speed_mps[0]))
                cockpit.answer(client.tick, inputs)
                with outbox.replying:
                    client.send()
                    discard = DISCARD in inputs.commands
                    outbox.put(Answered(client.tick.tobytes(), discard, inputs.connected))
            outbox.put(RaceOver(client.restarting))
            if not client.restarting:
                return
