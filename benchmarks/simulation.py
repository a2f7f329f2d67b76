"""Ticks per second of a hosted race with the shipped driver, beside the bare engine and UDP.

python benchmarks/simulation.py [TRACK...]
"""

import sys
import time

import numpy as np

from ghostlap.driver.driver import load_driver
from ghostlap.driver.pilot import new_pilot
from ghostlap.racing.races import race_over_udp, race_plan
from ghostlap.simulator.engine import Engine
from ghostlap.simulator.host import Simulator
from ghostlap.simulator.loops import drive_race, time_bare_engine
from ghostlap.simulator.race import Race

REPEATS = 15


def seconds(function, *arguments) -> float:
    started_s = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started_s


def measure(track: str) -> None:
    driver = load_driver()
    with Simulator(Race(track)) as simulator:
        plan = driver.plan(simulator.track)
        ticks = np.concatenate(list(simulator.stream(drive_race, new_pilot(plan))))
        rounds = [
            (
                simulator.call(time_bare_engine, ticks),
                seconds(race_plan, simulator, plan),
                seconds(simulator.call, Engine.start),
            )
            for _ in range(REPEATS)
        ]
    bare_s, hosted_s, restart_s = np.median(rounds, axis=0)
    # Round by round, since the machine's own speed drifts.
    share = np.median([bare / hosted for bare, hosted, _ in rounds])
    udp_s = seconds(race_over_udp, driver, Race(track))
    print(
        f"{track}: bare {len(ticks) / bare_s:,.0f} ticks/s, hosted {len(ticks) / hosted_s:,.0f} "
        f"({share:.0%}), over UDP with start-up {len(ticks) / udp_s:,.0f}; "
        f"restart {restart_s * 1000:.1f} ms"
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["corkscrew", "g-track-1", "spring"]:
        measure(name)
