"""Recording a person, who drives in a hosted TORCS or on any SCR server.

The replies come from a spawned process, so a script that records needs Python's usual
`if __name__ == "__main__":` guard.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue

import numpy as np

from ..driver.cartographer import Cartographer
from ..driver.client import DEFAULT_WAIT_S, parse_address
from ..driver.errors import GhostlapError
from ..driver.sight import SURVEY_ANGLES_DEG
from ..driver.ticks import Tick
from ..driver.timing import LapResult
from ..driver.track import Track
from ..simulator.race import MOST_LAPS, Race
from .cockpit import Aids
from .controls import Keyboard, OpenControls
from .folder import prepare_folder
from .lap import LapSummary
from .logbook import Logbook, Status
from .replies import Answered, Assignment, RaceOver, Replier, Report

DRIVER_NAME = "person"
NO_AIDS = Aids()
_LOOK_UP_S = 0.1  # how soon a stop is noticed
# Our own server waits for a reply instead of repeating one, so the recording is what it applied.
_HOSTED_TIMEOUT_S = 1.0
_HOSTED_WAIT_S = 120.0  # a restart loads the cars' models again
_VERDICT_WAIT_S = 2.0


class Recording:
    """Comes from `record_hosted` or `record_connected`."""

    def __init__(
        self, assignment: Assignment, logbook: Logbook, server: "Future[None] | None" = None
    ) -> None:
        self._assignment, self._logbook, self._server = assignment, logbook, server
        self._stopping = False

    def stop(self) -> None:
        """Have `run` save what was driven and end. Safe in a signal handler or another thread."""
        self._stopping = True

    def run(self, laps: int | None = None) -> Iterator[LapSummary | Status]:
        """Drive until stopped, the server ends the race, or `laps` complete laps are kept.

        Gives each lap once it is on disk, and the Status in between. However it ends, the part of
        a lap that was driven is saved.
        """
        replier, kept = Replier(self._assignment), 0
        failure: BaseException | None = None
        try:
            while not self._stopping and failure is None:
                server_ended = self._server is not None and self._server.done()
                reports = replier.reports(_LOOK_UP_S)
                for lap in self._log(reports):
                    kept += lap.result.complete and not lap.excluded
                    yield lap
                if reports:
                    yield self._logbook.status
                    if isinstance(reports[-1], GhostlapError):
                        failure = reports[-1]
                    self._stopping |= reports[-1] == RaceOver(restarting=False)
                elif self._server is not None and server_ended:
                    failure, self._stopping = self._server.exception(), True
                elif replier.ended and not self._stopping:
                    failure = GhostlapError("the process that reads the controls died; try again")
                self._stopping |= laps is not None and kept >= laps
        finally:
            last_laps = self._log(replier.stop()) + self._logbook.end_race()
        yield from last_laps
        if failure is not None:
            raise failure

    def _log(self, reports: Iterable[Report]) -> list[LapSummary]:
        saved = []
        for report in reports:
            if isinstance(report, Answered):
                tick = np.frombuffer(report.tick, Tick.dtype).copy()
                saved += self._logbook.add(tick, discard=report.discard, connected=report.connected)
            elif isinstance(report, RaceOver):
                saved += self._logbook.end_race()
        return saved


def record_connected(
    address: str,
    track: Track | None,
    controls: OpenControls,
    folder: str | Path,
    *,
    car: str | None = None,
    aids: Aids = NO_AIDS,
    driver: str = DRIVER_NAME,
    wait_s: float = DEFAULT_WAIT_S,
    say: Callable[[str], None] = lambda news: None,
) -> Recording:
    """A recording on the SCR server at HOST:PORT. `controls` is like `partial(Wheel, profile)`.

    A `track` or `car` of None is recognised, and an unknown track is surveyed from the first lap.
    """
    parse_address(address)
    seen = Cartographer(track, car, say=say)
    return Recording(
        Assignment(address, wait_s, car, aids, controls, SURVEY_ANGLES_DEG),
        Logbook(seen.best_track(), seen.car, driver, folder, cartographer=seen),
    )


@contextmanager
def record_hosted(
    race: Race,
    controls: OpenControls | None,
    folder: str | Path,
    *,
    aids: Aids = NO_AIDS,
    driver: str = DRIVER_NAME,
    window: bool = True,
) -> Iterator[Recording]:
    """A recording in a TORCS of our own, in real time. Without `controls`, the keyboard drives.

    The race has no flag, whatever `race.laps` says.
    """
    from ..simulator.server import LOOPBACK, Server  # not needed for another server

    if controls is None and not window:
        raise GhostlapError("the keyboard is read in TORCS's window; leave out --no-window")
    prepare_folder(folder)
    verdicts: SimpleQueue[LapResult] = SimpleQueue()

    def serve() -> None:
        for _, result in server.run():
            verdicts.put(result)

    def judge(result: LapResult) -> LapResult:
        with suppress(Empty):
            while (verdict := verdicts.get(timeout=_VERDICT_WAIT_S)).time_s != result.time_s:
                pass
            return replace(result, valid=verdict.valid)
        return result

    with (
        ThreadPoolExecutor(1) as background,
        Server(
            replace(race, laps=MOST_LAPS),
            port=0,
            timeout_s=_HOSTED_TIMEOUT_S,
            window=window,
            real_time=True,
            patient=True,
            restart_when_out=True,
        ) as server,
    ):
        track, car = server.simulator.track, server.simulator.car
        controls = controls or partial(Keyboard, server.keys)
        yield Recording(
            Assignment(f"{LOOPBACK}:{server.ports[0]}", _HOSTED_WAIT_S, car, aids, controls),
            Logbook(track, car, driver, folder, judge),
            background.submit(serve),
        )
