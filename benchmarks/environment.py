"""The Gymnasium environment: steps per second beside the bare engine, reset time, and memory.

python benchmarks/environment.py [TRACK]
"""

import os
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np

from ghostlap.driver.ticks import Tick
from ghostlap.simulator.env_policy import DriverPolicy
from ghostlap.simulator.host import Simulator
from ghostlap.simulator.loops import time_bare_engine
from ghostlap.simulator.race import Race

ENV_ID = "ghostlap.simulator:Torcs-v0"
REPEATS = 15
RESETS = 10_000
COUNTDOWN_TICKS = 49


def drive_lap(env: gymnasium.Env) -> tuple[np.ndarray, np.ndarray]:
    """The shipped driver's actions, and the same lap as ticks for the bare engine."""
    policy = DriverPolicy(env, margin=0.3)
    observation, info = env.reset()
    actions, ticks = [], [env.unwrapped.play.tick.copy()] * COUNTDOWN_TICKS
    while not info:
        actions.append(policy(observation))
        observation, *_, info = env.step(actions[-1])
        ticks.append(env.unwrapped.play.tick.copy())
    return np.array(actions), np.concatenate(ticks, dtype=Tick.dtype)


def steps_per_s(env: gymnasium.Env | gymnasium.vector.VectorEnv, actions: np.ndarray) -> float:
    env.reset()
    started_s = time.perf_counter()
    for action in actions:
        env.step(action)
    return actions.size / 2 / (time.perf_counter() - started_s)


def resident_mb() -> float:
    """Of this process and its workers."""
    own = os.getpid()
    processes = [own, *Path(f"/proc/{own}/task/{own}/children").read_text().split()]
    pages = sum(int(Path(f"/proc/{each}/statm").read_text().split()[1]) for each in processes)
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def measure_steps(track: str) -> None:
    with gymnasium.make(ENV_ID, track=track) as env, Simulator(Race(track, laps=1)) as simulator:
        actions, ticks = drive_lap(env)
        vectors = [gymnasium.make_vec(ENV_ID, count, track=track) for count in (1, 2)]
        rounds = [
            (
                len(ticks) / simulator.call(time_bare_engine, ticks),
                steps_per_s(env, actions),
                *(steps_per_s(each, actions[:, None].repeat(each.num_envs, 1)) for each in vectors),
            )
            for _ in range(REPEATS)
        ]
        for each in vectors:
            each.close()
    bare, single, one, two = np.median(rounds, axis=0)
    # Round by round, since the machine's own speed drifts.
    share, gain = np.median([(each[1] / each[0], each[3] / each[1]) for each in rounds], axis=0)
    print(f"{track}: bare engine {bare:,.0f} ticks/s, median of {REPEATS} laps")
    print(f"env.step {single:,.0f} steps/s ({share:.0%} of bare)")
    print(f"make_vec: one {one:,.0f} steps/s, two {two:,.0f} ({gain:.2f} times env.step)")


def measure_resets(track: str, resets: int) -> None:
    with gymnasium.make(ENV_ID, track=track, random_start=True) as env:
        env.reset(seed=0)
        before_mb, took_ms = resident_mb(), np.empty(resets)
        for index in range(resets):
            started_s = time.perf_counter()
            env.reset()
            took_ms[index] = (time.perf_counter() - started_s) * 1000
        print(f"reset {np.median(took_ms):.1f} ms; 99% within {np.percentile(took_ms, 99):.1f} ms")
        print(f"{resets:,} resets grew memory by {resident_mb() - before_mb:.1f} MB")


if __name__ == "__main__":
    name = sys.argv[1] if len(sys.argv) > 1 else "g-track-1"
    measure_steps(name)
    measure_resets(name, RESETS)
