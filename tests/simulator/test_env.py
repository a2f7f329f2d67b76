"""The Gymnasium environment on a hosted TORCS."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from conversation import serving
from desktop import desktop, wait_for
from gymnasium.utils.env_checker import check_env

from ghostlap.driver.errors import GhostlapError
from ghostlap.driver.lookahead import BY_DISTANCE
from ghostlap.simulator import env_view
from ghostlap.simulator.env_policy import DriverPolicy
from ghostlap.simulator.race import Race

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

ENV_ID = "ghostlap.simulator:Torcs-v0"
AHEAD, LEFT, PARKED = (0.0, 1.0), (1.0, 0.5), (0.0, -1.0)
VARIED = {
    "track": "e-track-5",
    "actions": "targets",
    "sensors": ["track_position", "beams_m"],
    "lookahead": True,
    "random_start": True,
    "noisy": True,
    "opponents": ["berniw"],
    "ticks_per_step": 2,
    "time_limit_s": 60,
    "reward": "centred",
}


def workers():
    children = Path("/proc/self/task").glob("*/children")
    return {int(pid) for listing in children for pid in listing.read_text().split()}


def play(env, policy, seed=None, most_steps=100_000):
    """An episode's observations, its rewards, and how it ended."""
    observations, rewards = [env.reset(seed=seed)[0]], []
    for _ in range(most_steps):
        action = policy(observations[-1]) if callable(policy) else policy
        observation, reward, terminated, truncated, info = env.step(action)
        observations.append(observation)
        rewards.append(reward)
        if terminated or truncated:
            break
    return np.array(observations), rewards, info | {"ending": (terminated, truncated)}


@pytest.fixture(scope="module")
def env():
    with gymnasium.make(ENV_ID) as env:
        yield env


@pytest.fixture(scope="module")
def varied():
    with gymnasium.make(ENV_ID, **VARIED, render_mode="rgb_array") as env:
        yield env


