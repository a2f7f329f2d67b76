"""TORCS's window, on a desktop with no sound card and no graphics card."""

import time

import numpy as np
import pytest
from command_line import complaint_of
from conversation import Conversation, serving
from desktop import desktop, wait_for

from ghostlap.driver.errors import GhostlapError
from ghostlap.simulator.race import Race
from ghostlap.simulator.server import Server

RACE = Race("g-track-1", opponents=("berniw",))
ACTION = "(accel 1)(gear 1)(steer 0.1)"


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    with desktop(tmp_path_factory.mktemp("desktop")) as screen, pytest.MonkeyPatch.context() as env:
        for name, value in screen.variables.items():
            env.setenv(name, value)
        yield screen


def share_of_our_blue(pixels):
    red, green, blue = np.moveaxis(pixels.astype(int), -1, 0)
    return np.mean((blue > red + 40) & (blue > green + 40))


def test_a_window_follows_our_car_through_the_same_race_until_it_is_closed(screen):
    with serving(RACE) as server, Conversation(server.ports[0]) as talk:
        headless = [talk.greet(), talk.act(ACTION, 100)]
    with serving(RACE, window=True) as server, Conversation(server.ports[0]) as talk:
        assert [talk.greet(), talk.act(ACTION, 100)] == headless
        talk.send("(meta 1)")
        assert talk.receive() == "***restart***"
        assert talk.greet() == headless[0]

        # Enlarged to the whole screen, the view has our car low in its middle.
        screen.xdotool("windowsize", screen.window(), 480, 300)
        wait_for(
            lambda: (
                talk.act("(brake 1)", 5)
                and share_of_our_blue(screen.screenshot()[180:260, 190:290]) > 0.3
            )
        )

        screen.xdotool("key", "alt+F4")
        wait_for(lambda: talk.send("(brake 1)") or talk.receive() == "***shutdown***")
        server.thread.join()
        assert not hasattr(server, "error")


def test_escape_ends_a_server_that_is_still_waiting_for_its_client(screen):
    with serving(RACE, window=True) as server:
        screen.window()
        wait_for(lambda: screen.xdotool("key", "Escape") or not server.thread.is_alive())
        assert not hasattr(server, "error")


def test_a_real_time_race_never_runs_ahead_of_the_clock():
    with serving(RACE, real_time=True) as server, Conversation(server.ports[0]) as talk:
        before_s = time.monotonic()
        first, last = talk.greet(), talk.act(ACTION, 30)
        assert time.monotonic() - before_s >= last["curLapTime"][0] - first["curLapTime"][0] > 0.5


def test_a_patient_server_never_puts_a_parked_car_out():
    with serving(Race("e-track-5"), patient=True) as server, Conversation(server.ports[0]) as talk:
        talk.greet()
        limit_s = 84.5 + server.simulator.track.length_m / 10
        assert talk.act("(brake 1)", round(limit_s * 50) + 100)["curLapTime"][0] > limit_s


def test_a_server_can_restart_a_race_that_has_lost_its_car():
    with (
        serving(Race("e-track-5"), restart_when_out=True) as server,
        Conversation(server.ports[0]) as talk,
    ):
        first = talk.greet()
        while talk.act("(brake 1)"):
            pass
        assert talk.greet() == first


def test_a_window_without_a_display_is_refused(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert "no display" in complaint_of("serve", "--track", "g-track-1", "--port", 0, "--window")


@pytest.mark.parametrize("size", ["big", "10x10", "640x", "9999x480"])
def test_a_window_size_that_makes_no_sense_is_refused(screen, monkeypatch, size):
    monkeypatch.setenv("GHOSTLAP_WINDOW", size)
    with pytest.raises(GhostlapError, match="such as 1024x640"):
        Server(RACE, port=0, window=True)
