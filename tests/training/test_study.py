import json
from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config

from ghostlap.driver.errors import GhostlapError
from ghostlap.driver.stock import stock_track
from ghostlap.training import study as study_module
from ghostlap.training.study import study
from ghostlap.training.study_design import DRIVERS, lap_sets
from ghostlap.training.study_race import count_spins
from ghostlap.training.study_summary import interval, summarise
from ghostlap.training.train import TrainingOptions


def test_the_drivers_are_the_twelve_and_aravq_and_the_default():
    twelve = [
        options.preprocessing()
        for name, options in DRIVERS.items()
        if options.preset == "thesis" and "ARAVQ" not in name
    ]
    assert len(set(twelve)) == len(twelve) == 12
    assert sum(steps.mirror for steps in twelve) == 6
    assert DRIVERS["default"] == TrainingOptions()
    assert any(options.preprocessing().aravq == "events" for options in DRIVERS.values())


def test_three_tracks_give_four_sets_and_only_the_mix_meets_unseen_tracks(teacher_laps):
    lap, taught = teacher_laps("corkscrew")[1], ["corkscrew", "forza", "wheel-2"]
    *singles, mix = lap_sets([replace(lap, track=stock_track(name)) for name in taught])
    assert [list(each.races) for each in singles] == [[name] for name in taught]
    assert [race.track for race in mix.races["mix"]] == taught
    assert len({race.track for race in mix.races["unseen"]} - set(taught)) == 3
    with pytest.raises(GhostlapError, match="one car"):
        lap_sets([lap, replace(lap, car="p406")])


def test_a_spin_counts_once_however_the_car_wobbles():
    assert count_spins(np.array([0, 1, 2, 1.4, 3, -3, -1, 0.1, 1.2, 0, -2])) == 2


def test_the_interval_is_students():
    assert interval([1, 2, 3, 4, 5]) == {"mean": 3, "margin": pytest.approx(1.963, abs=1e-3)}
    assert interval([7]) == {"mean": 7, "margin": None}


def test_an_interrupted_study_goes_on_and_gives_the_same_results(
    teacher_laps, tmp_path, monkeypatch
):
    laps, checkpoint = teacher_laps("corkscrew")[2:], tmp_path / "unfinished"
    drivers = {"quick": TrainingOptions(iterations=20, restarts=1)}
    sets = [each._replace(races={"own": each.races["corkscrew"]}) for each in lap_sets(laps)]
    monkeypatch.setattr(study_module, "lap_sets", lambda laps: sets)

    def interrupt(share):
        raise KeyboardInterrupt

    shares = []
    with parallel_config("sequential"):
        with pytest.raises(KeyboardInterrupt):
            study(laps, drivers=drivers, seeds=3, checkpoint=checkpoint, progress=interrupt)
        resumed = study(
            laps, drivers=drivers, seeds=3, checkpoint=checkpoint, progress=shares.append
        )
    assert shares == [2 / 3, 1]
    assert resumed == study(laps, drivers=drivers, seeds=3)  # on all cores
    assert resumed["summary"] == summarise(json.loads(json.dumps(resumed))["trials"])
    assert resumed["summary"][0]["laps_finished"] == {"mean": 3, "margin": 0}


def test_a_foreign_file_in_the_checkpoints_place_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(GhostlapError, match="not an unfinished study"):
        study(checkpoint=tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"
