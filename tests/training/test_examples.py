import runpy
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
HOCKEY = runpy.run_path(str(EXAMPLES / "hockey.py"))
GAME = runpy.run_path(str(EXAMPLES / "five_in_a_row.py"))


@pytest.fixture(scope="module")
def player():
    return GAME["learn"](np.random.default_rng(0))


def test_a_defender_costs_0_1_2_4_or_8_by_its_ring():
    right = np.array([[0, 0]])
    costs = [HOCKEY["ring_cost"](np.array([[ring, ring // 2]]), right) for ring in range(6)]
    assert costs == [0, 1, 2, 4, 8, 8]


def test_coordinates_beat_the_other_four_hockey_encodings():
    scores = HOCKEY["compare"]((10, 10), 20, 60)
    assert len(scores) == 5
    assert min(scores, key=scores.get) == "coordinates"


def test_the_five_in_a_row_network_beats_a_random_player(player):
    random = np.random.default_rng(1)
    games = [GAME["play"](player, lambda b: random.choice(np.argwhere(b == 0))) for _ in range(100)]
    assert player.sizes == (32, 48, 16)
    assert sum(winner == GAME["NETWORK"] for winner, _ in games) >= 95


def test_a_person_is_asked_again_after_a_bad_move_and_is_blocked(player, monkeypatch, capsys):
    answers = iter(["z99", *(f"{letter}{row}" for row in (3, 17) for letter in "cdefghijk")])
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    winner, _ = GAME["play"](player, GAME["persons_move"])
    assert "Name an empty cell" in capsys.readouterr().out
    assert winner == GAME["NETWORK"]
