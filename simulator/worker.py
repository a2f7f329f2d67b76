"""The process that hosts TORCS. It runs its parent's functions on an Engine, and ends with it."""

import ctypes
import inspect
import os
import resource
import shutil
import sys
import threading
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn

from ..driver.errors import GhostlapError
from ..driver.startup import start_quickly


def _leave(folder: Path) -> NoReturn:
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _follow_parent(folder: Path) -> None:
    """The parent holds our standard input open, so even its `kill -9` is seen here."""
    os.read(sys.stdin.fileno(), 1)
    _leave(folder)


def _answer(
    parent: Connection, function: Callable[..., Any], /, *arguments: Any, **options: Any
) -> None:
    """Send pairs of whether more follows, and a value or an error."""
    try:
        result = function(*arguments, **options)
        if inspect.isgenerator(result):
            for item in result:
                parent.send((True, item))
            result = None
        parent.send((False, result))
    except GhostlapError as error:
        parent.send((False, error))
    except Exception:
        parent.send((False, RuntimeError(f"in the TORCS worker:\n{traceback.format_exc()}")))


def main(connection_descriptor: int) -> None:
    # Out of reach of signals to the parent's group, it can always tidy up. A session of its own
    # would do that too, but Linux schedules sessions apart, and the two then take turns slowly.
    os.setpgid(0, 0)
    start_quickly()
    folder = Path.cwd()
    threading.Thread(target=_follow_parent, args=(folder,), daemon=True).start()
    # TORCS crashes on bad input, which is no reason for a core file.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    libc = ctypes.CDLL(None)
    libc.setlinebuf(ctypes.c_void_p.in_dll(libc, "stdout"))  # so that its last words reach the log
    from .engine import Engine  # slow, so only once the parent is being followed

    engines: list[Engine] = []
    parent = Connection(connection_descriptor)

    def load(setup: Any) -> Any:
        engines.append(Engine(setup))
        return engines[0].track

    try:
        _answer(parent, load, parent.recv())
        while True:
            function, arguments, options = parent.recv()
            _answer(parent, function, engines[0], *arguments, **options)
    except (EOFError, ConnectionError):
        _leave(folder)
