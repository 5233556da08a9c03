"""One against one: the Gram matrix of each pair of classes, and the count of their votes."""

from collections.abc import Iterator
from itertools import accumulate, combinations

import numpy as np
from numba import njit

from mlbook.arrays import Floats, Indices, Table
from mlbook.svm.gram import WHOLE_UP_TO, Gram, WholeGram
from mlbook.svm.kernels import Kernel, evaluate


def small_classes(members: list[Indices], cache_bytes: int) -> dict[int, int]:
    """The classes for `shared_grams`, with their sizes; or none, if there is no room."""
    sizes = {k: len(rows) for k, rows in enumerate(members) if len(rows) <= WHOLE_UP_TO // 2}
    # It holds a square for each class, and up to two strips that are as long as all the classes.
    needed = 3 * 8 * max(sizes.values(), default=0) * sum(sizes.values())
    return sizes if needed <= cache_bytes else {}


def shared_grams(
    kernel: Kernel, X: Table, sizes: dict[int, int]
) -> Iterator[tuple[int, int, Gram]]:
    """Each pair of classes with its Gram matrix. X holds the classes in turn, with these sizes.

    One call of the kernel serves a class against itself and all those before it. So a class's own
    block is computed once, not once for each rival.
    """
    own: dict[int, tuple[int, Floats]] = {}  # where each class starts, and its block with itself
    for second, end in zip(sizes, accumulate(sizes.values()), strict=True):
        start = end - sizes[second]
        strip = evaluate(kernel, X[:end], X[start:end])
        square = strip[start:].copy()
        for first, (top, block) in own.items():
            yield first, second, WholeGram(_join(block, strip[top : top + len(block)], square))
        own[second] = start, square


@njit(cache=True)
def _join(first: Floats, across: Floats, second: Floats) -> Floats:
    """np.block([[first, across], [across.T, second]]), at several times the speed."""
    M, N = across.shape
    K = np.empty((M + N, M + N))
    for m in range(M):
        _fill(K[m, :M], first[m])
        _fill(K[m, M:], across[m])
    for n in range(N):
        _fill(K[M + n, :M], across[:, n])
        _fill(K[M + n, M:], second[n])
    return K


@njit(cache=True, inline="always")
def _fill(target: Floats, values: Floats) -> None:
    for n in range(len(values)):  # Numba's own target[:] = values does not vectorise
        target[n] = values[n]


def places(n_classes: int) -> tuple[Indices, Indices]:
    """Where each pair's two halves lie in a list of every class against each of its rivals."""
    first, second = np.array(list(combinations(range(n_classes), 2))).T
    return first * (n_classes - 1) + second - 1, second * (n_classes - 1) + first


def tally(decisions: Floats, n_classes: int) -> tuple[Floats, Floats]:
    """For each class, how many of its duels it wins, and the sum of its scores in them."""
    votes, scores = _tally(np.ascontiguousarray(decisions.T), n_classes)
    return votes.T, scores.T


@njit(cache=True)
def _tally(duels: Floats, n_classes: int) -> tuple[Floats, Floats]:
    N, pair = duels.shape[1], 0
    votes, scores = np.zeros((n_classes, N)), np.zeros((n_classes, N))
    for first in range(n_classes):
        for second in range(first + 1, n_classes):
            for n in range(N):
                y = duels[pair, n]
                votes[first, n] += y > 0
                votes[second, n] += y <= 0
                scores[first, n] += y
                scores[second, n] -= y
            pair += 1
    return votes, scores
