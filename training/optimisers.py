"""Two ways to fit weights to normalised examples. Each changes them in place, step by step."""

from collections.abc import Iterator

import numpy as np

from ..driver.network import Sizes, forward
from ..driver.records import Floats
from .gradients import descend_epoch, output_jacobian

LEARNING_RATE = 0.5
# Small weights give a smoother Plan between examples and on other tracks, and a looser fit.
WEIGHT_DECAY = 2e-6
_ROWS_PER_BLOCK = 1024  # bounds the Jacobian's memory
_DAMPING_RANGE = (1e-9, 1e3)


def mean_squared_error(sizes: Sizes, weights: Floats, inputs: Floats, targets: Floats) -> float:
    return float(np.mean((forward(sizes, weights, inputs) - targets) ** 2))


def backpropagation(
    sizes: Sizes, weights: Floats, inputs: Floats, targets: Floats, random: np.random.Generator
) -> Iterator[None]:
    """A step is one pass over the examples, in a new order."""
    while True:
        descend_epoch(
            sizes, weights, inputs, targets, random.permutation(len(inputs)), LEARNING_RATE
        )
        yield


def levenberg_marquardt(
    sizes: Sizes, weights: Floats, inputs: Floats, targets: Floats
) -> Iterator[None]:
    """A step is one damped Gauss-Newton move. Ends when none lowers the error."""

    def cost(trial: Floats) -> float:
        decay = WEIGHT_DECAY * float(trial @ trial)
        return mean_squared_error(sizes, trial, inputs, targets) + decay

    identity = np.eye(len(weights))
    damping, lowest = 1e-2, cost(weights)
    while True:
        curvature, gradient = WEIGHT_DECAY * identity, WEIGHT_DECAY * weights
        errors = forward(sizes, weights, inputs) - targets
        for start in range(0, len(inputs), _ROWS_PER_BLOCK):
            block = slice(start, start + _ROWS_PER_BLOCK)
            jacobian = output_jacobian(sizes, weights, inputs[block])
            curvature += jacobian.T @ jacobian / errors.size
            gradient += errors[block].ravel() @ jacobian / errors.size
        while True:
            trial = weights - np.linalg.solve(curvature + damping * identity, gradient)
            if (trial_cost := cost(trial)) < lowest:
                break
            damping *= 4
            if damping > _DAMPING_RANGE[1]:
                return
        weights[:], lowest, damping = trial, trial_cost, max(damping / 3, _DAMPING_RANGE[0])
        yield
