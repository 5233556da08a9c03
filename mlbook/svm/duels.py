"""One against one: a machine for each pair of classes, and the count of their votes."""

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.compiling import compiled, njit
from mlbook.svm.dual import outcome
from mlbook.svm.rows import LONGEST_WHOLE, Source, rows_of
from mlbook.svm.shrinking import STEPS_AT_ONCE, settle


@njit(cache=True)
def pose(sides: Floats, starts: Indices, first: int, second: int) -> tuple[Indices, Floats]:
    """The rows of two classes, and their z, lower and upper with the first class as positive.

    Class k has the rows from starts[k] up to starts[k + 1]. `sides` holds z, lower and upper for
    every row as a positive one, and then as a negative one.
    """
    M, N = starts[first + 1] - starts[first], starts[second + 1] - starts[second]
    points, posed = np.empty(M + N, np.intp), np.empty((3, M + N))
    for n in range(M + N):
        side = int(n >= M)
        points[n] = starts[second] + n - M if side else starts[first] + n
        for part in range(3):
            posed[part, n] = sides[side, part, points[n]]
    return points, posed


@njit(cache=True)
def record(
    coefficients: Floats, starts: Indices, first: int, second: int, points: Indices, c: Floats
) -> None:
    """scikit-learn's layout: each row has a coefficient against every class but its own."""
    for n in range(len(points)):
        coefficients[second - 1 if points[n] < starts[second] else first, points[n]] = c[n]


@njit(cache=True, nogil=True)
def solve_quick(
    source: Source,
    order: Indices,
    sides: Floats,
    starts: Indices,
    first: int,
    tol: float,
    max_steps: int,
    coefficients: Floats,
    outcomes: Floats,
) -> None:
    """One class against each later one, leaving out the pairs that are large or take long.

    It is compiled because a hundred classes make thousands of duels, of microseconds each.
    """
    left = STEPS_AT_ONCE
    for second in range(first + 1, len(starts) - 1):
        points, posed = pose(sides, starts, first, second)
        if len(points) <= LONGEST_WHOLE and left > 0:
            K, z, lower, upper = rows_of(source, order[points]), posed[0], posed[1], posed[2]
            c, g = np.zeros(len(z)), z.copy()
            steps, converged = settle(K, c, g, lower, upper, tol, min(STEPS_AT_ONCE, max_steps))
            left -= steps
            if converged:
                record(coefficients, starts, first, second, points, c)
                for k, value in enumerate(outcome(z, lower, upper, c, g, steps, converged)):
                    outcomes[second - first - 1, k] = value


@compiled
def add_shares(sums: Floats, k: int, shares: Floats) -> None:
    """Add what class k's support vectors give to each of its duels, which have a row in `sums`.

    The classes must come in order, since the first of each pair starts its row.
    """
    K = len(shares) + 1
    for place in range(K - 1):
        first, second = (place, k) if place < k else (k, place + 1)
        total = sums[first * (2 * K - first - 1) // 2 + second - first - 1]
        for n in range(len(total)):
            total[n] = shares[place, n] + (0.0 if first == k else total[n])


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
