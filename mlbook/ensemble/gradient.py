"""Gradient boosting for numbers and for classes. `reg_lambda` turns on XGBoost's step."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn.base import ClassifierMixin, RegressorMixin

from mlbook.arrays import Floats, Table
from mlbook.ensemble.booster import Booster
from mlbook.ensemble.losses import LogLoss, SoftmaxLoss, SquaredError
from mlbook.validation import check_labels, check_targets, check_weights


class GradientBoostingRegressor(RegressorMixin, Booster):
    """The mean target, plus many small trees that each fit what is left of it."""

    _loss = SquaredError

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        X = self._start_fit(X)
        t, w = check_targets(y, len(X)), check_weights(sample_weight, len(X))
        if np.abs(t).max() > 1e140:
            raise ValueError("y holds numbers too large to square. Scale it.")
        self._boost(X, t[:, None], w, strata=None, tol_unit=t.var())
        return self

    def predict(self, X: Table) -> Floats:
        return self._scores(X)[:, 0]

    def staged_predict(self, X: Table) -> Iterator[Floats]:
        return (F[:, 0] for F in self._staged_scores(X))


class GradientBoostingClassifier(ClassifierMixin, Booster):
    """Boosts the log-odds of two classes or, for more, one score for each."""

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        X = self._start_fit(X)
        self.classes_, t = np.unique(check_labels(y, len(X)), return_inverse=True)
        self.n_classes_ = K = len(self.classes_)
        w = check_weights(sample_weight, len(X))
        if np.count_nonzero(np.bincount(t, w)) < 2:
            raise ValueError("y has only one class with any weight; boosting needs two.")
        T = (t[:, None] == np.arange(K == 2, K)).astype(float)
        self._loss = LogLoss if K == 2 else SoftmaxLoss
        self._boost(X, T, w, strata=t, tol_unit=1.0)
        return self

    def decision_function(self, X: Table) -> Floats:
        return _decision(self._scores(X))

    def predict_proba(self, X: Table) -> Floats:
        return _probabilities(self._scores(X))

    def predict(self, X: Table) -> NDArray[Any]:
        return self._labels(self._scores(X))

    def staged_decision_function(self, X: Table) -> Iterator[Floats]:
        return map(_decision, self._staged_scores(X))

    def staged_predict_proba(self, X: Table) -> Iterator[Floats]:
        return map(_probabilities, self._staged_scores(X))

    def staged_predict(self, X: Table) -> Iterator[NDArray[Any]]:
        return map(self._labels, self._staged_scores(X))

    def _labels(self, F: Floats) -> NDArray[Any]:
        return self.classes_.take(F[:, 0] > 0 if F.shape[1] == 1 else F.argmax(axis=1))


def _decision(F: Floats) -> Floats:
    return F[:, 0] if F.shape[1] == 1 else F


def _probabilities(F: Floats) -> Floats:
    return expit(F * [-1, 1]) if F.shape[1] == 1 else softmax(F, axis=1)
