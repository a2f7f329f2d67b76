"""Racing a driver in a hosted TORCS."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ..driver.driver import Driver
from ..driver.lanes import RIGHT, SAFE
from ..driver.pilot import new_pilot
from ..driver.plan import Plan
from ..driver.records import Table
from ..driver.stock import stock_car
from ..driver.ticks import BEAM_ANGLES_DEG
from ..driver.timing import timed_laps
from ..simulator.engine import Engine
from ..simulator.host import Simulator
from ..simulator.loops import drive_race
from ..simulator.race import Race
from ..simulator.server import LOOPBACK, Server
from ..simulator.serving import DEFAULT_TIMEOUT_S
from .connected import ClientOptions, race_connected
from .results import RaceResult, finish, fuel_warning, lap_keeper

MOST_FUEL_L_PER_M = 0.0012  # more than any stock car burns
_PATIENT_S = 10.0


def race_plan(
    simulator: Simulator, plan: Plan, folder: str | Path | None = None, margin: float = 0.0
) -> RaceResult:
    """Drive a Plan in a simulator that is already running. Laps are added to `folder`."""
    keep, laps = lap_keeper(folder, BEAM_ANGLES_DEG), []
    alone = not simulator.race.opponents and simulator.race.seats == 1
    pilot = new_pilot(plan, margin, last_route=SAFE if alone else RIGHT)
    batches = simulator.stream(drive_race, pilot, with_beams=folder is not None)
    for lap, ticks in timed_laps(batches):
        laps.append(lap)
        keep(simulator.track, plan.car, lap, ticks)
        ticks = ticks[[-1]]  # lets the lap go before the next is driven
    return finish(simulator.track, plan.car, laps, ticks, plan)


def _ends_of_second_lap(engine: Engine, plan: Plan) -> Table:
    laps = timed_laps(drive_race(engine, new_pilot(plan, last_route=SAFE)))
    return [ticks[[0, -1]] for _, ticks in islice(laps, 2)][-1]


def _announce_fuel(
    plan: Plan, simulator: Simulator, say: Callable[[str], None], *, serving: bool = False
) -> None:
    race, track, car = simulator.race, simulator.track, simulator.car
    fuel_l = stock_car(car)[0]["start_fuel_l"]
    if race.laps * track.length_m * MOST_FUEL_L_PER_M > fuel_l:
        # A server's own TORCS is taken, and may have a window.
        with Simulator(Race(race.track, car)) if serving else nullcontext(simulator) as free:
            ticks = free.call(_ends_of_second_lap, plan)
        if warning := fuel_warning(ticks, race.laps):
            say(warning)


def race_hosted(
    driver: Driver,
    race: Race,
    folder: str | Path | None = None,
    *,
    margin: float = 0.0,
    say: Callable[[str], None] = lambda news: None,
) -> RaceResult:
    """Race in a TORCS of our own, as fast as it runs. Laps are added to `folder`.

    `margin`, from 0 to 1, trades pace for safety. `say` is told if the fuel will not last.
    """
    with Simulator(race) as simulator:
        plan = driver.plan(simulator.track, simulator.car)
        _announce_fuel(plan, simulator, say)
        return race_plan(simulator, plan, folder, margin)


def race_over_udp(
    driver: Driver,
    race: Race,
    folder: str | Path | None = None,
    *,
    margin: float = 0.0,
    say: Callable[[str], None] = lambda news: None,
    window: bool = False,
) -> RaceResult:
    """Race over UDP against a server of our own, which also judges the laps.

    With a `window` the race runs in real time; otherwise the server waits for every reply.
    """
    timeout_s = DEFAULT_TIMEOUT_S if window else _PATIENT_S
    with (
        ThreadPoolExecutor(1) as background,
        Server(race, port=0, timeout_s=timeout_s, window=window) as server,
    ):
        simulator = server.simulator
        _announce_fuel(driver.plan(simulator.track, simulator.car), simulator, say, serving=True)
        options = ClientOptions(simulator.track, simulator.car, margin, wait_s=6 * _PATIENT_S)
        judged = background.submit(lambda: [lap for _, lap in server.run()])
        result = race_connected(driver, f"{LOOPBACK}:{server.ports[0]}", options, folder, say)
        complete = judged.result()
    # After our flag, the server goes on until every other car has finished.
    return replace(result, laps=complete + result.laps[len(complete) : race.laps])
