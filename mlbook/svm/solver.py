"""Solve a dual of any size: a small one whole, and a large one a few hundred points at a time.

A round picks the coefficients that break the KKT conditions most, improves them with the others
held still, and brings the whole gradient up to date. So SMO needs only a small Gram matrix, skips
the points that are settled, and returns to Python often enough to notice an interrupt.
"""

from collections.abc import Iterator

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.svm.dual import Problem, Solution
from mlbook.svm.gram import Gram
from mlbook.svm.rows import Rows, whole
from mlbook.svm.shrinking import FEW, LOOK_EVERY, STEPS_AT_ONCE, settle, unsettled
from mlbook.svm.smo import smo

FIRST_SET, USUAL_SET, LARGE_SET, LARGEST_SET = 128, 320, 512, 1000
# A round on part of the problem ends when its violation has shrunk to this share: the other
# coefficients will move next, and undo any finer work.
ROUND_PROGRESS = 0.15
ROUND_STEPS = 5000  # longer rounds save on overhead; shorter ones drop settled points sooner


def solve_small(K: Rows, problem: Problem, tol: float, max_steps: int) -> Solution:
    """For a K that has room for all its rows."""
    c, g, steps = np.zeros(len(problem.z)), problem.z.copy(), 0
    while True:
        before, budget = c.copy(), min(STEPS_AT_ONCE, max_steps - steps)
        taken, converged = settle(K, c, g, problem.lower, problem.upper, tol, budget)
        steps += taken
        if converged or taken == 0 or np.array_equal(c, before):  # or steps too small to add
            return Solution(problem, c, g, steps, converged)


def solve_large(
    gram: Gram, K: Rows | None, problem: Problem, tol: float, max_steps: int
) -> Solution:
    c, g, steps = np.zeros(len(problem.z)), problem.z.copy(), 0
    if K is not None:
        # If a few steps settle most points, the problem is easy, and needs only a few more rows.
        budget = min((len(K.kept) - 2) // 3, max_steps)
        steps = smo(K, c, g, problem.lower, problem.upper, tol, min(LOOK_EVERY, budget))
        if len(unsettled(c, g, problem.lower, problem.upper)[0]) <= FEW * len(c):
            steps += settle(K, c, g, problem.lower, problem.upper, tol, budget - steps)[0]

    chosen = np.arange(0)
    while True:
        candidates, violation = unsettled(c, g, problem.lower, problem.upper)
        if violation <= tol or steps >= max_steps or len(candidates) == 0:
            return Solution(problem, c, g, steps, converged=violation <= tol)

        rising = np.where(c < problem.upper, g, -np.inf)
        falling = np.where(c > problem.lower, g, np.inf)
        n_support, n_free = int(np.count_nonzero(c)), int(np.count_nonzero(rising == falling))
        size = _set_size(n_support, n_free, grinding=steps > 4 * len(c))
        chosen = _working_set(candidates, rising, falling, size, previous=chosen)
        goal = max(tol, ROUND_PROGRESS * violation)
        points, improved = problem.points[chosen], c[chosen]
        box = problem.lower[chosen], problem.upper[chosen]
        budget = min(max(ROUND_STEPS, 10 * len(chosen)), max_steps - steps)
        steps += smo(whole(gram.block(points)), improved, g[chosen], *box, goal, budget)
        change = improved - c[chosen]
        moved = np.flatnonzero(change)
        if len(moved) == 0:  # the steps have shrunk below what a float can add
            return Solution(problem, c, g, steps, converged=False)
        c[chosen] = improved
        g -= gram.combine(points[moved], change[moved])[problem.points]


def _set_size(n_support: int, n_free: int, grinding: bool) -> int:
    """A round's Gram matrix costs the square of this, so it grows only as the problem proves hard.

    Free coefficients settle only together, and so need room for them all.
    """
    usual = min(FIRST_SET + 2 * n_support, USUAL_SET)
    return min(max(usual, 2 * n_free), LARGEST_SET if grinding else LARGE_SET)


def _working_set(
    candidates: Indices, rising: Floats, falling: Floats, size: int, previous: Indices
) -> Indices:
    """At most `size` coefficients, mostly the worst offenders on each side."""
    if len(candidates) <= size:
        return candidates
    # Without the free coefficients of the last round, successive rounds undo each other's work.
    kept = previous[rising[previous] == falling[previous]][: size // 2]
    taken = np.zeros(len(rising), dtype=bool)
    taken[kept] = True
    others = candidates[~taken[candidates]]
    room = size - len(kept)
    worst = 3 * room // 8
    taken[others[np.argpartition(-rising[others], worst)[:worst]]] = True
    taken[others[np.argpartition(falling[others], worst)[:worst]]] = True
    # The worst tend to huddle in one spot, so the last quarter is spread over all the rest.
    taken[others[np.arange(room // 4) * len(others) // (room // 4)]] = True
    taken[kept] = False  # they go last, so that the next round keeps the newcomers first
    return np.concatenate([np.flatnonzero(taken), kept])


def step_by_step(gram: Gram, problem: Problem, tol: float, max_steps: int) -> Iterator[Solution]:
    """Plain SMO on a problem small enough to take whole: its start, then each step."""
    K = whole(gram.block(problem.points))
    c, g = np.zeros(len(problem.z)), problem.z.copy()
    for steps in range(max_steps + 1):
        before = c.copy(), g.copy()
        converged = smo(K, c, g, problem.lower, problem.upper, tol, 1) == 0
        yield Solution(problem, *before, steps, converged)
        if converged:
            return
