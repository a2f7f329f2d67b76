import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ghostlap.driver.errors import GhostlapError
from ghostlap.driver.ticks import as_matrix, unknown_ticks
from ghostlap.driver.timing import LapResult
from ghostlap.recordings import lap as lap_module
from ghostlap.recordings.exporting import export_csv
from ghostlap.recordings.folder import load_laps
from ghostlap.recordings.importing import ImportOptions, import_logs
from ghostlap.recordings.lap import FORMAT_VERSION, MOST_TICKS, load_lap, save_lap

# Made-up ticks on a ring. Never write this file again: it stands for the laps that users have.
FORMAT_1 = Path(__file__).with_name("fixtures") / "format-1.parquet"


@pytest.fixture(scope="module")
def lap(teacher_laps):
    return teacher_laps("g-track-1")[1]


def assert_same(lap, other):
    assert (lap.summary(), lap.track) == (other.summary(), other.track)
    assert lap.beam_angles_deg == other.beam_angles_deg
    np.testing.assert_array_equal(as_matrix(lap.ticks), as_matrix(other.ticks))


def test_a_saved_lap_comes_back_the_same(lap, tmp_path):
    assert_same(load_lap(save_lap(lap, tmp_path)), lap)


def test_tracks_of_one_geometry_keep_their_own_names(lap, tmp_path):
    twin = replace(lap, track=replace(lap.track, name="../twin"))
    paths = [save_lap(each, tmp_path) for each in (lap, twin)]
    assert [load_lap(path).track.name for path in paths] == ["g-track-1", "../twin"]
    assert sorted(tmp_path.iterdir()) == sorted(paths)


def test_a_lap_of_format_1_opens():
    lap = load_lap(FORMAT_1)
    assert (lap.track.name, lap.track.length_m, lap.car, lap.driver) == ("ring", 100, "", "sample")
    assert lap.result == LapResult(2, True, 5.0, 20.0, 0.0, True, None)
    assert lap.ticks["distance_m"].tolist() == list(range(0, 100, 10))
    assert lap.ticks["beams_m"][0].tolist() == list(range(19))
    assert np.isnan(lap.ticks["fuel_l"]).all()


def test_a_write_that_fails_leaves_the_folder_as_it_was(lap, tmp_path, monkeypatch):
    path = save_lap(lap, tmp_path)

    def fail(lap):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(lap_module, "_header_json", fail)
    for attempt in (replace(lap, driver="changed"), replace(lap, id="new")):
        with pytest.raises(GhostlapError, match="No space"):
            save_lap(attempt, tmp_path)
    assert list(tmp_path.iterdir()) == [path]
    assert_same(load_lap(path), lap)


def test_a_lap_too_long_to_load_is_not_saved(lap, tmp_path):
    endless = np.broadcast_to(unknown_ticks(1), MOST_TICKS + 1)
    with pytest.raises(GhostlapError, match="split it"):
        save_lap(replace(lap, ticks=endless), tmp_path)


@settings(max_examples=30)
@given(share=st.floats(0, 1, exclude_max=True))
def test_a_cut_off_file_is_refused(tmp_path_factory, share):
    whole, path = FORMAT_1.read_bytes(), tmp_path_factory.mktemp("cut") / "lap.parquet"
    path.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(GhostlapError, match="cut off"):
        load_lap(path)


def test_a_changed_byte_among_the_ticks_is_noticed(lap, tmp_path):
    path = save_lap(lap, tmp_path)
    content = bytearray(path.read_bytes())
    content[1000] ^= 1
    path.write_bytes(content)
    with pytest.raises(GhostlapError, match="damaged"):
        load_lap(path)


@pytest.mark.parametrize("metadata", [None, {"ghostlap": "[]"}, {"ghostlap": '{"format": "x"}'}])
def test_another_parquet_file_is_refused(tmp_path, metadata):
    pq.write_table(pa.table({"price": [1.0]}, metadata=metadata), tmp_path / "other.parquet")
    with pytest.raises(GhostlapError, match="not a ghostlap lap"):
        load_laps(tmp_path)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    header = json.dumps({"format": "ghostlap lap", "version": FORMAT_VERSION + 1})
    pq.write_table(pa.table({"new": [1]}, metadata={"ghostlap": header}), tmp_path / "x.parquet")
    with pytest.raises(GhostlapError, match="upgrade ghostlap"):
        load_laps(tmp_path)


def test_exported_laps_import_as_they_were(teacher_laps, tmp_path):
    laps = [*teacher_laps("g-track-1")[:2], teacher_laps("dirt-1")[2]]
    export_csv(laps, tmp_path / "laps.csv")
    assert import_logs([tmp_path / "laps.csv"], tmp_path / "back").added == 3
    back = {lap.id: lap for lap in load_laps(tmp_path / "back")}
    for lap in laps:
        assert_same(back[lap.id], lap)


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@x", " =1", "\t=1", "'x", 'a,"b"\nc', "NA"])
def test_exported_text_stays_text(lap, tmp_path, name):
    named = replace(lap, driver=name, ticks=lap.ticks[:3])
    export_csv([named], tmp_path / "laps.csv")
    cell = (tmp_path / "laps.csv").read_text().split('"car1-trb1","')[1]
    assert cell[0] in "'aN"
    (back,) = import_logs([tmp_path / "laps.csv"], tmp_path).laps
    assert back.driver == name


def test_an_export_needs_the_track_that_it_was_driven_on(lap, tmp_path):
    export_csv([load_lap(FORMAT_1)], tmp_path / "ring.csv")
    with pytest.raises(GhostlapError, match="'ring' is no stock track"):
        import_logs([tmp_path / "ring.csv"], tmp_path)
    export_csv([lap], tmp_path / "lap.csv")
    with pytest.raises(GhostlapError, match="none of its laps is on forza"):
        import_logs([tmp_path / "lap.csv"], tmp_path, ImportOptions("forza"))


def test_an_export_that_has_lost_rows_is_refused(lap, tmp_path):
    export_csv([lap], tmp_path / "lap.csv")
    lines = (tmp_path / "lap.csv").read_text().splitlines(keepends=True)
    (tmp_path / "lap.csv").write_text("".join(lines[:500]))
    with pytest.raises(GhostlapError, match="export it again"):
        import_logs([tmp_path / "lap.csv"], tmp_path)
