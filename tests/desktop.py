"""A desktop of the tests' own: Xvfb with a window manager, worked through xdotool."""

import os
import re
import struct
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

import numpy as np

PATIENT_S = 120.0


def wait_for(condition):
    """Its first true value."""
    deadline_s = time.monotonic() + PATIENT_S
    while not (value := condition()):
        assert time.monotonic() < deadline_s, "waited in vain"
        time.sleep(0.02)
    return value


@contextmanager
def running(command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Terminal:
    """A pseudo-terminal for a command's standard error, so that it shows its live lines."""

    def __init__(self):
        self._screen, self.descriptor = os.openpty()
        os.set_blocking(self._screen, False)
        self._text = b""

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        os.close(self._screen)
        os.close(self.descriptor)

    def skip(self):
        """Take what has been shown, so that the command is not held up."""
        with suppress(BlockingIOError):
            os.read(self._screen, 65536)

    def wait_for(self, pattern):
        """Pass over all that was shown up to the first match."""

        def search():
            with suppress(BlockingIOError):
                self._text += os.read(self._screen, 65536)
            return re.search(pattern.encode(), self._text)

        self._text = self._text[wait_for(search).end() :]


class Desktop:
    def __init__(self, display, folder, window_size):
        self.variables = {"DISPLAY": display, "GHOSTLAP_WINDOW": window_size}
        self._frame_buffer = folder / "Xvfb_screen0"

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        environment = os.environ | self.variables
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    def window(self):
        """TORCS's window, once it has the keyboard."""
        wait_for(lambda: self.xdotool("getactivewindow", "getwindowname").strip() == "ghostlap")
        return self.xdotool("getactivewindow").strip()

    def screenshot(self):
        """Rows of red, green and blue, from the screen that Xvfb keeps in XWD format."""
        dump = self._frame_buffer.read_bytes()
        header = struct.unpack(">25I", dump[:100])
        width, height = header[4:6]
        pixels = np.frombuffer(dump[-4 * width * height :], np.uint8)
        return pixels.reshape(height, width, 4)[..., 2::-1]


@contextmanager
def desktop(folder, screen_size="480x320", window_size="240x160"):
    quiet = {"stderr": subprocess.DEVNULL}
    with ExitStack() as stack:
        command = ["Xvfb", "-displayfd", 1, "-noreset", "-fbdir", folder]
        command += ["-screen", 0, f"{screen_size}x24"]
        server = stack.enter_context(running(command, stdout=subprocess.PIPE, text=True, **quiet))
        stack.callback(server.wait)
        stack.callback(server.terminate)  # so that it removes its socket
        screen = Desktop(f":{int(server.stdout.readline())}", folder, window_size)
        private = {"XDG_CONFIG_HOME": str(folder), "XDG_CACHE_HOME": str(folder)}
        environment = os.environ | screen.variables | private
        stack.enter_context(
            running(["openbox"], env=environment, stdout=subprocess.DEVNULL, **quiet)
        )
        wait_for(lambda: screen.xdotool("get_num_desktops"))
        yield screen
