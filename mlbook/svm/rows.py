"""Rows of the Gram matrix, each worked out when SMO first asks for it.

An easy problem has few support vectors, and never asks for most of them.
"""

from typing import NamedTuple

import numpy as np

from mlbook.arrays import Floats, Indices, read_only
from mlbook.compiling import LEAN, njit
from mlbook.svm.elementwise import GIVEN, RBF, finish
from mlbook.svm.kernels import NOT_FINITE

# A longer problem keeps only as many values as this one: just under 32 MB. Past that size, memory
# comes fresh from the system each time, at twice the cost.
LONGEST_WHOLE = 2040


class Source(NamedTuple):
    """Features with the kernel to put them through; or, if the kind is GIVEN, the matrix itself."""

    table: Floats  # read-only, as a user's may be, so that one compiled version serves all
    kind: int = GIVEN
    gamma: float = 1.0
    coef0: float = 0.0
    degree: int = 1


class Rows(NamedTuple):
    """The Gram matrix of some points of a source."""

    source: Source
    points: Indices
    columns: Floats  # a row for each feature, with zeros to make a multiple of four; see `_period`
    diagonal: Floats
    scratch: Floats  # room for one number a point
    kept: Floats  # the rows so far, in the order that they were asked for
    slots: Indices  # where each point's row is in `kept`, or −1; and last, how many there are


@njit(cache=True)
def rows_of(source: Source, points: Indices) -> Rows:
    table, N = source.table, len(points)
    D, M = 0 if source.kind == GIVEN else table.shape[1], _period(points)
    columns, diagonal = np.empty(((D + 3) // 4 * 4, M)), np.empty(N)
    slots = np.empty(N + 1, np.intp)
    for n in range(M):
        square = 0.0
        for d in range(len(columns)):
            columns[d, n] = table[points[n], d] if d < D else 0.0
            square += columns[d, n] * columns[d, n]
        if source.kind == GIVEN:
            square = table[points[n], points[n]]
        diagonal[n] = diagonal[N - M + n] = 0.0 if source.kind == RBF else square
        slots[n] = slots[N - M + n] = -1
    slots[N] = 0
    _finish(source, diagonal)
    kept = np.empty((min(M, LONGEST_WHOLE * LONGEST_WHOLE // N), N))
    return Rows(source, points, columns, diagonal, np.empty(N), kept, slots)


@njit(cache=True, inline="always")
def _period(points: Indices) -> int:
    """A regression lists all its points twice over, and only one half need be worked out."""
    half = len(points) // 2
    twice = half > 0 and len(points) == 2 * half
    for n in range(half):
        twice &= points[n] == points[half + n]
    return half if twice else len(points)


def whole(K: Floats) -> Rows:
    """A Gram matrix that is already at hand."""
    source, points = Source(read_only(K)), np.arange(len(K))
    return Rows(source, points, K[:0], K.diagonal().copy(), np.empty(len(K)), K, points)


@njit(cache=True, inline="always")
def row(K: Rows, i: int) -> Floats:
    if K.slots[i] < 0:
        _add_row(K, np.intp(i))
    return K.kept[K.slots[i]]


@njit(**LEAN, fastmath={"contract"})
def _add_row(K: Rows, i: np.intp) -> None:
    slot, M, N = K.slots[-1], K.columns.shape[1], len(K.points)
    i %= M
    K.slots[i], K.slots[N - M + i], K.slots[-1] = slot, slot, slot + 1
    values, again = K.kept[slot, :M], K.kept[slot, M:]
    if K.source.kind == GIVEN:
        given = K.source.table[K.points[i]]
        for n in range(len(values)):
            values[n] = given[np.uintp(K.points[n])]
    elif K.source.kind == RBF:
        _sum_over_features(K.columns, i, True, values)
    else:
        _sum_over_features(K.columns, i, False, values)
    _finish(K.source, values)
    for n in range(len(again)):
        again[n] = values[n]


@njit(cache=True, inline="always")
def _sum_over_features(columns: Floats, i: np.intp, distances: bool, sums: Floats) -> None:
    """Point i's squared distance from each point, or its product with each."""
    for n in range(len(sums)):
        sums[n] = 0.0
    for d in range(0, len(columns), 4):  # four at a time, to spare most of the trips to `sums`
        x = columns[d, i], columns[d + 1, i], columns[d + 2, i], columns[d + 3, i]
        for n in range(len(sums)):
            total = sums[n]
            for k in range(4):
                other = columns[d + k, n]
                total += (x[k] - other) * (x[k] - other) if distances else x[k] * other
            sums[n] = total


@njit(cache=True, inline="always")
def _finish(source: Source, values: Floats) -> None:
    finish(values, source.kind, source.gamma, source.coef0, source.degree)
    finite = True
    for n in range(len(values)):
        finite &= abs(values[n]) < np.inf
    if not finite:
        raise ValueError(NOT_FINITE)
