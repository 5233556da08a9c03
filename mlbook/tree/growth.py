"""CART's grower: find each node's best question, and split nodes until a limit is reached.

Classes and numbers share it. For each output o, row n adds weight[n] × amount[n, o] to its node's
sum number slot[n, o]. For classes the slot is the class and the amount is 1, so the sums are
counts. For numbers the slot is the output, and the amount is the target less the node's mean.

For XGBoost's step, each leaf also holds an imaginary row of weight `penalty` and target 0.

Of questions whose gains differ only by rounding, the lowest feature wins, and then the lowest
threshold. If features are drawn, the one drawn first wins. With `max_leaf_nodes`, of nodes that
gain alike, the one made first is split first.
"""

import heapq
from typing import Any, NamedTuple

import numpy as np

from mlbook.arrays import Flags, Floats, Indices
from mlbook.compiling import LEAN, njit
from mlbook.tree.lists import NEARBY, Data, Rows, bring_near, partition, room_like, sieve

GINI, ENTROPY, SQUARED_ERROR = 0, 1, 2
ROUNDING = 1e-12
LOG2 = np.log2(np.arange(2**16).clip(1))


class Limits(NamedTuple):
    max_depth: int
    max_leaves: int  # 0 for no limit
    max_features: int
    draws_features: bool
    min_rows_split: int
    min_rows_leaf: int
    min_weight_leaf: float
    min_gain: float


class Group(NamedTuple):
    """Some rows, summed up."""

    sums: Floats
    weight: float
    size: int


class Scratch(NamedTuple):
    """Room that each node uses in turn."""

    features: Indices
    node_sums: Floats
    left_sums: Floats
    inside: Flags  # for each row, whether it is in the node
    rows: Rows


@njit(cache=True, inline="always")
def log2_of_share(total: float, weight: float) -> float:
    """log₂(total / weight). Both are usually counts, whose logarithms can be looked up."""
    if total <= weight and weight < len(LOG2) and int(total) == total and int(weight) == weight:
        return LOG2[np.uintp(int(total))] - LOG2[np.uintp(int(weight))]
    return np.log2(total / weight)


@njit(cache=True, inline="always")
def term(total: float, weight: float, criterion: int) -> float:
    """One sum's part of a group's score. The group's cost is a constant less that score."""
    if criterion == ENTROPY:
        return total * log2_of_share(total, weight) if total > 0 else 0.0
    return total * total / weight


@njit(cache=True, inline="always")
def scan(
    x: Floats,
    rows: Rows,
    data: Data,
    node: Group,
    left: Group,
    limits: Limits,
    criterion: int,
    bar: float,
    tie: float,
) -> tuple[float, int]:
    """Move `rows`, which are sorted by x, into `left` one by one, and score each cut.

    Returns the best score and the i after which to cut; or `bar` and −1, if no cut beats it.
    """
    best, sums, W_left = -1, left.sums, left.weight
    for i in range(min(len(rows), node.size - left.size - limits.min_rows_leaf)):
        n = rows[i]
        W_left += data.weight[n]
        for o in range(data.slot.shape[1]):
            sums[data.slot[n, o]] += data.weight[n] * data.amount[n, o]
        if i + 1 < len(rows) and x[n] == x[rows[i + 1]]:
            continue  # no threshold falls between equal values
        W_right, score = node.weight - W_left, 0.0
        for k in range(len(sums)):
            score += term(sums[k], W_left, criterion)
            score += term(node.sums[k] - sums[k], W_right, criterion)
        if score > bar + tie:
            heavy_enough = min(W_left, W_right) > limits.min_weight_leaf
            if heavy_enough and left.size + i + 1 >= limits.min_rows_leaf:
                bar, best = score, i
    return bar, best


@njit(cache=True, inline="always")
def gather(rows: Rows, data: Data, sums: Floats, weight: float) -> Group:
    sums[:] = 0.0
    for n in rows:
        weight += data.weight[n]
        for o in range(data.slot.shape[1]):
            sums[data.slot[n, o]] += data.weight[n] * data.amount[n, o]
    return Group(sums, weight, len(rows))


