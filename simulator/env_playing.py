"""Playing episodes tick by tick, the same in a hosted TORCS as on another server."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from ..driver.compiled import compiled
from ..driver.errors import GhostlapError
from ..driver.motion import Memory
from ..driver.pilot import Pilot
from ..driver.records import Table
from ..driver.ticks import Tick, as_matrix
from .env_actions import work_controls
from .env_observations import Observer, observe_tick
from .env_rules import RUNNING, Episode, judge_tick

# Acts on the tick's Action and fills in the next sensors. Returns an interruption, or RUNNING.
NextTick = Callable[[], int]


class Task(NamedTuple):
    """What stays the same from one episode to the next."""

    episode: Table  # of one Episode, as it begins
    observer: Observer
    pilot: Pilot
    beam_angles_deg: tuple[float, ...]


class Start(NamedTuple):
    noise_seed: int
    place: tuple[float, float, float] | None  # as in `Place`; None for the grid


class Venue(Protocol):
    """Where episodes are played. After `start` and `finish_step`, the Play is up to date."""

    def start(self, start: Start) -> None: ...
    def begin_step(self, lateral: float, forward: float) -> None: ...
    def finish_step(self) -> None: ...
    def close(self) -> None: ...


@compiled
def _act(lateral: float, forward: float, targets: bool, pilot: Pilot, ticks: Table) -> None:
    work_controls(lateral, forward, targets, pilot, ticks[0])


@compiled
def _judge(ticks: Table, interruption: int, episodes: Table) -> int:
    judge_tick(ticks[0], interruption, episodes[0])
    episode: Episode = episodes[0]
    return episode.reason


class Play:
    """The latest tick, episode and observation. They share `memory`, to travel as one message."""

    def __init__(self, task: Task) -> None:
        self.task = task
        episode_at = Tick.dtype.itemsize
        observation_at = episode_at + Episode.dtype.itemsize
        self.memory = bytearray(observation_at + 4 * task.observer.size)
        self.tick: Table = np.frombuffer(self.memory, Tick.dtype, 1)
        self.episode: Table = np.frombuffer(self.memory, Episode.dtype, 1, episode_at)
        self.observation = np.frombuffer(self.memory, np.float32, offset=observation_at)
        self.row = as_matrix(self.tick)[0]

    def warm_up(self) -> None:
        """Compile now, since a server does not wait."""
        self.tick[:] = Tick.table()
        self.begin(lambda: RUNNING)
        self.step(0.0, 0.0, lambda: RUNNING)

    def begin(self, next_tick: NextTick) -> None:
        """From a race's first tick, wait out the countdown."""
        pilot = self.task.pilot
        pilot.memory[:] = Memory.table()
        clock_s = self.tick["lap_time_s"]
        while clock_s[0] < 0:
            _act(0.0, 0.0, False, pilot, self.tick)
            if next_tick() != RUNNING:
                raise GhostlapError("the race ended during its countdown; check the server")
        self.episode[:] = self.task.episode
        self.episode["start_m"] = self.tick["distance_m"]
        observe_tick(self.row, *self.task.observer, self.observation)

    def step(self, lateral: float, forward: float, next_tick: NextTick) -> None:
        episode = self.episode[0]
        episode["progress_m"] = 0.0
        for _ in range(episode["ticks_per_step"]):
            _act(lateral, forward, bool(episode["targets"]), self.task.pilot, self.tick)
            if _judge(self.tick, next_tick(), self.episode) != RUNNING:
                break
        observe_tick(self.row, *self.task.observer, self.observation)
