"""SVC and SVR, with scikit-learn's parameters and attributes."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.class_weight import compute_class_weight

from mlbook.arrays import Floats, Indices, Table
from mlbook.svm import one_vs_one
from mlbook.svm.base import KernelMachine
from mlbook.svm.smo import classification_dual, regression_dual
from mlbook.svm.working_set import Problem, Solution, rounds
from mlbook.validation import check_choice, check_labels, check_number, check_targets, check_weights

HISTORY_ROWS, HISTORY_STEPS = 500, 10_000  # a history this large takes 80 MB


@dataclass(eq=False, repr=False, kw_only=True)
class SVC(ClassifierMixin, KernelMachine):
    """Support vector classifier, with the parameters and attributes of scikit-learn's.

    Besides those, a fitted model has:
        multipliers_        aₙ for every training row (two classes only)
        primal_objective_   ½‖w‖² + C Σ ξₙ, for each pair of classes
        dual_objective_     Σ aₙ − ½‖w‖², likewise
        gamma_              the value that gamma came to
        history_            with keep_history=True, a `Solution` for the start and each SMO step
    """

    class_weight: dict[Any, float] | str | None = None
    decision_function_shape: str = "ovr"
    keep_history: bool = False

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        check_choice("decision_function_shape", self.decision_function_shape, ("ovr", "ovo"))
        X = self._start_fit(X)
        y = check_labels(y, X.shape[0])
        self.classes_, labels = np.unique(y, return_inverse=True)
        C = self._penalties(y, labels, check_weights(sample_weight, len(y)))
        n_classes = len(self.classes_)
        if self.keep_history and (n_classes > 2 or len(y) > HISTORY_ROWS):
            raise ValueError(f"keep_history is for two classes and at most {HISTORY_ROWS} rows.")

        coefficients, machines = np.zeros((n_classes - 1, len(y))), []
        for first, second in combinations(range(n_classes), 2):
            rows = np.flatnonzero((labels == first) | (labels == second))
            positive = second if n_classes == 2 else first  # as in scikit-learn
            t = np.where(labels[rows] == positive, 1.0, -1.0)
            machines.append(self._train(X, rows, Problem(*classification_dual(t, C[rows]))))
            coefficients[np.where(labels[rows] == first, second - 1, first), rows] = machines[-1].c
        if n_classes == 2:
            self.multipliers_ = machines[0].multipliers

        support = np.flatnonzero(coefficients.any(axis=0))
        support = support[np.argsort(labels[support], kind="stable")]
        self.n_support_ = np.bincount(labels[support], minlength=n_classes)
        self._store(X, support, coefficients[:, support], machines)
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

    def _train(self, X: Table, rows: Indices, problem: Problem) -> Solution:
        if not self.keep_history:
            return self._solve(X, rows, problem, self.tol)
        K, max_steps = self._gram(X, rows, megabytes=10), min(self._max_steps(), HISTORY_STEPS)
        history = self.history_ = list(rounds(K, problem, self.tol, max_steps, one_step_each=True))
        if self.kernel == "linear" and self._origin is not None:
            # SMO saw X from another origin, which adds wᵀorigin to every g and to the bias.
            offsets = self._shift(X) @ self._origin
            self.history_ = [replace(step, g=step.g - step.c @ offsets) for step in history]
        return history[-1]

    def _weighted_sums(self, values: Table) -> Floats:
        if len(self.classes_) == 2:
            return super()._weighted_sums(values)
        return one_vs_one.pair_scores(values, self.dual_coef_, self.n_support_)

    def decision_function(self, X: Table) -> Floats:
        """y(x) for two classes. For more, a score for each class ("ovr") or pair ("ovo")."""
        blocks = []
        for scores in self._scores(X):
            if len(self.classes_) == 2:
                blocks.append(scores[:, 0])
            elif self.decision_function_shape == "ovo":
                blocks.append(scores)
            else:
                # Squeezed into (−⅓, ⅓), the totals order tied classes and never overturn a vote.
                wins, totals = one_vs_one.vote(scores, len(self.classes_))
                blocks.append(wins + totals / (3 * (np.abs(totals) + 1)))
        return np.concatenate(blocks)

    def predict(self, X: Table) -> NDArray[Any]:
        """The class that wins the most pairs; of tied classes, the first."""
        winners = []
        for scores in self._scores(X):
            if len(self.classes_) == 2:
                winners.append((scores[:, 0] >= 0).astype(int))
            else:
                winners.append(one_vs_one.vote(scores, len(self.classes_))[0].argmax(axis=1))
        return self.classes_[np.concatenate(winners)]


@dataclass(eq=False, repr=False, kw_only=True)
class SVR(RegressorMixin, KernelMachine):
    """ε-insensitive regression, with the parameters and attributes of scikit-learn's.

    Besides those, a fitted model has `primal_objective_`, `dual_objective_` and `gamma_`.
    """

    epsilon: float = 0.1

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        check_number("epsilon", self.epsilon, at_least=0)
        X = self._start_fit(X)
        t = check_targets(y, X.shape[0])
        C = self.C * check_weights(sample_weight, len(t))

        # tol is in the units of t. Left as it is, it would pass any curve when the targets are
        # tiny, and lie below their rounding error when they are huge.
        centre, spread = _centre_and_spread(t[C > 0])
        tol = max(self.tol * min(1.0, spread), 1e-13 * spread)
        problem = Problem(*regression_dual(t - centre, C, self.epsilon))
        solution = self._solve(X, np.arange(len(t)), problem, tol)

        coefficients = solution.c[: len(t)] + solution.c[len(t) :]  # aₙ − âₙ
        support = np.flatnonzero(coefficients)
        self.n_support_ = np.array([len(support)])
        self._store(X, support, coefficients[None, support], [solution])
        self.intercept_ += centre
        self.n_iter_ = solution.steps
        return self

    def predict(self, X: Table) -> Floats:
        return np.concatenate(list(self._scores(X)))[:, 0]


def _centre_and_spread(t: Floats) -> tuple[float, float]:
    """Like the mean and the standard deviation, but by medians, which an outlier cannot move."""
    centre = np.sort(t)[len(t) // 2]
    misses = np.sort(np.abs(t[t != centre] - centre))
    return centre, 1.5 * misses[len(misses) // 2] if len(misses) else 0.0
