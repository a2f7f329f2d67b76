"""Three ways to fit weights.

Each changes the weights in place, and after each step tells `go_on` the training error. It ends
when that answers False, or when it can do no better.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.optimize import minimize

from ..driver.records import Floats
from .gradients import descend_epoch
from .problem import Problem

GoOn = Callable[[float], bool]

LEARNING_RATE = 0.5  # higher learns sooner, and settles less well
_FIRST_DAMPING = 1e-2
_DAMPING_RANGE = (1e-9, 1e3)
# Early steps are rough, and a sample steers them as well as all the examples do. A smaller first
# sample is quicker, but its noise gets fitted.
_FEWEST_PER_WEIGHT = 5
_SAMPLE_GROWTH = 4
# The curvature costs most and only steers, so it is taken from a part. Less needs more steps.
_CURVATURE_SHARE = 0.25
# A sample is used up when this many steps have lowered its cost by less than a share of it.
# Larger shares finish sooner, at a higher error.
_STALL_STEPS = 4
_SAMPLE_STALL, _FINAL_STALL = 0.15, 0.001


def backpropagation(
    problem: Problem, weights: Floats, random: np.random.Generator, go_on: GoOn
) -> None:
    """A step is one pass over the examples, in a new order. All errors count alike."""
    inputs, targets = (np.ascontiguousarray(x.T, float) for x in (problem.inputs, problem.targets))
    while True:
        order = random.permutation(len(inputs))
        descend_epoch(problem.sizes, weights, inputs, targets, order, LEARNING_RATE)
        if not go_on(problem.misses(weights).error):
            return


def l_bfgs(problem: Problem, weights: Floats, random: np.random.Generator, go_on: GoOn) -> None:
    """A step is one quasi-Newton move, whose time grows only in proportion to the weights."""
    error = 0.0

    def cost_and_gradient(trial: Floats) -> tuple[float, Floats]:
        nonlocal error
        misses = problem.misses(trial)
        error = misses.error
        return problem.cost(trial, misses), problem.gradient(trial, misses)

    def after_step(intermediate_result: Any) -> None:
        weights[:] = intermediate_result.x
        if not go_on(error):
            raise StopIteration

    limits = {"maxiter": 10**9, "maxfun": 10**9, "gtol": 0, "ftol": 1e-9}
    start = weights.copy()
    minimize(
        cost_and_gradient, start, jac=True, method="L-BFGS-B", callback=after_step, options=limits
    )


def _growing_samples(
    problem: Problem, fewest: int, random: np.random.Generator
) -> Iterator[tuple[Problem, float]]:
    """Ever larger samples and then the whole, each with the gain at which it is used up."""
    order = random.permutation(len(problem))
    count = fewest
    while 2 * count <= len(order):
        yield problem.take(order[:count]), _SAMPLE_STALL
        count *= _SAMPLE_GROWTH
    yield problem, _FINAL_STALL


def levenberg_marquardt(
    problem: Problem, weights: Floats, random: np.random.Generator, go_on: GoOn
) -> None:
    """A step is one damped Gauss-Newton move. The training error is that of its sample."""
    identity, damping = np.eye(len(weights)), _FIRST_DAMPING
    fewest = _FEWEST_PER_WEIGHT * len(weights)
    for sample, stall in _growing_samples(problem, fewest, random):
        misses, damping = sample.misses(weights), min(damping, _FIRST_DAMPING)
        costs = [sample.cost(weights, misses)]
        while len(costs) <= _STALL_STEPS or costs[-1] < (1 - stall) * costs[-1 - _STALL_STEPS]:
            rough = min(len(sample), max(fewest, round(_CURVATURE_SHARE * len(sample))))
            curvature = sample.curvature(weights, misses, random.choice(len(sample), rough, False))
            gradient = sample.gradient(weights, misses)
            while damping <= _DAMPING_RANGE[1]:
                _, move, failed = dposv(curvature + damping * identity, gradient)
                trial = weights - move
                misses = sample.misses(trial)
                if not failed and (cost := sample.cost(trial, misses)) < costs[-1]:
                    break
                damping *= 4
            else:
                break
            weights[:], damping = trial, max(damping / 3, _DAMPING_RANGE[0])
            costs.append(cost)
            if not go_on(misses.error):
                return


OPTIMISERS = {
    "levenberg-marquardt": levenberg_marquardt,
    "l-bfgs": l_bfgs,
    "backpropagation": backpropagation,
}
