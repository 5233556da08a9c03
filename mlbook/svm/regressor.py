"""Support vector regression: the flattest curve that keeps the points within a tube."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from mlbook.arrays import Floats, Table
from mlbook.svm import dual
from mlbook.svm.kernels import Kernel
from mlbook.svm.machine import KernelMachine
from mlbook.validation import check_number, check_targets, check_weights


class SVR(RegressorMixin, KernelMachine):
    """ε-insensitive regression, with the parameters and attributes of scikit-learn's.

    Besides those, a fitted model has `primal_objective_`, `dual_objective_` and `gamma_`.
    """

    def __init__(
        self,
        *,
        kernel: str | Kernel = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        cache_size: float = 200,
        max_iter: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.C = C
        self.epsilon = epsilon
        self.cache_size = cache_size
        self.max_iter = max_iter

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        self._check_parameters()
        check_number("epsilon", self.epsilon, at_least=0)
        X = self._start_fit(X)
        t = check_targets(y, X.shape[0])
        C = self.C * check_weights(sample_weight, len(t))
        self._set_kernel(X)

        # tol is in the units of t. Left as it is, it would pass any curve when the targets are
        # tiny, and lie below their rounding error when they are huge.
        level, spread = _level_and_spread(t[C > 0])
        tol = max(self.tol * min(1.0, spread), 1e-13 * spread)
        problem = dual.regression(t - level, C, self.epsilon)
        solution = self._solve(X, np.arange(len(t)), problem, tol)

        coefficients = solution.c.reshape(2, -1).sum(axis=0)  # aₙ − âₙ
        support = np.flatnonzero(coefficients)
        self.n_support_ = np.array([len(support)])
        self._store(X, support, coefficients[None, support], [solution.outcome], level)
        self.n_iter_ = solution.steps
        return self

    def predict(self, X: Table) -> Floats:
        return np.concatenate(list(self._decisions(X)))[:, 0]


def _level_and_spread(t: Floats) -> tuple[float, float]:
    """Like the mean and the standard deviation, but by medians, so that one outlier has no say."""
    level = np.sort(t)[len(t) // 2]
    misses = np.sort(np.abs(t[t != level] - level))
    return level, 1.5 * misses[len(misses) // 2] if len(misses) else 0.0
