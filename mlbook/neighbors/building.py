"""Build a k-d tree: halve the points again and again, each time across their widest feature."""

from typing import NamedTuple

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.compiling import njit


class Nodes(NamedTuple):
    """A tree as arrays. Node 0 is the root, and the children of node i are 2i + 1 and 2i + 2."""

    X: Floats  # (N, D)
    points: Floats  # the rows of X, reordered so that each node's lie together
    rows: Indices  # (N,): the row of X that each point was
    start: Indices  # node i holds points[start[i] : stop[i]]
    stop: Indices
    feature: Indices  # the feature that a node splits on; −1 for a leaf
    threshold: Floats  # the left child's points are at most this, the right child's at least
    lower: Floats  # (nodes, D): two corners of the smallest box round a node's points
    upper: Floats


def build(X: Floats, leaf_size: int) -> Nodes:
    """The deepest tree whose leaves all hold at least `leaf_size` points, as in scikit-learn."""
    N, D = X.shape
    levels = max(1, int((N - 1) // leaf_size)).bit_length()
    size = 2**levels - 1
    tree = Nodes(
        X.copy(),
        X.copy(),
        np.arange(N),
        np.zeros(size, np.intp),
        np.full(size, N),
        np.full(size, -1),
        np.zeros(size),
        np.full((size, D), np.inf),
        np.full((size, D), -np.inf),
    )
    for level in range(levels):
        build_level(tree, level)
    return tree


@njit(cache=True)
def build_level(tree: Nodes, level: int) -> None:
    """Split each node of one level at the median of its widest feature."""
    for node in range(2**level - 1, 2 ** (level + 1) - 1):
        start, stop = tree.start[node], tree.stop[node]
        widest = _fit_box(tree.points[start:stop], tree.lower[node], tree.upper[node])
        left, right = 2 * node + 1, 2 * node + 2
        if left < len(tree.start):  # otherwise this is a leaf, and keeps its points
            middle = (start + stop) // 2
            _partition(tree.points, tree.rows, widest, start, middle, stop)
            tree.feature[node], tree.threshold[node] = widest, tree.points[middle, widest]
            tree.start[left], tree.stop[left] = start, middle
            tree.start[right], tree.stop[right] = middle, stop


@njit(cache=True)
def _fit_box(points: Floats, lower: Floats, upper: Floats) -> int:
    """Stretch the box round the points, and return its widest feature: of equals, the first."""
    for n in range(len(points)):
        for d in range(len(lower)):
            lower[d], upper[d] = min(lower[d], points[n, d]), max(upper[d], points[n, d])
    widest = 0
    for d in range(len(lower)):
        if upper[d] - lower[d] > upper[widest] - lower[widest]:
            widest = d
    return widest


@njit(cache=True)
def _partition(points: Floats, rows: Indices, d: int, start: int, middle: int, stop: int) -> None:
    """Quickselect: put at `middle` the point that sorting by feature d would, smaller ones left."""
    first, last, draw = start, stop - 1, 1
    while first < last:
        draw = draw * 48271 % 2147483647  # a fixed pivot is quadratic on some orderly data
        pivot = points[first + draw % (last - first + 1), d]
        i, j = first, last
        while i <= j:
            while points[i, d] < pivot:
                i += 1
            while points[j, d] > pivot:
                j -= 1
            if i <= j:
                rows[i], rows[j] = rows[j], rows[i]
                for c in range(points.shape[1]):
                    points[i, c], points[j, c] = points[j, c], points[i, c]
                i, j = i + 1, j - 1
        if j < middle:
            first = i
        if middle < i:
            last = j
