"""ARAVQ, the adaptive resource-allocating vector quantiser (Ahlén, 2004, after Linåker, 2003)."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..driver.compiled import compiled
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
def _nearest(vectors: Floats, point: Floats, guess: int) -> tuple[int, float]:
    """Which vector is nearest, and how far it is. A good guess lets most be dismissed early."""
    best, least = guess, squared_distance(vectors[guess], point, math.inf)
    for index in range(len(vectors)):
        squared = squared_distance(vectors[index], point, least)
        if squared < least:
            best, least = index, squared
    return best, math.sqrt(least)


@compiled
def _misfit(vectors: Floats, recent: Floats, guess: int) -> float:
    """d(V, X): the mean distance from the recent inputs to their nearest vectors."""
    total = 0.0
    for point in recent:
        total += _nearest(vectors, point, guess)[1]
    return total / len(recent)


@compiled
def _quantise(
    inputs: Floats, window: int, alpha: float, epsilon: float, delta: float
) -> tuple[Floats, Rows]:
    prototypes, count = np.empty_like(inputs), 0  # memory is taken only as it is filled
    winners, winner = np.full(len(inputs), NO_WINNER), 0
    means = np.empty((1, inputs.shape[1]))
    mean = means[0]
    for row in range(window - 1, len(inputs)):
        recent = inputs[row + 1 - window : row + 1]
        for axis in range(len(mean)):
            mean[axis] = recent[:, axis].sum() / window
        scatter, distance = _misfit(means, recent, 0), math.inf
        if count:
            winner, distance = _nearest(prototypes[:count], mean, winner)
        # A winner within delta of the mean fits the window within delta of how the mean does.
        if (
            scatter <= epsilon
            and distance >= delta
            and (count == 0 or scatter <= _misfit(prototypes[:count], recent, winner) - delta)
        ):
            winner, distance, count = count, 0.0, count + 1
            for axis in range(len(mean)):
                prototypes[winner, axis] = mean[axis]
        if distance < epsilon / 2:
            for axis in range(len(mean)):
                prototypes[winner, axis] += alpha * (mean[axis] - prototypes[winner, axis])
        if count:
            winners[row] = winner
    return prototypes[:count].copy(), winners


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
