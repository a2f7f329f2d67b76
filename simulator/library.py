"""TORCS's shared libraries, with Python standing in for the small `torcs-bin`.

Works only in a worker process, which has the libraries preloaded.
"""

import _ctypes
import ctypes
import os
import time
from collections.abc import Callable
from ctypes import CFUNCTYPE, c_char_p, c_double, c_float, c_int, c_void_p
from pathlib import Path
from typing import Any

from .installation import wrong_layout
from .layout import MODULE_ENTRIES, MODULE_SIZE, ModuleEntry, OperatingSystem, Robot
from .workspace import SEAT_MODULE

# C++ name mangling of the arguments, the result, and the arguments.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "GfInit": ("v", None),
    "GfInitClient": ("v", None),
    "GfParmGetEltNb": ("PvPKc", c_int, c_void_p, c_char_p),
    "GfParmGetNum": ("PvPKcS1_S1_f", c_float, c_void_p, c_char_p, c_char_p, c_char_p, c_float),
    "GfParmGetStr": ("PvPKcS1_S1_", c_char_p, c_void_p, c_char_p, c_char_p, c_char_p),
    "GfParmSetNum": ("PvPKcS1_S1_f", c_int, c_void_p, c_char_p, c_char_p, c_char_p, c_float),
    "GfParmReadFile": ("PKci", c_void_p, c_char_p, c_int),
    "GfScrInit": ("iPPc", None, c_int, c_void_p),
    "GfuiDisplay": ("v", None),
    "GfuiKeyEventRegister": ("PvPFihiiE", None, c_void_p, c_void_p),
    "GfuiLabelCreateEx": ("PvPKcPfiiiii", c_int, c_void_p, c_char_p, c_void_p, *[c_int] * 5),
    "GfuiLabelSetText": ("PviPKc", None, c_void_p, c_int, c_char_p),
    "GfuiSKeyEventRegister": ("PvPFiiiiE", None, c_void_p, c_void_p),
    "GfuiScreenActivate": ("Pv", None, c_void_p),
    "GfuiScreenCreateEx": ("PfPvPFvS0_ES0_S2_i", c_void_p, *[c_void_p] * 5, c_int),
    "GfuiScreenRelease": ("Pv", None, c_void_p),
    "ReInitResults": ("v", None),
    "RePreRace": ("v", c_int),
    "ReRaceCleanDrivers": ("v", None),
    "ReRaceEventInit": ("v", c_int),
    "ReRaceStart": ("v", c_int),
    "ReUpdate": ("v", c_int),
    "RtTrackHeightL": ("P10tTrkLocPos", c_float, c_void_p),
    "RtTrackLocal2Global": ("P10tTrkLocPosPfS1_i", None, c_void_p, c_void_p, c_void_p, c_int),
    "SetDataDir": ("Pc", None, c_char_p),
    "SetLibDir": ("Pc", None, c_char_p),
    "SetLocalDir": ("Pc", None, c_char_p),
    "ssgInit": ("v", None),
}
_READ_ONCE = 1
_Initialiser = CFUNCTYPE(c_int, c_int, c_void_p)


def address_of(function: Any) -> int:
    return ctypes.cast(function, c_void_p).value or 0


