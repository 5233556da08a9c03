"""Solve a dual of any size by running SMO on a few hundred coefficients at a time.

A round picks the coefficients that break the KKT conditions most, improves them with the others
held still, and brings the whole gradient up to date. So SMO needs only a small Gram matrix, skips
the points that are settled, and returns to Python often enough to notice an interrupt.
"""

from collections.abc import Iterator

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.svm.dual import Problem, Solution
from mlbook.svm.gram import Gram
from mlbook.svm.smo import smo

WORKING_SET = 512
# A round on part of the problem ends when its violation has shrunk to this share: the other
# coefficients will move next, and undo any finer work.
ROUND_PROGRESS = 0.2
# Longer rounds save on overhead; shorter ones drop settled points sooner.
FIRST_ROUND_STEPS, ROUND_STEPS = 500, 5000


def solve(gram: Gram, problem: Problem, tol: float, max_steps: int) -> Solution:
    c, g = np.zeros(len(problem.z)), problem.z.copy()
    chosen = np.arange(0)
    steps = 0
    while True:
        rising = np.where(c < problem.upper, g, -np.inf)
        falling = np.where(c > problem.lower, g, np.inf)
        highest, lowest = rising.max(), falling.min()
        violation = highest - lowest
        if violation <= tol or steps >= max_steps:
            return Solution(problem, c, g, steps, converged=violation <= tol)

        unsettled = np.flatnonzero((rising > lowest) | (falling < highest))
        if steps == 0 and len(unsettled) <= 2 * WORKING_SET and gram.is_whole:
            chosen, goal, budget = unsettled, tol, FIRST_ROUND_STEPS
        else:
            chosen = _working_set(unsettled, rising, falling, previous=chosen)
            goal, budget = max(tol, ROUND_PROGRESS * violation), ROUND_STEPS

        points, improved = problem.points[chosen], c[chosen]
        box = problem.lower[chosen], problem.upper[chosen]
        budget = min(budget, max_steps - steps)
        steps += smo(gram.block(points), improved, g[chosen], *box, goal, budget)
        change = improved - c[chosen]
        moved = np.flatnonzero(change)
        if len(moved) == 0:  # the steps have shrunk below what a float can add
            return Solution(problem, c, g, steps, converged=False)
        c[chosen] = improved
        g -= gram.combine(points[moved], change[moved])[problem.points]


def _working_set(unsettled: Indices, rising: Floats, falling: Floats, previous: Indices) -> Indices:
    """At most WORKING_SET coefficients, mostly the worst offenders on each side."""
    if len(unsettled) <= WORKING_SET:
        return unsettled
    # Without the free coefficients of the last round, successive rounds undo each other's work.
    kept = previous[rising[previous] == falling[previous]][: WORKING_SET // 2]
    others = np.setdiff1d(unsettled, kept, assume_unique=True)
    room = WORKING_SET - len(kept)
    worst = 3 * room // 8
    to_raise = others[np.argpartition(-rising[others], worst)[:worst]]
    to_lower = others[np.argpartition(falling[others], worst)[:worst]]
    # The worst tend to huddle in one spot, so the last quarter is spread over all the rest.
    spread = others[np.linspace(0, len(others) - 1, room // 4).astype(np.intp)]
    return np.concatenate([np.unique(np.concatenate([to_raise, to_lower, spread])), kept])


def step_by_step(gram: Gram, problem: Problem, tol: float, max_steps: int) -> Iterator[Solution]:
    """Plain SMO on a problem small enough to take whole: its start, then each step."""
    K = gram.block(problem.points)
    c, g = np.zeros(len(problem.z)), problem.z.copy()
    for steps in range(max_steps + 1):
        before = c.copy(), g.copy()
        converged = smo(K, c, g, problem.lower, problem.upper, tol, 1) == 0
        yield Solution(problem, *before, steps, converged)
        if converged:
            return
