"""ARAVQ, the adaptive resource-allocating vector quantiser (Ahlén, 2004, after Linåker, 2003)."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..driver.compiled import compiled, compiled_making_arrays
from ..driver.errors import GhostlapError
from ..driver.records import Floats
from .examples import Examples, Rows
from .neighbours import squared_distance

NO_WINNER = -1


@dataclass(frozen=True)
class Aravq:
    """The defaults suit lookahead angles."""

    window: int = 3  # n: more inputs in the mean ignore more noise, and blur the changes
    alpha: float = 0.03  # how far the winner moves towards the mean
    epsilon: float = 0.4  # the most that a window may scatter and still give a prototype
    delta: float = 0.1  # how much better than the old ones a new prototype must fit

    def __post_init__(self) -> None:
        if not (
            self.window >= 1
            and 0 <= self.alpha <= 1
            and 0 < self.epsilon < math.inf
            and 0 < self.delta < math.inf
        ):
            raise GhostlapError(
                "ARAVQ's settings are out of range; give a window of 1 or more, "
                "alpha from 0 to 1, and epsilon and delta above 0"
            )


class Quantised(NamedTuple):
    prototypes: Floats
    winners: Rows  # for each input; NO_WINNER until there is a prototype

    @property
    def events(self) -> Rows:
        """The inputs at which the winner changes."""
        return np.flatnonzero(np.diff(self.winners, prepend=NO_WINNER))


@compiled
def _distance(one: Floats, other: Floats) -> float:
    return math.sqrt(squared_distance(one, other, math.inf))


@compiled
def _nearest(by_axis: Floats, point: Floats, squares: Floats) -> int:
    """Fill `squares` with each prototype's squared distance, and give the nearest one."""
    squares[:] = 0.0
    for axis in range(len(point)):
        # With a row for each axis, this loop uses vector instructions.
        values, value = by_axis[axis], point[axis]
        for index in range(len(squares)):
            squares[index] += (values[index] - value) ** 2
    best, least = 0, math.inf
    for index in range(len(squares)):
        if squares[index] < least:
            best, least = index, squares[index]
    return best


@compiled
def _misfit(by_axis: Floats, recent: Floats, mean: Floats, squares: Floats, winner: int) -> float:
    """d(P, X). `squares` are from the mean, and rule out most prototypes without a look."""
    total = 0.0
    for point in recent:
        least, aside = _distance(by_axis[:, winner], point), _distance(mean, point)
        reach = (least + aside) ** 2
        for index in range(len(squares)):
            if squares[index] < reach:
                least = min(least, _distance(by_axis[:, index], point))
                reach = (least + aside) ** 2
        total += least
    return total / len(recent)


@compiled_making_arrays
def _quantise(
    inputs: Floats, window: int, alpha: float, epsilon: float, delta: float
) -> tuple[Floats, Rows]:
    by_axis, count = np.empty((inputs.shape[1], len(inputs))), 0  # only a part is ever touched
    winners, winner = np.full(len(inputs), NO_WINNER), NO_WINNER
    mean, room = np.empty(inputs.shape[1]), np.empty(len(inputs))
    for row in range(window - 1, len(inputs)):
        recent, squares = inputs[row + 1 - window : row + 1], room[:count]
        for axis in range(len(mean)):
            mean[axis] = recent[:, axis].sum() / window
        scatter, distance = 0.0, math.inf
        for point in recent:
            scatter += _distance(mean, point) / window
        if count:
            winner = _nearest(by_axis, mean, squares)
            distance = math.sqrt(squares[winner])
        # A winner within delta of the mean fits the window within delta of how the mean does.
        if (
            scatter <= epsilon
            and distance >= delta
            and (count == 0 or scatter <= _misfit(by_axis, recent, mean, squares, winner) - delta)
        ):
            winner, count = count, count + 1
            for axis in range(len(mean)):
                by_axis[axis, winner] = mean[axis]
        elif distance < epsilon / 2:
            for axis in range(len(mean)):
                by_axis[axis, winner] += alpha * (mean[axis] - by_axis[axis, winner])
        winners[row] = winner
    return by_axis[:, :count].T.copy(), winners


def quantise(inputs: Floats, settings: Aravq) -> Quantised:
    """Run ARAVQ over a stream, with a row for each input."""
    rates = map(float, (settings.alpha, settings.epsilon, settings.delta))
    window = min(settings.window, len(inputs) + 1)
    return Quantised(*_quantise(np.ascontiguousarray(inputs, float), window, *rates))


def at_events(examples: Examples, settings: Aravq) -> Examples:
    """Only the examples at which the winner changes."""
    return examples.take(quantise(examples.inputs, settings).events)


def as_prototypes(examples: Examples, settings: Aravq) -> Examples:
    """An example for each prototype, with the mean outputs of the windows that it won."""
    prototypes, winners = quantise(examples.inputs, settings)
    ends = np.flatnonzero(winners != NO_WINNER)
    middles = ends - (settings.window - 1) // 2
    _, firsts, wins = np.unique(winners[ends], return_index=True, return_counts=True)
    totals = np.zeros((len(prototypes), examples.outputs.shape[1]))
    np.add.at(totals, winners[ends], examples.outputs[middles])
    founders = examples.take(middles[firsts])
    return replace(founders, inputs=prototypes, outputs=totals / wins[:, None])
