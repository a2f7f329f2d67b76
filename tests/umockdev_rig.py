"""Simulated input devices, made with umockdev. `simulated_wheel` runs this as a process.

It reads one JSON command per line, and answers each with a line.
"""

import ctypes
import errno
import json
import os
import select
import struct
import sys
import time
from ctypes import c_char_p, c_int, c_long, c_size_t, c_ulong, c_void_p
from pathlib import Path

EV_SYN, EV_KEY, EV_ABS, EV_FF = 0, 1, 3, 0x15
FF_AUTOCENTER = 0x61
EVENT = struct.Struct("llHHi")
LIBRARY = ctypes.CDLL("libumockdev.so.0")


def call(name, result, *arguments):
    function = LIBRARY[name if name.startswith("g_") else f"umockdev_{name}"]
    function.restype = result
    value = function(*arguments)
    return c_void_p(value) if result is c_void_p else value


def bits(codes, size):
    return sum(1 << code for code in codes).to_bytes(size, "little")


class Device:
    """It answers ioctls from its state, as the kernel's evdev does."""

    def __init__(self, testbed, number, facts):
        self.testbed, self.facts = testbed, facts
        self.ranges = {int(code): span for code, span in facts["axes"].items()}
        self.values, self.held = dict.fromkeys(self.ranges, 0), set()
        self.node = f"/dev/input/event{number}"
        self.path = f"/sys/devices/input{number}/event{number}".encode()
        self.handler = call("ioctl_base_new", c_void_p)
        self.callbacks = []
        self.handle(b"handle-ioctl", self.on_ioctl)
        call("testbed_attach_ioctl", c_int, testbed, self.node.encode(), self.handler, None)
        description = [
            f"P: /devices/input{number}/event{number}",
            f"N: input/event{number}",
            f"E: DEVNAME={self.node}",
            "E: SUBSYSTEM=input",
            "E: ID_BUS=usb",
            f"E: ID_INPUT_{facts['kind']}=1",
            f"A: dev=13:{64 + number}",
            "",
            f"P: /devices/input{number}",
            "E: SUBSYSTEM=input",
            f"E: PRODUCT=3/1234/{facts['product']:x}/111",
            f'E: NAME="{facts["name"]}"',
            f"E: PROP={facts['properties']:x}",
            f"E: ABS={sum(1 << code for code in self.ranges):x}",
        ]
        text = "\n".join([*description, ""]).encode()
        assert call("testbed_add_from_string", c_int, testbed, text, None)
        self.descriptor = call("testbed_get_dev_fd", c_int, testbed, self.node.encode())
        call("testbed_uevent", None, testbed, self.path, b"add")

    def handle(self, signal, function):
        self.callbacks.append(ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)(function))
        call(
            "g_signal_connect_data",
            c_ulong,
            self.handler,
            signal,
            self.callbacks[-1],
            None,
            None,
            0,
        )

    def answer(self, number, size):
        capabilities = {EV_KEY: self.facts["buttons"], EV_ABS: self.ranges}
        capabilities[EV_FF] = [FF_AUTOCENTER] if self.facts["spring"] else []
        if number == 0x06:  # EVIOCGNAME
            return self.facts["name"].encode()
        if number == 0x18:  # EVIOCGKEY
            return bits(self.held, size)
        if 0x20 <= number < 0x40:  # EVIOCGBIT
            return bits(capabilities.get(number - 0x20, capabilities), size)
        if 0x40 <= number < 0x80:  # EVIOCGABS, with a huge advertised dead zone
            low, high = self.ranges[number - 0x40]
            return struct.pack("6i", self.values[number - 0x40], low, high, 0, high // 16, 0)
        return b""

    def on_ioctl(self, _handler, client, _data):
        client = c_void_p(client)
        request = call("ioctl_client_get_request", c_ulong, client)
        size = request >> 16 & 0x3FFF
        argument = call("ioctl_client_get_arg", c_void_p, client)
        data = call("ioctl_data_resolve", c_void_p, argument, c_size_t(0), c_size_t(size), None)
        reply = self.answer(request & 0xFF, size).ljust(size, b"\0")
        call("ioctl_data_update", None, data, c_size_t(0), reply, size)
        call("ioctl_client_complete", None, client, c_long(0), 0)
        return True

    def refuse_read(self, _handler, client, _data):
        call("ioctl_client_complete", None, c_void_p(client), c_long(-1), errno.ENODEV)
        return True

    def emit(self, events, lost=()):
        """`lost` events change the state, but never reach a reader. Returns when it wrote."""
        for kind, code, value in (*events, *lost):
            if kind == EV_ABS:
                self.values[code] = value
            elif kind == EV_KEY:
                (self.held.add if value else self.held.discard)(code)
        written_s = time.monotonic()
        os.write(self.descriptor, b"".join(EVENT.pack(0, 0, *event) for event in events))
        return written_s

    def written(self):
        """The events that were sent to the device."""
        if not select.select([self.descriptor], [], [], 0)[0]:
            return []
        return [event[2:] for event in EVENT.iter_unpack(os.read(self.descriptor, 4096))]

    def forbid(self):
        Path(self.node).chmod(0)

    def unplug(self):
        self.handle(b"handle-read", self.refuse_read)
        call("testbed_uevent", None, self.testbed, self.path, b"remove")
        call("testbed_remove_device", None, self.testbed, self.path)


def say(value):
    os.write(sys.stdout.fileno(), f"{json.dumps(value)}\n".encode())


def main():
    testbed = call("testbed_new", c_void_p)
    say(call("testbed_get_root_dir", c_char_p, testbed).decode())
    devices = []
    for line in sys.stdin:
        number, command, arguments = json.loads(line)
        if command == "plug":
            devices.append(Device(testbed, len(devices), *arguments))
            result = len(devices) - 1
        else:
            result = getattr(devices[number], command)(*arguments)
        say(result)
    os._exit(0)


if __name__ == "__main__":
    main()
