"""Run SMO on a problem of any size, without ever holding its whole Gram matrix.

Each round picks a working set: the coefficients that break the KKT conditions most. SMO improves
those while the others stay fixed. Then the gradient of every coefficient is brought up to date.
Python also gets control back after each round, so a long fit can be interrupted.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.svm import smo
from mlbook.svm.kernel_cache import KernelCache

WHOLE = 400  # coefficients: a problem up to this size needs no choice of a working set
SMALLEST_SET, LARGEST_SET = 128, 1000
ROUND_STEPS = 20  # for each coefficient in the working set
# A round ends when the violation has shrunk to this share. The other coefficients move next,
# and they would undo any finer work.
ROUND_PROGRESS = 0.1


class Problem(NamedTuple):
    """The dual problem (11) of chapter 1."""

    t: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class Solution:
    """Where SMO stands after `steps` steps: the coefficients c and their gradient g."""

    problem: Problem
    c: Floats
    g: Floats
    steps: int
    converged: bool

    @property
    def multipliers(self) -> Floats:
        return np.abs(self.c)

    @cached_property
    def bias(self) -> float:
        return smo.bias(self.c, self.g, self.problem.lower, self.problem.upper)

    @property
    def squared_norm(self) -> float:
        """‖w‖² = cᵀKc, and by (12), Kc = t − g."""
        return float(self.c @ (self.problem.t - self.g))

    @property
    def dual(self) -> float:
        return float(self.problem.t @ self.c) - self.squared_norm / 2

    @property
    def primal(self) -> float:
        """½‖w‖² + C Σₙ ξₙ. The box holds C, with a sign such that only slack has a cost."""
        miss = self.g - self.bias
        penalties = np.maximum(self.problem.upper * miss, self.problem.lower * miss)
        return self.squared_norm / 2 + float(penalties.sum())


def rounds(
    K: KernelCache, problem: Problem, tol: float, max_steps: int, one_step_each: bool = False
) -> Iterator[Solution]:
    """The solution at the start, and after each round."""
    t, lower, upper = problem
    points = np.arange(len(t)) % len(K.slot)  # a regression lists each point twice
    c, g, steps = np.zeros(len(t)), t, 0
    chosen = np.arange(0)
    while True:
        rising = np.where(c < upper, g, -np.inf)
        falling = np.where(c > lower, g, np.inf)
        violation = rising.max() - falling.min()
        yield Solution(problem, c, g, steps, converged=bool(violation <= tol))
        if violation <= tol or steps >= max_steps or not np.isfinite(violation):
            return

        if one_step_each:
            chosen, goal, budget = np.arange(len(t)), tol, 1
        else:
            n_free = int(np.count_nonzero(rising == falling))
            size = min(max(SMALLEST_SET, 2 * n_free), LARGEST_SET)
            size = (
                len(t) if len(t) <= WHOLE and K.capacity == len(K.slot) else min(size, K.capacity)
            )
            chosen = choose_working_set(rising, falling, chosen, size)
            goal = tol if size == len(t) else max(tol, ROUND_PROGRESS * violation)
            # The first round is short. It shows which coefficients stay at a limit.
            budget = min((ROUND_STEPS if steps else 2) * len(chosen), max_steps - steps)
        part = c[chosen], g[chosen], lower[chosen], upper[chosen]
        improved, _, taken = smo.smo(K.block(points[chosen]), *part, goal, budget)

        change = improved - c[chosen]
        moved = change != 0
        if not moved.any():  # the steps have become too small for a float to add
            return
        c = c.copy()
        c[chosen] = improved
        g = g - K.weighted_sum(points[chosen[moved]], change[moved])[points]  # by (12)
        steps += taken


def choose_working_set(rising: Floats, falling: Floats, previous: Indices, size: int) -> Indices:
    """`rising` and `falling` are g where a coefficient can move that way, and otherwise ∓∞."""
    # Only these belong to some pair that breaks the KKT conditions.
    wanted = (rising > falling.min()) | (falling < rising.max())
    if np.count_nonzero(wanted) <= size:
        return np.flatnonzero(wanted)

    # Without the last round's free coefficients, each round would undo the one before.
    kept = previous[rising[previous] == falling[previous]][: size // 2]
    wanted[kept] = False
    others, each = np.flatnonzero(wanted), (size - len(kept)) // 3
    new = np.zeros(len(others), bool)
    new[np.argpartition(-rising[others], each)[:each]] = True
    new[np.argpartition(falling[others], each)[:each]] = True
    # The worst points tend to lie close together, so a third are taken from everywhere.
    new[np.arange(each) * len(others) // each] = True
    return np.concatenate([others[new], kept])
