"""The reader for Windows and macOS, with one of SDL's virtual joysticks."""

from contextlib import closing

import pytest

from ghostlap.recordings.calibration import calibrate
from ghostlap.recordings.controls import Inputs, Wheel
from ghostlap.recordings.devices_sdl import SdlDevices, sdl2

STEERING, ACCELERATOR, BRAKE = range(3)
TOP = 32767


class VirtualWheel:
    def __init__(self):
        self._index = sdl2.SDL_JoystickAttachVirtual(sdl2.SDL_JOYSTICK_TYPE_WHEEL, 3, 2, 1)
        self.handle = sdl2.SDL_JoystickOpen(self._index)

    def move(self, axes):
        for axis, value in axes.items():
            sdl2.SDL_JoystickSetVirtualAxis(self.handle, axis, value)

    def unplug(self):
        sdl2.SDL_JoystickClose(self.handle)
        sdl2.SDL_JoystickDetachVirtual(self._index)


def test_a_virtual_wheel_is_calibrated_read_unplugged_and_plugged_in_again():
    with closing(SdlDevices()) as devices:
        virtual = VirtualWheel()
        devices.poll()
        steps = iter(
            [
                lambda: virtual.move({STEERING: -8000}),
                lambda: virtual.move({STEERING: 8000}),
                lambda: virtual.move({STEERING: 0, ACCELERATOR: -TOP}),
                lambda: virtual.move({ACCELERATOR: TOP, BRAKE: -TOP}),
                lambda: virtual.move({BRAKE: TOP}),
                lambda: sdl2.SDL_JoystickSetVirtualButton(virtual.handle, 1, 1),
                lambda: sdl2.SDL_JoystickSetVirtualHat(virtual.handle, 0, sdl2.SDL_HAT_DOWN),
            ]
        )
        profile = calibrate(devices, lambda _: next(steps, int)(), lambda: True)
        buttons = {name: button.name for name, button in profile.buttons.items()}
        assert buttons == {"shift up": "button 1", "shift down": "hat 0 down"}

        wheel = Wheel(profile, devices)
        sdl2.SDL_JoystickSetVirtualButton(virtual.handle, 1, 0)
        virtual.move({STEERING: 4000, ACCELERATOR: 0})
        assert wheel.read()[:3] == pytest.approx((-0.5, 0.5, 0))
        sdl2.SDL_JoystickSetVirtualButton(virtual.handle, 1, 1)
        assert [wheel.read().commands for _ in range(2)] == [{"shift up"}, set()]

        virtual.unplug()
        assert wheel.read() == Inputs(0, 0, 1, connected=False)
        # Its pedals now read 0, which would be half pressed.
        virtual = VirtualWheel()
        assert wheel.read() == Inputs(0, 0, 0)
        virtual.move({ACCELERATOR: -TOP})
        assert wheel.read() == Inputs(0, 1, 0)
        virtual.unplug()
