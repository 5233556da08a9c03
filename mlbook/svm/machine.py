"""What SVC and SVR share: choosing the kernel, running the solver, and summing over supports."""

import sys
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils import Tags

from mlbook.arrays import Floats, Indices, Table, read_only
from mlbook.svm import kernels
from mlbook.svm.dual import Problem, Solution
from mlbook.svm.elementwise import KINDS
from mlbook.svm.gram import CachedGram, GivenGram, Gram, LinearGram, whole_gram
from mlbook.svm.rows import Source, rows_of
from mlbook.svm.solver import solve_large, solve_small
from mlbook.validation import check_choice, check_features, check_integer, check_number, forget_fit

KERNELS = ("linear", "poly", "rbf", "sigmoid", "precomputed")
# Working out one row at a time beats matrix products only while X is narrow, and small enough to
# stay in the processor's cache.
NARROW, AT_HAND = 100, 2**17  # columns, and entries
WHOLE_UP_TO = 700  # rows, for a Gram matrix that is computed in one go
DEFAULT_MAX_STEPS = 10_000_000
PREDICTION_BLOCK = 2**17  # kernel values at a time: few enough to stay in the processor's cache


class KernelMachine(BaseEstimator):
    C: float
    kernel: str | kernels.Kernel
    degree: int
    gamma: str | float
    coef0: float
    tol: float
    cache_size: float
    max_iter: int | None
    dual_coef_: Floats

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags

    def _check_parameters(self) -> None:
        check_number("C", self.C, above=0)
        check_number("tol", self.tol, above=0)
        check_number("cache_size", self.cache_size, above=0)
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

    def _start_fit(self, X: Table) -> Table:
        # A fit that fails or is interrupted must not leave half of an older model behind.
        forget_fit(self)
        return self._check_inputs(X, fitting=True)

    def _check_inputs(self, X: Table, *, fitting: bool) -> Table:
        if callable(self.kernel) and not issparse(X) and np.ndim(X) == 1:
            return np.asarray(X, dtype=object)  # strings, say: only the kernel need understand them
        X = check_features(self, X, fitting=fitting, sparse=self.kernel != "precomputed")
        if issparse(X):
            X = csr_array(X, copy=not X.has_canonical_format)
            X.sum_duplicates()
        return X

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "dual_coef_")

    def _set_kernel(self, X: Table) -> None:
        """Settle gamma, the kernel function and the origin for this training set."""
        self._origin = None
        if self.kernel == "precomputed":
            if X.shape[0] != X.shape[1]:
                raise ValueError(f"A precomputed kernel must be a square matrix; got {X.shape}.")
            _check_symmetric(X[:100, :100])
        elif callable(self.kernel):
            self._kernel = self.kernel
            _check_symmetric(kernels.evaluate(self.kernel, X[:100], X[:100]))
        else:
            self.gamma_ = self._choose_gamma(X)
            gamma, coef0, degree = self.gamma_, float(self.coef0), int(self.degree)
            named: dict[str, kernels.Kernel] = {
                "linear": kernels.linear,
                "poly": partial(kernels.polynomial, gamma=gamma, coef0=coef0, degree=degree),
                "rbf": partial(kernels.rbf, gamma=gamma),
                "sigmoid": partial(kernels.sigmoid, gamma=gamma, coef0=coef0),
            }
            self._kernel = named[self.kernel]
            if self.kernel in ("linear", "rbf"):
                self._origin = _origin_near(X)

    def _choose_gamma(self, X: Table) -> float:
        if self.gamma == "auto":
            return 1 / X.shape[1]
        if self.gamma == "scale":
            variance = _variance(X)
            return float(1 / (X.shape[1] * variance)) if variance > 0 else 1.0
        return float(self.gamma)

    def _shift(self, X: Table) -> Table:
        if self._origin is None:
            return X
        if issparse(X):
            return X - csr_array(np.ones((X.shape[0], 1))) @ csr_array(self._origin[None])
        return X - self._origin

    def _is_cheap(self, X: Table) -> bool:
        return not callable(self.kernel) and not issparse(X) and X.shape[1] <= NARROW

    def _source(self, X: Table, n_rows: int, whole_up_to: int = WHOLE_UP_TO) -> Source | None:
        """Where compiled code can get the kernel values of X, for problems of up to `n_rows`."""
        if self.kernel == "precomputed":
            return Source(read_only(X))
        if self._is_cheap(X) and n_rows * X.shape[1] <= AT_HAND:
            table, kind = read_only(self._shift(X)), KINDS[str(self.kernel)]
            return Source(table, kind, self.gamma_, float(self.coef0), int(self.degree))
        if X.shape[0] <= whole_up_to:
            return Source(read_only(whole_gram(self._kernel, self._shift(X))))
        return None

    def _gram(self, X: Table, rows: Indices) -> Gram:
        """X holds just these rows, unless it is the whole of a precomputed matrix."""
        if self.kernel == "precomputed":
            return GivenGram(X, rows)
        if self.kernel == "linear":
            return LinearGram(self._shift(X))
        return CachedGram(self._kernel, self._shift(X), self._cache_bytes(), self._is_cheap(X))

    def _solve(self, X: Table, rows: Indices, problem: Problem, tol: float) -> Solution:
        """A problem that is posed on X[rows]."""
        if self.kernel != "precomputed" and len(rows) < X.shape[0]:
            X, rows = X[rows], np.arange(len(rows))
        source = self._source(X, len(problem.points))
        K = rows_of(source, rows[problem.points]) if source else None
        # A linear kernel needs no rows to bring g up to date, so rounds pay off sooner.
        in_rounds = self.kernel == "linear" and len(problem.points) > WHOLE_UP_TO
        if K is not None and len(K.kept) >= len(rows) and not in_rounds:
            return solve_small(K, problem, float(tol), self._max_steps())
        return solve_large(self._gram(X, rows), K, problem, float(tol), self._max_steps())

    def _cache_bytes(self) -> int:
        return int(self.cache_size * 2**20)

    def _max_steps(self) -> int:
        if self.max_iter is None:
            return DEFAULT_MAX_STEPS
        return sys.maxsize if self.max_iter == -1 else int(self.max_iter)

    def _store(
        self, X: Table, support: Indices, c: Floats, outcomes: Any, level: float = 0
    ) -> None:
        """Keep the support vectors with their coefficients c, and the `Outcome` of each machine."""
        steps, converged, biases, _, primals, duals = np.transpose(outcomes).copy()
        self.support_, self.dual_coef_ = support, c
        self.support_vectors_ = np.empty((0, 0)) if self.kernel == "precomputed" else X[support]
        self.n_iter_: Any = steps.astype(int)
        self.primal_objective_, self.dual_objective_ = primals, duals
        self.intercept_ = self._biases = level + biases
        if self.kernel == "linear":
            self._weights = self._combine(self._shift(self.support_vectors_).T).T
            if self._origin is not None:
                self.intercept_ = read_only(self._biases - self._weights @ self._origin)
        if not converged.all():
            warnings.warn(
                f"SMO stopped after {steps[converged.argmin()]:,.0f} steps, short of the optimum. "
                "Scale the features (with StandardScaler, say), lower C, or raise max_iter or tol.",
                ConvergenceWarning,
                stacklevel=3,
            )

    def _combine(self, values: Table) -> Floats:
        """Σₙ cₙ values[:, n] for each machine, given one column for each support vector."""
        return values @ self.dual_coef_.T

    def _decisions(self, X: Table) -> Iterator[Floats]:
        """y(x) = Σₙ cₙk(x, xₙ) + b, a block of rows at a time, with a column for each machine."""
        self._check_fitted()
        X = self._shift(self._check_inputs(X, fitting=False))
        supports = self._shift(self.support_vectors_)
        if not issparse(X) and issparse(supports):
            X = csr_array(X)
        elif issparse(X) and not issparse(supports):
            supports = csr_array(supports)
        width = len(self._biases) + (0 if self.kernel == "linear" else len(self.support_))
        size = max(PREDICTION_BLOCK // width, 64)
        for start in range(0, X.shape[0], size):
            block = X[start : start + size]
            if self.kernel == "linear":
                sums = block @ self._weights.T
            elif self.kernel == "precomputed" or len(self.support_) == 0:
                sums = self._combine(block[:, self.support_])
            else:
                sums = self._combine(kernels.evaluate(self._kernel, block, supports))
            sums += self._biases
            yield sums

    @property
    def coef_(self) -> Floats:
        """w, with one row for each machine."""
        if self.kernel != "linear":
            raise AttributeError("coef_ exists only for the linear kernel.")
        self._check_fitted()
        return read_only(self._weights)


def _variance(X: Table) -> float:
    """The variance of all the entries of X, the zeros of a sparse matrix among them."""
    stored, size = X.data if issparse(X) else X.ravel(), X.shape[0] * X.shape[1]
    with np.errstate(over="ignore", invalid="ignore"):
        mean = stored.sum() / size
        variance = (np.square(stored - mean).sum() + (size - len(stored)) * mean**2) / size
    if not np.isfinite(variance):
        raise ValueError("X holds numbers too large to square. Scale the features.")
    return variance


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