@njit(**LEAN, fastmath={"arcp"})
def best_question(
    order: Rows,
    start: int,
    end: int,
    data: Data,
    node: Group,
    limits: Limits,
    tie: float,
    scratch: Scratch,
) -> tuple[float, int, float, bool]:
    """For the rows order[:, start:end]: a score, a feature (or −1), a threshold, and NaN's side."""
    features, inside = scratch.features, scratch.inside
    for d in range(len(features)):
        features[d] = d
    score, feature, threshold, missing_left = -np.inf, -1, 0.0, False
    node = Group(node.sums, node.weight + 2 * data.penalty, node.size)
    sieves = len(order) < len(features)
    for n in order[0, start : end if sieves else start]:
        inside[n] = True
    for tried in range(len(features)):
        if limits.draws_features:
            if tried >= limits.max_features and feature >= 0:
                break
            drawn = np.random.randint(tried, len(features))
            features[tried], features[drawn] = features[drawn], features[tried]
        d = features[tried]
        x = data.columns[d]
        here = sieve(data.order[d], inside, scratch.rows) if sieves else order[d, start:end]
        if x[here[0]] == x[here[-1]]:
            continue
        known = len(here)
        while known > 0 and np.isnan(x[here[known - 1]]):  # NaN sorts last
            known -= 1
        rows, gaps = here[:known], here[known:]
        # The rows with no value try the right side, and then the left.
        for held in range(2 if len(gaps) else 1):
            left = gather(gaps[: held * len(gaps)], data, scratch.left_sums, data.penalty)
            # The same call three times: what the compiler knows in each lets it trim the loops.
            if data.criterion == ENTROPY:
                score, i = scan(x, rows, data, node, left, limits, ENTROPY, score, tie)
            elif data.slot.shape[1] == 1:  # squared error has Gini's score
                score, i = scan(x, rows, data, node, left, limits, GINI, score, tie)
            else:
                score, i = scan(x, rows, data, node, left, limits, GINI, score, tie)
            if i >= 0:
                feature = d
                threshold = between(x[rows[i]], x[rows[i + 1]]) if i + 1 < len(rows) else np.inf
                # If none is missing here, one that is later will follow the majority.
                missing_left = held == 1 if len(gaps) else 2 * (i + 1) > len(rows)
    for n in order[0, start : end if sieves else start]:
        inside[n] = False
    return score, feature, threshold, missing_left


@njit(cache=True, inline="always")
def between(low: float, high: float) -> float:
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low  # adjacent floats have nothing between them


@njit(**LEAN)
def describe(
    rows: Rows, data: Data, targets: Floats, value: Floats, sums: Floats
) -> tuple[float, float]:
    """Fills in the node's prediction and sums. Returns its weight and cost (weight × impurity)."""
    numeric, outputs = data.criterion == SQUARED_ERROR, data.slot.shape[1]
    cost = 0.0
    if numeric:  # measuring from the mean keeps the digits that a distant origin would take
        for o in range(outputs):
            total, weight = 0.0, 0.0
            for n in rows:
                total += data.weight[n] * (targets[n, o] - targets[rows[0], o])
                weight += data.weight[n]
            value[o] = targets[rows[0], o] + total / weight
            for n in rows:
                data.amount[n, o] = targets[n, o] - value[o]
                cost += data.weight[n] * data.amount[n, o] ** 2
            if data.penalty:  # it pulls towards zero, so the origin must stay where it is
                value[o] *= weight / (weight + data.penalty)
                for n in rows:
                    data.amount[n, o] = targets[n, o]
    node = gather(rows, data, sums, 0.0)
    if not numeric:
        for k in range(len(value)):
            value[k] = p = node.sums[k] / node.weight
            if 0 < p < 1:
                cost += node.sums[k] * (1 - p if data.criterion == GINI else -np.log2(p))
    return node.weight, cost


