"""Learning a Profile from how a person moves the controls, whatever the device claims to be."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from ..driver.errors import GhostlapError
from .devices import AXIS, Device, Devices
from .profile import COMMANDS, Control, Profile, Span, require_a_device

Posture = Mapping[Control, float]  # of the controls that have reported

POSTURES = (
    "Turn left as far as is comfortable for full lock (a quarter turn suits a wheel), and hold it.",
    "Turn as far to the right, and hold it.",
    "Let the steering go. Press the accelerator fully, and hold it.",
    "Let the accelerator go. Press the brake fully, and hold it.",
    "Let go of the pedals, and centre the steering.",
)
# Of an axis's travel of 2. Less is jitter, or a knock.
_LEAST_LOCK = 0.04
_LEAST_PEDAL = 0.2
# A stick is loose at its centre, and too short to steer linearly.
_PAD_DEAD_ZONE = 0.08
_PAD_LINEARITY = 2.0
_POLL_S = 0.01


def calibrate(devices: Devices, say: Callable[[str], None], entered: Callable[[], bool]) -> Profile:
    """Lead a person through it. `entered` says, without waiting, whether Enter was pressed."""
    require_a_device(devices.reports())
    postures = []
    for instruction in POSTURES:
        say(f"{instruction} Then press Enter.")
        (latest,) = deque(_polls(devices, entered), maxlen=1)
        postures.append(
            {
                Control(device.id, name): value
                for device in latest.values()
                for name, value in device.values.items()
            }
        )
    profile = profile_from(*postures)
    if latest[profile.steering.device].is_pad:
        profile = replace(profile, dead_zone=_PAD_DEAD_ZONE, linearity=_PAD_LINEARITY)
    taken = {Control(span.device, span.name) for span in (profile.accelerator, profile.brake)}
    buttons: dict[str, Control] = {}
    for command in COMMANDS:
        say(f"Press the button for '{command}', or Enter to do without.")
        presses = (
            Control(device.id, name)
            for attached in _polls(devices, entered)
            for device in attached.values()
            for name in sorted(device.pressed)
        )
        if button := next((each for each in presses if each not in taken), None):
            buttons[command] = button
            taken.add(button)
    return replace(profile, buttons=buttons)


def _polls(devices: Devices, entered: Callable[[], bool]) -> Iterator[Mapping[str, Device]]:
    """The last is from after Enter."""
    while not entered():
        yield devices.poll()
        time.sleep(_POLL_S)
    yield devices.poll()


def profile_from(
    left: Posture, right: Posture, accelerating: Posture, braking: Posture, rest: Posture
) -> Profile:
    """Rest is measured last, when every control that matters has had cause to report."""
    locks = {
        control: min(abs(left[control] - centre), abs(right[control] - centre))
        for control, centre in rest.items()
        if control.name.startswith(AXIS)
        and (left.get(control, centre) - centre) * (right.get(control, centre) - centre) < 0
    }
    wheel = max(locks, key=locks.__getitem__, default=None)
    if wheel is None or locks[wheel] < _LEAST_LOCK:
        raise _not_seen("steering to both sides of the centre")
    # The lesser side, so that both can be reached and they feel the same.
    lock = locks[wheel] if left[wheel] > rest[wheel] else -locks[wheel]
    steering = Span(wheel.device, wheel.name, rest[wheel], rest[wheel] + lock)
    pedals_at_rest = {control: value for control, value in rest.items() if control != wheel}
    accelerator = _pedal("accelerator", accelerating, pedals_at_rest, None)
    return Profile(steering, accelerator, _pedal("brake", braking, pedals_at_rest, accelerator))


def _pedal(role: str, pressed: Posture, rest: Posture, other: Span | None) -> Span:
    spans = [
        Span(control.device, control.name, value, pressed[control])
        for control, value in rest.items()
        if abs(pressed.get(control, value) - value) >= _LEAST_PEDAL
    ]
    if other is not None:  # two pedals can share an axis, but only by going opposite ways
        shared = (other.device, other.name)
        spans = [
            one for one in spans if (one.device, one.name) != shared or other.share(one.full) < 0
        ]
    if not spans:
        raise _not_seen(role)
    # A pad's trigger may be a button as well as an axis.
    return max(spans, key=lambda span: (span.name.startswith(AXIS), abs(span.full - span.rest)))


def _not_seen(what: str) -> GhostlapError:
    return GhostlapError(
        f"no {what} was seen; run 'ghostlap wheel' again, and hold each position until you have "
        "pressed Enter"
    )
