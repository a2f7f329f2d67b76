"""A ghostlap Driver as a policy in the environment."""

from copy import deepcopy
from typing import Any

import gymnasium
import numpy as np

from ..driver.driver import Driver, load_driver
from ..driver.errors import GhostlapError
from ..driver.lanes import point_at
from ..driver.pilot import drive_tick, new_pilot
from ..driver.records import Table
from ..driver.ticks import Tick
from .env import TorcsEnv
from .env_actions import POSITION_LAG_S, pedal_actions, target_actions
from .env_observations import Singles


class DriverPolicy:
    """Call it once before each step, for the action. Without a driver, the shipped one drives.

    It reads the environment's own sensors, so it can teach under any choice of observations and
    any wrapper. `margin`, from 0 to 1, trades pace for safety.
    """

    def __init__(
        self, env: gymnasium.Env[Any, Any], driver: Driver | None = None, margin: float = 0.0
    ) -> None:
        if not isinstance(env.unwrapped, TorcsEnv):
            raise GhostlapError("a driver needs one TORCS environment; use gymnasium.make")
        self._env = env.unwrapped
        plan = (driver or load_driver()).plan(self._env.track, self._env.car)
        self._new_pilot = new_pilot(plan, margin)
        self._pilot = deepcopy(self._new_pilot)
        self._episode = -1
        self._act(Tick.table())  # compiles now, since a server does not wait

    def __call__(self, observation: object = None) -> Singles:
        if self._episode != self._env.episodes:
            self._episode, self._pilot = self._env.episodes, deepcopy(self._new_pilot)
        return self._act(self._env.play.tick.copy())

    def _act(self, ticks: Table) -> Singles:
        pilot = self._pilot
        drive_tick(ticks, *pilot)
        if not self._env.targets:
            return pedal_actions(ticks[0])
        tick, memory = ticks[0], pilot.memory[0]
        position_at_m, speed_at_m = (
            tick.distance_m + tick.speed_mps * ahead_s
            for ahead_s in (POSITION_LAG_S, pilot.settings[0].speed_preview_s)
        )
        offset_m = point_at(pilot.routes, position_at_m, memory.margin, memory.lane).offset_m
        speed_mps = point_at(pilot.routes, speed_at_m, memory.margin, memory.lane).speed_mps
        width_m = self._env.track.interpolate("width_m", np.array(position_at_m))
        return target_actions(2 * (offset_m + memory.shift_m) / width_m, speed_mps)
