"""Episodes in a TORCS of our own: the environment's end, and the worker's."""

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
from .env_channel import Channel
from .env_observations import Singles, observe_tick
from .env_playing import Play, Start, Task
from .env_rules import OUT, RACE_OVER, RUNNING, Episode, judge_tick
from .host import Simulator
from .race import Race
from .real_time import RealTime
from .sensors import sense_car, sense_road
from .stepping import advance, apply_action, is_done, is_out
from .window import WindowSetup, window_size

# A request is a step or else a pickled Start, which is longer. The answer is a Play's memory.
_STEP = struct.Struct("dd")
_LONGEST_REQUEST = 1024


class Hosted:
    def __init__(self, play: Play, race: Race, noisy: bool, window: bool) -> None:
        size = window_size() if window else None
        self._memory = play.memory
        self._awaited = False
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs, ExitStack() as kept:
            self._channel = Channel(kept.enter_context(ours))
            simulator = kept.enter_context(Simulator(race, shared_descriptors=[theirs.fileno()]))
            self._worker = simulator.stream(_serve, theirs.fileno(), play.task, noisy, size)
            next(self._worker)
            self._resources = kept.pop_all()

    def start(self, start: Start) -> None:
        if self._awaited:
            self.finish_step()
        self._request(pickle.dumps(start))
        self.finish_step()

    def begin_step(self, lateral: float, forward: float) -> None:
        self._request(_STEP.pack(lateral, forward))

    def finish_step(self) -> None:
        self._awaited = False
        if not self._channel.receive_into(self._memory):
            next(self._worker)  # raises whatever ended it

    def close(self) -> None:
        self._resources.close()

    def _request(self, message: bytes) -> None:
        self._awaited = True
        try:
            self._channel.send(message)
        except ConnectionError:
            return  # `finish_step` finds out why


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
    engine: Engine, descriptor: int, task: Task, noisy: bool, window_px: tuple[int, int] | None
) -> Iterator[None]:
    """Yields once, when it is ready, and then answers requests until the environment has gone."""
    with socket.socket(fileno=descriptor) as end:
        channel, player = Channel(end), _Player(engine, task, noisy)
        player.start(Start(0, None))
        player.step(0.0, 0.0)  # compiles
        if window_px is not None:
            nowhere = socket.socket(socket.AF_UNIX).detach()
            engine.open_window(WindowSetup(*window_px, keys_descriptor=nowhere))
        yield
        request = bytearray(_LONGEST_REQUEST)
        while size := channel.receive_into(request):
            if size == _STEP.size:
                player.step(*_STEP.unpack_from(request))
            else:
                player.start(pickle.loads(request))
            channel.send(player.play.memory)
