"""A fitted binary tree, as arrays with the names of scikit-learn's `tree_`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numba import njit

from mlbook.arrays import Flags, Floats, Indices
from mlbook.shapes import check_shapes

LEAF, UNDEFINED = -1, -2  # in place of a leaf's children; and of its feature and threshold

# What is recorded about each node while a tree grows.
NODE = np.dtype(
    [
        ("start", np.intp),  # the node's rows are those from start to stop, in each sorted list
        ("stop", np.intp),
        ("depth", np.intp),
        ("weight", np.float64),  # the total weight of those rows
        ("cost", np.float64),  # weight × impurity
        ("left", np.intp),  # the left child's number, or LEAF; the right child is the next node
        ("feature", np.intp),
        ("threshold", np.float64),
        ("missing_left", np.bool_),  # whether a row with no value of the feature goes left
    ],
    align=True,
)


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
    n_features: int

    @classmethod
    def from_nodes(cls, nodes: Any, means: Floats, n_features: int) -> Self:
        """From NODE records, where each parent comes before its children."""
        # A left child starts where its parent does, so sorting by start gives depth-first order.
        old = nodes["start"].argsort(kind="stable")
        nodes, new = nodes.take(old), old.argsort()
        asks = nodes["left"] != LEAF
        return cls(
            np.where(asks, new[nodes["left"]], LEAF),
            np.where(asks, new[nodes["left"] + 1], LEAF),
            np.where(asks, nodes["feature"], UNDEFINED),
            np.where(asks, nodes["threshold"], UNDEFINED),
            asks & nodes["missing_left"],
            nodes["cost"] / nodes["weight"],
            nodes["stop"] - nodes["start"],
            nodes["weight"].copy(),
            means.take(old, axis=0)[:, None],
            n_features,
        )

    def levels(self, cut: Flags | None = None) -> Iterator[Indices]:
        """The nodes at each depth. Nothing below a node in `cut` is included."""
        asks = self.children_left != LEAF if cut is None else (self.children_left != LEAF) & ~cut
        level = np.array([0])
        while len(level):
            yield level
            parents = level[asks[level]]
            level = np.concatenate([self.children_left[parents], self.children_right[parents]])

    def with_leaves_at(self, cut: Flags) -> Self:
        """A smaller tree, in which the nodes in `cut` have become leaves."""
        kept = np.sort(np.concatenate(list(self.levels(cut))))
        asks = (self.children_left[kept] != LEAF) & ~cut[kept]
        return type(self)(
            np.where(asks, kept.searchsorted(self.children_left[kept]), LEAF),
            np.where(asks, kept.searchsorted(self.children_right[kept]), LEAF),
            np.where(asks, self.feature[kept], UNDEFINED),
            np.where(asks, self.threshold[kept], UNDEFINED),
            asks & self.missing_go_to_left[kept],
            self.impurity[kept],
            self.n_node_samples[kept],
            self.weighted_n_node_samples[kept],
            self.value[kept],
            self.n_features,
        )

    @property
    def node_count(self) -> int:
        return len(self.feature)

    @property
    def n_leaves(self) -> int:
        return (sum(map(len, self.levels())) + 1) // 2

    @property
    def max_depth(self) -> int:
        return len(list(self.levels())) - 1

    @property
    def parents(self) -> Indices:
        """Each node's parent. The root has none, and gets -1."""
        parents, asking = np.full(self.node_count, -1), np.flatnonzero(self.children_left != LEAF)
        parents[self.children_left[asking]] = parents[self.children_right[asking]] = asking
        return parents

    @property
    def cost(self) -> Floats:
        """R(m): each node's impurity, times its share of the training weight."""
        return self.impurity * self.weighted_n_node_samples / self.weighted_n_node_samples[0]

    @property
    def gain(self) -> Floats:
        """How much each node's question lowers the cost. A leaf gains 0."""
        cost, left, right = self.cost, self.children_left, self.children_right
        return np.where(left == LEAF, 0, cost - cost[left] - cost[right]).clip(0)

    def gain_by_feature(self) -> Floats:
        asks = self.children_left != LEAF
        return np.bincount(self.feature[asks], self.gain[asks], self.n_features).astype(float)

    @check_shapes(X="N, D")
    def apply(self, X: Floats) -> Indices:
        """The leaf that each row reaches."""
        if X.shape[1] != self.n_features:
            raise ValueError(f"X has {X.shape[1]} columns, but the tree needs {self.n_features}.")
        question = self.feature, self.threshold, self.missing_go_to_left
        return _descend(X, self.children_left, self.children_right, *question)

    def predict(self, X: Floats) -> Floats:
        """The class shares, or the mean, of each row's leaf. This is for a tree with one output."""
        return self.value[:, 0].take(self.apply(X), axis=0)


@njit(cache=True, boundscheck=True, nogil=True)
def _descend(
    X: Floats, left: Indices, right: Indices, feature: Indices, threshold: Floats, nan_left: Flags
) -> Indices:
    leaves = np.empty(len(X), np.intp)
    for n in range(len(X)):
        node = 0
        while left[node] != LEAF:
            x = X[n, feature[node]]
            goes_left = nan_left[node] if np.isnan(x) else x <= threshold[node]
            child = left[node] if goes_left else right[node]
            if child <= node or feature[node] < 0:  # only editing the arrays can cause this
                raise ValueError("A node must have a feature, and come before its children.")
            node = child
        leaves[n] = node
    return leaves
