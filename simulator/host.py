"""`Simulator`: stock TORCS in a worker process of its own.

TORCS keeps global state, needs its own working directory, and exits or crashes on bad input; its
libraries also refer to one another, so they have to be loaded together when a process starts.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from ..driver.errors import GhostlapError
from ..driver.stock import car_name
from ..driver.track import Track
from .engine import Engine, Setup
from .installation import Installation, find_torcs, wrong_layout
from .race import Entrant, Race, names_a_file, robot_entrants, track_file
from .workspace import SEAT_MODULE, furnish

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# What torcs-bin links to; the libraries leave it to the program to name these.
_PRELOADED = (
    "libclient.so libconfscreens.so libtgf.so libtgfclient.so libtxml.so libraceengine.so "
    "libmusicplayer.so"
)
_LOG = "torcs.log"
# A broken track can send TORCS's loader round in circles.
_LOAD_TIMEOUT_S = 60.0


class Simulator:
    """One race in one TORCS. Any number can run at once. Use it in a `with` block."""

    def __init__(self, race: Race, *, shared_descriptors: Sequence[int] = ()) -> None:
        """`shared_descriptors` are open files or sockets that the worker gets as well."""
        torcs = find_torcs()
        path = track_file(race.track, torcs)
        grid = robot_entrants(race, torcs)
        if race.teacher is None:
            grid += [Entrant(SEAT_MODULE, seat, car_name(race.car)) for seat in range(race.seats)]
        self.race = race
        self.car = grid[-1].car
        self._folder = Path(tempfile.mkdtemp(prefix="ghostlap-"))
        self._processes: list[subprocess.Popen[bytes]] = []
        self._connection, workers_end = Pipe()
        self._finalizer = weakref.finalize(self, _clean_up, self._processes, self._folder)
        try:
            with workers_end:
                furnish(self._folder, torcs, path, grid, race.laps)
                self._launch(torcs, workers_end.fileno(), shared_descriptors)
            category = path.parent.parent.name if path.is_relative_to(torcs.data) else ""
            seats = race.seats if race.teacher is None else 1
            self._send(Setup(path.stem, category, grid, seats, race.laps))
            if not self._connection.poll(_LOAD_TIMEOUT_S):
                raise GhostlapError(f"TORCS hangs while loading {race.track}; check its XML")
            self.track: Track = self._receive()[1]
        except BaseException:
            self.close()
            raise

    def call(
        self,
        function: Callable[Concatenate[Engine, Arguments], Result],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Result:
        """Run `function(engine, ...)` in the worker. It must be importable there by its name."""
        self._send((function, arguments, options))
        result: Result = self._receive()[1]
        return result

    def stream(
        self,
        function: Callable[Concatenate[Engine, Arguments], Iterator[Result]],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Iterator[Result]:
        """Like `call`, for a generator. Leaving it early closes the simulator."""
        self._send((function, arguments, options))
        try:
            while (reply := self._receive())[0]:
                yield reply[1]
        except GeneratorExit:
            self.close()
            raise

    def has_news(self) -> bool:
        """Whether a stream has its next item ready, or has ended, or the worker has died."""
        return self._connection.poll()

    def close(self) -> None:
        self._finalizer()
        self._connection.close()

    def __enter__(self) -> "Simulator":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _launch(self, torcs: Installation, connection: int, shared: Sequence[int]) -> None:
        environment = os.environ | {
            "LD_LIBRARY_PATH": os.pathsep.join(
                filter(None, [str(torcs.libraries / "lib"), os.environ.get("LD_LIBRARY_PATH")])
            ),
            "LD_PRELOAD": f"{_PRELOADED} {_system_libraries(torcs)}",
            "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path),
        }
        program = f"from {__package__}.worker import main; main({connection})"
        with (self._folder / _LOG).open("ab") as log:
            self._processes.append(
                subprocess.Popen(
                    [sys.executable, "-c", program],
                    cwd=self._folder,
                    env=environment,
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    pass_fds=(connection, *shared),
                )
            )

    def _send(self, request: Any) -> None:
        if not self._finalizer.alive:
            raise GhostlapError("this simulator is closed; start another")
        try:
            self._connection.send(request)
        except ConnectionError:
            raise self._death() from None

    def _receive(self) -> tuple[bool, Any]:
        """Whether more follows, and the value."""
        try:
            more, value = self._connection.recv()
        except (EOFError, ConnectionError):
            raise self._death() from None
        except KeyboardInterrupt:
            self.close()  # the answer that is still to come would be taken for the next one
            raise
        if isinstance(value, Exception):
            raise value
        return more, value

    def _death(self) -> GhostlapError:
        status = self._processes[0].wait()
        log = (self._folder / _LOG).read_text(encoding="utf-8", errors="replace").strip()
        self.close()
        how = f"signal {-status}" if status < 0 else f"exit status {status}"
        detail = f"{how}: {log.splitlines()[-1].strip()}" if log else how
        if "symbol lookup error" in log:
            return wrong_layout(detail)
        if "ssgLoadAC: Failed to open" in detail:
            return GhostlapError(
                f"{self.race.track} has no 3D model to show; make one with TORCS's trackgen"
            )
        if "freeglut" in detail:
            return GhostlapError(
                f"TORCS cannot open its window ({detail}); check DISPLAY and the OpenGL driver"
            )
        if names_a_file(self.race.track):
            return GhostlapError(
                f"TORCS crashed on {self.race.track} ({detail}); check that it is a whole "
                "TORCS track file"
            )
        return GhostlapError(f"TORCS stopped ({detail}); try again, or reinstall it")


def _system_libraries(torcs: Installation) -> str:
    """The versioned names of GLUT and the like, which differ between distributions."""
    program = (torcs.libraries / "torcs-bin").read_bytes()
    return b" ".join(re.findall(rb"\0(lib[\w+-]+\.so\.[\d.]+)(?=\0)", program)).decode()


def _clean_up(processes: list["subprocess.Popen[bytes]"], folder: Path) -> None:
    for process in processes:
        process.kill()
        process.communicate()
    shutil.rmtree(folder, ignore_errors=True)
