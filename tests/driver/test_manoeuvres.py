"""The controllers, in real TORCS."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scenarios import RECOVERY_S, mishap, seconds_to_recover

from ghostlap.driver.cardamone import published_pedals, published_steer
from ghostlap.driver.driver import load_driver
from ghostlap.driver.line import stations_m
from ghostlap.driver.motion import Memory
from ghostlap.driver.pilot import drive_tick, new_pilot
from ghostlap.driver.plan import Plan
from ghostlap.racing.races import race_plan
from ghostlap.simulator.host import Simulator
from ghostlap.simulator.loops import drive_race
from ghostlap.simulator.race import Race


@pytest.fixture(scope="module")
def oval():
    with Simulator(Race("b-speedway", laps=1)) as simulator:
        yield simulator


@pytest.fixture(scope="module")
def circuit():
    with Simulator(Race("g-track-1", laps=2)) as simulator:
        yield simulator


def ticks_of(simulator, plan, margin=0.0):
    return np.concatenate(list(simulator.stream(drive_race, new_pilot(plan, margin))))


def steady_plan(track, speed_mps, offset_m=0.0, **settings):
    zeros = np.zeros(len(stations_m(track)))
    return Plan(track, "car1-trb1", zeros + speed_mps, zeros + offset_m, settings)


def test_the_published_controllers_follow_their_formulas():
    lock_rad = math.radians(21)
    assert published_steer(0.1, -1.0, lock_rad) == pytest.approx(0.05 / lock_rad)
    assert published_pedals(20.0, 20.0 + 10 / 3.6) == pytest.approx((0.5, 0))
    assert published_pedals(20.0, 20.0 - 5 / 3.6) == pytest.approx((0, 0.25))
    assert published_pedals(50.0, 0.0) == (0, 1)


def test_the_thesis_preset_sends_just_the_published_actions(circuit):
    ticks = ticks_of(circuit, steady_plan(circuit.track, 20.0, 2.0, published_only=True))
    steer = (ticks["angle_rad"] + 0.05 * (2.0 - ticks["track_position"] * 7.5)) / math.radians(21)
    np.testing.assert_allclose(ticks["steer"], steer.clip(-1, 1), atol=1e-4)
    accel = (20 - ticks["speed_mps"]) / (20 / 3.6)
    np.testing.assert_allclose(ticks["accel"], accel.clip(0, 1), atol=1e-6)


def test_holds_a_speed_and_an_offset(oval):
    ticks = ticks_of(oval, steady_plan(oval.track, 40.0, -6.0))[1000:]
    assert np.abs(ticks["speed_mps"] - 40).max() < 0.5
    assert np.abs(ticks["track_position"] * 15 + 6).max() < 0.3


def test_stops_from_250_kmh_without_locking_a_wheel(oval):
    distance_m = stations_m(oval.track)
    ticks = ticks_of(oval, steady_plan(oval.track, np.where(abs(distance_m - 2250) < 150, 5, 70)))
    braking = ticks[(ticks["brake"] > 0.1) & (ticks["speed_mps"] > 10)]
    assert braking["speed_mps"].max() > 250 / 3.6
    assert np.ptp(braking["distance_m"]) < 130
    assert (braking["wheel_spin_radps"].min(axis=1) * 0.33 > 0.5 * braking["speed_mps"]).all()


def test_launches_to_100_kmh_in_under_4_s_and_shifts_up_without_hunting(oval):
    ticks = ticks_of(oval, steady_plan(oval.track, 120.0))
    assert ticks["lap_time_s"][(ticks["speed_mps"] > 100 / 3.6).argmax()] < 4
    assert (np.diff(ticks["gear"]) >= 0).all()
    assert ticks["gear"].max() == 6


@pytest.mark.parametrize("kind", ["backwards", "sideways", "off"])
def test_gets_back_to_racing(circuit, kind):
    plan, random = load_driver().plan(circuit.track), np.random.default_rng(1)
    for _ in range(8):
        assert seconds_to_recover(circuit, plan, mishap(circuit.track, kind, random)) < RECOVERY_S


def test_a_margin_trades_pace_for_room_and_an_outdated_plan_gets_one(circuit):
    plan = load_driver().plan(circuit.track)
    outdated = replace(plan, practised=replace(plan.practised, controllers=0))
    fast, careful = (race_plan(circuit, plan, margin=margin).best_clean_s for margin in (0, 1))
    assert fast < race_plan(circuit, outdated).best_clean_s < careful
    assert np.abs(ticks_of(circuit, outdated)["track_position"]).max() < 0.96


@pytest.mark.parametrize("track", ["e-track-3", "brondehach"])
def test_a_small_margin_takes_the_car_no_nearer_to_an_edge(track):
    with Simulator(Race(track, laps=2)) as simulator:
        plan = load_driver().plan(simulator.track)
        races = [ticks_of(simulator, plan, margin) for margin in (0.0, 0.05, 0.1)]
    widest = [np.abs(ticks["track_position"]).max() for ticks in races]
    assert max(widest[1:]) < min(widest[0] + 0.01, 1)


def test_landing_from_a_jump_is_not_taken_for_a_mistake():
    with Simulator(Race("dirt-3", laps=2)) as simulator:
        ticks = ticks_of(simulator, load_driver().plan(simulator.track))
        pilot = new_pilot(steady_plan(simulator.track, 30.0))
    assert np.diff(ticks["damage"]).max() > 20
    ticks["track_position"] = 0.0  # so that only the damage can teach

    def margin_learnt(ticks):
        pilot.memory[:] = Memory.table()
        for index in range(len(ticks)):
            drive_tick(ticks[index : index + 1], *pilot)
        return pilot.memory[0]["learned_margin"]

    assert margin_learnt(ticks) == 0
    ticks["track_position"] = 0.99  # the same knocks, against a wall
    assert margin_learnt(ticks) >= 0.1
    ticks["damage"] /= 100  # and the lightest of scrapes
    assert margin_learnt(ticks) >= 0.1
