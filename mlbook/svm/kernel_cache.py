"""Rows of the Gram matrix, computed when they are first needed, and kept while there is room.

An easy problem has few support vectors, so most of its rows are never computed.
"""

from collections.abc import Callable

import numpy as np
from numba import njit

from mlbook.arrays import Floats, Indices
from mlbook.shapes import check_shapes

FEWEST_ROWS = 32  # kept even if that takes more memory than was allowed
BATCH = 2**18  # kernel values at a time, so that the kernel's own working arrays stay small


class KernelCache:
    """`compute(points)` gives those rows of the N × N Gram matrix K."""

    def __init__(self, compute: Callable[[Indices], Floats], N: int, megabytes: float) -> None:
        self.compute = compute
        self.capacity = min(N, max(FEWEST_ROWS, int(megabytes * 2**20) // (8 * N)))
        self.rows = np.empty((self.capacity, N))
        self.slot = np.full(N, -1)  # where each point's row is in `rows`, or -1
        self.owner = np.full(self.capacity, -1)  # whose row is in each slot, or -1
        self.last_used = np.zeros(self.capacity, dtype=int)
        self.clock = 0

    @check_shapes(points="n")
    def block(self, points: Indices) -> Floats:
        """K[points][:, points]."""
        return _pick(self.rows, self._load(points), points)

    @check_shapes(points="n", weights="n")
    def weighted_sum(self, points: Indices, weights: Floats) -> Floats:
        """weights @ K[points]."""
        return _add_rows(self.rows, self._load(points), weights)

    def _load(self, points: Indices) -> Indices:
        """The slots of these points' rows. New rows replace those that were used longest ago."""
        self.clock += 1
        slots = self.slot[points]
        self.last_used[slots[slots >= 0]] = self.clock
        if (slots >= 0).all():
            return slots

        missing = np.flatnonzero(np.bincount(points[slots < 0]))  # each only once
        free = np.argsort(self.last_used, kind="stable")[: len(missing)]
        dropped = self.owner[free]
        self.slot[dropped[dropped >= 0]] = -1
        self.slot[missing], self.owner[free], self.last_used[free] = free, missing, self.clock
        size = max(BATCH // len(self.slot), 16)
        for start in range(0, len(missing), size):
            self.rows[free[start : start + size]] = self.compute(missing[start : start + size])
        return self.slot[points]


@njit(cache=True, boundscheck=True)
def _pick(rows: Floats, slots: Indices, columns: Indices) -> Floats:
    """rows[slots][:, columns]. NumPy would copy the whole rows first."""
    block = np.empty((len(slots), len(columns)))
    for i in range(len(slots)):
        row = rows[slots[i]]
        for j in range(len(columns)):
            block[i, j] = row[columns[j]]
    return block


@njit(cache=True, boundscheck=True)
def _add_rows(rows: Floats, slots: Indices, weights: Floats) -> Floats:
    total = np.zeros(rows.shape[1])
    for i in range(len(slots)):
        row, weight = rows[slots[i]], weights[i]
        for n in range(len(total)):
            total[n] += weight * row[n]
    return total
