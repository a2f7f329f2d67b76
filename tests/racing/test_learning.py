"""From a teacher's laps to a clean race."""

from dataclasses import replace

import numpy as np
import pytest

from ghostlap.driver.line import stations_m
from ghostlap.driver.plan import Plan
from ghostlap.racing.races import race_hosted, race_over_udp, race_plan
from ghostlap.recordings.folder import load_laps
from ghostlap.simulator.host import Simulator
from ghostlap.simulator.race import Race
from ghostlap.training.train import TrainingOptions, train


@pytest.mark.parametrize(
    "track", ["corkscrew", "e-track-6", "wheel-2", "g-track-2", "aalborg", "forza"]
)
def test_a_pupil_races_cleanly_over_udp_within_5_percent_of_its_teacher(teacher_laps, track):
    laps = teacher_laps(track)
    result = race_over_udp(train(laps), Race(track))
    assert [lap.clean for lap in result.laps] == [True] * 3
    assert result.best_clean_s <= 1.05 * min(lap.result.time_s for lap in laps)
    assert result.capped_share <= 0.25


def test_a_hosted_race_has_exactly_the_laps_of_one_over_udp(teacher_laps):
    driver, race = train(teacher_laps("g-track-2")), Race("g-track-1", opponents=("bt",))
    assert race_hosted(driver, race).laps == race_over_udp(driver, race).laps


@pytest.mark.parametrize("side", [1, -1], ids=["left", "right"])
def test_trained_on_slow_laps_along_an_edge_the_car_is_slow_and_keeps_to_it(tmp_path, side):
    with Simulator(Race("g-track-1", laps=2)) as simulator:
        ones = np.ones(len(stations_m(simulator.track)))
        lesson = Plan(simulator.track, simulator.car, 15 * ones, side * 5.5 * ones, {})
        race_plan(simulator, lesson, tmp_path / "taught")
        driver = train(load_laps(tmp_path / "taught"), TrainingOptions(mirror=False))
        race_plan(simulator, driver.plan(simulator.track), tmp_path / "driven")
    ticks = load_laps(tmp_path / "driven")[1].ticks
    assert np.abs(ticks["speed_mps"] - 15).max() < 1.5
    assert (side * ticks["track_position"]).min() > 0.5


def test_an_untrained_thesis_network_gets_round_by_recovering(teacher_laps):
    untrained = TrainingOptions(preset="thesis", iterations=0)
    laps, damage = teacher_laps("corkscrew"), 0
    with Simulator(Race("g-track-1", laps=1)) as simulator:
        for seed in range(5):
            plan = train(laps, replace(untrained, seed=seed)).plan(simulator.track)
            (lap,) = race_plan(simulator, plan).laps
            assert lap.complete
            damage += lap.damage
    assert damage > 0
