"""Every command that needs no person, on a small and a large job, on tracks not used in tuning.

Cold is with an empty numba cache. "Python" is the same call in a process that has made it before,
so it is the time of the function behind the command. `bench --udp` stands for `serve` and
`race --connect`.

python benchmarks/commands.py [--no-cold]
"""

import io
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from command_line import GHOSTLAP
from track_files import altered, generated

from ghostlap.scripts.main import app

# {out} is removed before each run, and kept afterwards under the name in the first column.
COMMANDS = (
    ("", "--help"),
    ("", "tracks"),
    ("", "doctor"),
    ("", "demo --track {stock}"),
    ("laps", "record --track {track} --teacher inferno --laps {laps} -o {out}"),
    ("", "laps laps"),
    ("ticks.csv", "laps laps --csv {out}"),
    ("", "import ticks.csv --track {track} -o {out}"),
    ("examples.csv", "preprocess laps --reduction 0.05 -o {out}"),
    ("my.driver", "train laps -o {out}"),
    ("", "train examples.csv -o {out}"),
    ("", "train laps --search -o {out}"),
    ("", "race my.driver --track {track} --laps {laps}"),
    ("", "race my.driver --track {track} --laps {laps} -o {out}"),
    ("", "practice my.driver --track {track} --laps 48 -o {out}"),
    ("", "bench my.driver --tracks {track}"),
    ("", "bench my.driver --tracks {track} --udp"),
    ("laps.html", "report laps my.driver -o {out}"),
)


def by_command(arguments: list[str], **variables: str) -> None:
    environment = os.environ | variables
    subprocess.run([GHOSTLAP, *arguments], env=environment, capture_output=True, check=True)


def cold(arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as cache:
        by_command(arguments, GHOSTLAP_CACHE=cache)


def in_python(arguments: list[str]) -> None:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        app(arguments, standalone_mode=False)


def seconds(run, arguments: list[str], out: Path) -> str:
    shutil.rmtree(out) if out.is_dir() else out.unlink(missing_ok=True)
    started_s = time.perf_counter()
    run(arguments)
    return f"{time.perf_counter() - started_s:6.2f}"


def measure(job: dict[str, object], ways: list) -> None:
    for kept, line in COMMANDS:
        out = Path(f"out{Path(kept).suffix}")
        arguments = [word.format(out=out, **job) for word in shlex.split(line)]
        seconds(in_python, arguments, out)  # compiles and loads
        print(*(seconds(way, arguments, out) for way in ways), line, flush=True)
        if kept:
            out.rename(kept)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        small, large = Path(name, "small"), Path(name, "large")
        small.mkdir()
        os.chdir(small)
        ways = [by_command, in_python, *([] if "--no-cold" in sys.argv else [cold])]
        print("Seconds for one lap of a random circuit: warm, Python, cold")
        measure({"track": generated(400, small), "stock": "dirt-1", "laps": 1}, ways)
        large.mkdir()
        os.chdir(large)
        track = altered("e-track-4", large, scale=1.2, mirrored=True)
        print("Seconds for ten laps of 8 km: warm, Python")
        measure({"track": track, "stock": "spring", "laps": 10}, ways[:2])
