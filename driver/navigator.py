"""Driving a race on any server: on the map that fits, or by the beams while there is none."""

from concurrent.futures import Future, ThreadPoolExecutor, wait

from .cartographer import Cartographer
from .driver import Driver
from .exploring import explore_tick, exploring_pilot
from .motion import Memory
from .pilot import Pilot, check_margin, drive_tick, new_pilot
from .plan import Plan
from .records import Table
from .rivals import MOST_RIVALS, Rival
from .stock import stock_track, track_index
from .ticks import COUNTDOWN_BELOW_S, Tick
from .track import Track

_UNKNOWN_CAR_MARGIN = 0.8
# A server waits 10 ms for a reply; a part of that lets a new Plan be ready within a few metres.
_PLANNING_PAUSE_S = 0.004


class Navigator:
    """Give a Client its `answer` and `reflect`. All is compiled by the time it is made."""

    def __init__(self, driver: Driver, cartographer: Cartographer, margin: float = 0.0) -> None:
        check_margin(margin)
        self._driver, self._cartographer, self._margin = driver, cartographer, margin
        self._planner = ThreadPoolExecutor(1)
        self._coming: Future[tuple[Plan, Pilot]] | None = None
        self._explorer = exploring_pilot(cartographer.car)
        shortest = min(track_index(), key=lambda name: track_index()[name]["length_m"])
        plan, pilot = self._prepare(cartographer.track or stock_track(shortest))
        drive_tick(Tick.table(), *pilot)
        explore_tick(Tick.table(), cartographer.sight, *self._explorer)
        self.plan: Plan | None = plan if cartographer.track else None
        self._pilot = pilot if cartographer.track else None
        self.restart()

    def restart(self) -> None:
        self._cartographer.restart()
        for pilot in filter(None, (self._pilot, self._explorer)):
            pilot.memory[:], pilot.rivals[:] = Memory.table(), Rival.table(MOST_RIVALS)

    def answer(self, tick: Table) -> None:
        """Fill in the action of a table of one Tick."""
        if self._pilot is None:
            explore_tick(tick, self._cartographer.sight, *self._explorer)
        else:
            drive_tick(tick, *self._pilot)

    def reflect(self, tick: Table) -> None:
        """What can wait until the answer has been sent."""
        if self._cartographer.observe(tick):
            track = self._cartographer.track
            self._coming = None if track is None else self._planner.submit(self._prepare, track)
            if self._pilot is not None or track is None:
                self._explorer = exploring_pilot(self._cartographer.car)
            self._pilot = None
        if self._coming is not None:
            # Nothing moves in the countdown, so there the wait costs nothing.
            wait(
                [self._coming],
                None if tick[0]["lap_time_s"] < COUNTDOWN_BELOW_S else _PLANNING_PAUSE_S,
            )
            if self._coming.done():
                self.plan, self._pilot = self._coming.result()
                self._coming = None

    def _prepare(self, track: Track) -> tuple[Plan, Pilot]:
        cartographer = self._cartographer
        plan = self._driver.plan(track, cartographer.car)
        doubt = _UNKNOWN_CAR_MARGIN * cartographer.car_is_doubtful
        return plan, new_pilot(plan, max(self._margin, doubt))