@njit(cache=True, nogil=True, error_model="numpy")
def grow(data: Data, targets: Floats, n_slots: int, limits: Limits, seed: int) -> Any:
    """Grow a tree, and return the arrays of a `Tree`."""
    np.random.seed(seed)
    counts = data.weight > 0  # a row with no weight must not even move a threshold
    D, N = len(data.order), counts.sum()
    # Each feature's list is kept in order of node. But if the rows are few and a node draws few
    # of the features, it is cheaper to keep one list, and sieve the others when they are drawn.
    lists = 1 if limits.max_features < D and N * limits.max_features < 60 * D else D
    order = sieve(data.order[:lists].ravel(), counts, np.empty(lists * N + 1, np.uint32)).reshape(
        lists, N
    )
    most = 2 * min(N, 1 << min(limits.max_depth, 32)) - 1
    left, feature = np.full(most, -1), np.empty(most, np.intp)
    span, depth = np.empty((most, 2), np.intp), np.empty(most, np.intp)
    threshold, cost, weight = np.empty(most), np.empty(most), np.empty(most)
    value, missing_left = np.empty((most, n_slots)), np.empty(most, np.bool_)
    goes_left, spare = np.empty(len(targets), np.bool_), np.empty(N + 1, np.uint32)
    inside = np.zeros(len(targets), np.bool_)
    scratch = Scratch(np.empty(D, np.intp), np.empty(n_slots), np.empty(n_slots), inside, spare)

    # Deep in a large tree, a node's rows lie far apart in memory, and reading them is most of the
    # time. So once a node is small, its rows are copied side by side for all the nodes below it.
    copies = N > 2 * NEARBY and lists == D and not limits.max_leaves
    far, far_targets, near = data, targets, room_like(data, copies * NEARBY)
    near_targets, new = np.empty_like(near.amount), np.empty(copies * len(targets), np.uint32)
    first_near = most  # depth first, the nodes below the copied one are the newest

    span[0, 0], span[0, 1], depth[0] = 0, N, 0
    examined, count = 0, 1
    waiting = [(0.0, 0)][:0]  # a heap of the nodes that could be split, the most urgent first
    while True:
        for t in range(examined, count):
            start, end = span[t]
            rows, sums = order[0, start:end], scratch.node_sums
            weight[t], cost[t] = describe(rows, data, targets, value[t], sums)
            node = Group(sums, weight[t], len(rows))
            if cost[t] > 0 and depth[t] < limits.max_depth and node.size >= limits.min_rows_split:
                tie = ROUNDING * cost[t]
                if data.criterion != SQUARED_ERROR:  # these scores are as large as the weight
                    tie += 1e-15 * node.weight * np.sqrt(node.size)
                gain, feature[t], threshold[t], missing_left[t] = best_question(
                    order, start, end, data, node, limits, tie, scratch
                )
                for total in node.sums:
                    gain -= term(total, node.weight + data.penalty, data.criterion)
                if feature[t] >= 0 and gain + tie >= limits.min_gain:
                    # Without a limit the order is immaterial, and the newest rows are in the cache.
                    urgency = np.rint(1e10 * gain / cost[0]) if limits.max_leaves else float(t)
                    heapq.heappush(waiting, (-urgency, t))
        examined = count
        if not waiting or count == 2 * limits.max_leaves - 1:
            break
        t = heapq.heappop(waiting)[1]
        start, end = span[t]
        if copies and t < first_near:
            data, targets, first_near = far, far_targets, most
            if 64 < end - start <= NEARBY and depth[t] + 3 < limits.max_depth:
                bring_near(order, start, end, far, far_targets, near, near_targets, new)
                data, targets, first_near = near, near_targets, count
        x = data.columns[feature[t]]
        for n in order[0, start:end]:
            goes_left[n] = missing_left[t] if np.isnan(x[n]) else x[n] <= threshold[t]
        # Children that will not be split need their rows in one list, not in every feature's.
        needed = order[: lists if depth[t] + 1 < limits.max_depth else 1]
        middle = partition(needed, data.columns, start, end, goes_left, spare)
        span[count, 0], span[count, 1] = start, middle
        span[count + 1, 0], span[count + 1, 1] = middle, end
        depth[count] = depth[count + 1] = depth[t] + 1
        left[t], count = count, count + 2

    size = span[:count, 1] - span[:count, 0]
    return left[:count], feature, threshold, missing_left, cost, size, weight, value
