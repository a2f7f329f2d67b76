import gzip
import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ghostlap.driver import driver as driver_module
from ghostlap.driver.atlas import known_maps, load_survey, save_survey
from ghostlap.driver.driver import SHIPPED_DRIVER, load_driver, save_driver
from ghostlap.driver.errors import GhostlapError
from ghostlap.driver.files import replacing
from ghostlap.driver.stock import stock_track

STORED = Path(__file__).with_name("stored")


def edited(tmp_path, edit):
    stored = json.loads(gzip.decompress((STORED / "format-1.driver").read_bytes()))
    edit(stored)
    (tmp_path / "edited").write_bytes(gzip.compress(json.dumps(stored).encode()))
    return tmp_path / "edited"


def test_a_driver_is_saved_as_it_was_loaded(tmp_path):
    save_driver(load_driver(), tmp_path / "copy")
    copy, original = (
        json.loads(gzip.decompress(path.read_bytes()))
        for path in (tmp_path / "copy", SHIPPED_DRIVER)
    )
    assert copy == original


def test_files_of_format_1_open_whole():
    driver = load_driver(STORED / "format-1.driver")
    (plan,) = driver.plans
    assert driver.network.sizes == (20, 8, 2)
    assert driver.plan(stock_track("mixed-1")) is plan
    assert len(plan.offset_m) == len(plan.practised.driven_m) == 338
    assert driver.plan(stock_track("mixed-1"), "p406").practised is None
    assert load_survey(STORED / "format-1-survey.json").length_m == pytest.approx(1014.2, abs=0.1)


@pytest.mark.parametrize(
    "contents",
    [b"", b"hello", pickle.dumps({}), gzip.compress(b"[]"), SHIPPED_DRIVER.read_bytes()[:2000]],
    ids=["empty", "text", "pickle", "other-json", "cut-off"],
)
def test_a_foreign_or_cut_off_file_is_refused(tmp_path, contents):
    (tmp_path / "file").write_bytes(contents)
    with pytest.raises(GhostlapError, match="not a ghostlap driver"):
        load_driver(tmp_path / "file")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda stored: stored.update(version=99), "upgrade ghostlap"),
        (lambda stored: stored["network"]["weights"].pop(), "damaged"),
        (lambda stored: stored["network"].update(weights=[np.nan] * 186), "damaged"),
        (lambda stored: stored["plans"][0]["offset_m"].pop(), "damaged"),
        (lambda stored: stored["settings"].update(smoothin_s=1), "did you mean 'smoothing_s'"),
        (lambda stored: stored["settings"].update(smoothing_s=-1), "smoothing_s is -1"),
    ],
)
def test_an_unsound_driver_is_refused_with_the_cause(tmp_path, edit, cause):
    with pytest.raises(GhostlapError, match=cause):
        load_driver(edited(tmp_path, edit))


def test_a_file_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(driver_module, "LARGEST_DRIVER_BYTES", 1000)
    with pytest.raises(GhostlapError, match="unpacks to over"):
        load_driver()


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "kept").write_bytes(b"old")
    with pytest.raises(ZeroDivisionError), replacing(tmp_path / "kept") as stream:
        stream.write(b"new" * (1 // 0))
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"kept": b"old"}


def test_a_damaged_survey_is_named_and_does_not_hide_the_others(surveys):
    save_survey(load_survey(STORED / "format-1-survey.json"))
    (surveys / "broken.json").write_text("{")
    maps, (problem,) = known_maps()
    assert len(maps) == 39
    assert "broken.json" in str(problem)


def test_a_driver_loads_again_if_a_file_name_in_it_was_not_utf_8(tmp_path):
    names = [b"caf\xe9".decode(errors="surrogateescape"), "café"]
    save_driver(replace(load_driver(), plans=(), training={"laps": names}), tmp_path / "my.driver")
    assert load_driver(tmp_path / "my.driver").training == {"laps": ["caf?", "café"]}
