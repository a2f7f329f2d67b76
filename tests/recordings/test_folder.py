import shutil

import pytest

from ghostlap.driver.errors import GhostlapError
from ghostlap.recordings.folder import catalogue, lap_files, load_laps, saved, set_excluded


@pytest.fixture
def folder(teacher_folder, tmp_path):
    for track in ("g-track-1", "dirt-1"):
        shutil.copytree(teacher_folder(track), tmp_path, dirs_exist_ok=True)
    return tmp_path


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.rglob("*.parquet")}


def test_a_lap_named_twice_is_loaded_once(folder):
    assert len(load_laps(folder, folder, lap_files(folder)[0])) == 6


def test_a_missing_folder_is_an_error(tmp_path):
    with pytest.raises(GhostlapError, match="there is no"):
        load_laps(tmp_path / "absent")


def test_a_folder_that_cannot_be_made_fails_before_any_driving(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(GhostlapError, match="cannot keep laps"):
        next(saved([], tmp_path / "file" / "laps"))


def test_excluding_hides_a_lap_from_training_and_restoring_undoes_it(folder):
    before, ids = contents(folder), [lap.id for lap in load_laps(folder)]
    laps = set_excluded(catalogue(folder), exclude=[ids[1][:8]])
    assert laps == catalogue(folder)
    assert [lap.id for lap in laps.values() if lap.excluded] == [ids[1]]
    assert [lap.id for lap in load_laps(folder)] == ids[:1] + ids[2:]
    set_excluded(laps, restore=["all"])
    assert [lap.id for lap in load_laps(folder)] == ids
    assert contents(folder) == before


def test_filters_limit_what_is_excluded(folder):
    set_excluded(catalogue(folder, track="DIRT 1", driver="Inferno"), exclude=["all"])
    assert {lap.track.name for lap in load_laps(folder)} == {"g-track-1"}
    assert catalogue(folder, car="buggy") == {}


@pytest.mark.parametrize("name", ["1", "", "zzzzzz"])
def test_nothing_moves_if_a_name_is_wrong(folder, name):
    with pytest.raises(GhostlapError, match="does not name one lap"):
        set_excluded(catalogue(folder), exclude=["all", name])
    assert len(load_laps(folder)) == 6


def test_restoring_never_overwrites_a_file(folder):
    excluded = next(iter(set_excluded(catalogue(folder), exclude=["all"])))
    shutil.copy(excluded, folder)
    with pytest.raises(GhostlapError, match=r"both .* exist"):
        set_excluded(catalogue(folder), restore=["all"])
    assert excluded.exists()
