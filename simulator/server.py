"""The SCR server: a hosted race behind the UDP protocol."""

import errno
import socket
from collections.abc import Iterator
from contextlib import ExitStack

from ..driver.errors import GhostlapError
from ..driver.messages import DEFAULT_PORT
from ..driver.timing import LapResult
from .host import Simulator
from .race import Race
from .serving import DEFAULT_TIMEOUT_S, LateReplies, Rules, prepare, serve
from .window import WindowSetup, window_size

LOOPBACK = "127.0.0.1"
LONGEST_TIMEOUT_S = 3600.0


class Server:
    """A race for SCR clients, one per seat on consecutive ports. Use it in a `with` block.

    Port 0 picks a free port. `timeout_s` is how long a reply may take before the last one is
    repeated; `late_replies` counts those. `seed` is for the noise.

    The race runs as fast as the clients answer, unless it is in `real_time` or has a `window`.
    Closing the window shuts the race down, and `keys` receives what is typed in it. A `patient`
    server never puts a car out for being slow. With `restart_when_out`, a race that has lost all
    its clients' cars is restarted instead of shut down.
    """

    def __init__(
        self,
        race: Race,
        *,
        host: str = LOOPBACK,
        port: int = DEFAULT_PORT,
        timeout_s: float = DEFAULT_TIMEOUT_S,
        noisy: bool = False,
        seed: int = 0,
        window: bool = False,
        real_time: bool = False,
        patient: bool = False,
        restart_when_out: bool = False,
    ) -> None:
        if not 0 < timeout_s <= LONGEST_TIMEOUT_S:
            raise GhostlapError(f"cannot wait {timeout_s * 1000:g} ms; choose up to an hour")
        size = window_size() if window else None
        self.late_replies = 0
        self._rules = Rules(timeout_s, noisy, seed, real_time or window, patient, restart_when_out)
        with ExitStack() as handed_over, ExitStack() as kept:
            sockets = [
                handed_over.enter_context(_listen(host, port and port + seat))
                for seat in range(race.seats)
            ]
            self.ports: list[int] = [each.getsockname()[1] for each in sockets]
            self._descriptors = [each.fileno() for each in sockets]
            self.keys, typed = socket.socketpair()
            kept.enter_context(self.keys)
            handed_over.enter_context(typed)
            shared = [*self._descriptors, typed.fileno()]
            self.simulator = kept.enter_context(Simulator(race, shared_descriptors=shared))
            self.simulator.call(prepare, size and WindowSetup(*size, typed.fileno()))
            self._resources = kept.pop_all()

    def run(self) -> Iterator[tuple[int, LapResult]]:
        """Serve until a race ends without a restart, giving the seat and result of each lap."""
        for news in self.simulator.stream(serve, self._descriptors, self._rules):
            if isinstance(news, LateReplies):
                self.late_replies += news.number
            else:
                yield news

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _listen(host: str, port: int) -> socket.socket:
    listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError, TypeError) as error:
        listener.close()
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise GhostlapError(
                f"UDP port {port} is in use; stop the other server or choose another --port"
            ) from None
        raise GhostlapError(
            f"cannot listen on {host}:{port} ({error}); choose another --host or --port"
        ) from None
    return listener
