"""Reduction balancing (Pettersson, 2017): of examples with like inputs, keep the most typical."""

import numpy as np

from ..driver.compiled import compiled
from ..driver.records import Floats
from ..recordings.selection import Mask
from .examples import Examples, Rows
from .neighbours import Tree, build_tree, find_near, new_stack
from .normalisation import standardised


@compiled
def _most_typical(outputs: Floats, group: Rows, covered: Mask) -> int:
    """The row, of those not covered, whose outputs are nearest to the group's median."""
    dissent = np.zeros(len(group))
    for column in range(outputs.shape[1]):
        values = outputs[group, column]
        dissent += np.abs(values - np.median(values))
    best, least = -1, np.inf
    for index in range(len(group)):
        if not covered[group[index]] and dissent[index] < least:
            best, least = group[index], dissent[index]
    return best


@compiled
def _sweep(tree: Tree, outputs: Floats, order: Rows, threshold: float, stack: Rows) -> Mask:
    kept, covered = np.zeros(len(order), np.bool_), np.zeros(len(order), np.bool_)
    found = np.empty(len(order), np.intp)
    for row in order:
        if covered[row]:
            continue
        count = find_near(tree, row, threshold, stack, found)
        chosen = row if count == 1 else _most_typical(outputs, found[:count], covered)
        if chosen != row:
            count = find_near(tree, chosen, threshold, stack, found)
        kept[chosen] = True
        for other in found[:count]:
            covered[other] = True
    return kept


def reduced(examples: Examples, threshold_rad: float) -> Examples:
    """Kept inputs are at least the threshold apart, and every input is nearer than that to one.

    Each example that no kept one covers gathers its neighbours, and the most typical of them
    that is still free is kept.
    """
    outputs = standardised(examples.outputs).normalise(examples.outputs)
    # Going along the road leaves free neighbours ahead to choose from. Any other order leaves
    # gaps that only one example can fill, right or wrong.
    order = np.argsort(examples.distance_m, kind="stable")
    tree = build_tree(examples.inputs)
    return examples.take(_sweep(tree, outputs, order, float(threshold_rad), new_stack()))
