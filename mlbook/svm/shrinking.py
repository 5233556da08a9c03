"""SMO on rows that are worked out as needed, skipping the points that have settled."""

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.compiling import njit
from mlbook.svm.rows import Rows, row, rows_of
from mlbook.svm.smo import smo

LOOK_EVERY = 30  # steps, for points that have settled
FEW = 0.3  # the share of unsettled points below which they are worth taking on their own
STEPS_EACH = 30  # for each of those few, before the others are looked at again
STEPS_AT_ONCE = 50_000  # for one call, so that Python soon notices an interrupt


@njit(cache=True)
def unsettled(c: Floats, g: Floats, lower: Floats, upper: Floats) -> tuple[Indices, float]:
    """The coefficients in some pair that breaks KKT, and the most by which any pair does."""
    highest, lowest = -np.inf, np.inf
    for n in range(len(c)):
        highest = max(highest, g[n] if c[n] < upper[n] else -np.inf)
        lowest = min(lowest, g[n] if c[n] > lower[n] else np.inf)
    found, count = np.empty(len(c), np.intp), 0
    for n in range(len(c)):
        found[count] = n
        count += (c[n] < upper[n]) & (g[n] > lowest) | (c[n] > lower[n]) & (g[n] < highest)
    return found[:count], highest - lowest


@njit(cache=True, nogil=True)
def settle(
    K: Rows, c: Floats, g: Floats, lower: Floats, upper: Floats, tol: float, max_steps: int
) -> tuple[int, bool]:
    """Like `smo`. Returns the steps taken, and whether KKT now holds to within `tol`.

    K must have room for all its rows, or else for three a step and two more.
    """
    steps = 0
    while True:
        taken = smo(K, c, g, lower, upper, tol, min(LOOK_EVERY, max_steps - steps))
        steps += taken
        active, violation = unsettled(c, g, lower, upper)
        if violation <= tol or taken == 0:
            return steps, violation <= tol
        if 0 < len(active) <= FEW * len(c):  # there are none if g has overflowed
            steps += _settle_few(K, c, g, lower, upper, tol, max_steps - steps, active)


@njit(cache=True, inline="always")
def _settle_few(
    K: Rows,
    c: Floats,
    g: Floats,
    lower: Floats,
    upper: Floats,
    tol: float,
    max_steps: int,
    few: Indices,
) -> int:
    """SMO on a few coefficients, with the others held still."""
    points, part = np.empty(len(few), np.intp), np.empty((4, len(few)))
    for k, n in enumerate(few):
        points[k] = K.points[n]
        part[0, k], part[1, k], part[2, k], part[3, k] = c[n], g[n], lower[n], upper[n]
    budget = min(STEPS_EACH * len(few), max_steps)
    steps = smo(rows_of(K.source, points), part[0], part[1], part[2], part[3], tol, budget)
    for k, n in enumerate(few):
        change, c[n] = part[0, k] - c[n], part[0, k]
        if change != 0:
            K_n = row(K, n)
            for m in range(len(g)):
                g[m] -= change * K_n[m]
    return steps
