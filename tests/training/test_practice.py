from dataclasses import replace

import numpy as np
import pytest
from scenarios import connect
from track_files import altered, generated

from ghostlap.driver.driver import load_driver, save_driver
from ghostlap.driver.line import smooth_line
from ghostlap.driver.plan import speed_cap_mps
from ghostlap.driver.route import build_route, offset_limits
from ghostlap.driver.stock import DEFAULT_CAR, stock_car, stock_track
from ghostlap.racing.races import race_hosted, race_over_udp
from ghostlap.simulator.race import Race
from ghostlap.training.practice import PracticeOptions, practise
from ghostlap.training.practice_line import Allowance, quickest_line
from ghostlap.training.practice_model import reachable_mps, station_times_s


@pytest.fixture(scope="module")
def unpractised():
    return replace(load_driver(), plans=())


def test_the_quickest_line_beats_the_straightest_within_the_same_bounds():
    track, cars = stock_track("aalborg"), stock_car(DEFAULT_CAR)
    lowest_m, highest_m = offset_limits(track, cars[0], 1.0)
    ones = np.ones(len(lowest_m))

    def model_lap_s(offset_m):
        cap_mps = speed_cap_mps(track, DEFAULT_CAR, offset_m, 1.0, 1.0)
        route = build_route(track, cars[0], offset_m, cap_mps)
        return station_times_s(route, reachable_mps(route, cars, cap_mps))[-1]

    straightest_m = smooth_line(track, 0 * ones, 100 * ones, lowest_m, highest_m, passes=4)
    quickest_m = quickest_line(
        track, cars, straightest_m, Allowance(ones, ones, lowest_m, highest_m)
    )
    assert model_lap_s(quickest_m) < 0.99 * model_lap_s(straightest_m)
    assert ((lowest_m - 1e-3 <= quickest_m) & (quickest_m <= highest_m + 1e-3)).all()


def test_practice_on_a_new_track_gains_time_that_holds_over_udp(unpractised, tmp_path):
    track = generated(2, tmp_path)
    result = practise(unpractised, track, options=PracticeOptions(laps=96))
    assert result.after_s < 0.98 * result.before_s
    save_driver(result.driver, tmp_path / "practised")
    raced = race_over_udp(load_driver(tmp_path / "practised"), Race(track))
    assert all(lap.clean for lap in raced.laps)
    assert (raced.practised, raced.best_clean_s) == (True, result.after_s)


def test_a_seed_repeats_whatever_the_number_of_cores(unpractised):
    first, second = (
        practise(unpractised, "mixed-1", options=PracticeOptions(laps=36, cores=cores))
        for cores in (1, 2)
    )
    assert first.after_s == second.after_s < first.before_s
    np.testing.assert_array_equal(first.driver.plans[0].speed_mps, second.driver.plans[0].speed_mps)


def test_going_on_never_gives_a_slower_driver():
    result = practise(load_driver(), "mixed-1", options=PracticeOptions(laps=24, seed=1))
    assert len(result.driver.plans) == len(load_driver().plans)
    assert race_hosted(result.driver, Race("mixed-1")).best_clean_s == result.after_s
    assert result.after_s <= result.before_s


def test_ctrl_c_keeps_the_best_so_far(unpractised):
    times_s = []

    def interrupt_once_faster(share, lap_time_s):
        times_s.append(lap_time_s)
        if lap_time_s < times_s[0]:
            raise KeyboardInterrupt

    result = practise(
        unpractised, "mixed-1", "p406", PracticeOptions(laps=120), interrupt_once_faster
    )
    assert result.interrupted
    assert result.driver.plans[0].practised.lap_time_s == times_s[-1] < times_s[0]


@pytest.mark.parametrize(
    ("seed", "slowest_s"),
    [(302, 39.0), (304, 55.0), (319, 53.5)],
    ids=["a crest in the first corner", "a long jump", "a spin that stays on the road"],
)
def test_trouble_in_one_place_slows_only_that_place(seed, slowest_s, tmp_path):
    result = practise(load_driver(), generated(seed, tmp_path), options=PracticeOptions(laps=24))
    assert result.after_s < slowest_s


def test_a_plan_learns_that_the_road_has_less_grip_than_it_was_practised_on(tmp_path):
    result = race_hosted(load_driver(), Race(altered("aalborg", tmp_path, friction=0.97)))
    assert result.practised
    assert result.laps[2].clean


def test_a_race_that_the_fuel_cannot_finish_is_announced():
    race, said = Race("e-track-4", laps=40), []
    result = race_hosted(load_driver(), race, say=said.append)
    (announcement,) = said
    finished = sum(lap.complete for lap in result.laps)
    assert abs(int(announcement.split()[4]) - finished) <= 1

    def stop(news):
        raise InterruptedError(news)

    with pytest.raises(InterruptedError, match=announcement):
        race_over_udp(load_driver(), race, say=stop)
    _, said = connect(load_driver(), replace(race, laps=2), laps=40)
    (announcement,) = (news for news in said if "fuel" in news)
    assert abs(int(announcement.split()[4]) - finished) <= 1
