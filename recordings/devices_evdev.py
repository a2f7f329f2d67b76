"""Input devices on Linux: found by pyudev, and read by evdev."""

import os
import select
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import evdev
import pyudev
from evdev import ecodes

from .devices import AXIS, Device, DeviceReport, device_id

_HATS = range(ecodes.ABS_HAT0X, ecodes.ABS_HAT3Y + 1)
_FULL_FORCE = 0xFFFF
_NOT_FOR_DRIVING = ("MOUSE", "TOUCHPAD", "TOUCHSCREEN", "TABLET", "KEY")


class _Reader:
    """One open event node."""

    def __init__(self, node: str, report: DeviceReport) -> None:
        self.file = evdev.InputDevice(node)
        self.failed = False
        self._frame: list[Any] = []
        self._dropping = False
        capabilities = self.file.capabilities()
        self._axes = dict(capabilities.get(ecodes.EV_ABS, ()))
        self._buttons = capabilities.get(ecodes.EV_KEY, ())
        self._has_spring = ecodes.FF_AUTOCENTER in capabilities.get(ecodes.EV_FF, ())
        # A wheel with many buttons runs on into a pad's codes, but starts at a joystick's.
        is_pad = ecodes.BTN_GAMEPAD in self._buttons and ecodes.BTN_JOYSTICK not in self._buttons
        self.device = Device(report.id, report.name, is_pad)
        self._read_state()

    def read_events(self) -> None:
        self.device.pressed.clear()
        try:
            while True:
                for event in self.file.read():
                    self._take(event)
        except BlockingIOError:
            pass
        except OSError:
            self.failed = True

    def set_spring(self, strength: float) -> None:
        if self._has_spring:
            with suppress(OSError, evdev.EvdevError):  # it can be steered without
                self.file.write(ecodes.EV_FF, ecodes.FF_AUTOCENTER, round(strength * _FULL_FORCE))

    def _take(self, event: Any) -> None:
        if event.type != ecodes.EV_SYN:
            self._frame.append(event)
        elif event.code == ecodes.SYN_DROPPED:
            self._dropping = True
        elif event.code == ecodes.SYN_REPORT:
            frame, self._frame = self._frame, []
            if self._dropping:  # the kernel's queue overflowed, so this frame is not whole
                self._dropping = False
                self._read_state()
                return
            for change in frame:
                if change.type == ecodes.EV_ABS and change.code in self._axes:
                    self._set_axis(change.code, change.value)
                elif change.type == ecodes.EV_KEY:
                    self.device.set_button(f"button {change.code}", change.value != 0)

    def _read_state(self) -> None:
        for code in self._axes:
            value = self.file.absinfo(code).value
            # An axis reads 0 until its first report, which on many pedals is the floor.
            if value != 0 or code in _HATS or f"{AXIS} {code}" in self.device.values:
                self._set_axis(code, value)
        held = self.file.active_keys()
        for code in self._buttons:
            self.device.set_button(f"button {code}", code in held)

    def _set_axis(self, code: int, value: int) -> None:
        """The dead zone that a device advertises is ignored, since it can be huge."""
        low, high = self._axes[code].min, self._axes[code].max
        if code in _HATS and (low, high) == (-1, 1):
            self.device.set_button(f"hat {code}-", value < 0)
            self.device.set_button(f"hat {code}+", value > 0)
        elif high > low:
            self.device.values[f"{AXIS} {code}"] = 2 * (value - low) / (high - low) - 1


class EvdevDevices:
    """Opening or closing a node can take longer than a tick, so a thread does both."""

    def __init__(self) -> None:
        self._context = pyudev.Context()
        self._monitor = pyudev.Monitor.from_netlink(self._context)
        self._monitor.filter_by("input")
        self._monitor.start()
        self._lock = threading.Lock()
        self._readers: dict[str, _Reader] = {}  # by node
        self._reports: dict[str, DeviceReport] = {}
        self._springs: dict[str, float] = {}
        for found in self._context.list_devices(subsystem="input"):
            self._add(found)
        self._closing, self._close = os.pipe()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def poll(self) -> Mapping[str, Device]:
        with self._lock:
            readers = self._readers.values()
            for reader in readers:
                reader.read_events()
            return {each.device.id: each.device for each in readers if not each.failed}

    def reports(self) -> list[DeviceReport]:
        with self._lock:
            return list(self._reports.values())

    def set_spring(self, device_id: str, strength: float) -> None:
        with self._lock:
            self._springs[device_id] = strength
            for reader in self._readers.values():
                if reader.device.id == device_id:
                    reader.set_spring(strength)

    def close(self) -> None:
        os.close(self._close)
        self._watcher.join()
        os.close(self._closing)
        for node in list(self._reports):
            self._remove(node)

    def _watch(self) -> None:
        while self._closing not in select.select([self._monitor, self._closing], [], [])[0]:
            found = self._monitor.poll(0)
            if found is None:
                continue
            # Any other news may be of a new device, or of new permissions.
            reader = self._readers.get(found.device_node)
            if found.action == "remove" or reader is None or reader.failed:
                self._remove(found.device_node)
                if found.action != "remove":
                    self._add(found)

    def _remove(self, node: str) -> None:
        with self._lock:
            self._reports.pop(node, None)
            reader = self._readers.pop(node, None)
        if reader is not None:
            reader.file.close()

    def _add(self, found: Any) -> None:
        if not _may_drive(found):
            return
        node, facts = found.device_node, found.parent.properties
        vendor, product = (int(number, 16) for number in facts["PRODUCT"].split("/")[1:3])
        name = facts.get("NAME", "").strip('"').strip()
        taken = {report.id: report for report in self.reports()}
        report = DeviceReport(device_id(vendor, product, name, taken), name)
        try:
            reader = _Reader(node, report)
        except OSError as error:
            problem = f"cannot read {name} at {node}: {_explain(error, vendor, product)}"
            with self._lock:
                self._reports[node] = DeviceReport(report.id, name, problem)
            return
        with self._lock:
            self._reports[node], self._readers[node] = report, reader
            if report.id in self._springs:
                reader.set_spring(self._springs[report.id])


def _may_drive(found: Any) -> bool:
    """udev takes stand-alone pedals for an accelerometer, or for nothing at all."""
    if not found.sys_name.startswith("event") or found.device_node is None or found.parent is None:
        return False
    classes, facts = found.properties, found.parent.properties
    if (
        "PRODUCT" not in facts
        or int(facts.get("PROP", "0"), 16) >> ecodes.INPUT_PROP_ACCELEROMETER & 1
    ):
        return False  # not a device's node, or the motion sensor of a pad
    return "ID_INPUT_JOYSTICK" in classes or (
        classes.get("ID_BUS") == "usb"
        and "ABS" in facts
        and not any(f"ID_INPUT_{kind}" in classes for kind in _NOT_FOR_DRIVING)
    )


def _explain(error: OSError, vendor: int, product: int) -> str:
    if not isinstance(error, PermissionError):
        return f"{error.strerror}; plug it in again"
    rule = (
        f'SUBSYSTEM=="input", ATTRS{{id/vendor}}=="{vendor:04x}", '
        f'ATTRS{{id/product}}=="{product:04x}", TAG+="uaccess"'
    )
    return (
        "no permission; run 'sudo usermod -aG input $USER' and log in again, or put the line "
        f"'{rule}' in /etc/udev/rules.d/70-ghostlap.rules and plug it in again"
    )
