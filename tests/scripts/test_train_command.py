from command_line import complaint_of, output_of

from ghostlap.driver.driver import load_driver


def test_a_search_prints_its_ranking_and_saves_the_winner(teacher_folder, tmp_path):
    printed = output_of(
        *("train", teacher_folder("corkscrew"), "--search", "--hidden", "3,2", "--iterations", 4),
        *("--no-mirror", "--reduction", 0.1, "-o", tmp_path / "a.driver"),
    )
    driver = load_driver(tmp_path / "a.driver")
    assert printed.splitlines()[1].startswith(driver.training["search"][0]["lookahead"])
    assert "Trained a 20-3-2-2 network" in printed
    assert "Left out" in printed
    assert list(driver.training["counts"]) == ["selection", "reduction balancing"]


def test_a_bad_size_leaves_the_old_driver_alone(teacher_folder, tmp_path):
    (file := tmp_path / "a.driver").write_text("old")
    complaint = complaint_of("train", teacher_folder("corkscrew"), "--hidden", "many", "-o", file)
    assert "give a number" in complaint
    assert file.read_text() == "old"
