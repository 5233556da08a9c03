"""The Newton step under an L1 penalty: from a Hessian where one pays, and otherwise by columns."""

import numpy as np

from mlbook.arrays import Floats
from mlbook.linear_model.lasso import ColumnDescent, bottom
from mlbook.linear_model.problem import Problem, scores
from mlbook.linear_model.steps import Step

SMALL, LARGEST = 256, 1000  # weights for which a Hessian is always formed, and ever


class LassoSteps:
    """By columns, until that proves slow and the features in play are few enough for a Hessian."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.direct = problem.size <= SMALL
        self.by_columns = None if self.direct else ColumnDescent(problem)
        self.crawls = 0

    def __call__(self, w: Floats, y: Floats, g: Floats, accuracy: float, negligible: float) -> Step:
        problem, l1 = self.problem, self.problem.l1
        # A weight at 0 stays there unless the loss pulls on it harder than the penalty holds it.
        movable = (w != 0) | (np.abs(g) >= l1)
        features = np.flatnonzero(movable.reshape(len(w), -1).any(axis=1))
        may_form = w[features].size <= LARGEST
        if self.by_columns and not (self.direct and may_form):
            new, solved = self.by_columns(w, y, g, movable, accuracy, 40 if may_form else 200)
            step, change = new - w, scores(problem.X, new - w)
            # A crawl can pass for convergence, but leaves the pulls far out of balance.
            pull = g + problem.times_hessian(y, step, change)
            excess = np.where(new != 0, np.abs(pull + l1 * np.sign(new)), np.abs(pull) - l1)
            balanced = bool(excess.max() <= (l1 + problem.l2).max() / 2)
            self.crawls += not balanced and problem.promise(w, g, step) <= negligible
            if not may_form or (solved and self.crawls < 2):
                return step, change, balanced
            self.direct = True
        step = np.zeros_like(w)
        if len(features):
            part = problem if len(features) == len(w) else problem.only(features)
            given = g[features], w[features], np.broadcast_to(part.l1, part.shape)
            new = bottom(part.hessian(y), *(array.flatten("F") for array in given))
            step[features] = new.reshape(part.shape, order="F") - w[features]
        return step, scores(problem.X, step), True
