import csv
import json
import math
import shlex
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from command_line import GHOSTLAP, json_of

from ghostlap.driver.driver import load_driver
from ghostlap.racing.bench import OtherClient, Robot, Row, bench, save_bench, summarise
from ghostlap.racing.cluster import on_cluster


def row(ratio):
    return Row("d", "t", "road", "car1-trb1", ratio and 60 * ratio, None, ratio, 3, 3, 0)


@pytest.fixture(scope="module")
def everywhere():
    return bench({"shipped": load_driver()}, ["all"])


def test_the_shipped_driver_is_clean_everywhere(everywhere):
    assert len(everywhere.rows) == 38
    assert [row.track for row in everywhere.rows if row.clean_laps < 3] == []


def test_the_shipped_driver_beats_the_best_rivals(everywhere):
    assert summarise([row for row in everywhere.rows if row.category == "road"]).ratio <= 0.91
    assert max(row.ratio for row in everywhere.rows if row.category != "oval") < 1
    assert max(row.ratio for row in everywhere.rows) < 1.01


def test_the_league_lap_is_under_65_s():
    (lap,) = json_of("race", "--track", "corkscrew", "--car", "car1-ow1", "--laps", 1)["laps"]
    assert lap["clean"]
    assert lap["time_s"] < 65


def test_the_mean_is_geometric_and_a_failure_is_never_left_out():
    assert summarise([row(0.8), row(1.25)]).ratio == pytest.approx(1)
    failed = summarise([row(0.8), row(None)])
    assert (failed.failures, failed.ratio) == (1, None)


def test_robots_and_another_client_race_beside_a_driver(tmp_path):
    other = OtherClient(f"{shlex.quote(GHOSTLAP)} race --connect :{{port}} --margin 1")
    result = bench({"=1+1": load_driver(), "bt": Robot("bt"), "other": other}, ["g-track-1"])
    ours, robot, careful = result.rows
    assert ours.lap_time_s < min(careful.lap_time_s, robot.lap_time_s)
    assert robot.lap_time_s == pytest.approx(41.83, abs=0.2)
    assert math.isclose(ours.ratio, ours.lap_time_s / min(40.896, careful.lap_time_s))
    save_bench(result, tmp_path / "results.json")
    assert json.loads((tmp_path / "results.json").read_text())["rows"][1]["driver"] == "bt"
    save_bench(result, tmp_path / "results.csv")
    with (tmp_path / "results.csv").open(newline="") as stream:
        assert [line["driver"] for line in csv.DictReader(stream)] == ["'=1+1", "bt", "other"]


def test_a_cluster_gives_the_same_results_even_if_a_worker_is_killed(everywhere, tmp_path):
    def start(program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.{program}", "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", *arguments]
        process = subprocess.Popen([*command, "--scheduler-file", tmp_path / "at"], cwd=tmp_path)
        processes.callback(process.wait)
        processes.callback(process.kill)
        return process

    def kill_one(share):
        if share > 0.2:
            workers[0].kill()

    with ExitStack() as processes:
        start("dask_scheduler", "--port", "0")
        workers = [start("dask_worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        deadline_s = time.monotonic() + 60
        while not (tmp_path / "at").exists() or not (tmp_path / "at").read_text().endswith("}"):
            assert time.monotonic() < deadline_s
            time.sleep(0.1)
        with on_cluster(json.loads((tmp_path / "at").read_text())["address"]):
            result = bench({"shipped": load_driver()}, ["dirt"], progress=kill_one)
        assert [worker.poll() for worker in workers] == [-9, None]
    assert result.rows == [row for row in everywhere.rows if row.category == "dirt"]
