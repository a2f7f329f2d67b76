import math

import numpy as np
from scenarios import ROBOTS

from ghostlap.driver.driver import load_driver
from ghostlap.driver.line import stations_m
from ghostlap.driver.pilot import new_pilot
from ghostlap.driver.timing import timed_laps
from ghostlap.racing.races import race_hosted
from ghostlap.simulator.engine import Place
from ghostlap.simulator.host import Simulator
from ghostlap.simulator.loops import drive_race
from ghostlap.simulator.race import Race


def test_wins_from_last_with_a_median_damage_under_500():
    tracks = ("g-track-1", "g-track-2", "g-track-3")
    results = [
        race_hosted(load_driver(), Race(track, laps=5, opponents=ROBOTS)) for track in tracks
    ]
    assert [(result.position, len(result.laps)) for result in results] == [(1, 5)] * 3
    assert np.median([sum(lap.damage for lap in result.laps) for result in results]) < 500


def test_passes_a_car_that_has_stopped_on_the_line():
    # Nobody drives the second seat, so its car stays where it is put.
    with Simulator(Race("g-track-2", laps=1, seats=2)) as simulator:
        plan = load_driver().plan(simulator.track)
        for station, heading_rad in ((60, 0), (200, math.pi / 2), (430, 0), (700, 0), (900, 0)):
            stopped = Place(stations_m(plan.track)[station], plan.offset_m[station], heading_rad)
            batches = simulator.stream(drive_race, new_pilot(plan), places=[Place(-25), stopped])
            ((lap, ticks),) = timed_laps(batches)
            assert np.min(ticks["opponents_m"]) < 15
            assert (lap.complete, lap.damage) == (True, 0), station
