"""The SCR client's side of the conversation, over UDP."""

import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from .errors import GhostlapError
from .messages import (
    ACTION,
    DEFAULT_PORT,
    IDENTIFIED,
    LARGEST_DATAGRAM,
    RESTART,
    SHUTDOWN,
    STATE,
    write_hello,
)
from .records import Table
from .ticks import BEAM_ANGLES_DEG, as_matrix, unknown_ticks

DEFAULT_WAIT_S = 10.0
_HELLO_INTERVAL_S = 0.25
_TICKS_PER_BATCH = 50
# A state without these cannot be driven on.
_VITAL = STATE.bits(
    ["angle_rad", "distance_m", "track_position", "speed_mps", "lateral_speed_mps"]
) | STATE.bits(
    ["lap_time_s", "last_lap_time_s", "gear", "engine_radps", "wheel_spin_radps", "fuel_l"]
)


def parse_address(address: str) -> tuple[str, int]:
    """HOST:PORT, HOST or :PORT."""
    host, _, port = address.strip().partition(":")
    if port and not (port.isdecimal() and len(port) <= 5 and 0 < int(port) < 65536):
        raise GhostlapError(f"{address!r} is not a server's address; write it as 127.0.0.1:3001")
    return host or "127.0.0.1", int(port or DEFAULT_PORT)


class Client:
    """A connection to one seat of an SCR server. Use it in a `with` block.

    `tick` is a table of one Tick: `receive` fills in its sensors, and `send` sends its action.
    The server may be silent for `wait_s`, before the handshake or during the race.
    """

    def __init__(
        self,
        address: str,
        *,
        wait_s: float = DEFAULT_WAIT_S,
        beam_angles_deg: Sequence[float] = BEAM_ANGLES_DEG,
    ) -> None:
        if not wait_s > 0:
            raise GhostlapError(f"cannot wait {wait_s} s for a server; give a positive time")
        host, port = parse_address(address)
        self.address = f"{host}:{port}"
        self.tick = unknown_ticks(1)
        self.restarting = False  # whether the last race ended in a restart
        self._row = as_matrix(self.tick)[0]
        self._text = np.zeros(LARGEST_DATAGRAM, np.uint8)
        self._buffer = self._text.data
        self._hello = write_hello(beam_angles_deg)
        self._wait_s = wait_s
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.connect((host, port))  # so that strangers' datagrams never arrive
        except (OSError, TypeError) as error:
            self._socket.close()
            raise GhostlapError(f"cannot reach {host} ({error}); check the host's name") from None
        self._socket.settimeout(_HELLO_INTERVAL_S)
        STATE.read(self._text, 0, self._row)  # compiles now, not in the race

    def identify(self) -> None:
        """Shake hands, as needed before each race."""
        deadline_s = time.monotonic() + self._wait_s
        while time.monotonic() < deadline_s:
            self._send(self._hello)
            if self._buffer[: self._next_datagram()][: len(IDENTIFIED)] == IDENTIFIED:
                return
        raise GhostlapError(
            f"no SCR server answered at {self.address} within {self._wait_s:g} s; start one, "
            "such as 'ghostlap serve --track corkscrew', or check the address"
        )

    def receive(self) -> bool:
        """Wait for the next state. False once the race has been shut down or restarted."""
        deadline_s = time.monotonic() + self._wait_s
        while True:
            size = self._next_datagram()
            if STATE.read(self._text, size, self._row) & _VITAL == _VITAL:
                return True
            message = self._buffer[:size].tobytes()
            if message.startswith((SHUTDOWN, RESTART)):
                self.restarting = message.startswith(RESTART)
                return False
            if time.monotonic() > deadline_s:
                raise GhostlapError(
                    f"the server at {self.address} has been silent for {self._wait_s:g} s; "
                    "check that it still runs, or allow longer with --wait"
                )

    def send(self) -> None:
        self._send(ACTION.write(self._row))

    def race(self, answer: Callable[[Table], None]) -> Iterator[Table]:
        """Shake hands and drive one race, giving its ticks in batches.

        `answer` fills in the action of a table of one Tick.
        """
        self.identify()
        batch, filled = unknown_ticks(_TICKS_PER_BATCH), 0
        rows = as_matrix(batch)
        try:
            while self.receive():
                answer(self.tick)
                self.send()
                rows[filled] = self._row
                filled += 1
                if filled == _TICKS_PER_BATCH:
                    filled = 0
                    yield batch.copy()
        except (GhostlapError, KeyboardInterrupt):
            yield batch[:filled]
            raise
        yield batch[:filled]

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _send(self, message: bytes) -> None:
        with suppress(OSError):  # no worse than a lost datagram
            self._socket.send(message)

    def _next_datagram(self) -> int:
        """Its size, or 0 if none came for a while."""
        try:
            return self._socket.recv_into(self._buffer)
        except TimeoutError:
            return 0
        except OSError:  # nobody listens there yet: refused on Linux, reset on Windows
            time.sleep(_HELLO_INTERVAL_S / 5)
            return 0
