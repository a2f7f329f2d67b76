"""A sigmoid network with biases, and its forward pass."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .compiled import compiled, compiled_making_arrays
from .records import Floats

Sizes = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Scale:
    """Per column, the value that the network sees as 0, and how much more it sees as 1."""

    low: Floats
    span: Floats

    def normalise(self, values: Floats) -> Floats:
        return (values - self.low) / self.span

    def restore(self, values: Floats) -> Floats:
        return values * self.span + self.low


def weight_count(sizes: tuple[int, ...]) -> int:
    return sum((inputs + 1) * neurons for inputs, neurons in pairwise(sizes))


@dataclass(frozen=True, eq=False)
class Network:
    """`weights` runs layer by layer and neuron by neuron, each neuron's bias last."""

    sizes: tuple[int, ...]
    weights: Floats
    input_scale: Scale
    output_scale: Scale

    def __post_init__(self) -> None:
        # Compiled code trusts these shapes.
        if len(self.sizes) < 2 or min(self.sizes) < 1:
            raise ValueError("a network needs inputs and outputs")
        scales = (self.input_scale, self.output_scale)
        arrays = [self.weights, *(part for scale in scales for part in (scale.low, scale.span))]
        lengths = [weight_count(self.sizes), *[self.sizes[0]] * 2, *[self.sizes[-1]] * 2]
        if [array.shape for array in arrays] != [(length,) for length in lengths]:
            raise ValueError("the weights or scales do not fit the layers")
        if not (np.isfinite(np.concatenate(arrays)).all() and self.input_scale.span.all()):
            raise ValueError("the weights and scales must be finite")

    def predict(self, inputs: Floats) -> Floats:
        """A row of outputs for each row of inputs, both in their own units."""
        normalised = np.ascontiguousarray(self.input_scale.normalise(inputs))
        return self.output_scale.restore(forward(np.array(self.sizes), self.weights, normalised))


@compiled
def activate(sizes: Sizes, weights: Floats, inputs: Floats, activations: Floats) -> None:
    """Fill `activations` with the inputs and then every layer's outputs."""
    for index in range(sizes[0]):
        activations[index] = inputs[index]
    weight, first = 0, 0
    for layer in range(1, len(sizes)):
        count = sizes[layer - 1]
        for neuron in range(sizes[layer]):
            total = weights[weight + count]
            for index in range(count):
                total += weights[weight + index] * activations[first + index]
            activations[first + count + neuron] = 1.0 / (1.0 + math.exp(-total))
            weight += count + 1
        first += count


@compiled_making_arrays
def forward(sizes: Sizes, weights: Floats, inputs: Floats) -> Floats:
    outputs = np.empty((len(inputs), sizes[-1]))
    activations = np.empty(sizes.sum())
    for row in range(len(inputs)):
        activate(sizes, weights, inputs[row], activations)
        for output in range(sizes[-1]):
            outputs[row, output] = activations[len(activations) - sizes[-1] + output]
    return outputs
