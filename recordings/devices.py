"""Wheels, pedals and pads, in the same form on every system."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

AXIS = "axis"


@dataclass(eq=False)
class Device:
    """Its controls are named like `axis 0`, `button 292` and `hat 16+`."""

    id: str  # the same whenever and wherever it is plugged in
    name: str
    is_pad: bool
    # An axis runs from -1 to 1, and the rest are 0 or 1. What has not reported yet is missing.
    values: dict[str, float] = field(default_factory=dict)
    pressed: set[str] = field(default_factory=set)  # went down in the last poll, however briefly

    def set_button(self, control: str, down: bool) -> None:
        if down and not self.values.get(control):
            self.pressed.add(control)
        self.values[control] = float(down)


@dataclass(frozen=True)
class DeviceReport:
    id: str
    name: str
    problem: str | None = None  # why it cannot be read, and the remedy


class Devices(Protocol):
    """All that are plugged in, now or later."""

    def poll(self) -> Mapping[str, Device]:
        """The readable devices by id, up to date. It never waits."""

    def reports(self) -> list[DeviceReport]:
        """Every device, readable or not."""

    def set_spring(self, device_id: str, strength: float) -> None:
        """Centre a wheel with this share of its force, if it has a motor."""

    def close(self) -> None: ...


def open_devices() -> Devices:
    """Close it when done, as with `contextlib.closing`."""
    if sys.platform == "linux":
        from .devices_evdev import EvdevDevices

        return EvdevDevices()
    from .devices_sdl import SdlDevices

    return SdlDevices()


def list_devices() -> list[DeviceReport]:
    """What is plugged in, and for each device that cannot be read, why not and the remedy."""
    devices = open_devices()
    try:
        return devices.reports()
    finally:
        devices.close()


def device_id(vendor: int, product: int, name: str, taken: Mapping[str, object]) -> str:
    """Twins are told apart by the order in which they are found."""
    wanted = plain = f"{vendor:04x}:{product:04x} {name}"
    twins = 1
    while wanted in taken:
        twins += 1
        wanted = f"{plain} #{twins}"
    return wanted
