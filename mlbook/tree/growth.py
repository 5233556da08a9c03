"""How a CART tree grows at one node: find the best question to ask of its rows.

Classes and numbers share it. For each output o, row n adds weight[n] × amount[n, o] to its node's
sum number slot[n, o]. For classes the slot is the class and the amount is 1, so the sums are
counts. For numbers the slot is the output, and the amount is the target less the node's mean.

For XGBoost's step, each leaf also holds an imaginary row of weight `penalty` and target 0.

Of questions whose gains differ only by rounding, the lowest feature wins, and then the lowest
threshold. If features are drawn, the one drawn first wins.
"""

from typing import NamedTuple

import numpy as np

from mlbook.arrays import Flags, Floats, Indices
from mlbook.compiling import LEAN, inlined, njit
from mlbook.tree.lists import Data, Rows, sieve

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
    goes_left: Flags
    rows: Rows


@inlined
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
        if len(sums) == 1:  # one number to predict, so no slot to look up
            sums[0] += data.weight[n] * data.amount[n, 0]
        else:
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
