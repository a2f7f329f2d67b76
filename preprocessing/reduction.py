"""Reduction balancing (Pettersson, 2017): of examples with like inputs, keep the most typical."""

import numpy as np

from ..driver.compiled import compiled_making_arrays
from ..driver.records import Floats
from ..recordings.selection import Mask
from .examples import POSITION, SPEED, Examples, Rows
from .neighbours import Tree, build_tree, find_near, new_stack
from .normalisation import standardised

# Outputs this many standard deviations apart agree by half. More takes the middle of two camps for
# agreement; less is misled by noise.
_AGREEMENT = 0.15
_MOST_VOTERS = 100  # more judge a crowd a little better, and take longer
_CROWD = 64  # rows beside one that has a neighbour, which probably have some too


@compiled_making_arrays
def _most_typical(outputs: Floats, group: Rows, covered: Mask) -> int:
    """The row, of those not covered, whose outputs agree with the most others in the group."""
    voters = outputs[group[:: 1 + len(group) // _MOST_VOTERS]]
    best, most = -1, -1.0
    for row in group:
        if covered[row]:
            continue
        support = 0.0
        for voter in range(len(voters)):
            speed = outputs[row, SPEED] - voters[voter, SPEED]
            position = outputs[row, POSITION] - voters[voter, POSITION]
            support += 1 / (_AGREEMENT**2 + speed**2 + position**2)
        if support > most:
            best, most = row, support
    return best


@compiled_making_arrays
def _lonely(tree: Tree, threshold: float, stack: Rows) -> Mask:
    """Most of those with no neighbour, found in the tree's order, which suits the cache."""
    lonely, pair = np.zeros(len(tree.rows), np.bool_), np.empty(2, np.intp)
    index = 0
    while index < len(tree.rows):
        row = tree.rows[index]
        lonely[row] = find_near(tree, row, threshold, stack, pair) == 1
        index += 1 if lonely[row] else _CROWD
    return lonely


@compiled_making_arrays
def _sweep(tree: Tree, outputs: Floats, order: Rows, threshold: float, stack: Rows) -> Mask:
    kept = _lonely(tree, threshold, stack)
    covered, found = kept.copy(), np.empty(len(order), np.intp)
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
    return examples.where(_sweep(tree, outputs, order, float(threshold_rad), new_stack()))
