"""Plain backpropagation, one example at a time."""

import numpy as np

from ..driver.compiled import compiled, compiled_making_arrays
from ..driver.network import Sizes, activate
from ..driver.records import Floats


@compiled
def backpropagate(
    sizes: Sizes, weights: Floats, activations: Floats, pulls: Floats, gradient: Floats
) -> None:
    """Fill `gradient` for a quantity whose derivatives by the outputs are at the end of `pulls`.

    `activations` is from `activate`. `pulls` has the same length; its start is scratch space.
    """
    weight, first = len(weights), len(activations)
    for layer in range(len(sizes) - 1, 0, -1):
        count = sizes[layer - 1]
        first -= sizes[layer]
        below = first - count
        for index in range(count):
            pulls[below + index] = 0.0
        for neuron in range(sizes[layer] - 1, -1, -1):
            weight -= count + 1
            output = activations[first + neuron]
            delta = pulls[first + neuron] * output * (1.0 - output)
            gradient[weight + count] = delta
            # Slices, unlike sums of indices, let the compiler use vector instructions.
            own, sources = gradient[weight : weight + count], activations[below:first]
            for index in range(count):
                own[index] = delta * sources[index]
            if layer > 1:
                for index in range(count):
                    pulls[below + index] += delta * weights[weight + index]


@compiled_making_arrays
def descend_epoch(
    sizes: Sizes, weights: Floats, inputs: Floats, targets: Floats, order: Sizes, rate: float
) -> None:
    """Plain backpropagation of the squared error, one example at a time."""
    activations, pulls = np.empty(sizes.sum()), np.empty(sizes.sum())
    gradient = np.empty(len(weights))
    first_output = len(activations) - sizes[-1]
    for row in order:
        activate(sizes, weights, inputs[row], activations)
        for output in range(sizes[-1]):
            pulls[first_output + output] = activations[first_output + output] - targets[row, output]
        backpropagate(sizes, weights, activations, pulls, gradient)
        for index in range(len(weights)):
            weights[index] -= rate * gradient[index]
