"""The Minkowski distance, and the search for the k nearest rows: in a k-d tree, or among all.

Each query has a shortlist, `distances` and `rows`, which `ranking` describes.
"""

from typing import Any, NamedTuple

import numpy as np

from mlbook.arrays import Flags, Floats, Indices
from mlbook.compiling import LEAN, compiled, inlined, njit
from mlbook.neighbors.building import Nodes
from mlbook.neighbors.ranking import bits, insert, offer, put_in_order
from mlbook.neighbors.shortlists import Block

MARGIN = 1 + 1e-12  # a bound must clear the k-th distance by more than rounding could


@njit(**LEAN, forceinline=True, fastmath={"reassoc"})
def minkowski(x: Floats, z: Floats, p: float) -> float:
    """(Σ |x_d − z_d|ᵖ)^(1/p): city blocks for p = 1, a straight line for 2, the largest for ∞."""
    total = 0.0
    if p == 1:
        for d in range(len(x)):
            total += abs(x[d] - z[d])
        return total
    if p == 2:
        for d in range(len(x)):
            total += (x[d] - z[d]) ** 2
        if 1e-290 < total < 1e290:  # the squares neither overflowed nor vanished
            return np.sqrt(total)
    return _largest_difference(x, z) if p == np.inf else _any_power(x, z, p)


@inlined
def _largest_difference(x: Floats, z: Floats) -> float:
    largest = np.int64(0)
    for d in range(len(x)):
        largest = max(largest, bits(abs(x[d] - z[d])))
    return np.int64(largest).view(np.float64)


@compiled
def _any_power(x: Floats, z: Floats, p: float) -> float:
    """The same formula in units of the largest difference, where no power can overflow."""
    largest, total = _largest_difference(x, z), 0.0
    if largest == 0 or largest == np.inf:
        return largest
    for d in range(len(x)):
        ratio = abs(x[d] - z[d]) / largest
        total += ratio ** int(p) if p < 64 and p == int(p) else ratio**p
    return largest * total ** (1 / p)


class Notes(NamedTuple):
    """What a tree search writes down as it goes."""

    waiting: Indices  # a stack of the nodes still to visit
    opened: Indices  # the leaves opened, in order
    corner: Floats  # the point of a box that is nearest to the query
    distances: Floats  # a longer shortlist, kept from query to query; see `_search_each`
    rows: Indices
    before: Indices  # the rows that were on it when this search began
    listed: Flags  # the same, as a flag for each row of X


@inlined
def _box_distance(tree: Nodes, node: int, x: Floats, p: float, corner: Floats) -> float:
    for d in range(len(x)):
        corner[d] = min(max(x[d], tree.lower[node, d]), tree.upper[node, d])
    return minkowski(x, corner, p)


@inlined
def _measure(x: Floats, z: Floats, p: float, limit: float) -> float:
    """The distance; or ∞, without taking slow powers, if one difference is past the limit."""
    if p != 1 and p != 2 and p != np.inf and _largest_difference(x, z) > limit:
        return np.inf
    return minkowski(x, z, p)


@njit(cache=True, inline="always")
def search(tree: Nodes, x: Floats, p: float, distances: Floats, rows: Indices, notes: Notes) -> int:
    """Fill the shortlist with the rows nearest to x. Return the number of leaves opened."""
    notes.waiting[0], n_waiting, n_opened = 0, 1, 0  # begin at the root
    while n_waiting > 0:
        n_waiting -= 1
        node = notes.waiting[n_waiting]
        if _box_distance(tree, node, x, p, notes.corner) > distances[-1] * MARGIN:
            continue  # nothing in this box can beat the k-th nearest so far
        if tree.feature[node] < 0:  # a leaf: measure its points
            for n in range(tree.start[node], tree.stop[node]):
                if not notes.listed[tree.rows[n]]:
                    distance = _measure(x, tree.points[n], p, distances[-1])
                    offer(distances, rows, distance, tree.rows[n])
            notes.opened[n_opened] = node
            n_opened += 1
        else:  # visit the child on x's side next, and the other afterwards
            near, far = 2 * node + 1, 2 * node + 2
            if x[tree.feature[node]] >= tree.threshold[node]:
                near, far = far, near
            notes.waiting[n_waiting], notes.waiting[n_waiting + 1] = far, near
            n_waiting += 2
    return n_opened


