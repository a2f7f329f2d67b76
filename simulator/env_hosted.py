"""Episodes in a TORCS of our own: the environment's end, and the worker's."""

import math
import os
import pickle
import socket
import struct
from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
from numpy.typing import NDArray

from ..driver.compiled import compiled
from ..driver.errors import GhostlapError
from ..driver.messages import NO_FOCUS_DEG
from ..driver.pilot import Pilot
from ..driver.records import Floats, Table
from .engine import Engine, Place
from .env_actions import work_controls
from .env_channel import Channel, new_memory
from .env_observations import Singles, observe_tick
from .env_playing import Play, Start, Task
from .env_rules import OUT, RACE_OVER, RUNNING, Episode, judge_tick
from .host import Simulator
from .race import Race
from .real_time import RealTime
from .sensors import sense_car, sense_road
from .stepping import advance, apply_action, is_done, is_out
from .window import WindowSetup, window_size

# A request is a step, or else NaNs and then a pickled Start. The answer is a Play's memory.
_STEP = struct.Struct("dd")
_LONGEST_REQUEST = 1024


class Hosted:
    def __init__(self, play: Play, race: Race, noisy: bool, window: bool) -> None:
        size = window_size() if window else None
        self._memory = memoryview(play.memory)
        self._awaited = False
        with ExitStack() as opened, ExitStack() as kept:
            shared = [new_memory(_LONGEST_REQUEST), new_memory(len(play.memory))]
            for descriptor in shared:
                opened.callback(os.close, descriptor)
            self._requests, self._answers = map(Channel, shared)
            self._simulator = kept.enter_context(Simulator(race, shared_descriptors=shared))
            self._worker = self._simulator.stream(_serve, shared, play.task, noisy, size)
            next(self._worker)
            kept.pop_all()

    def start(self, start: Start) -> None:
        if self._awaited:
            self.finish_step()
        pickled = pickle.dumps(start)
        self._requests.message[_STEP.size : _STEP.size + len(pickled)] = pickled
        self.begin_step(math.nan, math.nan)
        self.finish_step()

    def begin_step(self, lateral: float, forward: float) -> None:
        self._awaited = True
        _STEP.pack_into(self._requests.message, 0, lateral, forward)
        self._requests.send()

    def finish_step(self) -> None:
        self._awaited = False
        if not self._answers.wait(self._simulator.has_news):
            next(self._worker)  # raises whatever ended it
        self._memory[:] = self._answers.message

    def close(self) -> None:
        self._simulator.close()


@compiled
def _sense(sessions: Table, seats: Table, segments: Table, ticks: Table) -> int:
    sense_car(sessions[0], seats[0], ticks[0])
    sense_road(sessions[0], seats[0], segments, ticks[0])
    return OUT if is_out(seats[0]) else RACE_OVER if is_done(seats[0]) else RUNNING


@compiled
def _apply(seats: Table, ticks: Table) -> None:
    apply_action(seats[0], ticks[0])


@compiled
def _step(
    lateral: float,
    forward: float,
    sessions: Table,
    seats: Table,
    ticks: Table,
    episodes: Table,
    row: Floats,
    observation: Singles,
    columns: NDArray[np.int64],
    units: Floats,
    lookahead_rad: Singles,
    *pilots_tables: Table,
) -> None:
    """`Play.step` in one compiled call, for a race that waits for no clock and no server."""
    pilot = Pilot(*pilots_tables)
    episode: Episode = episodes[0]
    episode.progress_m = 0.0
    for _ in range(episode.ticks_per_step):
        work_controls(lateral, forward, episode.targets, pilot, ticks[0])
        _apply(seats, ticks)
        advance(sessions, seats)
        judge_tick(ticks[0], _sense(sessions, seats, pilot.segments, ticks), episode)
        if episode.reason != RUNNING:
            break
    observe_tick(row, columns, units, lookahead_rad, observation)


class _Player:
    """The worker's side of the episodes."""

    def __init__(self, engine: Engine, task: Task, noisy: bool) -> None:
        self.play = Play(task)
        self._engine, self._noisy = engine, noisy
        self._clock: RealTime | None = None
        self._tables: tuple[Table, ...] = ()

    def start(self, start: Start) -> None:
        engine, play, task = self._engine, self.play, self.play.task
        places = [] if start.place is None else [Place(*start.place)]
        engine.start(places=places, noisy=self._noisy, seed=start.noise_seed, patient=True)
        engine.seats["beam_angles_rad"] = np.radians(task.beam_angles_deg)
        engine.seats["focus_deg"] = NO_FOCUS_DEG
        self._clock = None
        _sense(engine.sessions, engine.seats, engine.track.segments, play.tick)
        play.begin(self._next_tick)
        self._tables = (engine.sessions, engine.seats, play.tick, play.episode, play.row)
        self._tables += (play.observation, *task.observer, *task.pilot)
        if engine.window is not None:
            engine.window.draw()
            self._clock = RealTime(engine)

    def step(self, lateral: float, forward: float) -> None:
        window = self._engine.window
        if window is None:
            _step(lateral, forward, *self._tables)
            return
        self.play.step(lateral, forward, self._next_tick)
        if window.closed:
            raise GhostlapError("TORCS's window was closed")

    def _next_tick(self) -> int:
        engine, tick = self._engine, self.play.tick
        _apply(engine.seats, tick)
        if self._clock is None:
            advance(engine.sessions, engine.seats)
        else:
            self._clock.advance()
        return _sense(engine.sessions, engine.seats, engine.track.segments, tick)


def _serve(
    engine: Engine, shared: list[int], task: Task, noisy: bool, window_px: tuple[int, int] | None
) -> Iterator[None]:
    """Yields once, when it is ready, and then answers requests for as long as the worker lives."""
    requests, answers = map(Channel, shared)
    player = _Player(engine, task, noisy)
    player.start(Start(0, None))
    player.step(0.0, 0.0)  # compiles
    if window_px is not None:
        nowhere = socket.socket(socket.AF_UNIX).detach()
        engine.open_window(WindowSetup(*window_px, keys_descriptor=nowhere))
    yield
    while requests.wait():
        lateral, forward = _STEP.unpack_from(requests.message)
        if math.isnan(lateral):
            player.start(pickle.loads(requests.message[_STEP.size :]))
        else:
            player.step(lateral, forward)
        answers.message[:] = player.play.memory
        answers.send()
