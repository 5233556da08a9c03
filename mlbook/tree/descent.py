"""Send rows down a tree.

A processor cannot guess which way a row will turn, and every wrong guess costs it dearly. So the
turn is looked up, not branched on, and many rows go down side by side.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mlbook.arrays import Flags, Floats, Indices
from mlbook.compiling import njit

# For each node: where to go if x ≤ threshold, if x > threshold and if x is NaN; and which x.
Turns: TypeAlias = NDArray[np.uint32]

ABREAST = 128  # rows
LONGEST_STRIDE = 5  # levels between two looks for the rows that have arrived


@njit(cache=True)
def signposts(right: Indices, feature: Indices, missing_left: Flags) -> Turns:
    """In depth-first order, a left child follows its parent. A leaf leads back to itself."""
    turns = np.zeros((len(right), 4), np.uint32)
    for t in range(len(right)):
        below, above = (t, t) if right[t] < 0 else (t + 1, right[t])
        turns[t, 0], turns[t, 1] = below, above
        turns[t, 2], turns[t, 3] = below if missing_left[t] else above, max(feature[t], 0)
    return turns


@njit(cache=True, nogil=True)
def descend(X: Floats, turns: Turns, threshold: Floats, root: int) -> Indices:
    """The leaf that each row reaches. Indices are unsigned, which spares a check for negatives."""
    leaves, values, posts = np.empty(len(X), np.intp), X.ravel(), turns.ravel()
    rows, at = np.empty(ABREAST, np.uintp), np.empty(ABREAST, np.uint32)
    D, moving, started = np.uintp(X.shape[1]), 0, 0
    # Shallow trees are mostly level, so where one branch ends is a good place to look for arrivals.
    stride, t = 0, root
    while stride < LONGEST_STRIDE and turns[t, 0] != t:
        left, right = turns[t, 0], turns[t, 1]
        stride, t = stride + 1, right if turns[left, 0] == left else left  # past an early leaf
    while moving or started < len(X):
        joining = min(ABREAST - moving, len(X) - started)
        for i in range(joining):
            rows[np.uintp(moving + i)], at[np.uintp(moving + i)] = started + i, root
        moving, started = moving + joining, started + joining
        for _ in range(stride):
            for i in range(moving):
                post = np.uintp(4) * at[i]
                x = values[rows[i] * D + posts[post + np.uintp(3)]]
                at[i] = posts[post + np.uintp((x > threshold[at[i]]) + 2 * np.isnan(x))]
        still = 0
        for i in range(moving):
            n, t = rows[i], at[i]
            leaves[n], rows[np.uintp(still)], at[np.uintp(still)] = t, n, t
            still += posts[np.uintp(4) * t] != t
        moving = still
    return leaves


class Grove(NamedTuple):
    """Regression trees laid end to end, so that one compiled call can add up many small ones."""

    roots: Indices
    turns: Turns
    threshold: Floats
    value: Floats

    @classmethod
    def of(cls, trees: Sequence[Any]) -> "Grove":
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum(sizes) - sizes
        turns = np.vstack([tree.turns for tree in trees])
        turns[:, :3] += np.repeat(roots, sizes).astype(np.uint32)[:, None]
        threshold = np.concatenate([tree.threshold for tree in trees])
        return cls(roots, turns, threshold, np.concatenate([tree.value for tree in trees], None))

    def sum(self, X: Floats) -> Floats:
        step = 8 * ABREAST  # few enough rows to stay in the cache from tree to tree
        return np.concatenate([_sum(X[n : n + step], *self) for n in range(0, len(X), step)])


@njit(cache=True, nogil=True)
def _sum(X: Floats, roots: Indices, turns: Turns, threshold: Floats, value: Floats) -> Floats:
    total = np.zeros(len(X))
    for root in roots:
        leaves = descend(X, turns, threshold, root)
        for n in range(len(X)):
            total[n] += value[np.uintp(leaves[n])]
    return total
