"""What `gymnasium.make_vec` gives: a TORCS for each environment, all stepping at once."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, SupportsFloat, cast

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
        spec = replace(gymnasium.spec(ENV_ID), order_enforce=False)  # TorcsEnv checks that itself
        options.setdefault("disable_env_checker", True)
        cores = sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else []
        with ExitStack() as made, ThreadPoolExecutor(os.cpu_count()) as starters:

            def make(index: int) -> gymnasium.Env[Any, Any]:
                if 1 < len(cores) <= num_envs:
                    # Linux would at times leave two workers on one core, and this process alone
                    # on another. This binds only the starting thread, whose worker inherits it.
                    os.sched_setaffinity(0, {cores[index % len(cores)]})
                return made.enter_context(gymnasium.make(spec, **options))

            first = starters.submit(make, 0)
            first.result()  # alone, since it may have to compile
            others = [starters.submit(make, index) for index in range(1, num_envs)]
            super().__init__([each.result for each in (first, *others)])
            made.pop_all()
        self._bare = [cast(TorcsEnv, env.unwrapped) for env in self.envs]

    def step(
        self, actions: Any
    ) -> tuple[Any, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        rows = np.asarray(actions)
        if rows.shape != (self.num_envs, 2):
            raise GhostlapError(f"the actions' shape is {rows.shape}; give ({self.num_envs}, 2)")
        checked = list(map(checked_action, rows.tolist()))  # all, so that none moves if one is bad
        ended = self._autoreset_envs.tolist()
        for index, bare in enumerate(self._bare):
            if not ended[index]:
                bare.begin_step(*checked[index])
        # Where this process shares a core with a worker, every numpy call here starts cold.
        observations = self._observations
        rewards, terminations, truncations = self._rewards, self._terminations, self._truncations
        infos: dict[str, Any] = {}
        reward: SupportsFloat
        for index, env in enumerate(self.envs):
            if ended[index]:
                observation, info = env.reset()
                reward, terminated, truncated = 0.0, False, False
            else:
                observation, reward, terminated, truncated, info = env.step(checked[index])
            observations[index] = self._env_obs[index] = observation
            rewards[index], terminations[index], truncations[index] = reward, terminated, truncated
            self._autoreset_envs[index] = terminated or truncated
            if info:
                infos = self._add_info(infos, info, index)
        return observations.copy(), rewards.copy(), terminations.copy(), truncations.copy(), infos