class Library:
    """TORCS's functions by name, its module loader, and the robot that holds our seats."""

    def __init__(self) -> None:
        self._process = ctypes.CDLL(None)
        self._kept: list[Any] = []
        self._modules: dict[int, list[tuple[Any, ctypes.CDLL | None]]] = {}
        self.robots: list[int] = []  # the interfaces that TORCS made for our seats
        self.on_new_car: Callable[[int], None] = lambda parameters: None
        self._seat_initialiser = self.callback(_Initialiser, self._initialise_seat)
        self._new_track = self.callback(CFUNCTYPE(None, c_int, *[c_void_p] * 4), self._meet_track)
        self._process.calloc.restype = c_void_p
        self._process.free.argtypes = [c_void_p]

        self["GfInit"]()
        system = OperatingSystem.at(self.variable("GfOs"))
        load = CFUNCTYPE(c_int, c_int, c_char_p, c_void_p)
        system.load_module = self.callback(load, lambda _, path, head: self._load(path, head))
        system.unload_modules = self.callback(CFUNCTYPE(c_int, c_void_p), self._unload)
        system.clock = self.callback(CFUNCTYPE(c_double), time.monotonic)

    def __getitem__(self, name: str) -> Any:
        mangled_arguments, result, *arguments = _SIGNATURES[name]
        try:
            function = self._process[f"_Z{len(name)}{name}{mangled_arguments}"]
        except AttributeError:
            raise wrong_layout(f"it has no {name}") from None
        function.restype, function.argtypes = result, arguments
        return function

    def variable(self, name: str) -> int:
        """The address of one of TORCS's globals."""
        return ctypes.addressof(ctypes.c_char.in_dll(self._process, name))

    def allocate(self, size: int) -> int:
        """Zeroed memory that TORCS may free."""
        return int(self._process.calloc(1, size))

    def text(self, value: str) -> int:
        """A C string that TORCS may free."""
        encoded = value.encode()
        return int(ctypes.memmove(self.allocate(len(encoded) + 1), encoded, len(encoded)))

    def callback(self, kind: Any, function: Callable[..., Any]) -> int:
        """The address of a C function that calls `function`, valid as long as this object."""
        self._kept.append(kind(function))
        return address_of(self._kept[-1])

    def read_parameters(self, path: str) -> int:
        return int(self["GfParmReadFile"](path.encode(), _READ_ONCE) or 0)

    def start_module(self, path: str, interface: int) -> None:
        """Load a module for good, and let it fill in its table of functions."""
        head = ctypes.c_int64()
        self._load(path.encode(), ctypes.addressof(head))
        self._kept.append(self._modules.pop(ctypes.addressof(head)))
        entry = ModuleEntry.at(head.value)
        _Initialiser(int(entry.initialise))(int(entry.index), interface)

    def _load(self, path: bytes, head: int) -> int:
        module = ctypes.create_string_buffer(MODULE_SIZE)
        name, shared_object = Path(os.fsdecode(path)).stem, None
        if name == SEAT_MODULE:
            for index in range(MODULE_ENTRIES):
                entry = _entry(module, index)
                entry.name = self.text(SEAT_MODULE)
                entry.initialise, entry.index = self._seat_initialiser, index
        else:
            try:
                shared_object = ctypes.CDLL(os.fsdecode(path))
            except OSError:
                return -1
            shared_object[name](module)
        self._modules.setdefault(head, []).append((module, shared_object))
        # TORCS reads only the newest module of a list, so the rest need no links.
        ctypes.c_int64.from_address(head).value = ctypes.addressof(module)
        return 0

    def _unload(self, head: int) -> int:
        # Closing them resets the robots' and the physics' globals, so that races repeat exactly.
        for module, shared_object in self._modules.pop(head, []):
            for index in range(MODULE_ENTRIES):
                entry = _entry(module, index)
                self._process.free(int(entry.name))
                self._process.free(int(entry.description))
            if shared_object is not None:
                _ctypes.dlclose(shared_object._handle)
        ctypes.c_int64.from_address(head).value = 0
        self.robots.clear()
        return 0

    def _initialise_seat(self, index: int, address: int) -> int:
        robot = Robot.at(address)
        robot.index, robot.new_track = index, self._new_track
        # Controls are written between steps, so these need only be harmless and quick.
        robot.new_race = robot.drive = address_of(self._process.abs)
        self.robots.append(address)
        return 0

    def _meet_track(self, _index: int, _track: int, car: int, setup: int, _situation: int) -> None:
        ctypes.c_int64.from_address(setup).value = 0  # the stock setup, as SCR has it
        self.on_new_car(car)


def _entry(module: Any, index: int) -> ModuleEntry:
    return ModuleEntry.at(ctypes.addressof(module) + index * ModuleEntry.dtype.itemsize)
