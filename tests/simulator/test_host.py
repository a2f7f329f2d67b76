import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from track_files import generated

from ghostlap.driver.car import Car
from ghostlap.driver.driver import load_driver
from ghostlap.driver.errors import GhostlapError
from ghostlap.driver.pilot import new_pilot
from ghostlap.driver.stock import stock_car, stock_track
from ghostlap.simulator.engine import Engine
from ghostlap.simulator.host import Simulator
from ghostlap.simulator.installation import find_torcs
from ghostlap.simulator.loops import drive_race
from ghostlap.simulator.race import Race, robot_entrants, track_file

ORPHAN = """
import os
from ghostlap.simulator.engine import Engine
from ghostlap.simulator.host import Simulator
from ghostlap.simulator.race import Race
simulator = Simulator(Race("g-track-1", opponents=("olethros",)))
simulator.call(Engine.start)
print(simulator._processes[0].pid, flush=True)
os.kill(os.getpid(), 9)
"""


def is_running(process_id):
    try:
        return ") Z " not in Path(f"/proc/{process_id}/stat").read_text()
    except OSError:
        return False


def test_the_packaged_map_and_car_are_what_torcs_has():
    with Simulator(Race("Corkscrew", "CAR1-OW1")) as simulator:
        simulator.call(Engine.start)
        car = simulator.call(Engine.measure_car)
    assert simulator.track.to_json() == stock_track("corkscrew").to_json()
    for name in Car.names():
        np.testing.assert_allclose(car[name], stock_car("car1-ow1")[name], atol=1e-5)


def test_restarts_and_a_second_simulator_repeat_a_race_with_learning_robots():
    race = Race("dirt-1", laps=2, opponents=("bt", "olethros"))
    with Simulator(race) as first, Simulator(race) as second:
        pilot = new_pilot(load_driver().plan(first.track))
        runs = [
            b"".join(ticks.tobytes() for ticks in simulator.stream(drive_race, pilot))
            for simulator in (first, second, first)
        ]
    assert runs[0] == runs[1] == runs[2]


def test_a_worker_and_its_files_go_when_the_parent_is_killed(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "scratch").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "scratch"), "HOME": str(tmp_path / "home")}
    environment.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    parent = subprocess.run([sys.executable, "-c", ORPHAN], env=environment, stdout=subprocess.PIPE)
    deadline_s = time.monotonic() + 30
    while is_running(int(parent.stdout)) and time.monotonic() < deadline_s:
        time.sleep(0.05)
    assert not is_running(int(parent.stdout))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["home", "scratch"]


def test_a_track_file_loads_from_any_folder(tmp_path):
    folder = tmp_path / "mes pistes été"
    folder.mkdir()
    (folder / "a & b.xml").write_bytes(track_file("aalborg", find_torcs()).read_bytes())
    with Simulator(Race(str(folder / "a & b.xml"))) as simulator:
        assert (simulator.track.name, simulator.track) == ("a & b", stock_track("aalborg"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[: len(text) // 2],
        lambda text: "<params name='empty'/>",
        lambda text: text.replace('"lft"', '"str"').replace('"rgt"', '"str"'),
    ],
    ids=["empty", "cut-off", "no-segments", "no-turns"],
)
def test_a_broken_track_file_is_named_and_leaves_nothing_behind(tmp_path, monkeypatch, damage):
    path = Path(generated(0, tmp_path))
    path.write_text(damage(path.read_text()))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(GhostlapError, match="generated-0"):
        Simulator(Race(str(path)))
    assert list(tmp_path.iterdir()) == [path]


def start_with_cars_shifted(engine):
    """As in a patched TORCS, whose cars have more fields."""
    addresses = engine._car_addresses
    engine._car_addresses = lambda: [address + 8 for address in addresses()]
    engine.start()


def test_a_torcs_of_another_layout_is_refused(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    from test_host import start_with_cars_shifted as importable

    with Simulator(Race("dirt-1")) as simulator, pytest.raises(GhostlapError, match="not laid out"):
        simulator.call(importable)


def test_robots_take_the_same_car_where_they_have_one():
    race = Race("dirt-1", opponents=("inferno", "bt", "sparkle"), teacher="inferno")
    cars = [entrant.car for entrant in robot_entrants(race, find_torcs())]
    assert cars == ["car2-trb1", "car1-trb1", "baja-bug", "car1-trb1"]
