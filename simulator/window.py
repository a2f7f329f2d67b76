"""TORCS's own view of a race, in a window. It runs in the worker.

The race engine still believes that it has no display: we call the graphics module ourselves.
So there are no menus, and a race is the same with a window as without.
"""

import ctypes
import os
import re
import socket
from ctypes import CFUNCTYPE, c_float, c_int, c_ubyte, c_void_p
from pathlib import Path
from typing import NamedTuple

from ..driver.errors import GhostlapError
from .keys import send_key
from .layout import Graphics, RaceEngine, Situation, TorcsCar, TorcsTrack
from .library import Library
from .workspace import LIBRARIES, SETTINGS, TRACK_CATEGORY, write_parameters

TITLE = "ghostlap"
_DEFAULT_SIZE = "1024x640"
_SIDES_PX = range(160, 8193)
_MODULE = f"{LIBRARIES}modules/graphic/ssggraph.so"
_GO_SHOWN_S = 1.0

# From GLUT's headers.
_WINDOW_WIDTH, _WINDOW_HEIGHT = 102, 103
_ACTION_ON_CLOSE, _CONTINUE = 0x01F9, 2
_ARROWS = {100: "left", 101: "up", 102: "right", 103: "down"}
# From TORCS's.
_KEY_DOWN = 1
_BIG_FONT, _CENTRED = 4, 0x10

_NAMED_KEYS = {8: "backspace", 127: "delete"}
_ESCAPE = 27
_BANNER_PLACE = (320, 360)  # on a screen of 640 by 480
_BANNER_LETTERS = 32
_RED = (c_float * 4)(1, 0, 0, 1)
_WHITE = (255,) * 4
_CLEAR = (c_float * 4)()
_WithAddress = CFUNCTYPE(c_int, c_void_p)


class WindowSetup(NamedTuple):
    width_px: int
    height_px: int
    keys_descriptor: int  # a socket for `send_key`


def window_size() -> tuple[int, int]:
    """The size to open a window at, if one can be opened."""
    if not os.environ.get("DISPLAY"):
        raise GhostlapError(
            "there is no display for TORCS's window; run this on a desktop, or set DISPLAY"
        )
    wanted = os.environ.get("GHOSTLAP_WINDOW", _DEFAULT_SIZE)
    size = re.fullmatch(r"(\d{1,4})x(\d{1,4})", wanted)
    if size is None or not all(int(side) in _SIDES_PX for side in size.groups()):
        raise GhostlapError(
            f"GHOSTLAP_WINDOW is {wanted!r}; give a size such as {_DEFAULT_SIZE}, with sides of "
            f"{_SIDES_PX[0]} to {_SIDES_PX[-1]}"
        )
    return int(size[1]), int(size[2])


