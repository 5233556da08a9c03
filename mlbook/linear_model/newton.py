"""Newton's method: step to the bottom of a bowl that fits the loss, and repeat."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from mlbook.arrays import Floats
from mlbook.linear_model.lasso_steps import LassoSteps
from mlbook.linear_model.problem import Problem
from mlbook.linear_model.softmax import least_penalised
from mlbook.linear_model.steps import NewtonSteps

# On the flat tail of the sigmoid, the loss hardly falls while each step still adds about 1 to a
# score. So a fit has not settled until its step moves every score by less than this.
SETTLED = 0.5
ROUNDING = 1e-14  # in the loss of one row


class Outcome(Enum):
    CONVERGED = auto()
    SEPARATED = auto()
    UNFINISHED = auto()


class Point(NamedTuple):
    w: Floats
    a: Floats
    y: Floats
    loss: float


def _visit(problem: Problem, w: Floats, a: Floats) -> Point:
    if not problem.binary:  # this would shift the scores too, but no y, so `a` may stand
        w = least_penalised(w, problem.l1, problem.l2)
    loss, y = problem.evaluate(w, a)
    return Point(w, a, y, loss)


def _line_search(
    problem: Problem, here: Point, step: Floats, change: Floats, promised: float
) -> Point | None:
    """A lower point along the step, or None if there is none."""
    length, slack = 1.0, ROUNDING * len(problem.t)
    only_l2 = problem.l2.any() and not problem.l1.any()
    there = _visit(problem, here.w + step, here.a + change)
    # A bowl gains half of that. On the sigmoid's tail the gain is more, and a longer step pays;
    # but it would spoil L1's zeros, and hide the signs of separation.
    if here.loss - there.loss > 0.6 * promised > slack and only_l2:
        further = _visit(problem, here.w + 2 * step, here.a + 2 * change)
        return further if further.loss < there.loss else there
    while not there.loss <= here.loss - 1e-4 * length * promised + slack:  # it overshot
        length /= 2
        if length < 1e-18:
            return None
        there = _visit(problem, here.w + length * step, here.a + length * change)
    return there


def minimise(problem: Problem, tol: float, max_iter: int) -> tuple[Floats, int, Outcome]:
    """The weights, the number of steps taken from w = 0, and why they ended."""
    find_step = LassoSteps(problem) if problem.l1.any() else NewtonSteps(problem)
    penalised = problem.l1.any() or problem.l2.any()
    rounding = ROUNDING * len(problem.t)
    w, _, y, loss = here = _visit(problem, np.zeros(problem.shape), np.zeros_like(problem.t))
    accuracy, drifting = 0.3, 0
    for n_iter in range(1, max_iter + 1):
        g = problem.gradient(w, y)
        negligible = max(tol * loss, rounding)
        step, change, exact = find_step(w, y, g, accuracy, negligible)
        promised = problem.promise(w, g, step)
        reached = _line_search(problem, here, step, change, promised)
        if reached is None:
            return here.w, n_iter, Outcome.UNFINISHED
        w, _, y, loss = here = reached

        if not penalised and loss <= max(1e-4 * problem.weight.min(), 100 * rounding):
            return w, n_iter, Outcome.SEPARATED  # every row is on its own side, by far
        flat = promised <= 1e-8 * loss
        if flat or promised <= negligible:
            moved = np.abs(change).max() if problem.binary else np.ptp(change, axis=1).max()
            settled = moved < SETTLED or (penalised and promised <= rounding)
            # Scores that grow while the loss stands still. An outlier causes that too, but only
            # for a while: then the other rows are heard, and the loss falls again.
            drifting += flat and not settled and not penalised
            if flat and (drifting >= 10 or (drifting >= 3 and settled)):
                return w, n_iter, Outcome.SEPARATED
            if settled and promised <= (negligible if exact else rounding):
                return w, n_iter, Outcome.CONVERGED
        drifting *= flat
        # Solve for a step roughly at first, and more exactly as the minimum nears.
        accuracy = min(0.3, max(abs(promised) / (loss + rounding), 10 * tol, 1e-12) ** 0.25)
    return w, max_iter, Outcome.UNFINISHED
