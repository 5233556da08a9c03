"""A large Gram matrix as the solver sees it: square blocks, and weighted sums of its rows."""

from typing import Protocol

import numpy as np

from mlbook.arrays import Floats, Indices, Table
from mlbook.compiling import njit
from mlbook.svm.kernels import Kernel, evaluate, linear

ROWS_AT_ONCE = 64  # enough for BLAS to run at full speed
STRIP = 350  # rows


class Gram(Protocol):
    def block(self, points: Indices) -> Floats:
        """K[points][:, points]."""

    def combine(self, points: Indices, weights: Floats) -> Floats:
        """weights @ K[points]."""


def whole_gram(kernel: Kernel, X: Table) -> Floats:
    """All of K, from strips of its lower half, so that the kernel's own workings stay small."""
    N = X.shape[0]
    if N <= 2 * STRIP:
        return evaluate(kernel, X, X)
    K = np.empty((N, N))
    for start in range(0, N, STRIP):
        end = min(start + STRIP, N)
        K[start:end, :end] = strip = evaluate(kernel, X[start:end], X[:end])
        K[:start, start:end] = strip[:, :start].T
    return K


class GivenGram:
    """Some points of a matrix that the user has computed."""

    def __init__(self, K: Floats, points: Indices) -> None:
        self.K, self.points = K, points

    def block(self, points: Indices) -> Floats:
        return _gather(self.K, self.points[points], self.points[points])

    def combine(self, points: Indices, weights: Floats) -> Floats:
        return _sum_rows(self.K, self.points[points], weights)[self.points]


class LinearGram:
    """K = XXᵀ, so a sum of its rows needs no row at all."""

    def __init__(self, X: Table) -> None:
        self.X = X

    def block(self, points: Indices) -> Floats:
        return evaluate(linear, self.X[points], self.X[points])

    def combine(self, points: Indices, weights: Floats) -> Floats:
        return self.X @ (weights @ self.X[points])


class CachedGram:
    """Computes a row when it is first needed, and keeps as many as fit in `cache_bytes`.

    A `cheap` kernel computes a block sooner than it could be picked out of those long rows.
    """

    def __init__(self, kernel: Kernel, X: Table, cache_bytes: int, cheap: bool = False) -> None:
        self.kernel, self.X, self.cheap = kernel, X, cheap
        n = X.shape[0]
        self.rows = np.empty((min(n, cache_bytes // (8 * n)), n))
        self.slot = np.full(n, -1)  # where in `rows` each point's row is, if it is there
        self.used = 0

    def block(self, points: Indices) -> Floats:
        slots, X = self.slot[points], self.X[points]
        if self.cheap:
            return evaluate(self.kernel, X, X.copy())  # NumPy's own way with X @ X.T is slower
        if (slots < 0).all():
            return evaluate(self.kernel, X, X)
        block = _gather(self.rows, slots, points)
        if (slots < 0).any():
            block[slots < 0] = evaluate(self.kernel, X[slots < 0], X)
        return block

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
def _gather(matrix: Floats, rows: Indices, columns: Indices) -> Floats:
    """matrix[rows][:, columns], leaving a gap wherever `rows` holds −1."""
    block = np.empty((len(rows), len(columns)))
    for i in range(len(rows)):
        if rows[i] >= 0:
            for j in range(len(columns)):
                block[i, j] = matrix[rows[i], np.uintp(columns[j])]
    return block


@njit(cache=True, fastmath={"contract"})
def _sum_rows(matrix: Floats, rows: Indices, weights: Floats) -> Floats:
    """weights @ matrix[rows], without the copy that indexing would make."""
    total, whole = np.zeros(matrix.shape[1]), len(rows) // 4 * 4
    for k in range(0, whole, 4):  # memory delivers four rows sooner together than in turn
        a, b, c, d = matrix[rows[k]], matrix[rows[k + 1]], matrix[rows[k + 2]], matrix[rows[k + 3]]
        p, q, r, s = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for n in range(len(total)):
            total[n] += p * a[n] + q * b[n] + r * c[n] + s * d[n]
    for k in range(whole, len(rows)):
        values, weight = matrix[rows[k]], weights[k]
        for n in range(len(total)):
            total[n] += weight * values[n]
    return total
