from dataclasses import replace

import numpy as np
import pytest

from ghostlap.driver.driver import load_driver, save_driver
from ghostlap.driver.errors import GhostlapError
from ghostlap.driver.lookahead import BY_DISTANCE, BY_SEGMENT, LOOKAHEADS
from ghostlap.preprocessing.example_file import ExampleFile
from ghostlap.preprocessing.examples import examples_from
from ghostlap.preprocessing.steps import PRESET_STEPS, preprocess
from ghostlap.training.material import gather
from ghostlap.training.search import train_best
from ghostlap.training.train import TrainingOptions, train

QUICK = TrainingOptions(iterations=8, restarts=2)


@pytest.fixture
def laps(teacher_laps):
    return teacher_laps("corkscrew")


def file_of(laps, preset):
    steps = PRESET_STEPS[preset]
    prepared = preprocess(examples_from(laps, LOOKAHEADS[steps.lookahead]), steps)
    return ExampleFile(prepared.examples, prepared.normalisation)


def test_the_default_driver_is_20_8_2_and_its_file_remembers_how_it_was_made(laps, tmp_path):
    save_driver(train(laps), tmp_path / "a.driver")
    driver = load_driver(tmp_path / "a.driver")
    record = driver.training
    assert (driver.network.sizes, driver.lookahead) == ((20, 8, 2), BY_DISTANCE)
    assert record["speed_error_mps"] < 3
    assert record["offset_error_m"] < 1.5
    assert record["laps"] == [lap.id for lap in laps]
    assert (record["seed"], record["preprocessing"]["normalisation"]) == (0, "standardised")
    assert record["history"]["held_out"][-1] < record["history"]["held_out"][0] / 2
    assert sum(each["count"] for each in record["categories"]["before"]) == record["examples"]
    assert record["left_out"]["the launch"] > 0


@pytest.mark.parametrize("preset", ["default", "thesis"])
def test_a_seed_always_gives_the_same_driver_and_another_seed_another(laps, preset):
    first, again, other = (
        train(laps, replace(QUICK, preset=preset, seed=seed)).network.weights for seed in (3, 3, 4)
    )
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_the_thesis_preset_is_the_published_method(laps):
    driver = train(laps, TrainingOptions("thesis", iterations=0))
    assert (driver.lookahead, driver.settings) == (BY_SEGMENT, {"published_only": True})
    assert driver.network.output_scale.span.tolist() == [83, 2]
    assert {"reduction balancing", "category balancing", "mirroring"} < {*driver.training["counts"]}
    assert np.abs(driver.network.weights).max() <= 0.1  # as it started


@pytest.mark.parametrize("from_file", [False, True])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_no_copy_of_a_held_out_example_is_trained_on(laps, count, from_file):
    given = laps[-count:]
    sources = ([], [file_of(given, "thesis")]) if from_file else (given, [])
    material = gather(sources[0], TrainingOptions("thesis"), sources[1])
    seen, unseen = material.preprocessed(with_held_out=False).examples, material.unseen
    assert len(unseen) > 20
    assert unseen.original.all()
    assert not seen.original.all()
    if count == 3:
        assert not set(seen.lap) & set(unseen.lap)
    else:
        assert not set(seen.distance_m // 100) & set(unseen.distance_m // 100)


def test_a_file_is_not_mirrored_again_and_can_be_mixed_with_laps(laps):
    file = file_of(laps[:1], "default")
    assert train([], QUICK, files=[file]).training["counts"] == {"selection": len(file.examples)}
    assert len(train(laps[1:], QUICK, files=[file]).training["laps"]) == 3


def test_files_with_different_lookaheads_are_refused(laps):
    with pytest.raises(GhostlapError, match="different lookaheads"):
        train([], files=[file_of(laps, "default"), file_of(laps, "thesis")])


def test_no_laps_or_a_scrap_of_one_get_a_clear_error(laps):
    with pytest.raises(GhostlapError, match="no laps"):
        train([])
    with pytest.raises(GhostlapError, match="at least a whole lap"):
        train([replace(laps[1], ticks=laps[1].ticks[:40])])


def test_progress_rises_to_the_end(laps):
    shares = []
    train(laps, QUICK, shares.append)
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] == 1


def test_the_search_ranks_every_lookahead_and_size_and_trains_the_best(laps):
    driver = train_best(laps[2:], QUICK, hidden_sizes=[(1,), (4,)])
    ranking = driver.training["search"]
    assert len({(each["lookahead"], each["hidden"]) for each in ranking}) == 2 * len(LOOKAHEADS)
    assert ranking == sorted(ranking, key=lambda each: each["error"])
    assert (driver.lookahead, driver.network.sizes) == (
        LOOKAHEADS[ranking[0]["lookahead"]],
        (20, 4, 2),
    )
