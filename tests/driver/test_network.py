import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from ghostlap.driver.network import Network, Scale, weight_count


def scale(count, low=0.0, span=1.0):
    return Scale(np.full(count, low), np.full(count, span))


def test_the_default_shape_has_186_weights():
    assert weight_count((20, 8, 2)) == 186


def test_one_neuron_gives_the_sigmoid_of_its_scaled_input_in_the_outputs_units():
    network = Network((1, 1), np.array([2.0, -1.0]), scale(1, 10, 5), scale(1, 100, 50))
    assert network.predict(np.array([[15.0]]))[0] == pytest.approx([100 + 50 / (1 + math.exp(-1))])


@given(st.lists(st.integers(1, 6), min_size=2, max_size=4), st.integers(0, 99))
def test_the_forward_pass_equals_plain_matrix_algebra(sizes, seed):
    random = np.random.default_rng(seed)
    layers = [random.normal(size=(neurons, inputs + 1)) for inputs, neurons in pairwise(sizes)]
    inputs = expected = random.normal(size=(5, sizes[0]))
    for layer in layers:
        expected = expit(expected @ layer[:, :-1].T + layer[:, -1])
    weights = np.concatenate([layer.ravel() for layer in layers])
    network = Network(tuple(sizes), weights, scale(sizes[0]), scale(sizes[-1]))
    assert network.predict(inputs) == pytest.approx(expected)


@pytest.mark.parametrize("weights", [[1.0], [1.0, math.nan]])
def test_weights_that_are_too_few_or_not_finite_are_refused(weights):
    with pytest.raises(ValueError, match="weights"):
        Network((1, 1), np.array(weights), scale(1), scale(1))
