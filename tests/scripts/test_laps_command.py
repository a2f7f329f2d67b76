import shutil

from command_line import complaint_of, json_of, output_of


def test_laps_are_listed_excluded_exported_and_restored(teacher_folder, tmp_path):
    folder = shutil.copytree(teacher_folder("g-track-1"), tmp_path / "laps")
    laps = json_of("laps", folder)
    assert [(lap["track"], lap["complete"]) for lap in laps] == [("g-track-1", True)] * 3
    assert 30 < laps[1]["time_s"] < laps[0]["time_s"]

    printed = output_of("laps", folder, "--exclude", laps[0]["id"], "--csv", tmp_path / "two.csv")
    assert "(excluded)" in printed.splitlines()[1]
    assert "Wrote 2 laps" in printed
    assert json_of("import", tmp_path / "two.csv", "-o", tmp_path / "back") == laps[1:]
    assert json_of("laps", folder, "--restore", "all") == laps


def test_a_filter_that_nothing_passes_says_so(teacher_folder):
    assert output_of("laps", teacher_folder("g-track-1"), "--driver", "bt") == "No laps.\n"


def test_an_unknown_lap_is_one_line_of_complaint(teacher_folder):
    assert "'2' does not name" in complaint_of("laps", teacher_folder("g-track-1"), "--exclude", 2)
