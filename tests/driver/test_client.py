"""The client against a scripted server, for faults that a real one cannot be told to make."""

import socket

import pytest

from ghostlap.driver.client import Client, parse_address
from ghostlap.driver.errors import GhostlapError
from ghostlap.driver.messages import STATE
from ghostlap.driver.ticks import Tick, as_matrix


def state(lap_time_s, **fields):
    return STATE.write(as_matrix(Tick.table(lap_time_s=lap_time_s, focus_m=-1, **fields))[0])


class Script:
    def __init__(self, server, client):
        self.server, self.client = server, client
        self.address = client._socket.getsockname()

    def says(self, *datagrams):
        for datagram in datagrams:
            self.server.sendto(datagram, self.address)

    def heard(self):
        datagrams = []
        try:
            while True:
                datagrams.append(self.server.recv(1000))
        except BlockingIOError:
            return [each for each in datagrams if not each.startswith(b"SCR")]

    def exchange(self, *datagrams):
        """The clock of the state that the client answers."""
        self.says(*datagrams)
        assert self.client.receive()
        self.client.tick["focus_deg"] = 360
        self.client.send()
        return self.client.tick["lap_time_s"][0]


@pytest.fixture
def script():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        server.setblocking(False)
        with Client(f":{server.getsockname()[1]}", wait_s=0.3) as client:
            script = Script(server, client)
            script.says(b"***identified***\0")
            client.identify()
            yield script


def test_addresses_are_completed_or_refused():
    assert parse_address("league") == ("league", 3001)
    assert parse_address(":3101") == ("127.0.0.1", 3101)
    with pytest.raises(GhostlapError, match="not a server's address"):
        parse_address("host:70000")


def test_only_the_newest_state_is_answered_and_the_rest_count_as_late(script):
    assert script.exchange(state(1.0)) == 1.0
    assert script.exchange(state(1.02), state(1.04), state(1.06)) == 1.06
    assert len(script.heard()) == 2
    assert script.client.late_ticks == 2


def test_repeated_reordered_cut_off_and_garbage_datagrams_are_passed_over(script):
    script.exchange(state(1.0))
    rubbish = [
        state(1.0),
        state(0.98),
        state(1.5)[:60],
        b"\xff(",
        state(1.5, speed_mps=float("nan")),
    ]
    assert script.exchange(*rubbish, state(1.02), *rubbish) == 1.02
    assert len(script.heard()) == 2


def test_a_straggler_from_the_last_lap_is_passed_over(script):
    script.exchange(state(59.99))
    assert script.exchange(state(0.01, last_lap_time_s=60), state(59.99)) == 0.01


def test_a_strangers_datagram_never_arrives(script):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as stranger:
        stranger.sendto(b"***shutdown***\0", script.address)
    assert script.exchange(state(1.0)) == 1.0


@pytest.mark.parametrize("lag", [0, 2])
def test_holds_back_as_many_replies_as_the_server_is_behind(script, lag):
    time_s = 0.0
    while not any(b"(focus 0)" in reply for reply in script.heard()):
        time_s += 0.02
        script.exchange(state(time_s))
    for tick in range(1, 6):
        reading = b"(focus 9 9 9 9 9)" if tick == lag + 1 else b""
        script.exchange(reading + state(time_s + tick * 0.02))
    assert len(script.heard()) == 5 - lag


def test_a_restart_is_seen_even_if_its_message_was_lost(script):
    script.exchange(state(9.0))
    script.says(b"***identified***\0")
    assert not script.client.receive()
    assert script.client.restarting
    script.client.identify()
    assert script.exchange(state(-0.982)) == -0.982


def test_a_server_that_falls_silent_is_an_error_unless_the_flag_has_fallen(script):
    script.exchange(state(30.0))
    with pytest.raises(GhostlapError, match="has been silent"):
        script.client.receive()
    script.exchange(state(0.1, last_lap_time_s=31))
    assert not script.client.receive()
    assert not script.client.restarting


def test_a_reset_as_windows_gives_before_the_server_starts_is_waited_out(script):
    class ResettingOnce:
        def __init__(self, real):
            self.real, self.reset = real, False
            self.send, self.close = real.send, real.close

        def recv_into(self, buffer):
            if not self.reset:
                self.reset = True
                raise ConnectionResetError(10054, "forcibly closed by the remote host")
            return self.real.recv_into(buffer)

    script.says(b"***restart***\0")
    assert not script.client.receive()
    script.client._socket = ResettingOnce(script.client._socket)
    script.says(b"***identified***\0")
    script.client.identify()
    assert script.client._socket.reset
    assert script.exchange(state(-0.982)) == -0.982
