"""What `gymnasium.make_vec` gives: a TORCS for each environment, all stepping at once."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, cast

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..driver.errors import GhostlapError
from .env import TorcsEnv
from .env_actions import checked_action
from .env_registration import ENV_ID


class TorcsVectorEnv(gymnasium.vector.SyncVectorEnv):
    """An episode that has ended is reset on the next step, as is Gymnasium's default."""

    def __init__(self, num_envs: int, **options: Any) -> None:
        if num_envs < 1:
            raise GhostlapError(f"cannot run {num_envs} environments; choose 1 or more")
        if num_envs > 1 and options.get("connect") is not None:
            raise GhostlapError("a server's port seats one car; make an environment for each port")
        options.setdefault("disable_env_checker", True)
        with ExitStack() as made, ThreadPoolExecutor(os.cpu_count()) as starters:

            def make() -> gymnasium.Env[Any, Any]:
                return made.enter_context(gymnasium.make(ENV_ID, **options))

            first = make()  # alone, since it may have to compile
            others = [starters.submit(make) for _ in range(num_envs - 1)]
            super().__init__([lambda: first, *(other.result for other in others)])
            made.pop_all()
        self._bare = [cast(TorcsEnv, env.unwrapped) for env in self.envs]

    def step(
        self, actions: Any
    ) -> tuple[Any, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        rows = np.asarray(actions)
        if rows.shape != (self.num_envs, 2):
            raise GhostlapError(f"the actions' shape is {rows.shape}; give ({self.num_envs}, 2)")
        checked = list(map(checked_action, rows))  # all, so that none moves if one is bad
        ended = self._autoreset_envs.tolist()
        for bare, action, resets in zip(self._bare, checked, ended, strict=True):
            if not resets:
                bare.begin_step(*action)
        results: list[Any] = []
        infos: dict[str, Any] = {}
        for index, env in enumerate(self.envs):
            if ended[index]:
                observation, info = env.reset()
                results.append((observation, 0.0, False, False))
            else:
                *result, info = env.step(checked[index])
                results.append(result)
            if info:
                infos = self._add_info(infos, info, index)
        self._env_obs[:], *columns = zip(*results, strict=True)
        rewards, terminations, truncations = map(np.array, columns)
        self._autoreset_envs = terminations | truncations
        return np.array(self._env_obs), rewards, terminations, truncations, infos
