"""The Gram matrix as the solver sees it: square blocks of it, and weighted sums of its rows.

Only a small one is ever built whole.
"""

from typing import Protocol

import numpy as np
from numba import njit

from mlbook.arrays import Floats, Indices, Table
from mlbook.svm.kernels import Kernel, evaluate, linear

WHOLE_UP_TO = 700  # rows
ROWS_AT_ONCE = 64  # enough for BLAS to run at full speed


class Gram(Protocol):
    def block(self, points: Indices) -> Floats:
        """K[points][:, points]."""

    def combine(self, points: Indices, weights: Floats) -> Floats:
        """weights @ K[points]."""


def gram_of(kernel: Kernel, X: Table, cache_bytes: int) -> Gram:
    if X.shape[0] <= WHOLE_UP_TO:
        return WholeGram(evaluate(kernel, X, X))
    return LinearGram(X) if kernel is linear else CachedGram(kernel, X, cache_bytes)


class WholeGram:
    def __init__(self, K: Floats) -> None:
        self.K = K

    def block(self, points: Indices) -> Floats:
        if np.array_equal(points, np.arange(len(self.K))):
            return self.K
        return _gather(self.K, points)

    def combine(self, points: Indices, weights: Floats) -> Floats:
        return _sum_rows(self.K, points, weights)


class LinearGram:
    """K = XXᵀ, so a sum of its rows needs no row at all."""

    def __init__(self, X: Table) -> None:
        self.X = X

    def block(self, points: Indices) -> Floats:
        return evaluate(linear, self.X[points], self.X[points])

    def combine(self, points: Indices, weights: Floats) -> Floats:
        return self.X @ (weights @ self.X[points])


class CachedGram:
    """Computes a row when it is first needed, and keeps as many as fit in `cache_bytes`."""

    def __init__(self, kernel: Kernel, X: Table, cache_bytes: int) -> None:
        self.kernel, self.X = kernel, X
        n = X.shape[0]
        self.rows = np.empty((min(n, cache_bytes // (8 * n)), n))
        self.slot = np.full(n, -1)  # where in `rows` each point's row is, if it is there
        self.used = 0

    def block(self, points: Indices) -> Floats:
        return evaluate(self.kernel, self.X[points], self.X[points])

    def combine(self, points: Indices, weights: Floats) -> Floats:
        slots = self.slot[points]
        total = _sum_rows(self.rows, slots[slots >= 0], weights[slots >= 0])
        points, weights = points[slots < 0], weights[slots < 0]
        for start in range(0, len(points), ROWS_AT_ONCE):
            batch = slice(start, start + ROWS_AT_ONCE)
            rows = evaluate(self.kernel, self.X[points[batch]], self.X)
            total += weights[batch] @ rows
            self._keep(points[batch], rows)
        return total

    def _keep(self, points: Indices, rows: Floats) -> None:
        if len(points) > len(self.rows):
            return
        if self.used + len(points) > len(self.rows):  # full: start afresh
            self.slot[:], self.used = -1, 0
        self.rows[self.used : self.used + len(points)] = rows
        self.slot[points] = self.used + np.arange(len(points))
        self.used += len(points)


@njit(cache=True)
def _gather(K: Floats, points: Indices) -> Floats:
    block = np.empty((len(points), len(points)))
    for i in range(len(points)):
        for j in range(len(points)):
            block[i, j] = K[points[i], points[j]]
    return block


@njit(cache=True)
def _sum_rows(matrix: Floats, rows: Indices, weights: Floats) -> Floats:
    """weights @ matrix[rows], without the copy that indexing would make."""
    total = np.zeros(matrix.shape[1])
    for k in range(len(rows)):
        row, weight = matrix[rows[k]], weights[k]
        for n in range(len(total)):
            total[n] += weight * row[n]
    return total
