"""What a person asks of the car, from a wheel, a pad or the keyboard."""

import socket
from collections.abc import Callable
from typing import NamedTuple, Protocol

from ..driver.ticks import TICK_S
from ..simulator.keys import receive_keys
from .devices import Devices, open_devices
from .profile import DISCARD, RESTART, REVERSE, SHIFT_DOWN, SHIFT_UP, Control, Profile

KEY_COMMANDS = {"a": SHIFT_UP, "z": SHIFT_DOWN, "r": REVERSE, "backspace": RESTART, "d": DISCARD}

# A key is all or nothing, so it moves its control gradually. Slower is smoother, but lags.
_KEY_STEER_S = 0.4  # from the centre to the most that is allowed
_KEY_CENTRE_S = 0.15
_KEY_PEDAL_S = 0.15
# The speed at which a key gives half lock. Higher turns harder at speed, and spins sooner.
_HALF_LOCK_MPS = 20.0


class Inputs(NamedTuple):
    steer: float  # +1 is full left lock
    accel: float
    brake: float
    commands: frozenset[str] = frozenset()  # given since the last reading
    connected: bool = True


class Controls(Protocol):
    def read(self, speed_mps: float) -> Inputs:
        """Call once a tick. It never waits."""


class Wheel:
    """A wheel or a pad. Without any of its vital devices, it brakes."""

    def __init__(self, profile: Profile, devices: Devices | None = None) -> None:
        self._profile = profile
        self._vital = profile.vital_devices
        self._devices = devices or open_devices()
        self._devices.set_spring(profile.steering.device, profile.spring)
        self._devices.poll()  # a button that is down already is no command

    def read(self, speed_mps: float = 0.0) -> Inputs:
        profile, attached = self._profile, self._devices.poll()

        def value(control: Control) -> float | None:
            device = attached.get(control.device)
            return None if device is None else device.values.get(control.name)

        steer = profile.steer(value(profile.steering))
        commands = frozenset(
            command
            for command, button in profile.buttons.items()
            if button.device in attached and button.name in attached[button.device].pressed
        )
        if not self._vital <= attached.keys():
            return Inputs(steer, 0.0, 1.0, commands, connected=False)
        accel, brake = (
            profile.pedal(pedal, value(pedal)) for pedal in (profile.accelerator, profile.brake)
        )
        return Inputs(steer, accel, brake, commands)


class Keyboard:
    """The arrow keys and KEY_COMMANDS, from the `keys` of a Server with a window."""

    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel
        self._held: set[str] = set()
        self._steer = self._accel = self._brake = 0.0

    def read(self, speed_mps: float) -> Inputs:
        pressed = set()
        for key, down in receive_keys(self._channel):
            if down:
                pressed.add(key)
                self._held.add(key)
            else:
                self._held.discard(key)
        keys = self._held | pressed  # a tap between two ticks counts too
        side = ("left" in keys) - ("right" in keys)
        outwards = side != 0 and side * self._steer >= 0
        self._steer = _towards(self._steer, side, _KEY_STEER_S if outwards else _KEY_CENTRE_S)
        self._accel = _towards(self._accel, "up" in keys, _KEY_PEDAL_S)
        self._brake = _towards(self._brake, "down" in keys, _KEY_PEDAL_S)
        lock = 1 / (1 + (speed_mps / _HALF_LOCK_MPS) ** 2)
        commands = frozenset(KEY_COMMANDS[key] for key in pressed & KEY_COMMANDS.keys())
        return Inputs(self._steer * lock, self._accel, self._brake, commands)


def _towards(value: float, target: float, travel_s: float) -> float:
    most = TICK_S / travel_s
    return float(min(max(target, value - most), value + most))


# Controls are opened in the process that reads them, so this must be fit to pickle.
OpenControls = Callable[[], Controls]
