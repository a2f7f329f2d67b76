"""Simulated wheels, pedals and pads, and a script that works them as a person would.

Only the devices are simulated. ghostlap finds and reads them with the real pyudev and evdev.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from command_line import GHOSTLAP
from conversation import fields
from desktop import PATIENT_S, running

EV_SYN, EV_KEY, EV_ABS = 0, 1, 3
REPORT, DROPPED = (EV_SYN, 0, 0), (EV_SYN, 3, 0)
X, Y, Z, RX, RZ, HAT_X = 0, 1, 2, 3, 5, 16
UP, DOWN, REVERSE, RESTART, DISCARD = BUTTONS = range(288, 293)
PRELOAD = {"LD_PRELOAD": "libumockdev-preload.so.0"}


def model(name, product, axes, buttons=(), kind="JOYSTICK", spring=False, properties=0):
    return locals() | {"buttons": list(buttons)}


# Laid out like Logitech's: 900 degrees, and pedals that rest at their maximum.
WHEEL = model(
    "Simulated Wheel",
    1,
    {X: (0, 65535), Y: (0, 255), Z: (0, 255), RZ: (0, 255)},
    BUTTONS,
    spring=True,
)
CENTRE, LOCK = 32768, 6500


def wheel_axes(steer=0.0, accel=0.0, brake=0.0):
    return {
        X: round(CENTRE - steer * LOCK),
        Z: round(255 * (1 - accel)),
        RZ: round(255 * (1 - brake)),
    }


class Device:
    def __init__(self, rig, facts):
        self._rig = rig
        self._number = rig.ask(None, "plug", facts)

    def __getattr__(self, command):
        """`emit`, `written`, `forbid` and `unplug`, as in umockdev_rig."""
        return lambda *arguments: self._rig.ask(self._number, command, *arguments)

    def move(self, axes):
        return self.emit([*((EV_ABS, code, value) for code, value in axes.items()), REPORT])

    def click(self, button):
        self.emit([(EV_KEY, button, 1), REPORT, (EV_KEY, button, 0), REPORT])


class Rig:
    def __init__(self, process, config_folder):
        self._process = process
        root = json.loads(process.stdout.readline())
        own = {"UMOCKDEV_DIR": root, "XDG_CONFIG_HOME": str(config_folder), "TERM": "xterm"}
        self.environment = os.environ | PRELOAD | own

    def ask(self, number, command, *arguments):
        print(json.dumps([number, command, arguments]), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def plug(self, facts):
        return Device(self, facts)

    def ghostlap(self, *arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
        return running([GHOSTLAP, *arguments], env=self.environment, text=True, **pipes)


@contextmanager
def rig(config_folder):
    command = [sys.executable, Path(__file__).with_name("umockdev_rig.py")]
    # A short path, since it holds sockets.
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | PRELOAD | {"TMPDIR": folder}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with running(command, env=environment, text=True, **pipes) as process:
            yield Rig(process, config_folder)


def read_until(stream, words):
    passed = []
    while words not in (line := stream.readline()):
        assert line, f"{words!r} never came after {passed}"
        passed.append(line)
    return line


def calibrate(rig, postures, buttons=(), *, options=(), then=lambda: None):
    """Follow `ghostlap wheel`. Each step is a function; `then` moves for the live bars."""
    with rig.ghostlap("wheel", *options) as wizard:
        for move in postures:
            read_until(wizard.stdout, "Then press Enter")
            move()
            print(file=wizard.stdin, flush=True)
        for press in [*buttons, *[None] * (len(BUTTONS) - len(buttons))] if postures else []:
            read_until(wizard.stdout, "Press the button")
            press() if press else print(file=wizard.stdin, flush=True)
        path = Path(read_until(wizard.stdout, "Saved ").removeprefix("Saved ").rstrip(".\n"))
        read_until(wizard.stdout, "Try the controls")
        then()
        print(file=wizard.stdin, flush=True)
        bars = wizard.stdout.read()
        assert wizard.wait() == 0, wizard.stderr.read()
    shown = {line.split()[0]: line.split()[-1] for line in bars.splitlines()}
    return path, [float(shown[name]) for name in ("steering", "accelerator", "brake")]


def calibrate_wheel(rig, wheel, **options):
    """The pedals stay silent until they are first pressed."""
    postures = [
        {X: CENTRE - LOCK},
        {X: CENTRE + LOCK},
        {X: CENTRE, Z: 0},
        {Z: 255, RZ: 0},
        {RZ: 255},
    ]
    return calibrate(
        rig,
        [lambda axes=axes: wheel.move(axes) for axes in postures],
        [lambda button=button: wheel.click(button) for button in BUTTONS],
        **options,
    )


def follow_the_road(state, speed_kmh=110):
    """Steering, accelerator and brake for a state."""
    steer = 2 * state["angle"][0] - 0.4 * state["trackPos"][0]
    shortfall = (speed_kmh - state["speedX"][0]) / 20
    return min(max(steer, -1), 1), min(max(shortfall, 0), 0.8), min(max(-shortfall, 0), 1)


class Relay:
    """Stands between a recorder and a real server, so that a script can act on each state."""

    def __init__(self, stack, port):
        self._server, self._client = (
            stack.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM)) for _ in range(2)
        )
        self._server.connect(("127.0.0.1", port))
        self._client.bind(("127.0.0.1", 0))
        for each in (self._server, self._client):
            each.settimeout(PATIENT_S)
        self.address = f"127.0.0.1:{self._client.getsockname()[1]}"
        self.actions = []

    def greet(self):
        hello, sender = self._client.recvfrom(65535)
        self._client.connect(sender)
        self._server.send(hello)
        self._client.send(self._server.recv(65535))
        self._look()

    def tick(self):
        """Show the recorder `state`, and return its action."""
        self._client.send(self.message)
        while (reply := self._client.recv(65535)).startswith(b"SCR"):
            pass
        self.answered_s = time.monotonic()
        self._server.send(reply)
        self.actions.append({name: value for name, (value,) in fields(reply.decode()).items()})
        self._look()
        return self.actions[-1]

    def _look(self):
        self.message = self._server.recv(65535)
        self.state = fields(self.message.decode())
        if not self.state:  # a restart, or the end
            self._client.send(self.message)


@contextmanager
def recording(rig, server, folder, *options, **process_options):
    """`ghostlap record`, on its first tick, and the Relay through which it reaches `server`."""
    with ExitStack() as stack:
        relay = Relay(stack, server.ports[0])
        arguments = ["--connect", relay.address, "--track", server.simulator.race.track]
        arguments += ["--driver", "script", "-o", folder, *options]
        recorder = stack.enter_context(rig.ghostlap("record", *arguments, **process_options))
        relay.greet()
        yield recorder, relay
