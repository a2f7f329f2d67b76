"""How near the default driver comes to its teacher on the road tracks, and what it has learnt.

python benchmarks/imitation.py [FOLDER]

FOLDER keeps the teacher's laps, in a folder per track, so that a second run need not record them.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np
from joblib import Parallel, delayed

from ghostlap.driver.driver import Driver
from ghostlap.driver.network import Scale
from ghostlap.driver.stock import track_index
from ghostlap.preprocessing.examples import examples_from
from ghostlap.racing.races import race_plan
from ghostlap.recordings.folder import load_laps
from ghostlap.recordings.lap import Lap
from ghostlap.recordings.teacher import record_teacher
from ghostlap.simulator.host import Simulator
from ghostlap.simulator.race import Race
from ghostlap.training.train import train

TEACHER = "inferno"
MIX = ("e-track-6", "corkscrew", "wheel-2")
FLAT_OUT_MPS = 120.0


def teacher_laps(track: str, folder: Path) -> list[Lap]:
    if not (folder / track).exists():
        list(record_teacher(Race(track, teacher=TEACHER), folder / track))
    return load_laps(folder / track)


def constant(driver: Driver, speed_mps: float) -> Driver:
    """The driver with outputs that ignore the road: one speed, along the centre line."""
    fixed = Scale(np.array([speed_mps, 0.0]), np.zeros(2))
    return replace(driver, network=replace(driver.network, output_scale=fixed))


def measure(track: str, folder: Path, mix: Driver) -> dict[str, tuple[float, bool, float]]:
    """For each driver: its lap time over the teacher's, whether that lap was clean, the cap."""
    laps = teacher_laps(track, folder)
    teacher_s = min(lap.result.time_s for lap in laps if lap.result.complete)
    drivers = {
        "own": train(laps),
        "mix": mix,
        "mean speed": constant(mix, examples_from(laps, mix.lookahead).outputs[:, 0].mean()),
        "flat out": constant(mix, FLAT_OUT_MPS),
    }
    scores = {}
    with Simulator(Race(track)) as simulator:
        for name, driver in drivers.items():
            result = race_plan(simulator, driver.plan(simulator.track))
            any_s = min((lap.time_s for lap in result.laps if lap.complete), default=np.inf)
            ratio = (result.best_clean_s or any_s) / teacher_s
            scores[name] = (ratio, result.best_clean_s is not None, result.capped_share)
    return scores


def main(folder: Path) -> None:
    tracks = [name for name, facts in track_index().items() if facts["category"] == "road"]
    mix = train([lap for track in MIX for lap in teacher_laps(track, folder)])
    measured = Parallel(-1)(delayed(measure)(track, folder, mix) for track in tracks)
    results = dict(zip(tracks, measured, strict=True))
    print("Lap time over the teacher's (! is no clean lap), and the grip cap's share of the lap")
    print(" " * 12 + "".join(f"{name:>16}" for name in measured[0]))
    for track, scores in results.items():
        cells = (f"{t:10.3f}{' ' if clean else '!'}{cap:5.0%}" for t, clean, cap in scores.values())
        print(f"{track:12}{''.join(cells)}")
    unseen = [track for track in tracks if track not in MIX]
    for taught, chosen in (("own", tracks), ("mix", unseen)):
        for name in (taught, "mean speed", "flat out"):
            ratios, clean, capped = zip(*(results[track][name] for track in chosen), strict=True)
            print(
                f"{name} on {len(chosen)} tracks: {geometric_mean(ratios) - 1:+.1%}, {sum(clean)} "
                f"clean, capped on {fmean(capped):.0%} (at most {max(capped):.0%})"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
