"""How soon the default trainer reaches the final error of scikit-learn's, on one core.

pip install scikit-learn
python benchmarks/training.py [EXAMPLES...]

Both get the same standardised examples, and fit 8 logistic neurons to the plain squared error.
scikit-learn's figure is that of the better of L-BFGS and Adam, with up to 500 iterations. With
500,000 examples it alone takes minutes.
"""

import sys
import time
import warnings
from dataclasses import replace

import numpy as np
from sklearn.neural_network import MLPRegressor
from synthetic import noisy_laps
from threadpoolctl import threadpool_limits

from ghostlap.preprocessing.normalisation import standardised
from ghostlap.training.fitting import FitOptions, Patterns, fit_network


def patterns(count: int) -> Patterns:
    examples = noisy_laps(count)
    inputs, outputs = (standardised(x).normalise(x) for x in (examples.inputs, examples.outputs))
    return Patterns(inputs, outputs, np.ones(2), np.ones(2))


def error_of(model, given: Patterns) -> float:
    return float(np.mean((model.predict(given.inputs) - given.outputs) ** 2))


def theirs(given: Patterns, solver: str, seed: int) -> tuple[float, float, str]:
    model = MLPRegressor(
        hidden_layer_sizes=(8,), activation="logistic", solver=solver, max_iter=500
    ).set_params(random_state=seed)
    started_s = time.process_time()
    model.fit(given.inputs, given.outputs)
    return error_of(model, given), time.process_time() - started_s, solver


def ours(given: Patterns, wanted: float, seed: int) -> tuple[float, float, int]:
    """A whole call, from scratch, with as many steps as a first run shows to be enough."""
    options = FitOptions(seed=seed)
    errors = np.square(fit_network(given, options, held_out=given).held_out_history)
    steps = 1 + int(np.argmax(errors <= max(wanted, errors.min())))
    started_s = time.process_time()
    fit = fit_network(given, replace(options, iterations=steps))
    taken_s = time.process_time() - started_s
    return error_of(fit.network, given), taken_s, steps


def measure(count: int, seed: int) -> None:
    given = patterns(count)
    wanted, their_s, solver = min(theirs(given, solver, seed) for solver in ("lbfgs", "adam"))
    error, our_s, steps = ours(given, wanted, seed)
    verdict = f"{their_s / our_s:.1f} times sooner" if error <= wanted else "not reached"
    print(
        f"{count:,} examples, seed {seed}: {solver} {wanted:.4f} in {their_s:.2f} s; "
        f"ghostlap {error:.4f} in {our_s:.3f} s ({steps} steps): {verdict}",
        flush=True,
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn warns when it uses all its iterations
    with threadpool_limits(1):
        fit_network(patterns(100), FitOptions(iterations=1))  # compiles
        for size in map(int, sys.argv[1:] or [5_000, 500_000]):
            for each_seed in range(5 if size <= 10_000 else 1):
                measure(size, each_seed)
