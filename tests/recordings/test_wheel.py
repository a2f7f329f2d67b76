"""`ghostlap wheel` with simulated devices, through the real pyudev and evdev."""

import json
import os
import subprocess

import pytest
import simulated_wheel as simulated
from command_line import GHOSTLAP, complaint_of, json_of
from simulated_wheel import CENTRE, HAT_X, LOCK, RX, RZ, WHEEL, X, Y, Z, model, wheel_axes

from ghostlap.recordings.profile import COMMANDS, load_profile

PEDALS = model("Simulated Pedals", 2, dict.fromkeys((X, Y, Z), (0, 4095)), kind="ACCELEROMETER")
LIGHTS = model("Simulated LED Controller", 3, {X: (0, 255)})
MOTION_SENSOR = model("Simulated Motion", 4, {X: (-99, 99)}, kind="ACCELEROMETER", properties=0x40)
TABLET = model("Simulated Tablet", 5, {X: (0, 255)}, kind="TABLET")
STICK, TRIGGER = (-32768, 32767), (0, 1023)
SOUTH, RIGHT_TRIGGER = 304, 313
PAD = model(
    "Simulated Pad",
    6,
    {X: STICK, RX: STICK, Z: TRIGGER, RZ: TRIGGER, HAT_X: (-1, 1)},
    [SOUTH, RIGHT_TRIGGER],
)


@pytest.fixture
def rig(tmp_path):
    with simulated.rig(tmp_path) as rig:
        yield rig


def moves(*steps):
    return [lambda device=device, axes=axes: device.move(axes) for device, axes in steps]


def test_the_wizard_learns_a_comfortable_lock_inverted_pedals_and_buttons(rig, tmp_path):
    rig.plug(LIGHTS).move({X: 200})
    wheel = rig.plug(WHEEL)
    path, bars = simulated.calibrate_wheel(
        rig, wheel, then=lambda: wheel.move(wheel_axes(-0.5, 1, 0.5))
    )
    assert bars == [-0.5, 1, 0.5]
    assert path.is_relative_to(tmp_path)
    buttons = load_profile(path).buttons
    assert [buttons[name].name for name in COMMANDS] == [f"button {n}" for n in simulated.BUTTONS]
    assert wheel.written() == [[0x15, 0x61, round(0.3 * 0xFFFF)]]

    again = ["--keep", "--linearity", 2, "--spring", 1]
    # The accelerator is still floored, but a reading of 0 is not believed until it moves.
    assert simulated.calibrate(rig, [], options=again) == (path, [-0.25, 0, 0.5])
    assert wheel.written() == [[0x15, 0x61, 0xFFFF]]


def test_pedals_on_a_second_device_are_learnt_and_then_required(rig, tmp_path):
    wheel, pedals = rig.plug(WHEEL), rig.plug(PEDALS)
    postures = moves(
        (wheel, {X: CENTRE - LOCK}),
        (wheel, {X: CENTRE + LOCK}),
        (pedals, {X: 4095}),
        (pedals, {X: 0, Y: 2000}),  # a load cell, which nobody presses to its end
        (pedals, {Y: 0}),
    )
    postures[2] = lambda: (wheel.move({X: CENTRE}), pedals.move({X: 4095}))
    _, bars = simulated.calibrate(rig, postures, then=lambda: pedals.move({Y: 1000}))
    assert bars == [0, 0, 0.5]
    pedals.unplug()
    complaint = complaint_of("record", "--track", "forza", "-o", tmp_path, env=rig.environment)
    assert "Simulated Pedals is not plugged in" in complaint


def test_two_pedals_on_one_axis_are_told_apart(rig):
    wheel = rig.plug(WHEEL)
    steps = [{X: CENTRE - LOCK}, {X: CENTRE + LOCK}, {X: CENTRE, Y: 0}, {Y: 255}, {Y: 127}]
    postures = moves(*((wheel, axes) for axes in steps))
    assert simulated.calibrate(rig, postures, then=lambda: wheel.move({Y: 191}))[1] == [0, 0, 0.5]


def test_a_pad_gets_its_triggers_its_hat_and_a_gentler_stick(rig):
    pad = rig.plug(PAD)
    steps = [{X: -32768}, {X: 32767}, {}, {RZ: 0, Z: 1023}, {Z: 0}]
    postures = moves(*((pad, axes) for axes in steps))
    # Some triggers are buttons as well.
    postures[2] = lambda: (
        pad.emit([(simulated.EV_KEY, RIGHT_TRIGGER, 1)]),
        pad.move({X: 0, RZ: 1023}),
    )
    postures[3] = lambda: (pad.emit([(simulated.EV_KEY, RIGHT_TRIGGER, 0)]), pad.move(steps[3]))
    buttons = [*moves((pad, {HAT_X: 1}), (pad, {HAT_X: -1})), None, lambda: pad.click(SOUTH)]
    halfway = {X: round(-32768 * 0.54), RZ: 512}
    path, bars = simulated.calibrate(rig, postures, buttons, then=lambda: pad.move(halfway))
    assert bars == [0.25, 0.5, 0]
    assert {name: button.name for name, button in load_profile(path).buttons.items()} == {
        "shift up": "hat 16+",
        "shift down": "hat 16-",
        "restart": "button 304",
    }


def test_only_devices_that_could_drive_are_listed_and_twins_differ(rig):
    for facts in (PAD, PAD, MOTION_SENSOR, TABLET, PEDALS):
        rig.plug(facts)
    assert [each["id"] for each in json_of("wheel", "--list", env=rig.environment)] == [
        "1234:0006 Simulated Pad",
        "1234:0006 Simulated Pad #2",
        "1234:0002 Simulated Pedals",
    ]


def test_a_device_that_may_not_be_read_is_listed_with_the_group_and_the_rule(rig):
    rig.plug(PEDALS).forbid()
    # Root would read it regardless, unless it gives up that right.
    humble = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.getuid() == 0)
    listed = subprocess.check_output([*humble, GHOSTLAP, "wheel", "--json"], env=rig.environment)
    (report,) = json.loads(listed)
    assert "usermod -aG input" in report["problem"]
    assert 'ATTRS{id/vendor}=="1234", ATTRS{id/product}=="0002"' in report["problem"]


def test_each_missing_step_is_named(rig, tmp_path):
    def complaint(*arguments, typed=""):
        return complaint_of(*arguments, env=rig.environment, input=typed)

    assert "no wheel or pad is plugged in" in complaint("wheel")
    rig.plug(WHEEL)
    assert "run 'ghostlap wheel'" in complaint("record", "--track", "forza", "-o", tmp_path)
    assert "no steering" in complaint("wheel", typed="\n" * 5)
    assert "run this in a terminal" in complaint("wheel")
    assert "choose 0 to 1" in complaint("wheel", "--spring", 30)
