"""Time and memory of `ghostlap import` on a million rows. Needs Linux and TORCS.

The logs repeat one race of the robot inferno. Each figure is the median of three runs.

Run: python benchmarks/importing.py
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROWS = 1_000_000
TRACK = "g-track-1"
NARROW = ("distFromStart", "trackPos", "angle", "speedX", "speedY", "steer", "accel", "brake")
SHAPES = ("8-columns.csv", "every-field.csv", "groups.txt")


def write_logs(folder: Path) -> None:
    import numpy as np

    from ghostlap.driver.messages import ACTION_FIELDS, SENSOR_FIELDS
    from ghostlap.recordings.teacher import record_teacher
    from ghostlap.simulator.race import Race

    ticks = np.concatenate([lap.ticks for lap in record_teacher(Race(TRACK, teacher="inferno"))])
    cells = {
        field.wire_name: np.char.mod(
            "%.6g", np.nan_to_num(ticks[field.name] * field.wire_per_si).reshape(len(ticks), -1)
        ).tolist()
        for field in ACTION_FIELDS + SENSOR_FIELDS
    }
    for shape, names in zip(SHAPES, (NARROW, tuple(cells), tuple(cells)), strict=True):
        if shape.endswith(".csv"):
            header = [
                name if len(cells[name][0]) == 1 else f"{name}_{number}"
                for name in names
                for number in range(len(cells[name][0]))
            ]
            columns, delimiter = [map(",".join, cells[name]) for name in names], ","
        else:
            columns = [[f"({name} {' '.join(row)})" for row in cells[name]] for name in names]
            header, delimiter = [], ""
        lines = [delimiter.join(row) + "\n" for row in zip(*columns, strict=True)]
        with (folder / shape).open("w") as stream:
            stream.write(",".join(header) + "\n")
            stream.writelines(lines[row % len(lines)] for row in range(ROWS))
        (folder / f"short-{shape}").write_text(",".join(header) + "\n" + "".join(lines))


def measure(log: Path) -> tuple[float, float, int]:
    """Seconds, peak megabytes and laps of the whole command."""
    ghostlap = Path(sys.executable).with_name("ghostlap")
    command = [ghostlap, "import", log, "-o", tempfile.mkdtemp(dir=log.parent), "--json"]
    os.sync()  # or the laps would queue behind the logs on their way to the disk
    started_s = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        laps = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - started_s, usage.ru_maxrss / 1024, len(laps)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, since a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, __file__, folder], check=True)
        for shape in SHAPES:
            log = Path(folder, shape)
            measure(log.with_name(f"short-{shape}"))  # compiles what is needed
            seconds, megabytes, laps = sorted(measure(log) for _ in range(3))[1]
            print(
                f"{shape:16} {log.stat().st_size / 1e6:4.0f} MB, {laps} laps: "
                f"{seconds:.1f} s, {megabytes:.0f} MB of memory"
            )


if __name__ == "__main__":
    write_logs(Path(sys.argv[1])) if sys.argv[1:] else main()
