import math
import random

import pytest
from bad_network import GARBAGE
from conversation import Conversation, fields, serving

from ghostlap.driver.errors import GhostlapError
from ghostlap.simulator.race import Race
from ghostlap.simulator.server import Server

RESTART = "(meta 1)"


@pytest.fixture(scope="module")
def server():
    with serving(Race("g-track-1")) as server:
        yield server


@pytest.fixture
def talk(server):
    """A client with the seat, which hands it back afterwards."""
    with Conversation(server.ports[0]) as talk:
        talk.first = talk.greet()
        yield talk
        talk.send(RESTART)
        assert talk.receive() == "***restart***"


def test_a_restart_needs_a_new_handshake_and_gives_the_same_race(talk):
    driven = talk.act("(accel 1)", 150)
    talk.send(RESTART)
    assert talk.receive() == "***restart***"
    assert talk.greet() == talk.first
    assert talk.act("(accel 1)", 150) == driven != talk.first


def test_focus_answers_once_a_second_and_only_for_a_valid_angle(talk):
    assert all(talk.act("(focus 91)")["focus"] == [-1] * 5 for _ in range(60))
    readings = [talk.act("(focus -10)") for _ in range(120)]
    answered = [state for state in readings if state["focus"][0] > 0]
    assert len(answered) == 3
    assert answered[0]["focus"][2] == answered[0]["track"][8]


def test_a_stranger_cannot_drive_restart_or_take_the_seat(server, talk):
    with Conversation(server.ports[0]) as stranger:
        for message in ("SCR", RESTART, "(accel 1)(gear 1)"):
            stranger.send(message)
        assert abs(talk.act("(brake 1)", 100)["distRaced"][0]) < 0.1


def test_no_datagram_puts_a_value_that_is_not_finite_into_torcs(talk):
    chance = random.Random(0)
    for _ in range(300):
        talk.send(chance.choice([*GARBAGE, chance.randbytes(60000)]))
        values = ("nan", "-inf", "1e9", "-1e9", "1e308", "0.5")
        names = ("accel", "brake", "steer", "gear", "clutch", "focus")
        state = talk.act(
            "".join(f"({name} {chance.choice(values)})" for name in names) + "(meta 0)"
        )
        assert all(math.isfinite(value) for values in state.values() for value in values)


def test_a_port_in_use_is_named(server):
    with pytest.raises(GhostlapError, match=f"port {server.ports[0]} is in use"):
        Server(Race("g-track-1"), port=server.ports[0])


def test_without_a_reply_the_last_action_stands():
    with serving(Race("dirt-1"), timeout_s=1e-4) as server, Conversation(server.ports[0]) as talk:
        talk.send("SCR")
        talk.send("(accel 0.5)(gear 1)")
        assert talk.receive() == "***identified***"
        while (state := fields(talk.receive()))["curLapTime"][0] < 5:
            pass
    assert state["distRaced"][0] > 10


def test_a_car_that_takes_too_long_is_put_out_and_the_race_shut_down():
    with serving(Race("dirt-1")) as server, Conversation(server.ports[0]) as talk:
        states = [talk.greet()]
        while states[-1]:
            states.append(talk.act("(brake 1)"))
    assert states[-2]["curLapTime"][0] == pytest.approx(84.5 + 1072.9 / 10, abs=0.1)


def test_two_clients_share_a_race_and_see_each_other():
    with (
        serving(Race("g-track-2", seats=2)) as server,
        Conversation(server.ports[0]) as first,
        Conversation(server.ports[1]) as second,
    ):
        first.send("SCR")
        behind = second.greet()
        assert first.receive() == "***identified***"
        ahead = fields(first.receive())
    assert (ahead["racePos"], behind["racePos"]) == ([1], [2])
    assert min(ahead["opponents"]) == min(behind["opponents"]) == pytest.approx(11.18, abs=0.01)
