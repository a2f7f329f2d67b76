import json
import shutil

import pytest
from command_line import complaint_of, output_of

from ghostlap.driver.driver import SHIPPED_DRIVER
from ghostlap.driver.errors import GhostlapError
from ghostlap.reports.report import write_report
from ghostlap.reports.sources import LARGEST_RESULTS_BYTES, MOST_LAPS


def test_the_command_draws_laps_and_a_driver(teacher_folder, tmp_path):
    page = tmp_path / "new folder" / "report.html"
    said = output_of("report", teacher_folder("g-track-1"), SHIPPED_DRIVER, "-o", page)
    assert "2 sections" in said
    assert "shipped.driver, network" in page.read_text(encoding="utf-8")


def test_a_report_cannot_take_the_place_of_a_driver(tmp_path):
    driver = shutil.copy(SHIPPED_DRIVER, tmp_path)
    assert "ends in .html" in complaint_of("report", driver, "-o", driver)
    assert (tmp_path / SHIPPED_DRIVER.name).read_bytes() == SHIPPED_DRIVER.read_bytes()


def test_a_hundred_laps_take_under_15_megabytes(teacher_folder, tmp_path):
    lap = next(teacher_folder("corkscrew").iterdir())
    for number in range(100):
        shutil.copy(lap, tmp_path / f"{number}.parquet")
    write_report([tmp_path], tmp_path / "report.html")
    page = (tmp_path / "report.html").read_bytes()
    assert b"Laps and Plans (100)" in page
    assert len(page) < 15_000_000


def test_a_track_keeps_the_report_to_itself(teacher_folder, tmp_path):
    folders, page = [teacher_folder("g-track-1"), teacher_folder("corkscrew")], tmp_path / "a.html"
    assert write_report(folders, page, track="CORKSCREW") == ["Corkscrew"]
    with pytest.raises(GhostlapError, match="none of the laps given is on forza"):
        write_report(folders, page, track="forza")


def bench(**changes):
    sound = {"format": "ghostlap bench", "version": 1, "rows": [], "summaries": []}
    return json.dumps(sound | changes).encode()


BAD_FILES = {
    "empty": (b"", "is not ghostlap's"),
    "picture.png": (b"\x89PNG\r\n", "is not ghostlap's"),
    "list.json": (b"[1]", "is not ghostlap's"),
    "cut.json": (bench()[:-9], "is not ghostlap's"),
    "rows.json": (bench(rows=[{"car": "a"}]), "is not ghostlap's"),
    "later.json": (bench(version=2), "upgrade ghostlap"),
    "huge.json": (b" " * (LARGEST_RESULTS_BYTES + 1), "over 16 MB"),
    "cut.driver": (SHIPPED_DRIVER.read_bytes()[:200], "not a ghostlap driver"),
    "cut.parquet": (b"PAR1", "not a ghostlap lap"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_and_the_old_report_is_kept(name, tmp_path):
    content, advice = BAD_FILES[name]
    (tmp_path / name).write_bytes(content)
    page = tmp_path / "report.html"
    page.write_text("old")
    with pytest.raises(GhostlapError, match=f"{name} .*{advice}"):
        write_report([tmp_path / name], page)
    assert page.read_text() == "old"


def test_missing_laps_and_too_many_are_refused_before_any_is_read(tmp_path):
    page = tmp_path / "report.html"
    with pytest.raises(GhostlapError, match="cannot read"):
        write_report([tmp_path / "absent"], page)
    with pytest.raises(GhostlapError, match="holds no laps"):
        write_report([tmp_path], page)
    for number in range(MOST_LAPS + 1):
        (tmp_path / f"{number}.parquet").touch()
    with pytest.raises(GhostlapError, match="up to 1,000 laps"):
        write_report([tmp_path], page)
