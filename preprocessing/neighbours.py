"""Finding the points near a point, from compiled code, which cannot call scipy's k-d tree."""

from typing import NamedTuple

import numpy as np

from ..driver.compiled import compiled, compiled_making_arrays
from ..driver.records import Floats
from .examples import Rows

_LEAF_SIZE = 16  # larger leaves are quicker to build and slower to search
_AXIS_SAMPLES = 32  # points looked at to find the axis along which a node is widest


class Tree(NamedTuple):
    """A k-d tree. Node n holds `rows[starts[n]:ends[n]]`; its halves are nodes 2n and 2n + 1."""

    points: Floats
    rows: Rows
    starts: Rows
    ends: Rows
    axes: Rows  # this and `cuts` stop where the leaves begin
    cuts: Floats


@compiled
def squared_distance(one: Floats, other: Floats, enough: float) -> float:
    """Exact below `enough`; beyond that, it stops counting."""
    total = 0.0
    for axis in range(len(one)):
        total += (one[axis] - other[axis]) ** 2
        if total >= enough:
            break
    return total


@compiled
def _widest_axis(points: Floats, rows: Rows) -> int:
    widest, widest_spread = 0, -1.0
    for axis in range(points.shape[1]):
        low, high = np.inf, -np.inf
        for index in range(0, len(rows), 1 + len(rows) // _AXIS_SAMPLES):
            low, high = min(low, points[rows[index], axis]), max(high, points[rows[index], axis])
        if high - low > widest_spread:
            widest, widest_spread = axis, high - low
    return widest


@compiled_making_arrays
def _split(tree: Tree, node: int) -> None:
    """Cut a node at the mean of its widest axis."""
    start, end = tree.starts[node], tree.ends[node]
    axis = _widest_axis(tree.points, tree.rows[start:end])
    values = np.empty(end - start)
    for index in range(start, end):
        values[index - start] = tree.points[tree.rows[index], axis]
    cut, middle = values.sum() / max(end - start, 1), start
    for index in range(start, end):
        if values[index - start] < cut:
            tree.rows[middle], tree.rows[index] = tree.rows[index], tree.rows[middle]
            middle += 1
    tree.axes[node], tree.cuts[node] = axis, cut
    tree.starts[2 * node], tree.ends[2 * node] = start, middle
    tree.starts[2 * node + 1], tree.ends[2 * node + 1] = middle, end


@compiled
def _split_from(tree: Tree, stack: Rows) -> None:
    # Depth first, so that a node's points are still in the cache when its halves are split.
    stack[0], depth = 1, 1
    while depth:
        depth -= 1
        node = stack[depth]
        if node < len(tree.cuts):
            _split(tree, node)
            stack[depth], stack[depth + 1] = 2 * node, 2 * node + 1
            depth += 2


def new_stack() -> Rows:
    """Room for the nodes that wait during a walk, which is one for each level."""
    return np.empty(64, np.intp)


def build_tree(points: Floats) -> Tree:
    leaves = 1 << (len(points) // _LEAF_SIZE).bit_length()
    tree = Tree(
        points=np.ascontiguousarray(points, float),
        rows=np.arange(len(points)),
        starts=np.zeros(2 * leaves, np.intp),
        ends=np.full(2 * leaves, len(points), np.intp),
        axes=np.zeros(leaves, np.intp),
        cuts=np.zeros(leaves),
    )
    _split_from(tree, new_stack())
    return tree


@compiled
def find_near(tree: Tree, row: int, radius: float, stack: Rows, found: Rows) -> int:
    """Put the rows nearer than `radius` to `row`, itself included, in `found`, until it is full.

    Gives how many.
    """
    point, count = tree.points[row], 0
    stack[0], depth = 1, 1
    while depth:
        depth -= 1
        node = stack[depth]
        if node >= len(tree.cuts):
            for index in range(tree.starts[node], tree.ends[node]):
                other = tree.rows[index]
                if squared_distance(point, tree.points[other], radius**2) < radius**2:
                    found[count] = other
                    count += 1
                    if count == len(found):
                        return count
            continue
        beyond = point[tree.axes[node]] - tree.cuts[node]
        if beyond < radius:
            stack[depth] = 2 * node
            depth += 1
        if beyond > -radius:
            stack[depth] = 2 * node + 1
            depth += 1
    return count
