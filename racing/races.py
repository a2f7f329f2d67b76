"""Racing a driver: in a hosted TORCS, or on an SCR server."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from ..driver.client import DEFAULT_WAIT_S, Client
from ..driver.driver import Driver
from ..driver.pilot import drive_tick, new_pilot
from ..driver.plan import Plan
from ..driver.stock import DEFAULT_CAR
from ..driver.ticks import Tick
from ..driver.timing import LapResult
from ..recordings.folder import saved
from ..recordings.lap import Lap, laps_from
from ..simulator.host import Simulator
from ..simulator.loops import drive_race
from ..simulator.race import Race
from ..simulator.server import LOOPBACK, Server
from ..simulator.tracks import find_track

DRIVER_NAME = "ghostlap"


@dataclass(frozen=True)
class RaceResult:
    track: str
    car: str
    laps: list[LapResult]  # the last may be unfinished
    capped_share: float  # of the lap, where the grip cap lowered the network's speed
    position: int

    @property
    def best_clean_s(self) -> float | None:
        return min((lap.time_s for lap in self.laps if lap.clean), default=None)


def _result(plan: Plan, laps: Iterator[Lap], folder: str | Path | None) -> RaceResult:
    results, position = [], 0
    for lap in saved(laps, folder):
        results.append(lap.result)
        position = int(np.nan_to_num(lap.ticks["race_position"][-1]))
    return RaceResult(plan.track.name, plan.car, results, plan.capped_share, position)


def race_plan(simulator: Simulator, plan: Plan, folder: str | Path | None = None) -> RaceResult:
    """Drive a Plan in a simulator that is already running. Laps are added to `folder`."""
    ticks = simulator.stream(drive_race, new_pilot(plan), with_beams=folder is not None)
    return _result(plan, laps_from(ticks, plan.track, plan.car, DRIVER_NAME), folder)


def race_hosted(driver: Driver, race: Race, folder: str | Path | None = None) -> RaceResult:
    """Race in a TORCS of our own, as fast as it runs. Laps are added to `folder`."""
    with Simulator(race) as simulator:
        return race_plan(simulator, driver.plan(simulator.track, simulator.car), folder)


def race_connected(
    driver: Driver,
    address: str,
    track: str,
    *,
    car: str = DEFAULT_CAR,
    laps: int | None = None,
    folder: str | Path | None = None,
    wait_s: float = DEFAULT_WAIT_S,
) -> RaceResult:
    """Race on the SCR server at HOST:PORT, until it ends the race or `laps` are done."""
    return _drive_on(address, driver.plan(find_track(track), car), laps, folder, wait_s)


def race_over_udp(driver: Driver, race: Race, *, noisy: bool = False) -> RaceResult:
    """Race over UDP against a server of our own, which waits for replies and judges the laps."""
    with (
        ThreadPoolExecutor(1) as background,
        Server(race, port=0, timeout_s=DEFAULT_WAIT_S, noisy=noisy) as server,
    ):
        judged = background.submit(lambda: [lap for _, lap in server.run()])
        plan = driver.plan(server.simulator.track, server.simulator.car)
        result = _drive_on(f"{LOOPBACK}:{server.ports[0]}", plan, None, None, DEFAULT_WAIT_S)
        complete = judged.result()
    return replace(result, laps=complete + result.laps[len(complete) :])


def _drive_on(
    address: str, plan: Plan, laps: int | None, folder: str | Path | None, wait_s: float
) -> RaceResult:
    drive_tick(Tick.table(), *new_pilot(plan))  # compiles before the handshake
    pilot = new_pilot(plan)
    with Client(address, wait_s=wait_s) as client:
        ticks = client.race(lambda tick: drive_tick(tick, *pilot))
        driven = laps_from(ticks, plan.track, plan.car, DRIVER_NAME)
        return _result(plan, islice(driven, laps), folder)
