"""The judge of an episode, on made-up ticks."""

import math

import pytest

from ghostlap.driver.ticks import Tick
from ghostlap.simulator.env_rules import (
    OPTIONAL_ENDINGS,
    OUT,
    REASONS,
    RUNNING,
    judge_tick,
    new_episode,
)


def episode_on_the_grid(end_on=OPTIONAL_ENDINGS):
    rules = {"targets": False, "ticks_per_step": 1, "time_limit_s": math.inf, "end_on": end_on}
    episode = new_episode(1000.0, laps=1, from_grid=True, **rules)[0]
    episode.start_m = 990.0
    return episode


def reason_after(episode, interruption=RUNNING, **sensors):
    judge_tick(Tick.table(**{"distance_m": 990.0} | sensors)[0], interruption, episode)
    return REASONS[episode.reason]


def test_crossing_the_line_back_and_forth_gains_nothing():
    episode = episode_on_the_grid()
    assert [reason_after(episode, distance_m=m) for m in (2, 998, 2, 998, 2)] == [""] * 5
    assert episode.raced_m == 12
    assert [reason_after(episode, distance_m=m) for m in (400, 800, 0)] == ["", "", "finished"]


@pytest.mark.parametrize(
    ("reason", "sensors"),
    [
        ("off_road", {"track_position": -1.01}),
        ("backwards", {"angle_rad": 1.6}),
        ("stuck", {"lap_time_s": 10.0}),
    ],
)
def test_an_optional_ending_applies_only_when_it_is_chosen(reason, sensors):
    assert reason_after(episode_on_the_grid([reason]), **sensors) == reason
    assert reason_after(episode_on_the_grid(set(OPTIONAL_ENDINGS) - {reason}), **sensors) == ""


def test_a_wrecked_car_always_ends_the_episode():
    assert reason_after(episode_on_the_grid([]), OUT) == "out"
