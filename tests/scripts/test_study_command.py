import json

from command_line import complaint_of, output_of


def test_a_small_study_of_ones_own_laps_prints_a_table_and_writes_json(teacher_folder, tmp_path):
    file = tmp_path / "study.json"
    printed = output_of(
        "study", teacher_folder("corkscrew"), "--seeds", 1, "--driver", "default", "-o", file
    )
    results = json.loads(file.read_text())
    assert (results["format"], results["version"]) == ("ghostlap study", 1)
    assert [row["group"] for row in results["summary"]] == ["all", "corkscrew", "unseen"]
    assert f"{results['summary'][1]['lap_time_s']['mean']:.1f}" in printed
    assert list(tmp_path.iterdir()) == [file]


def test_a_misspelt_driver_gets_a_suggestion():
    assert "did you mean 'default'" in complaint_of("study", "--driver", "defualt")
