"""Build a CART tree: split each node by its best question, until a limit is reached.

With `max_leaf_nodes`, the node that gains most is split first; of those that gain alike, the one
made first.
"""

import heapq
from typing import NamedTuple

import numpy as np

from mlbook.arrays import Flags, Floats, Indices
from mlbook.compiling import compiled, njit
from mlbook.tree.growth import (
    GINI,
    ROUNDING,
    SQUARED_ERROR,
    Group,
    Limits,
    Scratch,
    best_question,
    gather,
    term,
)
from mlbook.tree.lists import NEARBY, Data, Rows, bring_near, partition, sieve
from mlbook.tree.structure import LEAF

PUT_OFF = -2  # in place of a left child


class Nodes(NamedTuple):
    """An entry for each node, in the order that they were made. A right child follows its twin."""

    left: Indices
    start: Indices  # a node's rows are order[:, start : start + size]
    size: Indices
    depth: Indices
    feature: Indices
    threshold: Floats
    missing_left: Flags
    cost: Floats  # weight × impurity
    weight: Floats
    value: Floats


def build(data: Data, n_slots: int, limits: Limits, seed: int) -> tuple[Nodes, int]:
    """The nodes of a tree, in arrays with room to spare, and how many there are."""
    counts = data.weight > 0  # a row with no weight must not even move a threshold
    D, N = len(data.order), int(np.count_nonzero(counts))
    # Each feature's list is kept in order of node. But if the rows are few and a node draws few
    # of the features, it is cheaper to keep one list, and sieve the others when they are drawn.
    lists = 1 if limits.max_features < D and N * limits.max_features < 60 * D else D
    room = np.empty(lists * N + 1, np.uint32)
    order = sieve(data.order[:lists].ravel(), counts, room).reshape(lists, N)
    nodes = _root(N, limits.max_depth, n_slots)
    sums = np.empty(n_slots), np.empty(n_slots)
    flags = np.zeros(len(counts), bool), np.empty(len(counts), bool)
    scratch = Scratch(np.empty(D, np.intp), *sums, *flags, np.empty(N + 1, np.uint32))

    # Deep in a large tree, a node's rows lie far apart in memory, and reading them is most of the
    # time. So a small node is put off, and then grown from a copy of its rows side by side.
    is_long, is_wide = N > 2 * NEARBY, N > NEARBY // 4 and data.columns.size > 32 * NEARBY
    copies = (is_long or is_wide) and lists == D and not limits.max_leaves
    small = min(NEARBY, N // 4) if copies else 0
    count = _grow(0, 1, nodes, order, data, limits, scratch, small, seed)
    for t in np.flatnonzero(nodes.left[:count] == PUT_OFF).tolist() if small else ():
        near = bring_near(order[:, nodes.start[t] : nodes.start[t] + nodes.size[t]], data)
        nodes.start[t] = 0
        count = _grow(t, count, nodes, near.order, near, limits, scratch, 0, seed)
    return nodes, count


def _root(N: int, max_depth: int, n_slots: int) -> Nodes:
    most = 2 * min(N, 1 << min(max_depth, 32)) - 1
    left, start, size, depth, feature = (np.empty(most, np.intp) for _ in range(5))
    start[0], size[0], depth[0] = 0, N, 0
    question = feature, np.empty(most), np.empty(most, bool)
    summary = np.empty(most), np.empty(most), np.empty((most, n_slots))
    return Nodes(left, start, size, depth, *question, *summary)


@njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
def _grow(
    top: int,
    count: int,
    nodes: Nodes,
    order: Rows,
    data: Data,
    limits: Limits,
    scratch: Scratch,
    small: int,
    seed: int,
) -> int:
    """Grow the branch below `top`, numbering its nodes from `count`. Returns the new count."""
    if top == 0:
        np.random.seed(seed)
    waiting = [(0.0, 0)][:0]  # a heap of the nodes that could be split, the most urgent first
    newest = range(top, top + 1)
    while True:
        for t in newest:
            worth_a_copy = 64 < nodes.size[t] <= small and nodes.depth[t] + 3 < limits.max_depth
            nodes.left[t] = PUT_OFF if worth_a_copy else LEAF
            gain = -np.inf if worth_a_copy else _examine(t, nodes, order, data, limits, scratch)
            if gain > -np.inf:
                # Without a limit the order is immaterial, and the newest rows are in the cache.
                urgency = np.rint(1e10 * gain / nodes.cost[0]) if limits.max_leaves else float(t)
                heapq.heappush(waiting, (-urgency, t))
        if not waiting or count == 2 * limits.max_leaves - 1:
            return count
        _split(heapq.heappop(waiting)[1], count, nodes, order, data, limits, scratch)
        newest, count = range(count, count + 2), count + 2


@compiled
def _examine(
    t: int, nodes: Nodes, order: Rows, data: Data, limits: Limits, scratch: Scratch
) -> float:
    """Describe a node and find its best question. Returns the gain; or −∞, if it stays a leaf."""
    start, end = nodes.start[t], nodes.start[t] + nodes.size[t]
    if data.criterion == SQUARED_ERROR:
        node, cost = _describe_numbers(order[0, start:end], data, nodes.value[t], scratch.node_sums)
        tie = ROUNDING * cost
    else:
        node, cost = _describe_classes(order[0, start:end], data, nodes.value[t], scratch.node_sums)
        tie = ROUNDING * cost + 1e-15 * node.weight * np.sqrt(node.size)  # scores are near weight
    nodes.weight[t], nodes.cost[t] = node.weight, cost
    if not (cost > 0 and nodes.depth[t] < limits.max_depth and node.size >= limits.min_rows_split):
        return -np.inf
    gain, nodes.feature[t], nodes.threshold[t], nodes.missing_left[t] = best_question(
        order, start, end, data, node, limits, tie, scratch
    )
    for total in node.sums:
        gain -= term(total, node.weight + data.penalty, data.criterion)
    return gain if nodes.feature[t] >= 0 and gain + tie >= limits.min_gain else -np.inf


@njit(cache=True, inline="always")
def _describe_classes(rows: Rows, data: Data, shares: Floats, sums: Floats) -> tuple[Group, float]:
    """Fills in each class's share. Returns the rows summed up, and their cost."""
    node, cost = gather(rows, data, sums, 0.0), 0.0
    for k in range(len(shares)):
        shares[k] = p = sums[k] / node.weight
        if 0 < p < 1:
            cost += sums[k] * (1 - p if data.criterion == GINI else -np.log2(p))
    return node, cost


@njit(cache=True, inline="always")
def _describe_numbers(rows: Rows, data: Data, means: Floats, sums: Floats) -> tuple[Group, float]:
    """Fills in each output's mean, and the rows' amounts. Returns them summed up, and the cost."""
    weight, cost = 0.0, 0.0
    for o in range(len(means)):
        first, total, weight = data.targets[rows[0], o], 0.0, 0.0
        for n in rows:
            total += data.weight[n] * (data.targets[n, o] - first)
            weight += data.weight[n]
        mean, total = first + total / weight, 0.0
        # Measuring from the mean keeps the digits that a distant origin would take. But a penalty
        # pulls towards zero, so then the origin must stay where it is.
        origin = 0.0 if data.penalty else mean
        for n in rows:
            target, w = data.targets[n, o], data.weight[n]
            data.amount[n, o] = target - origin
            total, cost = total + w * (target - origin), cost + w * (target - mean) ** 2
        means[o], sums[o] = mean * (weight / (weight + data.penalty)), total
    return Group(sums, weight, len(rows)), cost


@compiled
def _split(
    t: int, child: int, nodes: Nodes, order: Rows, data: Data, limits: Limits, scratch: Scratch
) -> None:
    """Divide a node's rows between two new nodes, `child` and the next."""
    start, end, depth = nodes.start[t], nodes.start[t] + nodes.size[t], nodes.depth[t] + 1
    x, threshold, goes_left = data.columns[nodes.feature[t]], nodes.threshold[t], scratch.goes_left
    for n in order[0, start:end]:
        goes_left[n] = nodes.missing_left[t] if np.isnan(x[n]) else x[n] <= threshold
    # Children that will not be split need their rows in one list, not in every feature's.
    needed = order[: len(order) if depth < limits.max_depth else 1]
    middle = partition(needed, data.columns, start, end, goes_left, scratch.rows)
    nodes.left[t] = child
    nodes.start[child], nodes.size[child] = start, middle - start
    nodes.start[child + 1], nodes.size[child + 1] = middle, end - middle
    nodes.depth[child] = nodes.depth[child + 1] = depth
