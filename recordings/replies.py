"""Answering a server with a person's inputs, in a process that does nothing else.

A thread would not do: it would wait for Python's lock whenever a lap is saved or a line is drawn.
"""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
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
        self._reports, its_end = context.Pipe(duplex=False)
        self._process = context.Process(target=_main, args=(assignment, its_end), daemon=True)
        self.ended = False
        with its_end, _ignoring_interrupts():
            self._process.start()

    def reports(self, wait_s: float) -> list[Report]:
        """All that have come, waiting this long for the first."""
        reports: list[Report] = []
        try:
            while not self.ended and self._reports.poll(0 if reports else wait_s):
                reports.append(self._reports.recv())
        except (EOFError, OSError):
            self.ended = True
        return reports

    def stop(self) -> list[Report]:
        """End it, and give the reports that were still on their way."""
        reports = self.reports(0)
        self._process.kill()
        self._process.join()
        reports += self.reports(0)
        self.ended = True
        self._reports.close()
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


def _main(assignment: Assignment, parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    # The queue has no limit, so a parent that is held up never holds up a reply.
    outbox: SimpleQueue[Report | None] = SimpleQueue()
    sender = threading.Thread(target=_forward, args=(outbox, parent))
    sender.start()
    try:
        for report in _drive(assignment):
            outbox.put(report)
    except GhostlapError as error:
        outbox.put(error)
    finally:
        outbox.put(None)
        sender.join()


def _forward(outbox: "SimpleQueue[Report | None]", parent: Connection) -> None:
    try:
        for report in iter(outbox.get, None):
            parent.send(report)
    except OSError:  # the parent was killed
        os._exit(1)


def _drive(assignment: Assignment) -> Iterator[Report]:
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
                client.send()
                yield Answered(client.tick.tobytes(), DISCARD in inputs.commands, inputs.connected)
            yield RaceOver(client.restarting)
            if not client.restarting:
                return
