"""What an optimiser minimises: a network's weighted squared error, plus weight decay."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..driver.network import Sizes, forward
from ..driver.records import Floats
from ..preprocessing.examples import Rows
from .gradients import fill_jacobian, summed_gradient

_JACOBIAN_BLOCK = 200_000  # numbers at a time, few enough to stay in the processor's cache


class Misses(NamedTuple):
    """For each output of each example."""

    residuals: Floats  # output minus target, times the factor
    factors: Floats

    @property
    def error(self) -> float:
        """The root of the mean square."""
        return math.sqrt(np.vdot(self.residuals, self.residuals) / self.residuals.size)


@dataclass(frozen=True, eq=False)
class Problem:
    """Normalised examples, and what an error counts for when an output is too low or too high."""

    sizes: Sizes
    inputs: Floats
    targets: Floats
    under: Floats
    over: Floats
    weight_decay: float

    def take(self, rows: Rows) -> "Problem":
        names = ("inputs", "targets", "under", "over")
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    def errors(self, weights: Floats) -> Floats:
        return forward(self.sizes, weights, self.inputs) - self.targets

    def misses(self, weights: Floats) -> Misses:
        errors = self.errors(weights)
        factors = np.where(errors < 0, self.under, self.over)
        return Misses(errors * factors, factors)

    def cost(self, weights: Floats, misses: Misses) -> float:
        return misses.error**2 + self.weight_decay * float(weights @ weights)

    def gradient(self, weights: Floats, misses: Misses) -> Floats:
        """Of the cost."""
        slopes = misses.residuals * misses.factors / self.targets.size
        of_error = summed_gradient(self.sizes, weights, self.inputs, slopes)
        return 2 * (of_error + self.weight_decay * weights)

    def linearised(self, weights: Floats, misses: Misses) -> tuple[Floats, Floats]:
        """The cost's Gauss-Newton curvature, and its gradient."""
        count, outputs = len(weights), self.targets.shape[1]
        curvature, gradient = np.zeros((count, count)), np.zeros(count)
        rows = math.ceil(max(_JACOBIAN_BLOCK / count, count) / outputs)
        # Single precision doubles the speed, and only steers: the cost decides each step.
        room = np.empty((rows * outputs, count), np.float32)
        for start in range(0, len(self.inputs), rows):
            block = slice(start, start + rows)
            residuals = misses.residuals[block].ravel().astype(np.float32)
            jacobian = room[: len(residuals)]
            fill_jacobian(self.sizes, weights, self.inputs[block], misses.factors[block], jacobian)
            curvature += jacobian.T @ jacobian
            gradient += residuals @ jacobian
        return (
            2 * (curvature / self.targets.size + self.weight_decay * np.eye(count)),
            2 * (gradient / self.targets.size + self.weight_decay * weights),
        )
