import math
from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config
from scipy.optimize import approx_fprime

from ghostlap.driver.errors import GhostlapError
from ghostlap.driver.network import forward, weight_count
from ghostlap.training.fitting import FitOptions, Patterns, fit_further, fit_network, fit_runs
from ghostlap.training.gradients import descend_epoch
from ghostlap.training.optimisers import OPTIMISERS
from ghostlap.training.problem import Problem

SHAPES = [(3, 4, 2), (5, 3, 4, 3), (1, 1, 1)]


def wave(count, noise=0.0, seed=0):
    random = np.random.default_rng(seed)
    inputs = random.uniform(-2, 2, (count, 2))
    return Patterns(
        inputs, np.sin(inputs[:, :1]) + inputs[:, 1:] / 2 + noise * random.normal(size=(count, 1))
    )


def drawn(sizes, count):
    random = np.random.default_rng(1)
    tables = [random.normal(size=(count, sizes[0])), *random.random((3, count, sizes[-1]))]
    return random.normal(size=weight_count(sizes)), *tables


@pytest.mark.parametrize("sizes", SHAPES)
def test_gradient_jacobian_and_curvature_agree_with_finite_differences(sizes):
    weights, inputs, targets, under, over = drawn(sizes, 9)
    problem = Problem.from_rows(sizes, inputs, targets, under, over, weight_decay=0.01)

    def residuals(trial):
        errors = forward(np.array(sizes), trial, inputs) - targets
        return (errors * np.where(errors < 0, under, over)).T.ravel()

    def cost(trial):
        return np.mean(residuals(trial) ** 2) + 0.01 * trial @ trial

    misses, everyone = problem.misses(weights), np.arange(9)
    jacobian = approx_fprime(weights, residuals).T
    curvature = 2 * (jacobian @ jacobian.T / targets.size + 0.01 * np.eye(len(weights)))
    assert problem.cost(weights, misses) == pytest.approx(cost(weights))
    assert np.allclose(problem.gradient(weights, misses), approx_fprime(weights, cost), atol=1e-6)
    assert np.allclose(problem.jacobian(weights, misses, everyone), jacobian, atol=1e-6)
    assert np.allclose(problem.curvature(weights, misses, everyone), curvature, atol=1e-6)


@pytest.mark.parametrize("sizes", SHAPES)
def test_a_step_of_plain_backpropagation_agrees_with_finite_differences(sizes):
    weights, inputs, targets, _, _ = drawn(sizes, 1)
    slope = approx_fprime(
        weights, lambda trial: ((forward(np.array(sizes), trial, inputs) - targets) ** 2).sum() / 2
    )
    moved = weights.copy()
    descend_epoch(np.array(sizes), moved, inputs, targets, np.arange(1), 0.5)
    assert np.allclose(moved, weights - 0.5 * slope, atol=1e-6)


@pytest.mark.parametrize("hidden", [(6,), (5, 4)])
@pytest.mark.parametrize("method", OPTIMISERS)
def test_every_method_learns_a_smooth_function(method, hidden):
    fit = fit_network(
        wave(400), FitOptions(hidden, method, iterations=300), held_out=wave(50, seed=1)
    )
    assert fit.network.sizes == (2, *hidden, 1)
    assert fit.held_out_error < 0.03 < fit.held_out_history[0]
    assert len(fit.history) == len(fit.held_out_history) <= 300


def test_the_best_restart_is_kept_and_is_the_same_on_any_number_of_cores():
    options = FitOptions(iterations=10, restarts=4)
    with parallel_config("sequential"):
        runs = fit_runs(wave(2000), options)
    best = min(runs, key=lambda fit: fit.error)
    assert len({fit.error for fit in runs}) == 4
    assert np.array_equal(fit_network(wave(2000), options).network.weights, best.network.weights)


def test_early_stopping_keeps_the_weights_that_scored_best():
    options = FitOptions((20,), iterations=500, patience=5, weight_decay=0)
    fit = fit_network(wave(30, noise=0.4), options, held_out=wave(200, seed=1))
    assert fit.stopped_by == "patience"
    assert fit.held_out_error == min(fit.held_out_history) == fit.held_out_history[-6]


def test_training_stops_within_a_tolerance_that_can_be_tightened():
    patterns, options = wave(100), FitOptions(tolerance=0.3, weight_decay=0)
    loose = fit_network(patterns, options)
    tight = fit_further(loose.network, patterns, replace(options, tolerance=0.02))
    for fit, least, most in ((loose, 0.02, 0.3), (tight, 0, 0.02)):
        misses = fit.network.predict(patterns.inputs) - patterns.outputs
        assert fit.stopped_by == "tolerance"
        assert least < np.abs(misses / fit.network.output_scale.span).max() <= most


def test_where_too_low_costs_more_the_network_aims_higher():
    either = Patterns(np.zeros((2, 1)), np.array([[0.0], [1.0]]), np.array(2.0), np.array(1.0))
    guess = fit_network(either, FitOptions()).network.predict(np.zeros((1, 1)))
    assert guess.item() == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("method", OPTIMISERS)
def test_a_constant_input_or_output_trains_normally(method):
    plain, seven = wave(300), np.full((300, 1), 7.0)
    patterns = Patterns(np.hstack([plain.inputs, seven]), np.hstack([plain.outputs, seven]))
    network = fit_network(patterns, FitOptions(method=method, iterations=200)).network
    misses = np.abs(network.predict(patterns.inputs) - patterns.outputs).mean(axis=0)
    assert (misses < [0.1, 0.01]).all()


@pytest.mark.parametrize(
    ("inputs", "complaint"),
    [(np.empty((2, 0)), "no patterns"), ([[0], [math.nan]], "not finite"), ([[0]], "pair up")],
)
def test_patterns_that_cannot_be_learnt_are_refused(inputs, complaint):
    with pytest.raises(GhostlapError, match=complaint):
        Patterns(np.array(inputs), np.zeros((2, 1)))


@pytest.mark.parametrize(
    "setting",
    [
        *({"hidden": hidden} for hidden in [(), (0,), (2, 2, 2)]),
        *({"iterations": -1}, {"restarts": 0}, {"tolerance": math.nan}, {"method": "guessing"}),
    ],
)
def test_settings_out_of_range_are_refused_with_a_remedy(setting):
    with pytest.raises(GhostlapError, match=r"; (give|choose)"):
        FitOptions(**setting)
