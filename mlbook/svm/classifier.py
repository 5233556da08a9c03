"""The support vector classifier: one two-class machine for each pair of classes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight

from mlbook.arrays import Floats, Indices, Table
from mlbook.svm import dual, duels
from mlbook.svm.gram import Gram
from mlbook.svm.kernels import Kernel
from mlbook.svm.machine import KernelMachine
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

        # scikit-learn's layout: a row's coefficient against each class but its own.
        coefficients = np.zeros((len(self.classes_) - 1, len(y)))
        if len(self.classes_) == 2:
            solutions = [self._fit_two(X, dual.classification(2.0 * labels - 1, C))]
            coefficients[0], self.multipliers_ = solutions[0].c, solutions[0].multipliers
        elif self.keep_history:
            raise ValueError(HISTORY_LIMITS)
        else:
            solutions = self._fit_pairs(X, labels, C, coefficients)
            self._places = duels.places(len(self.classes_))

        support = np.flatnonzero(coefficients.any(axis=0))
        support = support[np.argsort(labels[support], kind="stable")]
        self.n_support_ = np.bincount(labels[support], minlength=len(self.classes_))
        self._store(X, support, coefficients[:, support], solutions)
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
        self, X: Table, labels: Indices, C: Floats, coefficients: Floats
    ) -> list[dual.Solution]:
        """A machine for each pair of classes. As in scikit-learn, the first is the positive one."""
        members = [np.flatnonzero(labels == k) for k in range(len(self.classes_))]
        positive = [dual.stacked(np.ones(len(rows)), C[rows]) for rows in members]
        negative = [dual.stacked(-np.ones(len(rows)), C[rows]) for rows in members]
        solutions = {}
        for first, second, gram in self._pair_grams(X, members):
            table = np.concatenate([positive[first], negative[second]], axis=1)
            problem = dual.Problem(np.arange(table.shape[1]), table[0], table[1], table[2])
            solutions[first, second] = solution = self._solve(gram, problem, self.tol)
            coefficients[second - 1][members[first]] = solution.c[: len(members[first])]
            coefficients[first][members[second]] = solution.c[len(members[first]) :]
        return [solutions[pair] for pair in sorted(solutions)]

    def _pair_grams(self, X: Table, members: list[Indices]) -> Iterator[tuple[int, int, Gram]]:
        """Each pair of classes, with the Gram matrix of the first's rows and then the second's."""
        room = 0 if self.kernel == "precomputed" else self._cache_bytes()
        small = duels.small_classes(members, room)
        if small:
            rows = np.concatenate([members[k] for k in small])
            yield from duels.shared_grams(self._kernel, self._shift(X[rows]), small)
        for first, second in combinations(range(len(members)), 2):
            if first not in small or second not in small:
                yield first, second, self._gram(X, np.append(members[first], members[second]))

    def _fit_two(self, X: Table, problem: dual.Problem) -> dual.Solution:
        if not self.keep_history:
            return self._solve(self._gram(X, problem.points), problem, self.tol)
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
        # A row of shares is what the support vectors of one class add to one of its machines.
        ends = np.cumsum(self.n_support_)
        spans = map(slice, ends - self.n_support_, ends)
        shares = np.concatenate([self.dual_coef_[:, span] @ values[:, span].T for span in spans])
        of_first, of_second = self._places
        return (shares[of_first] + shares[of_second]).T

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
