"""Cost-complexity pruning: cut the branch that saves least for each leaf, again and again."""

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.compiling import njit
from mlbook.tree.structure import LEAF, Tree


@njit(cache=True)
def weakest_links(right: Indices, cost: Floats) -> tuple[Indices, Floats, Floats]:
    """The nodes in the order that they are cut, with the α of each cut and the cost after it."""
    branch_cost, leaves, end = cost.copy(), np.ones(len(cost)), np.arange(len(cost)) + 1
    for t in range(len(cost) - 1, -1, -1):  # children first; t's branch is the nodes t to end[t]
        if right[t] != LEAF:
            branch_cost[t] = branch_cost[t + 1] + branch_cost[right[t]]
            leaves[t], end[t] = leaves[t + 1] + leaves[right[t]], end[right[t]]

    nodes, alphas, costs = [LEAF], [0.0], [branch_cost[0]]
    while leaves[0] > 1:
        weakest, alpha = 0, np.inf
        for t in range(len(cost)):
            if leaves[t] > 1 and (cost[t] - branch_cost[t]) / (leaves[t] - 1) < alpha:
                weakest, alpha = t, (cost[t] - branch_cost[t]) / (leaves[t] - 1)
        rise, lost, t = cost[weakest] - branch_cost[weakest], leaves[weakest] - 1, 0
        while t != weakest:  # tell its ancestors
            branch_cost[t], leaves[t] = branch_cost[t] + rise, leaves[t] - lost
            t = t + 1 if weakest < right[t] else right[t]
        branch_cost[weakest], leaves[weakest : end[weakest]] = cost[weakest], 1
        nodes.append(weakest)
        alphas.append(max(alpha, alphas[-1]))  # only rounding could make it fall
        costs.append(branch_cost[0])
    return np.array(nodes), np.array(alphas), np.array(costs)


def prune(tree: Tree, alpha: float) -> Tree:
    nodes, alphas, _ = weakest_links(tree.children_right, tree.cost)
    cut = np.zeros(tree.node_count, bool)
    cut[nodes[1:][alphas[1:] <= alpha * (1 + 1e-12)]] = True  # links that tie go together
    return tree.tidied(cut)
