"""A binary tree as arrays, with the names of scikit-learn's `tree_`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mlbook.arrays import Flags, Floats, Indices
from mlbook.compiling import compiled
from mlbook.tree.descent import Turns, descend, signposts

LEAF, UNDEFINED = -1, -2


@dataclass(frozen=True)
class Tree:
    """One entry for each node, in depth-first order. Rows with x ≤ threshold go left."""

    children_left: Indices
    children_right: Indices
    feature: Indices
    threshold: Floats
    missing_go_to_left: Flags
    impurity: Floats
    n_node_samples: Indices
    weighted_n_node_samples: Floats
    value: Floats  # (nodes, outputs, classes): each class's share, or one mean

    def tidied(self, cut: Flags | None = None) -> Self:
        """The tree in depth-first order, with the nodes in `cut` made into leaves."""
        left = self.children_left if cut is None else np.where(cut, LEAF, self.children_left)
        room = np.empty_like(left), np.empty_like(left), np.empty_like(left)
        count = _depth_first(left, self.children_right, *room)
        kept, left, right = (numbers[:count] for numbers in room)
        is_leaf = left == LEAF
        return type(self)(
            left,
            right,
            np.where(is_leaf, UNDEFINED, self.feature[kept]),
            np.where(is_leaf, UNDEFINED, self.threshold[kept]),
            ~is_leaf & self.missing_go_to_left[kept],
            self.impurity[kept],
            self.n_node_samples[kept],
            self.weighted_n_node_samples[kept],
            self.value.take(kept, axis=0),
        )

    @property
    def node_count(self) -> int:
        return len(self.feature)

    @property
    def n_leaves(self) -> int:
        return (self.node_count + 1) // 2

    @property
    def max_depth(self) -> int:
        depth = np.zeros(self.node_count, int)
        for t in np.flatnonzero(self.children_left != LEAF):
            depth[[self.children_left[t], self.children_right[t]]] = depth[t] + 1
        return int(depth.max())

    @property
    def cost(self) -> Floats:
        """R(t): each node's impurity, times its share of the training weight."""
        return self.impurity * self.weighted_n_node_samples / self.weighted_n_node_samples[0]

    @cached_property
    def turns(self) -> Turns:
        return signposts(self.children_right, self.feature, self.missing_go_to_left)

    def apply(self, X: Floats) -> Indices:
        return descend(X, self.turns, self.threshold, 0)

    def gains(self, n_features: int) -> Floats:
        """The fall in cost that the questions about each feature bring."""
        cost, asks = self.cost, self.children_left != LEAF
        gains = cost[asks] - cost[self.children_left[asks]] - cost[self.children_right[asks]]
        return np.bincount(self.feature[asks], gains.clip(0), n_features).astype(float)


@compiled
def _depth_first(
    left: Indices, right: Indices, kept: Indices, new_left: Indices, new_right: Indices
) -> int:
    """Fills in the old numbers of the nodes that can be reached, and their children's new numbers.

    Returns how many there are. Until a node's right branch is reached, its `new_right` holds the
    node that was waiting before it.
    """
    t, count, waiting = 0, 0, LEAF
    while True:
        kept[count], new_left[count], new_right[count] = t, LEAF, LEAF
        if left[t] != LEAF:
            new_left[count], new_right[count] = count + 1, waiting
            t, waiting = left[t], count
        elif waiting != LEAF:
            parent = waiting
            t, waiting, new_right[parent] = right[kept[parent]], new_right[parent], count + 1
        else:
            return count + 1
        count += 1
