"""Racing over UDP on a server that says nothing of its track or car."""

import itertools
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conversation import Conversation, serving
from scenarios import connect
from track_files import altered, generated

from ghostlap.driver.driver import load_driver
from ghostlap.driver.errors import GhostlapError
from ghostlap.driver.stock import stock_track
from ghostlap.racing.connected import ClientOptions, race_connected
from ghostlap.racing.doctor import diagnose
from ghostlap.racing.races import race_hosted
from ghostlap.recordings.folder import load_laps
from ghostlap.simulator.race import Race
from ghostlap.simulator.server import Server
from ghostlap.simulator.tracks import find_track


@pytest.fixture(scope="module")
def driver():
    return load_driver()


def free_port():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.mark.parametrize(
    ("track", "car", "noisy"),
    [
        ("eroad", "car1-trb1", True),
        ("dirt-4", "car1-trb1", False),
        ("dirt-1", "car1-trb1", False),
        ("dirt-5", "car1-trb1", True),
        ("forza", "car1-ow1", True),
    ],
)
def test_the_track_and_the_car_are_recognised(driver, track, car, noisy):
    result, said = connect(driver, Race(track, car), noisy=noisy, steps=240)
    assert (result.track, result.car) == (track, car)
    assert f"Recognised the track: {track}." in said


def test_a_car_that_cannot_be_told_from_another_is_driven_with_care(driver):
    result, said = connect(driver, Race("g-track-1", "car1-stock1", laps=1))
    assert "not recognised" in said[0]
    assert result.laps[0].clean


def test_knowing_nothing_it_laps_as_a_hosted_race_does(driver):
    result, _ = connect(driver, Race("g-track-1"))
    hosted = race_hosted(driver, Race("g-track-1"))
    assert result.practised
    for lap, expected in zip(result.laps, hosted.laps, strict=True):
        assert lap.clean
        assert lap.time_s == pytest.approx(expected.time_s, abs=0.05)


@pytest.mark.parametrize("change", [{"mirrored": True}, {"scale": 1.1}], ids=str)
def test_a_map_that_stops_fitting_is_dropped_without_leaving_the_road(driver, tmp_path, change):
    race = Race(altered("g-track-2", tmp_path, **change), laps=1)
    result, said = connect(driver, race, noisy=True, track=stock_track("g-track-2"))
    assert "The map of g-track-2 does not fit this track; dropped it." in said
    assert result.laps[0].clean


@pytest.mark.parametrize(("noisy", "allowed"), [(False, 1.03), (True, 1.05)])
def test_an_unknown_track_is_surveyed_raced_and_known_next_time(driver, tmp_path, noisy, allowed):
    race = Race(generated(7, tmp_path))
    result, _ = connect(driver, race, noisy=noisy, track_name="home", folder=tmp_path / "laps")
    assert result.laps[0].clean
    assert result.laps[2].time_s < allowed * race_hosted(driver, race).laps[2].time_s
    survey, truth = load_laps(tmp_path / "laps")[0].track, find_track(race.track)
    assert survey.length_m == pytest.approx(truth.length_m, abs=0.05)
    friction = truth.segments["friction"][0]
    assert np.median(survey.segments["friction"]) == pytest.approx(friction, rel=0.03)
    assert "Recognised the track: home." in connect(driver, race, noisy=noisy, steps=200)[1]


def as_another_server_would(datagram):
    """The rules of 2009, no pose, more fields, and another order."""
    groups = re.findall(rb"\([^)]*\)", datagram)[:19]
    for index, group in enumerate(groups):
        name, *values = group[1:-1].split()
        if name in (b"track", b"opponents"):
            capped = b" ".join(b"%g" % min(float(value), 100) for value in values)
            groups[index] = b"(%s %s)" % (name, capped)
    extras = b"(totalDistFromStart 1)(img" + b" 128" * 12288 + b")"
    return extras + b"".join(reversed(groups)) + b"\0" if groups else datagram


def test_short_beams_extra_fields_and_another_order_change_nothing(driver):
    result, _ = connect(driver, Race("g-track-1", laps=1), faults={"edit": as_another_server_would})
    assert (result.track, result.practised, result.laps[0].clean) == ("g-track-1", True, True)


def test_a_bad_network_is_survived_and_counted(driver):
    faults = {"lost": 0.05, "garbage": 0.01, "late": 0.01, "repeated": 0.01}
    result, _ = connect(driver, Race("g-track-1", laps=1), faults=faults, timeout_s=0.02)
    assert result.laps[0].complete
    assert result.late_ticks > 50


def test_a_garbled_reply_that_selects_first_gear_at_speed_is_put_right_at_once(driver, tmp_path):
    def garble(reply):
        top_gear = reply.startswith(b"(gear 5)")
        return b"(clutch 0)" if top_gear and next(top_gear_replies) % 200 == 20 else reply

    top_gear_replies = itertools.count()
    connect(driver, Race("michigan", laps=1), faults={"edit_reply": garble}, folder=tmp_path)
    ticks = load_laps(tmp_path)[0].ticks
    in_first = ticks[(ticks["gear"] == 1) & (ticks["speed_mps"] > 60)]
    assert len(in_first) > 0
    assert (in_first["gear_request"] >= 4).all()


def test_episodes_restart_the_race_after_so_many_steps(driver):
    result, _ = connect(driver, Race("g-track-1"), episodes=3, steps=300)
    assert [(lap.number, lap.complete) for lap in result.laps] == [(1, False)] * 3
    assert result.laps[2].time_s == pytest.approx(5, abs=0.5)


def test_a_late_server_is_waited_for_and_a_dead_one_leaves_the_laps_driven(driver, tmp_path):
    port = free_port()
    with Server(Race("dirt-1"), port=0):  # so that the next one has nothing to compile
        options = ClientOptions(stock_track("dirt-1"), wait_s=8.0)
    with ThreadPoolExecutor(1) as background:
        racing = background.submit(race_connected, driver, f":{port}", options, tmp_path)
        with Server(Race("dirt-1", laps=1000), port=port, timeout_s=5) as server:
            for _, lap in server.run():
                if lap.number == 2:
                    break
        # Dying just past the line is what the end of a race looks like.
        assert isinstance(racing.exception(), GhostlapError | None)
    assert load_laps(tmp_path)[0].result.complete


def test_the_doctor_tells_nothing_there_from_a_taken_seat_and_a_free_one():
    def verdict(port):
        findings = {finding.subject: finding for finding in diagnose(f":{port}")}
        assert findings["TORCS"].ok
        return findings["server"].detail

    assert "unpatched TORCS" in verdict(free_port())
    with serving(Race("dirt-1")) as server, Conversation(server.ports[0]) as other:
        assert "has a free seat" in verdict(server.ports[0])
        other.greet()
        assert "already taken" in verdict(server.ports[0])
