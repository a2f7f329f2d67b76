"""Learn a lap of g-track-1 with Stable-Baselines3's PPO, stopping at the first whole lap.

pip install stable-baselines3
python examples/ppo.py [SEED]
"""

import sys
import time

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from ghostlap.driver.ticks import Sensors

ENVIRONMENTS = 4
STEPS_PER_UPDATE = 2048
MOST_STEPS = 1_000_000
CRASH_PENALTY_M = 30.0
# Close together in front, to see a corner coming.
BEAMS_DEG = (-90, -60, -40, -25, -16, -10, -6, -3, -1, 0, 1, 3, 6, 10, 16, 25, 40, 60, 90)


def reward(sensors: Sensors, progress_m: float, reason: str) -> float:
    crashed = reason in ("off_road", "backwards")
    return progress_m * (1 - sensors.track_position**2) - CRASH_PENALTY_M * crashed


def make_env(**options: object) -> gymnasium.Env:
    return gymnasium.make(
        "ghostlap.simulator:Torcs-v0",
        track="g-track-1",
        sensors=["angle_rad", "track_position", "speed_mps", "lateral_speed_mps", "beams_m"],
        beam_angles_deg=BEAMS_DEG,
        ticks_per_step=5,
        reward=reward,
        **options,
    )


def make_training_env() -> gymnasium.Env:
    """Starting anywhere meets every corner early. The time limit comes before the flag."""
    return Monitor(make_env(random_start=True, laps=10, time_limit_s=60))


def evaluate(model: PPO, scaler: VecNormalize, env: gymnasium.Env) -> dict:
    """Drive from the grid without exploring, and return the last step's info."""
    observation, info = env.reset()
    while not info:
        action, _ = model.predict(scaler.normalize_obs(observation), deterministic=True)
        observation, *_, info = env.step(action)
    return info


def main(seed: int) -> None:
    started_s = time.monotonic()
    torch.set_num_threads(1)  # more only slow so small a network down
    training = VecNormalize(DummyVecEnv([make_training_env] * ENVIRONMENTS), gamma=0.97)
    model = PPO(
        "MlpPolicy",
        training,
        n_steps=STEPS_PER_UPDATE // ENVIRONMENTS,
        batch_size=256,
        learning_rate=1e-3,
        gamma=training.gamma,
        policy_kwargs={"log_std_init": -1.0},
        seed=seed,
        device="cpu",
    )
    with make_env() as trial:
        while model.num_timesteps < MOST_STEPS:
            model.learn(STEPS_PER_UPDATE, reset_num_timesteps=False)
            info = evaluate(model, training, trial)
            spent = f"{model.num_timesteps:,} steps and {time.monotonic() - started_s:.0f} s"
            print(f"After {spent}: {info['reason']} at {info['raced_m']:.0f} m", flush=True)
            if info["reason"] == "finished":
                break
    training.close()
    if info["reason"] != "finished":
        sys.exit(f"No whole lap after {spent}")
    print(f"Learned a lap of {info['last_lap_time_s']:.2f} s in {spent}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
