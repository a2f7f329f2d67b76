"""One minute of practice on tracks that no driver has seen, against the fastest built-in robot.

The tracks are random circuits, and stock ones mirrored and rescaled. The races are over UDP.

python benchmarks/practice.py [FIRST_SEED]
"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from scenarios import ROBOTS
from track_files import altered, generated

from ghostlap.driver.driver import load_driver
from ghostlap.racing.bench import Robot, bench, summarise
from ghostlap.training.practice import PracticeOptions, practise

ALTERED = {"e-track-4": 0.9, "forza": 0.85, "alpine-2": 1.1, "ruudskogen": 1.15, "dirt-4": 1.1}

if __name__ == "__main__":
    first, rows = int(sys.argv[1]) if sys.argv[1:] else 300, []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tracks = [generated(seed, folder) for seed in range(first, first + 3)]
        tracks += [altered(key, folder, scale=by, mirrored=True) for key, by in ALTERED.items()]
        for track in tracks:
            started_s = time.perf_counter()
            result = practise(load_driver(), track, options=PracticeOptions(minutes=1))
            took_s = time.perf_counter() - started_s
            entries = {"practised": result.driver} | {robot: Robot(robot) for robot in ROBOTS}
            row = bench(entries, [track], over_udp=True).rows[0]
            rows.append(row)
            print(
                f"{Path(track).stem}: {result.before_s:.3f} s before, {row.lap_time_s} s after "
                f"{result.laps} laps in {took_s:.0f} s; ratio {row.ratio}"
            )
    print(summarise(rows))
