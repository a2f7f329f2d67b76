"""The SCR client's side of the conversation, over UDP."""

import select
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from .errors import GhostlapError
from .messages import (
    ACTION,
    DEFAULT_PORT,
    HELLO,
    IDENTIFIED,
    LARGEST_DATAGRAM,
    RESTART,
    SHUTDOWN,
    STATE,
    write_hello,
)
from .pacing import Pace, is_fresh, may_reply
from .records import Table
from .ticks import BEAM_ANGLES_DEG, as_matrix, columns_of, unknown_ticks
from .timing import RUN_OUT_S

DEFAULT_WAIT_S = 10.0
_HELLO_INTERVAL_S = 0.25
# After this much silence in a race, the server may have restarted or ended unheard.
_KNOCK_INTERVAL_S = 2.0
_TICKS_PER_BATCH = 50
# A state without these cannot be driven on.
VITAL_BITS = STATE.bits(
    ["angle_rad", "distance_m", "track_position", "speed_mps", "lateral_speed_mps"]
) | STATE.bits(
    ["lap_time_s", "last_lap_time_s", "gear", "engine_radps", "wheel_spin_radps", "fuel_l"]
)
_STATE_COLUMNS = slice(columns_of("accel").start)


class NoServerError(GhostlapError):
    """No handshake came back. `refused` is whether the machine said that nobody listens there."""

    refused = False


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
        client_id: str = HELLO.decode(),
    ) -> None:
        if not wait_s > 0:
            raise GhostlapError(f"cannot wait {wait_s} s for a server; give a positive time")
        host, port = parse_address(address)
        self.address = f"{host}:{port}"
        self.tick = unknown_ticks(1)
        self.tick[[field.name for field in ACTION.fields]] = 0.0
        self.restarting = False  # whether the last race ended in a restart
        self._row = as_matrix(self.tick)[0]
        self._arrival = unknown_ticks(1)
        self._arrival_row = as_matrix(self._arrival)[0]
        self._text = np.zeros(LARGEST_DATAGRAM, np.uint8)
        self._buffer = self._text.data
        self._hello = write_hello(beam_angles_deg, client_id)
        self._wait_s = wait_s
        self._pace, self._earlier_states, self._replies = Pace.table(), 0, 0
        self._identified = self._unread = self._unsent = self._refused = False
        self._ending: bytes | None = None
        # These compile now, not in the race.
        STATE.read(self._text, 0, self._arrival_row)
        is_fresh(self._arrival, Pace.table())
        may_reply(self._arrival, Pace.table())
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.connect((host, port))  # so that strangers' datagrams never arrive
        except (OSError, TypeError) as error:
            self._socket.close()
            raise GhostlapError(f"cannot reach {host} ({error}); check the host's name") from None
        self._socket.setblocking(False)
        self._sockets = [self._socket]

    @property
    def late_ticks(self) -> int:
        """Ticks that got no reply of their own: lost on the way here, or overtaken by the next."""
        return self._earlier_states + int(self._pace[0]["states"]) - self._replies

    def identify(self) -> None:
        """Shake hands, as needed before each race."""
        self._earlier_states += int(self._pace[0]["states"])
        self._pace[:] = Pace.table()
        self._ending, self._unread, self._unsent = None, False, False
        deadline_s = time.monotonic() + self._wait_s
        while not self._identified:
            if time.monotonic() > deadline_s:
                error = NoServerError(
                    f"no SCR server answered at {self.address} within {self._wait_s:g} s; start "
                    f"one, or see 'ghostlap doctor --connect {self.address}'"
                )
                error.refused = self._refused
                raise error
            self._send(self._hello)
            resend_s = time.monotonic() + _HELLO_INTERVAL_S
            while not self._identified and self._is_waiting(resend_s - time.monotonic()):
                # A state will do as well, if the answer to the handshake was lost.
                self._identified = self._take() == IDENTIFIED or self._unread

    def receive(self) -> bool:
        """Wait for the newest state. False once the race has been shut down or restarted."""
        started_s = knocked_s = time.monotonic()
        while self._ending is None:
            waiting = self._is_waiting(0.0 if self._unread or self._unsent else _HELLO_INTERVAL_S)
            if waiting:
                self._hear(self._take())
            now_s = time.monotonic()
            # A flood of rubbish must not keep a good state waiting.
            if self._unread and (not waiting or now_s - started_s > _HELLO_INTERVAL_S):
                self._unread = self._unsent = False
                return True
            if self._unsent and not waiting:
                self._reply()
            if now_s - started_s > self._wait_s:
                self._give_up()
            elif now_s - knocked_s > _KNOCK_INTERVAL_S:
                knocked_s = now_s
                self._send(self._hello)
        if self._unread:  # the race's last state, which may hold the last lap's time
            self._unread = False
            return True
        self.restarting = self._ending != SHUTDOWN
        self._identified = self._ending == IDENTIFIED
        return False

    def send(self) -> None:
        """Send the action, unless a newer state has come: the server would take it for that one."""
        self._unsent = True
        if not self._is_waiting(0.0) or self.tick["meta"][0] == 1:
            self._reply()

    def race(
        self, answer: Callable[[Table], None], reflect: Callable[[Table], None] = lambda tick: None
    ) -> Iterator[Table]:
        """Shake hands and drive one race, giving its ticks in batches.

        `answer` fills in the action of a table of one Tick, and `reflect` sees it once it is sent.
        """
        self.identify()
        batch, filled = unknown_ticks(_TICKS_PER_BATCH), 0
        rows = as_matrix(batch)
        try:
            while self.receive():
                answer(self.tick)
                self.send()
                reflect(self.tick)
                rows[filled] = self._row
                filled += 1
                if filled == _TICKS_PER_BATCH:
                    filled = 0
                    yield rows.copy().view(batch.dtype)[:, 0]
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

    def _is_waiting(self, timeout_s: float) -> bool:
        return timeout_s >= 0 and bool(select.select(self._sockets, (), (), timeout_s)[0])

    def _take(self) -> bytes:
        """Read a datagram. A fresh state goes into `tick`; anything else is returned."""
        try:
            size = self._socket.recv_into(self._buffer)
        except OSError as error:  # nobody listens there: refused on Linux, reset on Windows
            self._refused = isinstance(error, ConnectionError)
            return b""
        self._refused = False
        if STATE.read(self._text, size, self._arrival_row) & VITAL_BITS != VITAL_BITS:
            return self._buffer[: min(size, 32)].tobytes().strip(b"\0 \r\n")
        if is_fresh(self._arrival, self._pace):
            self._row[_STATE_COLUMNS] = self._arrival_row[_STATE_COLUMNS]
            self._unread = True
        return b""

    def _hear(self, message: bytes) -> None:
        racing = self._pace[0]["lap_time_s"] > 0 if message == IDENTIFIED else False
        if message in (SHUTDOWN, RESTART) or racing:
            self._ending = message
        elif self._refused and self._was_past_the_flag():
            self._ending = SHUTDOWN

    def _was_past_the_flag(self) -> bool:
        pace = self._pace[0]
        return bool(pace["last_lap_time_s"] > 0 and pace["lap_time_s"] < RUN_OUT_S)

    def _give_up(self) -> None:
        if not self._was_past_the_flag():
            raise GhostlapError(
                f"the server at {self.address} has been silent for {self._wait_s:g} s; "
                "check that it still runs, or allow longer with --wait"
            )
        self._ending = SHUTDOWN

    def _reply(self) -> None:
        self._unsent = False
        if may_reply(self.tick, self._pace):
            self._send(ACTION.write(self._row))
            self._replies += 1

    def _send(self, message: bytes) -> None:
        with suppress(OSError):  # no worse than a lost datagram
            self._socket.send(message)
