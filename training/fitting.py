"""The trainer: it fits a sigmoid network to any inputs and outputs, and knows nothing of cars."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from ..driver.errors import GhostlapError
from ..driver.network import Network, Scale, weight_count
from ..driver.records import Floats
from ..preprocessing.normalisation import scales_for
from .optimisers import OPTIMISERS
from .problem import Problem

Progress = Callable[[float], None]

MOST_HIDDEN = 4096  # in a layer; two such layers have 17 million weights
MOST_RESTARTS = 1000
# A Levenberg-Marquardt step's time grows as the square of the weights; beyond this L-BFGS wins.
_MOST_WEIGHTS_FOR_CURVATURE = 800
_STARTING_WEIGHT = 0.1
_LARGEST_VALUE = 1e15  # its square must be finite in single precision


def no_progress(share: float) -> None:
    """For callers that show none."""


@dataclass(frozen=True, eq=False)
class Patterns:
    """A row of inputs and a row of outputs for each pattern, in their own units.

    An output's error is multiplied by `under` if it is too low, and by `over` if it is too high.
    They broadcast to the outputs' shape. Without them, errors are shares of the output's scale.
    """

    inputs: Floats
    outputs: Floats
    under: Floats | None = None
    over: Floats | None = None

    def __post_init__(self) -> None:
        inputs, outputs = self.inputs, self.outputs
        if not (inputs.ndim == outputs.ndim == 2 and len(inputs) == len(outputs)):
            raise GhostlapError("the patterns do not pair up; give two tables with as many rows")
        if not (inputs.size and outputs.size):
            raise GhostlapError("there are no patterns to learn from; give at least one")
        for values in (inputs, outputs, self.under, self.over):
            if values is not None and not max(-values.min(), values.max()) <= _LARGEST_VALUE:
                raise GhostlapError("some patterns are not finite, or are huge; remove those rows")


@dataclass(frozen=True)
class FitOptions:
    hidden: tuple[int, ...] = (8,)  # the neurons in each of one or two layers
    method: str = "fastest"  # for the network's size; or a name in OPTIMISERS
    iterations: int = 100  # at most; 0 leaves the network untrained
    restarts: int = 1  # runs from other starting weights, of which the best fit is kept
    patience: int = 0  # stop after this many steps with no better held-out error; 0 is never
    tolerance: float = 0.0  # stop once every normalised output is this near its target
    weight_decay: float = 2e-6  # more is smoother between and beyond the patterns, and fits worse
    seed: int = 0

    def __post_init__(self) -> None:
        if not (1 <= len(self.hidden) <= 2 and all(1 <= n <= MOST_HIDDEN for n in self.hidden)):
            raise GhostlapError(
                f"cannot have {','.join(map(str, self.hidden)) or 'no'} hidden neurons; "
                f"choose one or two layers of 1 to {MOST_HIDDEN}"
            )
        if self.method not in (methods := ("fastest", *OPTIMISERS)):
            raise GhostlapError(
                f"there is no method {self.method!r}; choose from {', '.join(methods)}"
            )
        if min(self.seed, self.iterations, self.patience) < 0:
            raise GhostlapError(
                "the seed, the iterations and the patience cannot be negative; give 0 or more"
            )
        if not 1 <= self.restarts <= MOST_RESTARTS:
            raise GhostlapError(f"cannot make {self.restarts} runs; choose 1 to {MOST_RESTARTS}")
        for name, share in (("tolerance", self.tolerance), ("weight decay", self.weight_decay)):
            if not 0 <= share < 1:
                raise GhostlapError(f"the {name} cannot be {share}; give 0 or more, below 1")


@dataclass(frozen=True, eq=False)
class Fit:
    """Errors are roots of mean squares, counted as `Patterns` says."""

    network: Network
    error: float
    held_out_error: float | None
    history: list[float]  # the training error after each step
    held_out_history: list[float]
    stopped_by: str  # "iterations", "convergence", "patience" or "tolerance"


@functools.cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _problem(network: Network, patterns: Patterns, weight_decay: float) -> Problem:
    if (patterns.inputs.shape[1], patterns.outputs.shape[1]) != (
        network.sizes[0],
        network.sizes[-1],
    ):
        raise GhostlapError("the patterns do not fit the network; give them all the same columns")
    span = network.output_scale.span
    under, over = (
        np.broadcast_to(1.0 if factor is None else factor * span, patterns.outputs.shape)
        for factor in (patterns.under, patterns.over)
    )
    inputs = network.input_scale.normalise(patterns.inputs)
    targets = network.output_scale.normalise(patterns.outputs)
    return Problem.from_rows(network.sizes, inputs, targets, under, over, weight_decay=weight_decay)


def _run(
    network: Network,
    problem: Problem,
    held_out: Problem | None,
    options: FitOptions,
    random: np.random.Generator,
    progress: Progress = no_progress,
) -> Fit:
    weights, best_weights = network.weights.copy(), network.weights.copy()
    history: list[float] = []
    held_out_history: list[float] = []
    best_step, stopped_by = 0, "convergence" if options.iterations else "iterations"

    def go_on(error: float) -> bool:
        nonlocal best_step, stopped_by
        step = len(history)
        history.append(error)
        progress(len(history) / options.iterations)
        if held_out is not None:
            held_out_history.append(held_out.misses(weights).error)
        if options.tolerance and problem.largest_miss(weights) <= options.tolerance:
            stopped_by, best_weights[:] = "tolerance", weights
            return False
        watching = held_out is not None and options.patience
        if not watching or held_out_history[step] <= held_out_history[best_step]:
            best_step, best_weights[:] = step, weights
        elif step - best_step >= options.patience:
            stopped_by = "patience"
        if len(history) == options.iterations:
            stopped_by = "iterations"
        return stopped_by == "convergence"

    small = len(weights) <= _MOST_WEIGHTS_FOR_CURVATURE
    optimise = (
        OPTIMISERS.get(options.method) or OPTIMISERS["levenberg-marquardt" if small else "l-bfgs"]
    )
    # Threads would make the sums, and so the network, depend on the number of cores.
    with _thread_pools().limit(limits=1):
        if options.iterations:
            optimise(problem, weights, random, go_on)
        return Fit(
            replace(network, weights=best_weights),
            problem.misses(best_weights).error,
            None if held_out is None else held_out.misses(best_weights).error,
            history,
            held_out_history,
            stopped_by,
        )


def fit_runs(
    patterns: Patterns,
    options: FitOptions,
    *,
    held_out: Patterns | None = None,
    scales: tuple[Scale, Scale] | None = None,
    progress: Progress = no_progress,
) -> list[Fit]:
    """Each of the restarts, made on all cores. See `fit_network`."""
    sizes = (patterns.inputs.shape[1], *options.hidden, patterns.outputs.shape[1])
    scales = scales or scales_for(patterns.inputs, patterns.outputs, "standardised")
    randoms = np.random.default_rng(options.seed).spawn(options.restarts)
    limit, count = _STARTING_WEIGHT, weight_count(sizes)
    starts = [Network(sizes, random.uniform(-limit, limit, count), *scales) for random in randoms]
    problem = _problem(starts[0], patterns, options.weight_decay)
    unseen = None if held_out is None else _problem(starts[0], held_out, 0.0)
    if options.restarts == 1:
        return [_run(starts[0], problem, unseen, options, randoms[0], progress)]
    runs = (
        delayed(_run)(start, problem, unseen, options, random)
        for start, random in zip(starts, randoms, strict=True)
    )
    fits: list[Fit] = []
    # The work releases the GIL, and threads need no start-up. They share one limit, so it is set
    # here as well: the first to finish would lift it for the others.
    with _thread_pools().limit(limits=1):
        for fit in Parallel(-1, prefer="threads", return_as="generator")(runs):
            fits.append(fit)
            progress(len(fits) / options.restarts)
    return fits


def fit_network(
    patterns: Patterns,
    options: FitOptions,
    *,
    held_out: Patterns | None = None,
    scales: tuple[Scale, Scale] | None = None,
    progress: Progress = no_progress,
) -> Fit:
    """Train a new network; the same patterns and options give the same one, on any cores.

    `held_out` patterns are scored after each step. With patience, the weights kept are those that
    scored best. Without `scales`, inputs are standardised and outputs fill most of (0, 1).
    """
    fits = fit_runs(patterns, options, held_out=held_out, scales=scales, progress=progress)
    return min(fits, key=lambda fit: fit.error)


def fit_further(
    network: Network, patterns: Patterns, options: FitOptions, progress: Progress = no_progress
) -> Fit:
    """Go on training a copy of a network, with its own layers and scales, in one run."""
    problem = _problem(network, patterns, options.weight_decay)
    return _run(network, problem, None, options, np.random.default_rng(options.seed), progress)
