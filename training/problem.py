"""What an optimiser minimises: a network's weighted squared error, plus weight decay.

All the examples go through a layer at once, a column each and in single precision, which is ten
times as fast as the driver's forward pass.
"""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..driver.network import Sizes
from ..driver.records import Floats
from ..preprocessing.examples import Rows

Columns = NDArray[np.float32]

_JACOBIAN_BLOCK = 400_000  # numbers at a time: more multiply faster, until they leave the cache


class Misses(NamedTuple):
    activations: list[Columns]  # the inputs, and then each layer's outputs
    factors: Columns
    residuals: Columns  # output minus target, times the factor
    error: float  # the root of their mean square


@dataclass(frozen=True, eq=False)
class Problem:
    """Normalised examples, and what an error counts for when an output is too low or too high."""

    sizes: Sizes
    inputs: Columns
    targets: Columns
    under: Columns
    over: Columns
    weight_decay: float

    @classmethod
    def from_rows(cls, sizes: tuple[int, ...], *tables: Floats, weight_decay: float) -> "Problem":
        """`tables` are the four arrays above, but with a row for each example."""
        inputs, targets, under, over = (np.ascontiguousarray(x.T, np.float32) for x in tables)
        return cls(np.array(sizes), inputs, targets, under, over, weight_decay)

    def __len__(self) -> int:
        return int(self.inputs.shape[1])

    def take(self, chosen: Rows) -> "Problem":
        names = ("inputs", "targets", "under", "over")
        return replace(self, **{name: getattr(self, name).take(chosen, axis=1) for name in names})

    def _layers(self, weights: Floats) -> list[Columns]:
        """For each layer, a row per neuron, with its bias last."""
        layers, rest = [], weights.astype(np.float32)
        for sources, neurons in pairwise(self.sizes.tolist()):
            layers.append(rest[: (sources + 1) * neurons].reshape(neurons, -1))
            rest = rest[layers[-1].size :]
        return layers

    def misses(self, weights: Floats) -> Misses:
        activations = [self.inputs]
        for layer in self._layers(weights / 2):  # the sigmoid of x is (1 + tanh(x / 2)) / 2
            swing = np.tanh(layer[:, :-1] @ activations[-1] + layer[:, -1:])
            activations.append(np.asarray((1 + swing) / 2, np.float32))
        errors = activations[-1] - self.targets
        factors = np.where(errors < 0, self.under, self.over)
        residuals = errors * factors
        return Misses(
            activations, factors, residuals, math.sqrt(np.mean(residuals**2, dtype=float))
        )

    def largest_miss(self, weights: Floats) -> float:
        return float(np.abs(self.misses(weights).activations[-1] - self.targets).max())

    def cost(self, weights: Floats, misses: Misses) -> float:
        return misses.error**2 + self.weight_decay * float(weights @ weights)

    def _deltas(self, weights: Floats, activations: list[Columns], pulls: Columns) -> list[Columns]:
        """Backpropagation: from derivatives by the outputs, those by each layer's sums."""
        deltas = [pulls * (activations[-1] * (1 - activations[-1]))]
        for layer, below in zip(self._layers(weights)[:0:-1], activations[-2:0:-1], strict=True):
            deltas.insert(0, layer[:, :-1].T @ deltas[0] * (below * (1 - below)))
        return deltas

    def gradient(self, weights: Floats, misses: Misses) -> Floats:
        """Of the cost."""
        deltas = self._deltas(weights, misses.activations, misses.residuals * misses.factors)
        parts = [
            np.column_stack([delta @ sources.T, delta.sum(axis=1)]).ravel()
            for delta, sources in zip(deltas, misses.activations[:-1], strict=True)
        ]
        of_error = np.concatenate(parts, dtype=float) / self.targets.size
        return np.asarray(2 * (of_error + self.weight_decay * weights))

    def jacobian(self, weights: Floats, misses: Misses, chosen: Rows) -> Columns:
        """Of the chosen examples' residuals: a row per weight, and columns output by output."""
        activations = [layer.take(chosen, axis=1) for layer in misses.activations]
        outputs = len(self.targets)
        pulls = np.eye(outputs, dtype=np.float32)[:, :, None] * misses.factors.take(chosen, axis=1)
        jacobian, start = np.empty((len(weights), outputs, len(chosen)), np.float32), 0
        deltas = self._deltas(weights, activations, pulls)
        for delta, sources in zip(deltas, activations[:-1], strict=True):
            by_neuron = delta.swapaxes(0, 1)
            end = start + len(by_neuron) * (len(sources) + 1)
            rows = jacobian[start:end].reshape(len(by_neuron), -1, outputs, len(chosen))
            np.multiply(by_neuron[:, None], sources[:, None], out=rows[:, :-1])
            rows[:, -1], start = by_neuron, end
        return jacobian.reshape(len(weights), -1)

    def curvature(self, weights: Floats, misses: Misses, chosen: Rows) -> Floats:
        """The cost's Gauss-Newton curvature, estimated from the chosen examples."""
        residuals = len(chosen) * len(self.targets)
        blocks = min(len(chosen), math.ceil(residuals * len(weights) / _JACOBIAN_BLOCK))
        total = np.zeros((len(weights), len(weights)))
        for block in np.array_split(chosen, blocks):
            jacobian = self.jacobian(weights, misses, block)
            total += jacobian @ jacobian.T
        return 2 * (total / residuals + self.weight_decay * np.eye(len(weights)))
