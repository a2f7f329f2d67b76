"""Driving with the keyboard in TORCS's window."""

import os
import socket
import subprocess

import pytest
from command_line import GHOSTLAP
from desktop import Terminal, desktop, running

from ghostlap.recordings.controls import Keyboard
from ghostlap.recordings.folder import load_laps
from ghostlap.simulator.keys import send_key


def test_key_presses_move_the_car_and_closing_the_window_saves_them(tmp_path):
    command = [GHOSTLAP, "record", "--track", "g-track-1", "--keyboard", "-o", tmp_path / "laps"]
    with desktop(tmp_path) as screen, Terminal() as terminal:
        environment = os.environ | screen.variables | {"TERM": "xterm"}
        streams = {"stdout": subprocess.DEVNULL, "stderr": terminal.descriptor}
        with running(command, env=environment, **streams) as recorder:
            terminal.wait_for(r"Lap 1 +0\.[1-9] s|Lap 1 +[1-9]")
            screen.window()
            screen.xdotool("keydown", "Up", "keydown", "Left")
            terminal.wait_for(r" [1-9]\d* example")
            screen.xdotool("keyup", "Up", "keyup", "Left", "key", "alt+F4")
            terminal.wait_for("Saved lap 1")
            assert recorder.wait() == 0
    (lap,) = load_laps(tmp_path / "laps")
    assert (lap.ticks["accel"][0], lap.ticks["steer"][0]) == (0, 0)
    assert lap.ticks["accel"].max() > 0.9
    assert lap.ticks["steer"].max() > 0.5
    assert lap.ticks["raced_m"][-1] > 0.5


def test_keys_work_the_controls_gradually_and_steer_less_at_speed():
    window, channel = socket.socketpair()
    with window, channel:
        keyboard = Keyboard(channel)
        for key, down in [("right", True), ("down", True), ("a", True), ("a", False)]:
            send_key(window, key, down)
        first = keyboard.read(0)
        assert -0.1 < first.steer < 0 < first.brake < 0.2
        assert first.commands == {"shift up"}
        assert [keyboard.read(0) for _ in range(50)][-1][:4] == (-1, 0, 1, set())
        assert keyboard.read(60).steer == pytest.approx(-0.1)
        send_key(window, "right", False)
        assert [keyboard.read(0) for _ in range(10)][-1].steer == 0
