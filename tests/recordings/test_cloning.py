"""Laps as the environment's observations and actions."""

from dataclasses import replace

import gymnasium
import numpy as np
import pytest

from ghostlap.driver.errors import GhostlapError
from ghostlap.recordings.cloning import cloning_arrays


@pytest.fixture
def laps(teacher_laps):
    return teacher_laps("g-track-1")


def test_a_policy_fitted_to_a_teachers_laps_drives_a_lap_of_the_environment(laps):
    options = {"sensors": ["distance_m"], "lookahead": True, "actions": "targets"}
    observations, actions = cloning_arrays(laps[1:], **options)
    with gymnasium.make("ghostlap.simulator:Torcs-v0", ticks_per_step=2, **options) as env:
        assert all(row in env.observation_space for row in observations[::50])
        assert all(row in env.action_space for row in actions[::50])
        observation, info = env.reset()
        while not info:
            nearest = np.abs(observations[:, 0] - observation[0]).argmin()
            assert observation == pytest.approx(observations[nearest], abs=0.1)
            observation, *_, info = env.step(actions[nearest] * (0.8, 1) - (0, 0.1))
    assert info["reason"] == "finished"


def test_each_tick_after_the_countdown_gives_its_sensors_and_its_controls(laps):
    observations, actions = cloning_arrays(laps[:1], sensors=["speed_mps", "track_position"])
    ticks = laps[0].ticks[49:]
    assert observations.dtype == actions.dtype == np.float32
    assert np.allclose(observations.T, [ticks["speed_mps"] / 100, ticks["track_position"]])
    assert np.allclose(actions.T, [ticks["steer"], ticks["accel"] - ticks["brake"]], atol=1e-6)


def test_reversing_and_unknown_values_are_left_out(laps):
    ticks = laps[1].ticks.copy()
    ticks["gear"][10:15], ticks["steer"][20], ticks["fuel_l"][30] = -1, np.nan, np.nan
    observations, actions = cloning_arrays([replace(laps[1], ticks=ticks)])
    assert len(observations) == len(actions) == len(ticks) - 7


def test_laps_that_do_not_fit_the_options_are_refused(laps):
    ticks = laps[0].ticks.copy()
    ticks["brake"] = np.nan
    with pytest.raises(GhostlapError, match="has no brake"):
        cloning_arrays([replace(laps[0], ticks=ticks)])
    with pytest.raises(GhostlapError, match="beam angles"):
        cloning_arrays(laps, beam_angles_deg=range(-9, 10))
    with pytest.raises(GhostlapError, match="no laps"):
        cloning_arrays([])
