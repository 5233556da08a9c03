"""Make a grown tree smaller. Equation numbers are those of chapter 3, section 6."""

import heapq
from collections.abc import Iterator

import numpy as np

from mlbook.tree.cart import ROUNDING
from mlbook.tree.structure import LEAF, Tree


def weakest_links(tree: Tree) -> Iterator[tuple[int, float, float]]:
    """Cut the weakest link until only the root is left. Yields each cut's node, α and R(T)."""
    R, left, right, parents = tree.cost, tree.children_left, tree.children_right, tree.parents
    # For the subtree under each node m: its cost R(Tₘ), and its number of leaves |Tₘ|.
    R_subtree, leaves = R.copy(), np.ones(len(R), int)
    for level in reversed(list(tree.levels())):
        asking = level[left[level] != LEAF]
        R_subtree[asking] = R_subtree[left[asking]] + R_subtree[right[asking]]
        leaves[asking] = leaves[left[asking]] + leaves[right[asking]]
    alphas = np.where(leaves > 1, (R - R_subtree) / np.maximum(leaves - 1, 1), np.inf)  # (8)
    end = np.arange(len(R)) + 2 * leaves - 1  # the subtree under m is the nodes from m to end[m]

    alpha = 0.0
    while leaves[0] > 1:
        weakest = int(alphas.argmin())
        alpha = max(alpha, alphas[weakest])  # only rounding could make it fall
        alphas[weakest : end[weakest]] = np.inf
        rise, lost = R[weakest] - R_subtree[weakest], leaves[weakest] - 1
        m = weakest
        while m != -1:  # the node itself, and then each node above it
            R_subtree[m] += rise
            leaves[m] -= lost
            if m != weakest:
                alphas[m] = (R[m] - R_subtree[m]) / (leaves[m] - 1)  # (8)
            m = parents[m]
        yield weakest, alpha, R_subtree[0]


def prune(tree: Tree, alpha: float) -> Tree:
    """The pruned tree with the lowest cost-complexity (7)."""
    cut = np.zeros(tree.node_count, bool)
    for node, alpha_of_node, _ in weakest_links(tree):
        if alpha_of_node > alpha * (1 + ROUNDING):
            break
        cut[node] = True
    return tree.with_leaves_at(cut)


def best_first(tree: Tree, n_leaves: int) -> Tree:
    """The tree that we get by always splitting the leaf that gains most, up to `n_leaves`."""
    # Rounded, so that gains which are equal on paper tie here too. Then the older leaf wins.
    gains = (tree.gain / (tree.cost[0] or 1)).round(10)
    cut = np.ones(tree.node_count, bool)
    waiting = [(-gains[0], 0, 0)] if tree.node_count > 1 else []  # heapq pops the smallest
    for age in range(1, n_leaves):
        if not waiting:
            break
        node = heapq.heappop(waiting)[2]
        cut[node] = False
        for child in (tree.children_left[node], tree.children_right[node]):
            if tree.children_left[child] != LEAF:
                heapq.heappush(waiting, (-gains[child], age, child))
    return tree.with_leaves_at(cut)
