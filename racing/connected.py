"""Racing on an SCR server, whichever track and car it has."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from typing import Literal

from ..driver.cartographer import Cartographer
from ..driver.client import DEFAULT_WAIT_S, Client
from ..driver.driver import Driver
from ..driver.errors import GhostlapError
from ..driver.navigator import Navigator
from ..driver.records import Table
from ..driver.sight import SURVEY_ANGLES_DEG
from ..driver.timing import LapResult, timed_laps
from ..driver.track import Track
from .results import RaceResult, finish, fuel_warning, lap_keeper

_WARM_UP_MARGIN = 0.3


@dataclass(frozen=True)
class ClientOptions:
    track: Track | None = None  # a first guess; without one, it is recognised or surveyed
    car: str | None = None  # None is recognised
    margin: float = 0.0
    laps: int | None = None  # leave after this many; None is when the server ends the race
    episodes: int | None = None  # races to drive; None is until the shutdown, or 1 with `steps`
    steps: int | None = None  # ticks after which to ask for a restart
    stage: Literal["warm-up", "qualifying", "race"] = "race"  # a warm-up is driven with care
    client_id: str = "SCR"
    track_name: str = ""  # for a survey
    wait_s: float = DEFAULT_WAIT_S


DEFAULT_OPTIONS = ClientOptions()


def _with_step_limit(answer: Callable[[Table], None], steps: int | None) -> Callable[[Table], None]:
    if steps is None:
        return answer
    answered = count(1)

    def answer_until_limit(tick: Table) -> None:
        answer(tick)
        tick["meta"] = next(answered) >= steps

    return answer_until_limit


def _episodes(
    client: Client, navigator: Navigator, options: ClientOptions
) -> Iterator[tuple[LapResult, Table]]:
    for _ in islice(count(), options.episodes or (options.steps and 1)):
        navigator.restart()
        answer = _with_step_limit(navigator.answer, options.steps)
        yield from timed_laps(client.race(answer, navigator.reflect))
        if not client.restarting:
            return


def race_connected(
    driver: Driver,
    address: str,
    options: ClientOptions = DEFAULT_OPTIONS,
    folder: str | Path | None = None,
    say: Callable[[str], None] = lambda news: None,
) -> RaceResult:
    """Race on the SCR server at HOST:PORT. Laps are added to `folder`; `say` is told the news."""
    margin = max(options.margin, _WARM_UP_MARGIN) if options.stage == "warm-up" else options.margin
    keep = lap_keeper(folder, SURVEY_ANGLES_DEG)
    cartographer = Cartographer(options.track, options.car, options.track_name, say)
    navigator = Navigator(driver, cartographer, margin)
    laps: list[LapResult] = []
    ticks = None
    with Client(
        address,
        wait_s=options.wait_s,
        beam_angles_deg=SURVEY_ANGLES_DEG,
        client_id=options.client_id,
    ) as client:
        for lap, ticks in islice(_episodes(client, navigator, options), options.laps):
            laps.append(lap)
            keep(cartographer.best_track(), cartographer.car, lap, ticks)
            if lap.complete:
                say(f"Lap {lap.number}: {lap.time_s:.3f} s.")
                if lap.number == 2 and (warning := fuel_warning(ticks, options.laps or 0)):
                    say(warning)
    if ticks is None:
        raise GhostlapError(
            f"the server at {address} ended the race before it began; start another"
        )
    result = finish(cartographer.best_track(), cartographer.car, laps, ticks, navigator.plan)
    return replace(result, late_ticks=client.late_ticks)
