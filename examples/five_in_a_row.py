"""A network learns five-in-a-row from a program, after Dudás and Ferenczi (1998).

python examples/five_in_a_row.py              play against it
python examples/five_in_a_row.py --games 100  let it play a random player

It sees the four cells in each of eight directions from an empty cell, and learns the 16 bits of
the score that `evaluate` gives that cell. Then it takes the cell that it scores highest.
"""

import argparse
from dataclasses import replace

import numpy as np

from ghostlap.preprocessing.duplicates import distinct_rows
from ghostlap.training.fitting import FitOptions, Patterns, fit_further, fit_network

SIDE, REACH = 20, 4
NETWORK, OPPONENT = 1, -1  # their stones; an empty cell, or one off the board, is 0
# In order round the compass, so that opposite directions are four apart.
DIRECTIONS = np.array([(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)])
STEPS = DIRECTIONS[:, None] * np.arange(1, REACH + 1)[:, None]
BIT_VALUES = 2.0 ** np.arange(15, -1, -1)
LETTERS = "abcdefghijklmnopqrst"


def views(board, cells):
    """For each cell: 8 directions by 4 distances."""
    seen = cells[:, None, None] + STEPS + REACH
    return np.pad(board, REACH)[seen[..., 0], seen[..., 1]]


def lines(view, player):
    """How long each of the four lines through a cell becomes if the player takes it."""
    runs = (view == player).cumprod(axis=2).sum(axis=2)
    return 1 + runs[:, :4] + runs[:, 4:]


def evaluate(view):
    """The bits, highest first: making a five, blocking one, then the same for shorter lines."""
    bits = [
        (lines(view, player) >= length).sum(axis=1) >= how_many
        for length in (5, 4, 3, 2)
        for player in (NETWORK, OPPONENT)
        for how_many in (2, 1)
    ]
    return np.column_stack(bits).astype(float)


def lessons(count, random):
    """Random views, each turned and reflected in all eight ways, without duplicates."""
    runs = random.choice(REACH + 1, (count, 8, 1), p=[0.66, 0.14, 0.09, 0.06, 0.05])
    owners = random.choice([NETWORK, OPPONENT], (count, 8, 1))
    scattered = random.choice([0, NETWORK, OPPONENT], (count, 8, REACH), p=[0.9, 0.05, 0.05])
    drawn = np.where(np.arange(REACH) < runs, owners, scattered)
    view = np.vstack([np.roll(x, 2 * n, axis=1) for x in (drawn, drawn[:, ::-1]) for n in range(4)])
    inputs, outputs = view.reshape(len(view), -1), evaluate(view)
    rows = distinct_rows(inputs, outputs)
    return Patterns(inputs[rows], outputs[rows])


def learn(random):
    patterns = lessons(500, random)
    options = FitOptions((48,), "backpropagation", iterations=20, tolerance=0.3)
    fit = fit_network(patterns, options)
    for tolerance in (0.2, 0.1):
        fit = fit_further(fit.network, patterns, replace(options, tolerance=tolerance))
    return fit.network


def networks_move(network, board):
    cells = np.argwhere(board == 0)
    bits = network.predict(views(board, cells).reshape(len(cells), -1))
    # Unrounded bits break ties, and then nearness to the centre does.
    scores = (bits > 0.5) @ BIT_VALUES + bits.clip(0, 1) @ BIT_VALUES / BIT_VALUES.sum()
    return cells[np.lexsort((-np.abs(cells - SIDE / 2).sum(axis=1), scores))[-1]]


def show(board):
    print("  ", *LETTERS)
    for number, row in enumerate(board, 1):
        print(f"{number:2}", *(".OX"[stone] for stone in row))


def persons_move(board):
    show(board)
    free = {f"{LETTERS[at[1]]}{at[0] + 1}": at for at in np.argwhere(board == 0)}
    while (answer := input("Your move as X: ").strip().lower()) not in free:
        print("Name an empty cell by its letter and number, such as k10.")
    return free[answer]


def play(network, opponents_move):
    """The winner, or 0 for a draw, and the board. The opponent begins."""
    board, player = np.zeros((SIDE, SIDE), int), OPPONENT
    while not board.all():
        cell = networks_move(network, board) if player == NETWORK else opponents_move(board)
        board[tuple(cell)] = player
        if lines(views(board, cell[None]), player).max() >= 5:
            return player, board
        player = -player
    return 0, board


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=0, help="against a random player")
    games, random = parser.parse_args().games, np.random.default_rng(0)
    network = learn(random)
    if games > 0:
        results = [
            play(network, lambda b: random.choice(np.argwhere(b == 0))) for _ in range(games)
        ]
        print(f"The network won {sum(who == NETWORK for who, _ in results)} of {games} games.")
        return
    winner, board = play(network, persons_move)
    show(board)
    print({NETWORK: "The network wins.", OPPONENT: "You win.", 0: "It is a draw."}[winner])


if __name__ == "__main__":
    try:
        main()
    except (EOFError, KeyboardInterrupt):
        print("\nGame abandoned.")
