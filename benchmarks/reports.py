"""How long `ghostlap report` takes on many laps, from start to exit, and how large the page is.

A robot drives one race, and its laps are saved again and again. A report reads and draws each.

    python benchmarks/reports.py [--laps 100] [--track corkscrew]
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from ghostlap.recordings.lap import save_lap
from ghostlap.recordings.teacher import record_teacher
from ghostlap.simulator.race import Race

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from command_line import output_of

RUNS = 3


def measure(track: str, count: int, scratch: Path) -> dict[str, object]:
    driven = list(record_teacher(Race(track, teacher="inferno"), scratch / "race"))
    laps = list(islice(cycle(driven), count))
    for number, lap in enumerate(laps):
        save_lap(replace(lap, id=str(number)), scratch / "laps")
    page, times_s = scratch / "report.html", []
    for _ in range(RUNS):
        start_s = time.perf_counter()
        output_of("report", scratch / "laps", "-o", page)
        times_s.append(time.perf_counter() - start_s)
    return {
        "track": track,
        "laps": count,
        "ticks": sum(len(lap.ticks) for lap in laps),
        "median_s": round(statistics.median(times_s), 2),
        "slowest_s": round(max(times_s), 2),
        "megabytes": round(page.stat().st_size / 1e6, 2),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--laps", type=int, default=100)
    parser.add_argument("--track", default="corkscrew")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(measure(arguments.track, arguments.laps, Path(folder)), indent=2))
