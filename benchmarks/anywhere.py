"""How the shipped driver copes with what a strange server can bring. Nothing here is timed.

python benchmarks/anywhere.py [recognition cars wrong_maps survey traffic recovery network stamina]
"""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from scenarios import RECOVERY_S, ROBOTS, connect, mishap, seconds_to_recover
from track_files import altered, generated

from ghostlap.driver.driver import SHIPPED_DRIVER, load_driver
from ghostlap.driver.stock import car_names, stock_track, track_index
from ghostlap.racing.races import race_hosted
from ghostlap.recordings.folder import load_laps
from ghostlap.simulator.host import Simulator
from ghostlap.simulator.race import Race

DRIVER = load_driver(os.environ.get("DRIVER", SHIPPED_DRIVER))
ALL = os.environ.get("TRACKS", "").split() or list(track_index())
ROAD = [name for name in ALL if track_index()[name]["category"] == "road"]
FIRST_SEED = int(os.environ.get("FIRST_SEED", 100))


def scratch() -> Path:
    """A new folder, which also becomes the empty one for surveys."""
    os.environ["GHOSTLAP_SURVEYS"] = tempfile.mkdtemp(dir=SCRATCH.name)
    return Path(os.environ["GHOSTLAP_SURVEYS"])


def times(result) -> str:
    return " ".join(f"{lap.time_s:.2f}{'' if lap.clean else '*'}" for lap in result.laps)


def recognition() -> None:
    right, furthest_m = 0, 0.0
    for name in ALL:
        for noisy in (False, True):
            folder = scratch()
            result, _ = connect(DRIVER, Race(name), noisy=noisy, steps=240, folder=folder)
            furthest_m = max(furthest_m, load_laps(folder)[-1].ticks["raced_m"][-1])
            right += result.track == name
            if result.track != name:
                print(f"{name}, {noisy=}: taken for {result.track}")
    print(f"{right} of {2 * len(ALL)} recognised, within {furthest_m:.0f} m")


def cars() -> None:
    for car in car_names():
        result, said = connect(DRIVER, Race("g-track-2", car, laps=2))
        print(car, times(result), said[0])


def wrong_maps() -> None:
    for name in ("corkscrew", "g-track-2", "aalborg", "e-track-3", "forza", "michigan", "dirt-4"):
        for change in ({"mirrored": True}, {"scale": 0.9}, {"scale": 1.1}):
            for noisy in (False, True):
                race = Race(altered(name, scratch(), **change), laps=1)
                result, said = connect(DRIVER, race, noisy=noisy, track=stock_track(name))
                dropped = any("dropped" in news for news in said)
                print(name, change, f"{noisy=} {dropped=} on_road={result.laps[0].on_road}")


def survey() -> None:
    for seed in range(FIRST_SEED, FIRST_SEED + 10):
        race = Race(generated(seed, scratch()))
        exact = race_hosted(DRIVER, race)
        cells = [f"seed {seed}: exact {times(exact)}"]
        for noisy in (False, True):
            scratch()
            result, _ = connect(DRIVER, race, noisy=noisy)
            slower = result.laps[-1].time_s / exact.laps[-1].time_s - 1
            cells.append(f"{noisy=} {times(result)} ({slower:+.1%})")
        print(" | ".join(cells))


def traffic() -> None:
    for first in range(len(ROBOTS)):
        traffic_behind(ROBOTS[first:] + ROBOTS[:first])


def traffic_behind(robots: tuple[str, ...]) -> None:
    print("behind", ", ".join(robots))
    wins, finished, damages = 0, 0, []
    for name in ROAD:
        race = Race(name, laps=min(5, int(100_000 / stock_track(name).length_m)), opponents=robots)
        result = race_hosted(DRIVER, race)
        damages.append(sum(lap.damage for lap in result.laps))
        wins += result.position == 1
        finished += result.laps[-1].complete
        print(name, f"position {result.position}, damage {damages[-1]:.0f}:", times(result))
    print(f"{finished} finished, {wins} won, median damage {np.median(damages):.0f}")


def recovery() -> None:
    random, seconds = np.random.default_rng(FIRST_SEED), []
    for index, name in enumerate(ALL):
        with Simulator(Race(name)) as simulator:
            plan = DRIVER.plan(simulator.track)
            for case in range(index, 200, len(ALL)):
                kind = ("backwards", "sideways", "off")[case % 3]
                place = mishap(simulator.track, kind, random)
                seconds.append(seconds_to_recover(simulator, plan, place))
                if seconds[-1] > RECOVERY_S:
                    print(name, kind, np.round(place, 2), f"{seconds[-1]:.1f} s")
    quick = np.mean(np.array(seconds) <= RECOVERY_S)
    print(f"{quick:.1%} of {len(seconds)} racing within 15 s; median {np.median(seconds):.1f} s")


def network() -> None:
    faults = {"lost": 0.05, "garbage": 0.01, "late": 0.01}
    for name in ROAD:
        good = race_hosted(DRIVER, Race(name))
        bad, _ = connect(DRIVER, Race(name), faults=faults, timeout_s=0.01)
        total_s = [sum(lap.time_s for lap in result.laps) for result in (bad, good)]
        print(name, times(bad), f"{total_s[0] / total_s[1] - 1:+.1%}; {bad.late_ticks} late ticks")


def stamina() -> None:
    for name in ROAD:
        long = race_hosted(DRIVER, Race(name, laps=20))
        whole = [lap for lap in long.laps if lap.complete]
        slippery = race_hosted(
            DRIVER, replace(Race(name), track=altered(name, scratch(), friction=0.97))
        )
        print(
            f"{name}: {len(whole)} laps, {sum(lap.valid for lap in whole)} valid, "
            f"{sum(lap.clean for lap in whole)} clean; with 3% less grip {times(slippery)}"
        )


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    SCRATCH = tempfile.TemporaryDirectory()
    everything = (recognition, cars, wrong_maps, survey, traffic, recovery, network, stamina)
    with SCRATCH:
        scratch()
        for measure in everything:
            if measure.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                print(f"# {measure.__name__} (* marks a lap that is not clean)")
                measure()
