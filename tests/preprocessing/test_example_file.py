import numpy as np
import pytest
from example_sets import examples_of
from pyarrow import csv

from ghostlap.driver.errors import GhostlapError
from ghostlap.driver.lookahead import LOOKAHEADS
from ghostlap.preprocessing.example_file import load_examples, save_examples
from ghostlap.preprocessing.steps import Steps, preprocess


def write(path, lookahead="there-and-back"):
    inputs = np.random.default_rng(0).normal(size=(7, 20))
    examples = examples_of(inputs, lookahead=LOOKAHEADS[lookahead])
    prepared = preprocess(examples, Steps(mirror=True, normalisation="published"))
    save_examples(prepared, path)
    return prepared.examples


@pytest.mark.parametrize("lookahead", LOOKAHEADS)
def test_examples_come_back_from_their_file_exactly(tmp_path, lookahead):
    saved = write(tmp_path / "a.csv", lookahead)
    loaded, normalisation = load_examples(tmp_path / "a.csv")
    assert (loaded.lookahead, normalisation) == (saved.lookahead, "published")
    assert all(map(np.array_equal, loaded.columns(), saved.columns()))


def test_other_tools_find_the_normalised_values_too(tmp_path):
    saved = write(tmp_path / "a.csv")
    column = csv.read_csv(tmp_path / "a.csv")["normalised_speed_mps"]
    assert column.to_pylist() == pytest.approx(saved.outputs[:, 0] / 83)


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda text: "", "empty or damaged"),
        (lambda text: text.splitlines()[0] + "\n", "empty or damaged"),
        (lambda text: text[:-100], "empty or damaged"),
        (lambda text: "speedX,trackPos\n1,2\n", "ghostlap import"),
        (lambda text: text.replace(",5,10,", ",5,nan,"), "missing a number"),
        (lambda text: text.replace('examples",1', 'examples",2'), "upgrade"),
    ],
)
def test_a_spoilt_file_gets_a_clear_error(tmp_path, spoil, complaint):
    write(path := tmp_path / "a.csv")
    path.write_text(spoil(path.read_text()))
    with pytest.raises(GhostlapError, match=complaint):
        load_examples(path)
