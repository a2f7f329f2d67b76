import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import joblib
import pytest
from command_line import GHOSTLAP, complaint_of, json_of, output_of

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["race", "--track", "corkskrew"], "did you mean 'corkscrew'"),
        (["race", "--track", "forza", "--car", "car1-trb"], "did you mean 'car1-trb"),
        (["race", "--track", "forza", "--opponents", "infrno"], "did you mean 'inferno'"),
        (["race", "--track", "missing.xml"], "no track file"),
        (["race", "--track", "forza", "--laps", "0"], "--laps"),
        (["race", "--track", "forza", "--margin", "2"], "choose 0 (fastest) to 1"),
        (["race", __file__, "--track", "forza"], "not a ghostlap driver"),
        (["race"], "--track"),
        (["race", "--connect", "127.0.0.1:none"], "not a server's address"),
        (["practice", "--track", "forza", "-o", "."], "it is a folder"),
        (["rase"], "No such command"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_bad_input_gets_one_line_that_names_the_cause(arguments, cause):
    assert cause in complaint_of(*arguments)


def test_a_missing_torcs_gets_the_remedy(tmp_path):
    environment = os.environ | {"GHOSTLAP_TORCS": str(tmp_path)}
    assert "apt-get install torcs" in complaint_of("demo", env=environment)


def test_help_loads_nothing_heavy():
    program = "import sys, ghostlap.scripts.main; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "numba", "pyarrow", "scipy"} & set(modules)


def test_tracks_lists_all_38():
    assert len(json_of("tracks")) == len(output_of("tracks").splitlines()) - 1 == 38


def heed_ctrl_c():
    """A shell starts background jobs, and so perhaps these tests, with it ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def serve(*arguments):
    command = [GHOSTLAP, "serve", "--track", "dirt-1", "--port", "0", *arguments]
    server = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    )
    address = server.stdout.readline().split()[-1].rstrip(".")
    assert address.startswith("127.0.0.1:")
    return server, address


def test_ctrl_c_stops_a_server_quietly_and_then_nobody_answers():
    server, address = serve()
    server.send_signal(signal.SIGINT)
    assert "Traceback" not in server.communicate(timeout=60)[1]
    assert "no SCR server answered" in complaint_of("race", "--connect", address, "--wait", 0.3)


def test_ctrl_c_stops_work_on_all_cores_quietly_and_leaves_no_files(tmp_path):
    bench = subprocess.Popen(
        [GHOSTLAP, "bench"],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=heed_ctrl_c,
    )
    races = set()
    while len(races) <= min(2 * joblib.cpu_count(), 30):  # by when every worker has started
        assert bench.poll() is None
        races.update(folder for folder, _, files in os.walk(tmp_path) if "torcs.log" in files)
        time.sleep(0.05)
    os.killpg(bench.pid, signal.SIGINT)
    assert bench.communicate(timeout=60)[1] == b""
    assert bench.returncode == 130
    assert not list(tmp_path.iterdir())


# Stands in for Windows, which has none of these.
WITHOUT_LINUX = """
import select, sys, subprocess, selectors, asyncio
for name in ("evdev", "pyudev", "fcntl", "resource", "ghostlap.simulator.host"):
    sys.modules[name] = None
del select.poll
"""


def test_importing_training_and_connecting_need_nothing_of_linux(tmp_path, teacher_folder):
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_LINUX)
    windows = {"env": os.environ | {"PYTHONPATH": str(tmp_path), "GHOSTLAP_TORCS": str(tmp_path)}}
    output_of("laps", teacher_folder("dirt-1"), "--csv", tmp_path / "log.csv", **windows)
    output_of("import", tmp_path / "log.csv", "-o", tmp_path / "laps", **windows)
    output_of("train", tmp_path / "laps", "-o", tmp_path / "driver", **windows)
    server, address = serve("--laps", "1", "--timeout", "5000")
    try:
        raced = json_of("race", tmp_path / "driver", "--connect", address, **windows)
        served = server.communicate(timeout=60)[0]
    finally:
        server.kill()
    (lap,) = raced["laps"]
    assert (raced["track"], lap["complete"], lap["valid"]) == ("dirt-1", True, None)
    assert f"{lap['time_s']:.3f} s" in served


def test_the_demo_runs_from_a_wheel_in_a_folder_that_holds_a_driver_py(tmp_path):
    ignored = shutil.ignore_patterns(".*", "*.egg-info", "build", "tests", "__pycache__")
    shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)
    site, work = tmp_path / "site", tmp_path / "mon été"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, tmp_path / "source"], check=True)
    work.mkdir()
    for name in ("driver", "training", "simulator"):
        (work / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    program = (
        "import ghostlap.driver as d, ghostlap.scripts.main as m, sys;"
        "print(d.__file__, file=sys.stderr); m.main()"
    )
    demo = subprocess.run(
        [sys.executable, "-c", program, "demo", "--track", "g-track-1"],
        cwd=work,
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert demo.stderr.strip() == str(site / "ghostlap/driver/__init__.py")
    assert demo.stdout.count("clean") == 6
    data = {path.name for path in site.rglob("*")}
    assert {"shipped.driver", "tracks.zip", "cars.json", "rivals.csv"} <= data
