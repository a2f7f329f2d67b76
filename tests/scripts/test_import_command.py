import subprocess
import sys

import numpy as np
import pytest
from command_line import complaint_of, output_of

WITHOUT_LINUX = """
import sys
sys.modules.update(dict.fromkeys(["fcntl", "evdev", "pyudev", "ghostlap.simulator.host"]))
from ghostlap.scripts.main import main
main()
"""


@pytest.fixture
def log(teacher_laps, tmp_path):
    """One whole lap and part of another, with no clock."""
    ticks = np.concatenate([lap.ticks for lap in teacher_laps("g-track-1")])[:3000]
    columns = np.c_[ticks["distance_m"], ticks["speed_mps"], ticks["track_position"]]
    np.savetxt(tmp_path / "run.csv", columns, "%g", ",", header="distFromStart,v,trackPos")
    return tmp_path / "run.csv"


def test_a_log_is_imported_once_and_estimates_are_marked(log, tmp_path):
    command = ("import", log, "-o", tmp_path, "--column", "speedX=v", "--speed-unit", "m/s")
    printed = output_of(*command)
    assert printed.splitlines()[1].split()[1:5] == ["g-track-1", "-", "run", "1"]
    assert "estimated from its distances and speeds" in printed
    assert "Added 2 laps" in printed
    assert "2 already there" in output_of(*command)


def test_a_refusal_is_one_line(log, tmp_path):
    assert "--column speedX=NAME" in complaint_of("import", log, "-o", tmp_path)
    assert "distFromStart=metres" in complaint_of("import", log, "-o", tmp_path, "--column", "v")


def test_importing_needs_neither_torcs_nor_linux(log, tmp_path):
    options = ["--column", "speedX=v", "--speed-unit", "m/s", "--track", "g-track-1"]
    command = [sys.executable, "-c", WITHOUT_LINUX, "import", log, "-o", tmp_path, *options]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert "Added 2 laps" in finished.stdout, finished.stderr
