"""Where should five indoor-hockey defenders stand? Five encodings compared, after Grah (2010).

python examples/hockey.py [--hidden 20 20] [--patterns 200]

Grah's patterns were not published, so these are synthetic. Five attackers stand at random in the
rows 3 to 12 of a 13 x 13 pitch, and one has the ball. Each defender marks one of them, on the line
to the goal: a fifth of the way there for the one with the ball, and half way for the others.
"""

import argparse

import numpy as np
from scipy.optimize import linear_sum_assignment

from ghostlap.driver.errors import GhostlapError
from ghostlap.training.fitting import FitOptions, Patterns, fit_runs

SIDE, PLAYERS = 13, 5
CELLS = SIDE * SIDE
GOAL = np.array([6, 0])
RING_COSTS = np.array([0, 1, 2, 4, 8])  # for a defender 0, 1, 2, 3, or 4 or more cells off
TEST_PATTERNS = 20


def places(cells):
    return np.stack([cells % SIDE, cells // SIDE], axis=-1)


def cells_of(points):
    return points[..., 0] + SIDE * points[..., 1]


def situations(count, random):
    """The attackers' cells in rising order, which has the ball, and the defenders' places."""
    field = np.arange(3 * SIDE, CELLS)
    cells = np.sort([random.choice(field, PLAYERS, replace=False) for _ in range(count)])
    ball = np.eye(PLAYERS, dtype=int)[random.integers(PLAYERS, size=count)]
    way = np.where(ball, 0.2, 0.5)[..., None]
    return cells, ball, np.rint(places(cells) * (1 - way) + GOAL * way).astype(int)


def board(cells, values):
    squares = np.zeros((len(cells), CELLS))
    np.put_along_axis(squares, cells, values, axis=1)
    return squares


def with_neighbours(cells, ball):
    around = np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
    near = np.clip(places(cells[ball == 1])[:, None] + around, 0, SIDE - 1)
    return np.hstack([cells[ball == 0].reshape(-1, PLAYERS - 1), cells_of(near)])


# A way to write the defenders' places as outputs, and to read them back.
AS_BOARD = (lambda at: board(cells_of(at), 1), lambda out: places(out.argsort()[:, -PLAYERS:]))
AS_CELLS = (cells_of, lambda out: places(np.rint(out).astype(int).clip(0, CELLS - 1)))
AS_PLACES = (lambda at: at.reshape(len(at), -1), lambda out: np.rint(out).reshape(len(out), -1, 2))
ENCODINGS = {
    "all 169 cells": (lambda cells, ball: board(cells, 1 + ball), *AS_BOARD),
    "five cell numbers": (lambda cells, ball: cells, *AS_CELLS),
    "with 169 added for the ball": (lambda cells, ball: cells + CELLS * ball, *AS_CELLS),
    "with the ball's neighbours": (with_neighbours, *AS_CELLS),
    "coordinates": (
        lambda cells, ball: np.dstack([places(cells), ball]).reshape(len(cells), -1),
        *AS_PLACES,
    ),
}


def ring_cost(chosen, right):
    """Defenders are alike, so each is paired with a right place in the way that costs least."""
    rings = np.abs(chosen[:, None] - right[None]).max(axis=-1).astype(int)
    costs = RING_COSTS[rings.clip(max=len(RING_COSTS) - 1)]
    return int(costs[linear_sum_assignment(costs)].sum())


def compare(hidden, count, iterations):
    """Each encoding's cost on the test patterns: the mean of the best three of ten runs."""
    random = np.random.default_rng(0)
    *asked, right = situations(TEST_PATTERNS, random)
    *taught, answers = situations(count, random)
    options = FitOptions(hidden, "l-bfgs", iterations, restarts=10, weight_decay=1e-5)
    scores = {}
    for name, (encode, write, read) in ENCODINGS.items():
        fits = fit_runs(Patterns(encode(*taught), write(answers)), options)
        costs = [sum(map(ring_cost, read(f.network.predict(encode(*asked))), right)) for f in fits]
        scores[name] = float(np.mean(sorted(costs)[:3]))
    return scores


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hidden", type=int, nargs="+", default=[10, 10])
    parser.add_argument("--patterns", type=int, default=20, help="to train on")
    parser.add_argument("--iterations", type=int, default=300)
    given = parser.parse_args()
    if given.patterns < 1:
        parser.error("give at least one pattern")
    try:
        results = compare(tuple(given.hidden), given.patterns, given.iterations)
    except GhostlapError as error:
        parser.error(str(error))
    print(f"Ring cost on {TEST_PATTERNS} synthetic test patterns; lower is better.")
    for encoding, score in results.items():
        print(f"{encoding:30}{score:6.0f}")
