"""Input devices on Windows and macOS, through SDL. Use them from the main thread."""

import warnings
from collections.abc import Mapping

from ..driver.errors import GhostlapError
from .devices import AXIS, Device, DeviceReport, device_id

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "Using SDL2 binaries")
    import sdl2

_SYSTEMS = sdl2.SDL_INIT_JOYSTICK | sdl2.SDL_INIT_HAPTIC
_FULL_TRAVEL = 32768
_HAT_SIDES = {
    "up": sdl2.SDL_HAT_UP,
    "down": sdl2.SDL_HAT_DOWN,
    "left": sdl2.SDL_HAT_LEFT,
    "right": sdl2.SDL_HAT_RIGHT,
}


class _Joystick:
    def __init__(self, handle: object, taken: Mapping[str, object]) -> None:
        self.handle = handle
        name = (sdl2.SDL_JoystickName(handle) or b"").decode(errors="replace")
        maker = sdl2.SDL_JoystickGetVendor(handle), sdl2.SDL_JoystickGetProduct(handle)
        is_pad = sdl2.SDL_JoystickGetType(handle) == sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER
        self.device = Device(device_id(*maker, name, taken), name, is_pad)
        self._haptic = None
        self._first_readings: dict[int, int] = {}

    def read(self) -> None:
        handle, device = self.handle, self.device
        device.pressed.clear()
        for axis in range(sdl2.SDL_JoystickNumAxes(handle)):
            reading, control = sdl2.SDL_JoystickGetAxis(handle, axis), f"{AXIS} {axis}"
            # Until it moves, a pedal may read as half pressed, or floored.
            if (
                reading != self._first_readings.setdefault(axis, reading)
                or control in device.values
            ):
                device.values[control] = reading / _FULL_TRAVEL
        for button in range(sdl2.SDL_JoystickNumButtons(handle)):
            device.set_button(f"button {button}", bool(sdl2.SDL_JoystickGetButton(handle, button)))
        for hat in range(sdl2.SDL_JoystickNumHats(handle)):
            sides = sdl2.SDL_JoystickGetHat(handle, hat)
            for side, bit in _HAT_SIDES.items():
                device.set_button(f"hat {hat} {side}", bool(sides & bit))

    def set_spring(self, strength: float) -> None:
        self._haptic = self._haptic or sdl2.SDL_HapticOpenFromJoystick(self.handle)
        if self._haptic:  # SDL refuses, harmlessly, if the motor has no spring
            sdl2.SDL_HapticSetAutocenter(self._haptic, round(strength * 100))

    def close(self) -> None:
        if self._haptic:
            sdl2.SDL_HapticClose(self._haptic)
        sdl2.SDL_JoystickClose(self.handle)


class SdlDevices:
    def __init__(self) -> None:
        # The window with the focus is TORCS's, and Ctrl-C is Python's.
        sdl2.SDL_SetHint(b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", b"1")
        sdl2.SDL_SetHint(b"SDL_NO_SIGNAL_HANDLERS", b"1")
        # With no window of ours, nothing else would take Windows's messages about devices.
        sdl2.SDL_SetHint(b"SDL_JOYSTICK_THREAD", b"1")
        if sdl2.SDL_InitSubSystem(_SYSTEMS) != 0:
            raise GhostlapError(
                f"SDL cannot start ({sdl2.SDL_GetError().decode(errors='replace')}); "
                "reinstall pysdl2-dll"
            )
        sdl2.SDL_JoystickEventState(sdl2.SDL_IGNORE)
        self._joysticks: dict[int, _Joystick] = {}  # by SDL's instance id
        self._springs: dict[str, float] = {}
        self.poll()

    def poll(self) -> Mapping[str, Device]:
        sdl2.SDL_JoystickUpdate()
        present = [
            sdl2.SDL_JoystickGetDeviceInstanceID(at) for at in range(sdl2.SDL_NumJoysticks())
        ]
        for instance in self._joysticks.keys() - present:
            self._joysticks.pop(instance).close()
        for index, instance in enumerate(present):
            if instance not in self._joysticks and (handle := sdl2.SDL_JoystickOpen(index)):
                joystick = self._joysticks[instance] = _Joystick(handle, self._devices())
                if joystick.device.id in self._springs:
                    joystick.set_spring(self._springs[joystick.device.id])
                sdl2.SDL_JoystickUpdate()  # so that its first reading is the device's own
        for joystick in self._joysticks.values():
            joystick.read()
        return self._devices()

    def reports(self) -> list[DeviceReport]:
        return [DeviceReport(device.id, device.name) for device in self._devices().values()]

    def set_spring(self, device_id: str, strength: float) -> None:
        self._springs[device_id] = strength
        for joystick in self._joysticks.values():
            if joystick.device.id == device_id:
                joystick.set_spring(strength)

    def close(self) -> None:
        while self._joysticks:
            self._joysticks.popitem()[1].close()
        sdl2.SDL_QuitSubSystem(_SYSTEMS)

    def _devices(self) -> dict[str, Device]:
        return {each.device.id: each.device for each in self._joysticks.values()}
