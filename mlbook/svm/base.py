"""What SVC and SVR share: choosing the kernel, running SMO, and summing over support vectors."""

import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mlbook.arrays import Floats, Indices, Table, last, read_only
from mlbook.svm import kernels
from mlbook.svm.kernel_cache import KernelCache
from mlbook.svm.working_set import Problem, Solution, rounds
from mlbook.validation import (
    check_choice,
    check_features,
    check_fitted_shape,
    check_integer,
    check_number,
    forget_fit,
)

KERNELS = ("linear", "poly", "rbf", "sigmoid", "precomputed")
DEFAULT_MAX_STEPS = 10_000_000
PREDICTION_BLOCK = 2**16  # kernel values at a time: few enough to stay in the processor's cache


@dataclass(eq=False, repr=False, kw_only=True)
class KernelMachine(BaseEstimator):
    C: float = 1.0
    kernel: str | kernels.Kernel = "rbf"
    degree: int = 3
    gamma: str | float = "scale"
    coef0: float = 0.0
    tol: float = 1e-3
    cache_size: float = 200
    max_iter: int | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "dual_coef_")

    def _start_fit(self, X: Table) -> Table:
        """Check the parameters and X, and settle the kernel for this training set."""
        for name in ("C", "tol", "cache_size"):
            check_number(name, getattr(self, name), above=0)
        check_number("coef0", self.coef0)
        check_integer("degree", self.degree, at_least=0)
        if self.max_iter is not None:
            check_integer("max_iter", self.max_iter, at_least=-1)
        if not callable(self.kernel):
            check_choice("kernel", self.kernel, KERNELS)
        if isinstance(self.gamma, str):
            check_choice("gamma", self.gamma, ("scale", "auto"))
        else:
            check_number("gamma", self.gamma, at_least=0)
        forget_fit(self)
        X = self._check_X(X, fitting=True)
        self._set_kernel(X)
        return X

    def _check_X(self, X: Table, *, fitting: bool) -> Table:
        if callable(self.kernel) and not issparse(X) and np.ndim(X) == 1:
            return np.asarray(X, dtype=object)  # strings, say: only the kernel need understand them
        X = check_features(self, X, fitting=fitting, sparse=self.kernel != "precomputed")
        if issparse(X):
            X = csr_array(X, copy=not X.has_canonical_format)
            X.sum_duplicates()
        return X

    def _set_kernel(self, X: Table) -> None:
        self._origin = _origin_near(X) if self.kernel in ("linear", "rbf") else None
        if self.kernel == "precomputed":
            if X.shape[0] != X.shape[1]:
                raise ValueError(f"A precomputed kernel must be a square matrix; got {X.shape}.")
            _check_symmetric(X[:100, :100])
        elif callable(self.kernel):
            self._kernel = self.kernel
            _check_symmetric(kernels.evaluate(self.kernel, X[:100], X[:100]))
        else:
            gamma = self.gamma_ = _choose_gamma(self.gamma, X)
            named: dict[str, kernels.Kernel] = {
                "linear": kernels.linear,
                "poly": partial(
                    kernels.polynomial, gamma=gamma, coef0=self.coef0, degree=self.degree
                ),
                "rbf": partial(kernels.rbf, gamma=gamma),
                "sigmoid": partial(kernels.sigmoid, gamma=gamma, coef0=self.coef0),
            }
            self._kernel = named[self.kernel]

    def _shift(self, X: Table) -> Table:
        if self._origin is None:
            return X
        if issparse(X):
            return X - csr_array(np.ones((X.shape[0], 1))) @ csr_array(self._origin[None])
        return X - self._origin

    def _gram(self, X: Table, rows: Indices, megabytes: float) -> KernelCache:
        """The Gram matrix of these training rows."""
        if self.kernel == "precomputed":
            return KernelCache(lambda some: X[np.ix_(rows[some], rows)], len(rows), megabytes)
        X = self._shift(X[rows])
        compute = partial(kernels.evaluate, self._kernel)
        return KernelCache(lambda some: compute(X[some], X), len(rows), megabytes)

    def _solve(self, X: Table, rows: Indices, problem: Problem, tol: float) -> Solution:
        return last(rounds(self._gram(X, rows, self.cache_size), problem, tol, self._max_steps()))

    def _max_steps(self) -> int:
        if self.max_iter is None:
            return DEFAULT_MAX_STEPS
        return sys.maxsize if self.max_iter == -1 else self.max_iter

    def _store(self, X: Table, support: Indices, c: Floats, machines: list[Solution]) -> None:
        self.support_, self.dual_coef_ = support, c
        self.support_vectors_ = np.empty((0, 0)) if self.kernel == "precomputed" else X[support]
        self.n_iter_: Any = np.array([machine.steps for machine in machines])
        self.primal_objective_ = np.array([machine.primal for machine in machines])
        self.dual_objective_ = np.array([machine.dual for machine in machines])
        self.intercept_ = np.array([machine.bias for machine in machines])
        if self.kernel == "linear" and self._origin is not None:
            self.intercept_ -= self.coef_ @ self._origin
        if stopped := [machine.steps for machine in machines if not machine.converged]:
            warnings.warn(
                f"SMO stopped after {stopped[0]:,} steps, short of the optimum. "
                "Scale the features (with StandardScaler, say), lower C, or raise max_iter or tol.",
                ConvergenceWarning,
                stacklevel=3,
            )

    def _weighted_sums(self, values: Table) -> Floats:
        """Σₙ cₙ values[:, n] for each machine, given one column for each support vector."""
        return values @ self.dual_coef_.T

    def _scores(self, X: Table) -> Iterator[Floats]:
        """y(x) by (14), for a block of rows at a time, with a column for each machine."""
        check_is_fitted(self)
        n_rows = max(len(self.n_support_) - 1, 1)
        check_fitted_shape(self, "dual_coef_", (n_rows, len(self.support_)))
        check_fitted_shape(self, "intercept_", (len(self.dual_objective_),))
        X, supports = self._check_X(X, fitting=False), self._shift(self.support_vectors_)
        if issparse(X) != issparse(supports):
            X, supports = csr_array(X), csr_array(supports)
        w = self.coef_ if self.kernel == "linear" else None
        width = len(self.intercept_) + (len(self.support_) if w is None else 0)
        size = max(PREDICTION_BLOCK // width, 64)
        for start in range(0, X.shape[0], size):
            block = X[start : start + size]
            if w is not None:
                sums = block @ w.T
            elif self.kernel == "precomputed" or len(self.support_) == 0:
                sums = self._weighted_sums(block[:, self.support_])
            else:
                values = kernels.evaluate(self._kernel, self._shift(block), supports)
                sums = self._weighted_sums(values)
            yield sums + self.intercept_

    @property
    def coef_(self) -> Floats:
        """w by (4), with one row for each machine."""
        if self.kernel != "linear":
            raise AttributeError("coef_ exists only for the linear kernel.")
        check_is_fitted(self)
        return read_only(self._weighted_sums(self._shift(self.support_vectors_).T).T)


def _choose_gamma(gamma: str | float, X: Table) -> float:
    if gamma == "auto":
        return 1 / X.shape[1]
    if gamma != "scale":
        return float(gamma)
    # The variance of all the entries of X. Those that a sparse matrix does not store are zeros.
    stored, size = X.data if issparse(X) else X.ravel(), X.shape[0] * X.shape[1]
    with np.errstate(over="ignore", invalid="ignore"):
        mean = stored.sum() / size
        variance = (np.square(stored - mean).sum() + (size - len(stored)) * mean**2) / size
    if not np.isfinite(variance):
        raise ValueError("X holds numbers too large to square. Scale the features.")
    return float(1 / (X.shape[1] * variance)) if variance > 0 else 1.0


def _origin_near(X: Table) -> Floats | None:
    """The point of X's bounding box nearest to zero, unless that is zero itself.

    Linear and RBF machines do not depend on the origin, but their rounding errors grow with the
    distance from it. Unlike the mean, this origin leaves a sparse matrix sparse.
    """
    ends: list[Any] = [X.min(axis=0), X.max(axis=0)]
    origin = np.clip(0.0, *(end.toarray().ravel() if issparse(end) else end for end in ends))
    return origin if origin.any() else None


def _check_symmetric(K: Floats) -> None:
    if np.abs(K - K.T).max() > 1e-5 * np.abs(K).max():
        raise ValueError("The kernel is not symmetric: k(x, x′) must equal k(x′, x).")
