"""The Newton step, −H⁻¹g: from the Hessian if that is small, and otherwise without forming it."""

from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy.sparse import issparse

from mlbook.arrays import Floats
from mlbook.linear_model.problem import Problem, scores

LARGEST = 2000  # weights for which a Hessian is ever formed: 32 MB
MOST_PRODUCTS = 500  # in one step of conjugate gradients
SURE = 0.1  # of the mean curvature: below this, a row is left out of those products
# The step; the change that it makes to the scores; and whether it is exact enough to end on.
Step: TypeAlias = tuple[Floats, Floats, bool]


def newton_step(H: Floats, g: Floats) -> Floats:
    """The step to the bottom of the bowl that has gradient g and Hessian H: −H⁻¹g."""
    # Repeated or constant features make H singular. A touch more on its diagonal mends that.
    return -np.linalg.solve(H + 1e-12 * np.eye(len(g)), g).astype(float)


def unit_free_step(H: Floats, g: Floats) -> Floats:
    """`newton_step`, in the units that give H a diagonal of ones."""
    unit = 1 / np.sqrt(H.diagonal() + 1e-250)
    return unit * newton_step(unit[:, None] * H * unit, unit * g)


class NewtonSteps:
    """Conjugate gradients, until they prove dearer than the Hessian would be."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        (N, D), size = problem.X.shape, problem.size
        cost = (N + size) * size**2
        self.direct, self.small = size <= 12 or cost <= 1.5e6, cost <= 1e7
        self.squares = problem.squares
        self.sure = SURE if problem.l2.any() and problem.X.size > 10**5 else 0.0
        if N < D and problem.l2.any():
            # Wide data has its solution among the rows' combinations, and steps stay among those
            # if the columns are treated alike. So only the outsized ones are told apart.
            ordinary = 16 * np.median(problem.squares) * (problem.l2 > 0)
            self.squares = np.maximum(problem.squares, ordinary)
        self.may_form = size <= LARGEST
        # About how many products with the Hessian cost as much as forming and solving it.
        entries = 4 * problem.X.nnz if issparse(problem.X) else N * D
        price = 5 + (N + size) * size * D // (10 * entries + 1)
        self.budget = min(price, MOST_PRODUCTS) if self.may_form else MOST_PRODUCTS

    def __call__(self, w: Floats, y: Floats, g: Floats, accuracy: float, negligible: float) -> Step:
        if not self.direct:
            accuracy = accuracy**2 if self.small else accuracy  # a finer answer costs little there
            step, change, solved = self._without_hessian(y, g, accuracy, negligible)
            if solved or not self.may_form:
                return step, change, solved
            self.direct = True
        step = unit_free_step(self.problem.hessian(y), g.ravel("F")).reshape(g.shape, order="F")
        return step, scores(self.problem.X, step), True

    def _without_hessian(self, y: Floats, g: Floats, accuracy: float, negligible: float) -> Step:
        problem = self.problem
        doubt = (problem.weight * y * (1 - y)).reshape(len(y), -1).sum(axis=1)
        # Dividing by (roughly) the Hessian's diagonal makes the features' units irrelevant.
        diagonal = self.squares * (doubt.sum() / y.size) + problem.l2
        inverse = np.divide(1, diagonal, out=np.zeros_like(diagonal), where=diagonal > 0)
        solve = partial(self._conjugate_gradients, g, inverse, accuracy, negligible)
        # A row whose class is all but certain adds next to nothing to H, and can be left out.
        kept = doubt > self.sure * doubt.mean()
        if self.sure and 0 < np.count_nonzero(kept) <= len(y) // 2:
            part = replace(problem, X=problem.X[kept], weight=problem.weight[kept])
            step, _, solved = solve(part, np.asfortranarray(y[kept]))
            change = scores(problem.X, step)
            # A true step has stepᵀH step = −gᵀstep. Much more shows that the other rows mattered.
            if problem.curvature(y, step, change) <= -1.25 * np.vdot(g, step):
                return step, change, solved
            self.sure /= 10
        return solve(problem, y)

    def _conjugate_gradients(
        self,
        g: Floats,
        inverse: Floats,
        accuracy: float,
        negligible: float,
        problem: Problem,
        y: Floats,
    ) -> Step:
        X, l2 = problem.X, problem.l2
        step, change, residual = np.zeros_like(g), np.zeros_like(y), -g
        direction = inverse * residual
        size = first = np.vdot(residual, direction)
        for _ in range(self.budget):
            moved = scores(X, direction)
            product = problem.times_hessian(y, direction, moved)
            curvature = np.vdot(direction, product)
            if not curvature > 0:
                return step, change, size == 0
            length = size / curvature
            step += length * direction
            change += length * moved
            residual -= length * product
            scaled = inverse * residual
            size, before = np.vdot(residual, scaled), size
            # A gain too small to matter would end the fit. But a large one can hide behind a
            # small residual if features are correlated: up to ‖residual‖² / l2.
            if size <= accuracy**2 * first and (
                -np.vdot(g, step) > negligible
                or np.vdot(residual, residual) <= 10 * negligible * l2.max()
                or size <= 1e-12 * first
            ):
                return step, change, True
            direction = scaled + (size / before) * direction
        return step, change, False