@pytest.mark.parametrize("name", ["env", "varied"])
def test_gymnasiums_checker_has_no_warning_without_a_display(name, request, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    with request.getfixturevalue(name).spec.make() as fresh:
        assert check_env(fresh.unwrapped, skip_close_check=name == "varied") is None


def test_our_driver_finishes_a_lap_and_is_paid_its_length(env):
    policy = DriverPolicy(env, margin=0.3)
    observations, rewards, info = play(env, policy)
    assert (info["reason"], info["ending"]) == ("finished", (True, False))
    assert sum(rewards) == pytest.approx(info["raced_m"])
    assert info["raced_m"] == pytest.approx(env.unwrapped.track.length_m + 25, abs=2)
    assert 0 <= info["time_s"] - info["last_lap_time_s"] < 0.03
    assert np.abs(observations).max() < 1.5
    assert np.array_equal(play(env, policy, most_steps=300)[0], observations[:301])


def test_our_driver_finishes_a_lap_by_targets_from_a_random_place(varied):
    _, rewards, info = play(varied, DriverPolicy(varied, margin=0.5), seed=1)
    assert info["reason"] == "finished"
    assert info["raced_m"] == pytest.approx(varied.unwrapped.track.length_m, abs=2)
    assert 0 < sum(rewards) < info["raced_m"]


def test_the_controllers_hold_a_target_until_the_time_limit_truncates(varied):
    *_, info = play(varied, (0.5, -0.6), seed=2)
    assert (info["reason"], info["ending"]) == ("time_limit", (False, True))
    assert varied.unwrapped.sensors.speed_mps == pytest.approx(20, abs=1)
    assert varied.unwrapped.sensors.track_position == pytest.approx(0.5, abs=0.1)


def test_leaving_the_road_terminates_and_standing_still_truncates(env):
    *_, info = play(env, LEFT)
    assert (info["reason"], info["ending"]) == ("off_road", (True, False))
    *_, info = play(env, PARKED)
    assert (info["reason"], info["ending"]) == ("stuck", (False, True))
    with pytest.raises(GhostlapError, match="call reset"):
        env.step(AHEAD)


def test_an_episode_begins_after_the_countdown(env):
    env.reset()
    assert 0 <= env.unwrapped.sensors.lap_time_s < 0.03


def test_a_seed_repeats_an_episode_exactly_and_another_starts_elsewhere(varied):
    runs = []
    for seed in (5, 6, 5):
        observations = play(varied, (0.0, -0.5), seed, most_steps=100)[0]
        runs.append((observations.tobytes(), varied.unwrapped.sensors.distance_m))
    assert runs[0] == runs[2]
    assert abs(runs[0][1] - runs[1][1]) > 10


def test_an_observation_is_the_chosen_sensors_and_then_the_lookahead(varied):
    observation = play(varied, (0.0, -0.5), seed=3, most_steps=100)[0][-1]
    sensors, track = varied.unwrapped.sensors, varied.unwrapped.track
    angles_rad = BY_DISTANCE.angles(track, np.array([sensors.distance_m]))[0]
    assert observation[:20] == pytest.approx([sensors.track_position, *sensors.beams_m / 200])
    assert observation[20:] == pytest.approx(angles_rad, abs=0.01)


@pytest.mark.parametrize(
    "action", [(np.nan, 0), (0, np.inf), (0, 0, 0), 0.5, None, "ab", ("a", "b"), [[0, 0], [0, 0]]]
)
def test_a_bad_action_is_refused_and_the_episode_goes_on_untouched(env, action):
    expected = play(env, AHEAD, most_steps=1)[0][-1]
    env.reset()
    with pytest.raises(GhostlapError, match="two finite numbers"):
        env.step(action)
    assert np.array_equal(env.step(AHEAD)[0], expected)


def test_an_action_out_of_range_is_clipped_before_it_reaches_the_car(env):
    expected = play(env, (-1.0, 1.0), most_steps=30)[0]
    assert np.array_equal(play(env, (-1e300, 7), most_steps=30)[0], expected)
    assert env.unwrapped.play.tick[["steer", "accel", "brake"]].tolist() == [(-1, 1, 0)]


def test_the_top_view_shows_the_car_on_its_side_of_the_road(varied):
    play(varied, (0.6, -0.7), seed=4, most_steps=150)
    frame = varied.render()
    row = frame[int(env_view.SIDE_PX * 0.8) + 5]
    road, car = (np.flatnonzero((row == hue).all(axis=1)) for hue in (env_view.ROAD, env_view.CAR))
    road = road[np.abs(road - car.mean()) < 100]
    assert (road.mean() - car.mean()) / (np.ptp(road) / 2) == pytest.approx(0.6, abs=0.2)


def test_a_dead_worker_is_reported_and_reset_brings_it_back_and_close_leaves_none():
    before = workers()
    with gymnasium.make(ENV_ID) as env:
        expected = play(env, AHEAD, most_steps=20)[0]
        (worker,) = workers() - before
        os.kill(worker, signal.SIGKILL)
        with pytest.raises(GhostlapError, match=r"TORCS stopped \(signal 9.*call reset"):
            env.step(AHEAD)
        assert np.array_equal(play(env, AHEAD, most_steps=20)[0], expected)
        (worker,) = workers() - before
        os.kill(worker, signal.SIGKILL)  # between episodes, it costs nothing
        assert np.array_equal(env.reset()[0], expected[0])
    assert workers() == before


def test_eight_environments_at_once_each_run_as_one_does_alone(env):
    actions = np.stack([np.linspace(-1, 1, 8), np.full(8, 0.6)], axis=1)
    before = workers()
    vector = gymnasium.make_vec(ENV_ID, 8)
    try:
        assert len(workers() - before) == 8
        cores = [os.sched_getaffinity(worker) for worker in workers() - before]
        assert set.union(*cores) == os.sched_getaffinity(0)
        first, _ = vector.reset(seed=0)
        with pytest.raises(GhostlapError, match="two finite numbers"):
            vector.step(np.vstack([actions[:7], [np.nan, 0]]))
        steps = [vector.step(actions) for _ in range(400)]
    finally:
        vector.close()
    assert workers() == before
    assert steps[0][0] in vector.observation_space
    for index, action in enumerate(actions):
        observations, rewards, info = play(env, action)
        *_, last, after = ours = steps[: len(rewards) + 1]
        assert np.array_equal([step[0][index] for step in ours], [*observations[1:], first[index]])
        assert [step[1][index] for step in ours] == [*rewards, 0]
        assert (last[2][index], last[3][index]) == info["ending"]
        assert last[4]["reason"][index] == info["reason"]
        assert not after[2][index]


def test_the_window_shows_the_same_episode_until_it_is_closed(env, tmp_path, monkeypatch):
    with desktop(tmp_path) as screen:
        for name, value in screen.variables.items():
            monkeypatch.setenv(name, value)
        with gymnasium.make(ENV_ID, render_mode="human") as shown:
            check_env(shown.unwrapped, skip_render_check=True, skip_close_check=True)
            expected = play(env, AHEAD, most_steps=20)[0]
            assert np.array_equal(play(shown, AHEAD, most_steps=20)[0], expected)
            assert shown.render() is None
            screen.window()
            wait_for(lambda: len(np.unique(screen.screenshot())) > 100)
            screen.xdotool("key", "Escape")
            with pytest.raises(GhostlapError, match="window was closed"):
                play(shown, PARKED)


def test_another_server_gives_the_same_episodes_until_its_race_is_over(env):
    with serving(Race("g-track-1", laps=1)) as server:
        options = {"connect": f"127.0.0.1:{server.ports[0]}", "track": "g-track-1", "wait_s": 60}
        with gymnasium.make(ENV_ID, **options) as remote:
            check_env(remote.unwrapped, skip_render_check=True)
            for ours, theirs in zip(play(env, LEFT), play(remote, LEFT), strict=True):
                assert np.array_equal(ours, theirs)
        with gymnasium.make(ENV_ID, **options, end_on=[], ticks_per_step=10) as remote:
            remote.reset()
            assert remote.step(AHEAD)[1] > 0
        with gymnasium.make(ENV_ID, **options, laps=2) as remote:
            *_, info = play(remote, DriverPolicy(remote, margin=0.3))
    assert (info["reason"], info["ending"]) == ("race_over", (False, True))


def test_connecting_needs_nothing_of_linux_and_gymnasium_may_be_imported_last():
    program = f"""
import select, sys
import ghostlap.simulator
assert "gymnasium" not in sys.modules
del select.poll
sys.modules["fcntl"] = sys.modules["ghostlap.simulator.host"] = None
import gymnasium
import socket
with socket.socket(type=socket.SOCK_DGRAM) as silent:
    silent.bind(("127.0.0.1", 0))
    address = "127.0.0.1:%d" % silent.getsockname()[1]
    gymnasium.make({ENV_ID!r}, track="corkscrew", connect=address, wait_s=0.1).reset()
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "Error: no SCR server answered" in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"track": "corkscrow"}, "did you mean"),
        ({"car": "car1"}, "unknown car"),
        ({"opponents": "berniw"}, "give a list"),
        ({"opponents": ["bernie"]}, "unknown robot"),
        ({"laps": 1.5}, "whole number"),
        ({"ticks_per_step": 0}, "whole number"),
        ({"time_limit_s": float("nan")}, "positive time"),
        ({"sensors": ["speed"]}, "did you mean 'speed_mps'"),
        ({"sensors": []}, "give a list"),
        ({"beam_angles_deg": [0, 10]}, "give 19"),
        ({"beam_angles_deg": [np.nan] * 19}, "give 19"),
        ({"actions": "target"}, "did you mean 'targets'"),
        ({"reward": "progres"}, "did you mean 'progress'"),
        ({"end_on": ["offroad"]}, "did you mean 'off_road'"),
        ({"render_mode": "human"}, "no display"),
        ({"connect": "127.0.0.1:3001"}, "give track="),
        ({"connect": "127.0.0.1:x", "track": "corkscrew"}, "not a server's address"),
        ({"connect": ":3001", "track": "corkscrew", "random_start": True}, "up to the server"),
    ],
)
def test_a_bad_option_is_refused_with_its_remedy(options, complaint, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    with pytest.raises(GhostlapError, match=complaint):
        gymnasium.make(ENV_ID, **options)