class Window:
    def __init__(
        self, library: Library, race_engine: RaceEngine, followed: TorcsCar, setup: WindowSetup
    ) -> None:
        self.closed = False
        self._library, self._race_engine = library, race_engine
        self._size = self._fitted_size = (setup.width_px, setup.height_px)
        self._keys = socket.socket(fileno=setup.keys_descriptor)
        self._screen = self._banner = 0
        self._glut = glut = ctypes.CDLL(None)
        self._on_key = library.callback(CFUNCTYPE(c_int, c_ubyte, c_int, c_int), self._key)
        self._on_arrow = library.callback(CFUNCTYPE(c_int, c_int, c_int, c_int), self._arrow)
        self._on_display = c_void_p(library.callback(CFUNCTYPE(None), lambda: None))
        _write_settings(setup, followed.driver_name.split(b"\0")[0].decode())

        library["GfScrInit"](1, (ctypes.c_char_p * 2)(TITLE.encode()))
        glut.glutSetOption(_ACTION_ON_CLOSE, _CONTINUE)
        glut.glutCloseFunc(c_void_p(library.callback(CFUNCTYPE(None), self._close)))
        glut.glutIgnoreKeyRepeat(1)
        glut.glutDisplayFunc(self._on_display)
        library["ssgInit"]()
        library["GfInitClient"]()
        address = library.allocate(Graphics.dtype.itemsize)
        library.start_module(_MODULE, address)
        self._graphics = Graphics.at(address)
        # The scenery is looked for under the category that the track's own file claims.
        track = TorcsTrack.at(race_engine.track)
        claimed, track.category = int(track.category), library.text(TRACK_CATEGORY)
        _WithAddress(int(self._graphics.load_track))(int(race_engine.track))
        track.category = claimed
        self.load_cars()
        self.draw()  # the first frame is slow

    def load_cars(self) -> None:
        """Call when a race has started."""
        library = self._library
        self._screen = screen = library["GfuiScreenCreateEx"](_CLEAR, None, None, None, None, 0)
        self._banner = library["GfuiLabelCreateEx"](
            screen, b"", _RED, _BIG_FONT, *_BANNER_PLACE, _CENTRED, _BANNER_LETTERS
        )
        library["GfuiKeyEventRegister"](screen, self._on_key)
        library["GfuiSKeyEventRegister"](screen, self._on_arrow)
        library["GfuiScreenActivate"](screen)
        self._glut.glutDisplayFunc(self._on_display)  # frames are drawn when we have time
        self._glut.glColor4ub(*_WHITE)  # the track's map is drawn in whatever colour was last used
        set_view = CFUNCTYPE(c_int, *[c_int] * 5, c_void_p)(int(self._graphics.set_view))
        set_view(0, 0, *self._size, 0, screen)
        _WithAddress(int(self._graphics.load_cars))(int(self._race_engine.situation))
        self._fitted_size = self._size

    def unload_cars(self) -> None:
        """Call before a race is cleared away."""
        if self._screen:
            CFUNCTYPE(None)(int(self._graphics.unload_cars))()
            self._library["GfuiScreenRelease"](self._screen)
            self._screen = 0

    def draw(self, banner: str = "") -> None:
        """Take the window's events, and show a frame."""
        if not self.closed:
            self._glut.glutMainLoopEvent()
        if self.closed:
            return
        self._fit()
        time_s = Situation.at(self._race_engine.situation).time_s
        banner = banner or ("Ready" if time_s < 0 else "Go" if time_s < _GO_SHOWN_S else "")
        self._library["GfuiLabelSetText"](self._screen, self._banner, banner.encode())
        _WithAddress(int(self._graphics.draw))(int(self._race_engine.situation))
        self._library["GfuiDisplay"]()

    def _fit(self) -> None:
        """TORCS cannot be resized. Scale its view to the window, keeping its shape."""
        size = self._glut.glutGet(_WINDOW_WIDTH), self._glut.glutGet(_WINDOW_HEIGHT)
        if size == self._fitted_size:
            return
        self._fitted_size = size
        scale = min(now / first for now, first in zip(size, self._size, strict=True))
        width, height = (max(round(side * scale), _SIDES_PX[0] // 2) for side in self._size)
        module = ctypes.CDLL(_MODULE)
        view = c_void_p.in_dll(module, "grScreens")
        place = (size[0] - width) // 2, (size[1] - height) // 2
        module["_ZN9cGrScreen8activateEiiii"](view, *place, width, height)

    def _close(self) -> None:
        self.closed = True

    def _key(self, code: int, _modifiers: int, state: int) -> int:
        """Returns 0, so that TORCS's keys for the camera and the gauges work as well."""
        if code == _ESCAPE:
            self._close()
        elif code in _NAMED_KEYS or chr(code).isalpha():
            send_key(self._keys, _NAMED_KEYS.get(code, chr(code).lower()), state == _KEY_DOWN)
        return 0

    def _arrow(self, code: int, _modifiers: int, state: int) -> int:
        if code in _ARROWS:
            send_key(self._keys, _ARROWS[code], state == _KEY_DOWN)
        return 0


def _write_settings(setup: WindowSetup, driver: str) -> None:
    folder = Path(SETTINGS) / "config"
    screen = {"x": setup.width_px, "y": setup.height_px}
    write_parameters(folder / "screen.xml", {"Screen Properties": screen})
    chase_camera = {"current driver": driver, "camera head list": 0, "camera": 0}
    write_parameters(folder / "graph.xml", {"Display Mode": {"0": chase_camera}})