@compiled
def search_each(tree: Nodes, queries: Floats, p: float, out: Block, notes: Notes) -> int:
    """Search for each query. Return the number of leaves that the last search opened."""
    # One call twice: told that these are plane distances, the compiler strips out their loops.
    if p == 2 and queries.shape[1] == 2:
        return _search_each(tree, queries, 2.0, out, notes)
    return _search_each(tree, queries, p, out, notes)


@inlined
def _search_each(tree: Nodes, queries: Floats, p: float, out: Block, notes: Notes) -> int:
    """On a grid, queries come close together. One search then finds a few rows more than k, and
    the next queries only sort those again, for as long as no other row can have come near enough.
    """
    k, n_opened, anchor, reach = out[0].shape[1], 0, 0, 0.0
    for m in range(len(queries)):
        x = queries[m]
        close = m > 0 and p >= 1 and 4 * minkowski(x, queries[m - 1], p) < out[0][m - 1, -1]
        distances, rows = (notes.distances, notes.rows) if close else (out[0][m], out[1][m])
        if close:
            for i in range(len(rows)):
                insert(distances, rows, i, minkowski(x, tree.X[rows[i]], p), rows[i])
        else:
            distances[:] = np.inf
        # Every other row is at least `reach` from the anchor, and the triangle inequality holds.
        if not close or (distances[k - 1] + minkowski(x, queries[anchor], p)) * MARGIN >= reach:
            for i in range(len(rows) if close else 0):
                notes.listed[rows[i]], notes.before[i] = True, rows[i]
            n_opened = search(tree, x, p, distances, rows, notes)
            put_in_order(distances, rows)
            if close:
                anchor, reach = m, min(distances[-1], 1e308)
                for row in notes.before:
                    notes.listed[row] = False
        for i in range(k if close else 0):
            out[0][m, i], out[1][m, i] = distances[i], rows[i]
    return n_opened


@compiled
def scan(X: Floats, queries: Floats, p: float, out: Block, at: int) -> None:
    """Brute force: offer every row of X, numbered from `at`, to every query."""
    distances, rows = out
    # Powers are slow, so first ask a distance that has none: ‖·‖ₚ ≥ factor × ‖·‖_quick.
    quick = 1.0 if p < 2 else 2.0 if p < 6 else np.inf
    factor = min(1.0, X.shape[1] ** (1 / p - 1 / quick))
    for m in range(len(queries)):
        for n in range(len(X)):
            distance = minkowski(queries[m], X[n], quick)
            if factor * distance <= distances[m, -1] * MARGIN:
                distance = distance if p == quick else _any_power(queries[m], X[n], p)
                offer(distances[m], rows[m], distance, at + n)


@compiled
def scan_screened(
    X: Floats, queries: Floats, bounds: Any, guesses: Any, unit: float, out: Block, at: int
) -> None:
    """`scan` for p = 2, given that bounds[m, n] ≤ (distance / unit)². A NaN rules nothing out.

    The rows whose bounds are within a query's guess go first, since they rule out most others.
    """
    distances, rows = out
    for m in range(len(queries)):
        for cap in (guesses[m], np.float32(np.inf)):
            limit = min(cap, np.float32((distances[m, -1] / unit) ** 2))
            for start in range(0, len(X), 64):
                run = bounds[m, start : start + 64]
                n_far = np.int32(0)
                for i in range(len(run)):  # this loop vectorises, and most runs end with it
                    n_far = np.int32(n_far + (run[i] > limit))
                if n_far == len(run):
                    continue
                for i in range(len(run)):
                    if not run[i] > limit and run[i] != np.inf:
                        run[i] = np.inf  # no true bound is, so this marks the row as offered
                        distance = minkowski(queries[m], X[start + i], 2.0)
                        offer(distances[m], rows[m], distance, at + start + i)
                        limit = min(cap, np.float32((distances[m, -1] / unit) ** 2))
            if cap == np.inf:
                break
