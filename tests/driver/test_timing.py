import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghostlap.driver.errors import GhostlapError
from ghostlap.driver.ticks import Tick
from ghostlap.driver.timing import timed_laps


def race(lap_ticks=(200, 150, 150), after=3):
    """A countdown, laps of these lengths, and a few ticks after the flag."""
    counts = [*lap_ticks, after]
    clock_s = np.concatenate([np.arange(-49, 0), *map(np.arange, counts)]) * 0.02
    last_s = np.repeat([0, 0, *lap_ticks], [49, *counts]) * 0.02
    return Tick.table(
        len(clock_s), lap_time_s=clock_s, last_lap_time_s=last_s, last_lap_valid=np.nan
    )


def results(ticks):
    return [result for result, _ in timed_laps([ticks])]


@given(st.lists(st.integers(0, 552), max_size=8))
def test_laps_are_the_same_however_the_ticks_arrive(cuts):
    laps = list(timed_laps(np.split(race(), sorted(cuts))))
    assert [(result.time_s, len(ticks)) for result, ticks in laps] == [(4, 249), (3, 150), (3, 150)]


def test_one_tick_off_the_road_spoils_only_its_own_lap():
    ticks = race()
    ticks["track_position"][300] = -1.001
    assert [lap.clean for lap in results(ticks)] == [True, False, True]


def test_damage_spoils_a_lap_only_where_torcs_gives_no_verdict():
    ticks = race()
    ticks["damage"][300:] = 5
    assert [lap.clean for lap in results(ticks)] == [True, False, True]
    ticks["last_lap_valid"] = np.arange(len(ticks)) < 540
    assert [lap.clean for lap in results(ticks)] == [True, True, False]


def test_the_part_driven_comes_out_before_the_error_that_ended_it():
    def broken():
        yield race()[:390]
        raise GhostlapError("gone")

    laps = timed_laps(broken())
    assert [next(laps)[0].complete, next(laps)[0].complete] == [True, False]
    with pytest.raises(GhostlapError, match="gone"):
        next(laps)
