from command_line import complaint_of, json_of, output_of


def test_it_counts_each_step_and_train_reads_its_file(teacher_folder, tmp_path):
    file = tmp_path / "examples.csv"
    printed = output_of("preprocess", teacher_folder("corkscrew"), "--preset", "thesis", "-o", file)
    *rows, left_out = printed.splitlines()[1:]
    assert [row.split()[0] for row in rows] == ["selection", "reduction", "category", "mirroring"]
    assert "for the launch" in left_out
    record = json_of("train", file, "--iterations", 4, "-o", tmp_path / "a.driver")
    assert record["examples"] == int(rows[-1].split()[-1]) == len(file.read_text().splitlines()) - 1
    assert record["preprocessing"]["normalisation"] == "published"


def test_a_bad_setting_leaves_the_old_file_alone(teacher_folder, tmp_path):
    (file := tmp_path / "examples.csv").write_text("old")
    arguments = ("preprocess", teacher_folder("corkscrew"), "-o", file)
    assert "four numbers" in complaint_of(*arguments, "--aravq-settings", "3,1")
    assert file.read_text() == "old"
