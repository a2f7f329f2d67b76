"""Running `ghostlap` as a user does."""

import json
import subprocess
import sys
from pathlib import Path

GHOSTLAP = str(Path(sys.executable).with_name("ghostlap"))


def run(*arguments, **options):
    command = [GHOSTLAP, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def output_of(*arguments, **options):
    finished = run(*arguments, **options)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def json_of(*arguments, **options):
    return json.loads(output_of(*arguments, "--json", **options))


def complaint_of(*arguments, **options):
    """The one line that a refused command prints."""
    finished = run(*arguments, **options)
    assert finished.returncode > 0
    (line,) = finished.stderr.splitlines()
    assert line.startswith("ghostlap: ")
    return line
