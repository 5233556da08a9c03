"""The support vector classifier: one two-class machine for each pair of classes."""

import math
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight

from mlbook.arrays import Floats, Indices, Table
from mlbook.svm import dual, duels
from mlbook.svm.kernels import Kernel
from mlbook.svm.machine import WHOLE_UP_TO, KernelMachine
from mlbook.svm.rows import LONGEST_WHOLE
from mlbook.svm.solver import step_by_step
from mlbook.validation import check_choice, check_labels, check_number, check_weights

HISTORY_ROWS, HISTORY_STEPS = 500, 10_000  # a history this large takes 80 MB
HISTORY_LIMITS = f"keep_history is for two classes and at most {HISTORY_ROWS} rows."


class SVC(ClassifierMixin, KernelMachine):
    """Support vector classifier, with the parameters and attributes of scikit-learn's.

    Besides those, a fitted model has:
        multipliers_        aₙ for every training row (two classes only)
        primal_objective_   ½‖w‖² + C Σ ξₙ, for each pair of classes
        dual_objective_     Σ aₙ − ½‖w‖², likewise
        gamma_              the value that gamma came to
        history_            with keep_history=True, a `Solution` for the start and each SMO step
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Kernel = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: dict[Any, float] | str | None = None,
        max_iter: int | None = None,
        decision_function_shape: str = "ovr",
        keep_history: bool = False,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.keep_history = keep_history

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        self._check_parameters()
        check_choice("decision_function_shape", self.decision_function_shape, ("ovr", "ovo"))
        X = self._start_fit(X)
        y = check_labels(y, X.shape[0])
        self.classes_, labels = np.unique(y, return_inverse=True)
        C = self._penalties(y, labels, check_weights(sample_weight, len(y)))
        self._set_kernel(X)

        order = np.argsort(labels, kind="stable")
        if len(self.classes_) == 2:
            solution = self._fit_two(X, dual.classification(2.0 * labels - 1, C))
            coefficients, outcomes = solution.c[None, order], np.array([solution.outcome])
            self.multipliers_ = solution.multipliers
        elif self.keep_history:
            raise ValueError(HISTORY_LIMITS)
        else:
            coefficients, outcomes = self._fit_pairs(X, order, np.bincount(labels), C[order])

        used = np.flatnonzero(coefficients.any(axis=0))
        self.n_support_ = np.bincount(labels[order[used]], minlength=len(self.classes_))
        self._store(X, order[used], coefficients[:, used], outcomes)
        return self

    def _penalties(self, y: NDArray[Any], labels: Indices, weights: Floats) -> Floats:
        """Each row's own C: C × its sample weight × the weight of its class."""
        names = self.classes_.tolist()
        if len(names) == 1:
            raise ValueError(f"y holds one class, {names[0]!r}; a classifier needs at least two.")
        self.class_weight_ = np.ones(len(names))
        if self.class_weight is not None:
            self.class_weight_ = compute_class_weight(self.class_weight, classes=self.classes_, y=y)
        C = self.C * weights * self.class_weight_[labels]
        for name, weight in zip(names, self.class_weight_, strict=True):
            check_number(f"The weight of class {name!r}", weight, at_least=0)
        weighted = np.flatnonzero(np.bincount(labels, C))
        if len(weighted) < 2:
            left = [names[k] for k in weighted]
            raise ValueError(f"At least two classes need a weight above zero; only {left} has one.")
        return C

    def _fit_pairs(
        self, X: Table, order: Indices, sizes: Indices, C: Floats
    ) -> tuple[Floats, Floats]:
        """A machine for each pair of classes. `order` lists the rows class by class, as C does."""
        K, starts, sides = len(sizes), np.append(0, sizes.cumsum()), dual.sides(C)
        pair_size = min(np.sort(sizes)[-2:].sum(), LONGEST_WHOLE)
        # Small classes meet so many rivals that nearly all of the Gram matrix is needed.
        room = math.isqrt(self._cache_bytes() // 8) if pair_size <= WHOLE_UP_TO else 0
        source, limits = self._source(X, pair_size, room), (float(self.tol), self._max_steps())
        coefficients, tables = np.zeros((K - 1, len(order))), []
        for first in range(K - 1):
            outcomes = np.full((K - 1 - first, len(dual.Outcome._fields)), np.nan)
            if source:
                duels.solve_quick(
                    source, order, sides, starts, first, *limits, coefficients, outcomes
                )
            for k in np.flatnonzero(np.isnan(outcomes[:, 0])).tolist():
                points, posed = duels.pose(sides, starts, first, first + 1 + k)
                problem = dual.Problem(np.arange(len(points)), *posed)
                solution = self._solve(X, order[points], problem, self.tol)
                duels.record(coefficients, starts, first, first + 1 + k, points, solution.c)
                outcomes[k] = solution.outcome
            tables.append(outcomes)
        return coefficients, np.concatenate(tables)

    def _fit_two(self, X: Table, problem: dual.Problem) -> dual.Solution:
        if not self.keep_history:
            return self._solve(X, problem.points, problem, self.tol)
        if len(problem.points) > HISTORY_ROWS:
            raise ValueError(HISTORY_LIMITS)
        steps = min(self._max_steps(), HISTORY_STEPS)
        history = list(step_by_step(self._gram(X, problem.points), problem, float(self.tol), steps))
        self.history_ = history
        if self.kernel == "linear" and self._origin is not None:
            # The solver saw X from another origin, which adds wᵀorigin to every g and to the bias.
            offsets = self._shift(X) @ self._origin
            self.history_ = [replace(step, g=step.g - step.c @ offsets) for step in history]
        return history[-1]

    def _combine(self, values: Table) -> Floats:
        if len(self.classes_) == 2:
            return super()._combine(values)
        K, ends = len(self.classes_), np.cumsum(self.n_support_).tolist()
        sums = np.empty((K * (K - 1) // 2, values.shape[0]))
        for k, span in enumerate(map(slice, [0, *ends], ends)):
            duels.add_shares(sums, k, self.dual_coef_[:, span] @ values[:, span].T)
        return sums.T

    def decision_function(self, X: Table) -> Floats:
        """y(x) for two classes. For more, a score for each class ("ovr") or pair ("ovo")."""
        blocks = []
        for decisions in self._decisions(X):
            if len(self.classes_) == 2:
                blocks.append(decisions[:, 0])
            elif self.decision_function_shape == "ovo":
                blocks.append(decisions)
            else:
                # Squeezed into (−⅓, ⅓), the scores order tied classes and never overturn a vote.
                votes, scores = duels.tally(decisions, len(self.classes_))
                blocks.append(votes + scores / (3 * (np.abs(scores) + 1)))
        return np.ascontiguousarray(np.concatenate(blocks))

    def predict(self, X: Table) -> NDArray[Any]:
        """The class that wins most duels; of tied classes, the first."""
        self._check_fitted()
        K = len(self.classes_)
        winners = [
            decisions[:, 0] >= 0 if K == 2 else duels.tally(decisions, K)[0].argmax(axis=1)
            for decisions in self._decisions(X)
        ]
        return self.classes_[np.concatenate(winners).astype(np.intp)]
