"""How quickly `ghostlap record` answers, over a recording in real time.

A script works a simulated wheel just before each state reaches the recorder. The latency runs from
writing the wheel's events to receiving the action that holds them, so it includes umockdev's own
delays and two trips over loopback. The server counts replies that take over SCR's 10 ms.
It needs an idle machine: after a late reply the recorder holds one back, and this script, which
waits for each, ends with a time-out.

    python benchmarks/recording.py --minutes 10 [--window]
"""

import argparse
import gc
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from ghostlap.recordings.folder import list_laps
from ghostlap.simulator.race import MOST_LAPS, Race
from ghostlap.simulator.serving import DEFAULT_TIMEOUT_S

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import simulated_wheel as simulated
from conversation import serving
from desktop import Terminal


def measure(minutes: float, window: bool, folder: Path) -> dict[str, object]:
    race = Race("e-track-5", laps=MOST_LAPS)
    latencies_s, stale = [], 0
    with (
        simulated.rig(folder) as rig,
        serving(race, DEFAULT_TIMEOUT_S, real_time=True, window=window) as server,
        Terminal() as terminal,
    ):
        wheel = rig.plug(simulated.WHEEL)
        simulated.calibrate_wheel(rig, wheel)
        session = simulated.recording(rig, server, folder / "laps", stderr=terminal.descriptor)
        with session as (recorder, relay):
            gc.disable()  # or this script's own pauses would count against the recorder
            end_s = time.monotonic() + 60 * minutes
            while time.monotonic() < end_s:
                steer, accel, brake = simulated.follow_the_road(relay.state)
                written_s = wheel.move(simulated.wheel_axes(steer, accel, brake))
                stale += abs(relay.tick()["steer"] - steer) > 1 / simulated.LOCK
                latencies_s.append(relay.answered_s - written_s)
                terminal.skip()
            # A restart makes the server report its count, and then it sends no more states.
            wheel.click(simulated.RESTART)
            while relay.state:
                relay.tick()
            recorder.terminate()
            recorder.wait()
    latencies_ms = 1000 * np.percentile(latencies_s, [50, 99, 99.9, 100])
    return {
        "ticks": len(latencies_s),
        "laps_saved": len(list_laps(folder / "laps")),
        "latency_ms": dict(zip(("p50", "p99", "p99.9", "max"), latencies_ms.round(3), strict=True)),
        "actions_without_the_latest_input": stale,
        "late_replies": server.late_replies,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=10.0)
    parser.add_argument("--window", action="store_true", help="draw the race on DISPLAY meanwhile")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(arguments.minutes, arguments.window, Path(scratch)), indent=2))
