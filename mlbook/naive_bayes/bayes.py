"""Bayes' rule in logarithms, and all that the three models share."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from mlbook.arrays import Floats, Indices, Table
from mlbook.compiling import njit
from mlbook.validation import (
    all_finite,
    check_features,
    check_labels,
    check_weights,
    checked_pieces,
    forget_fit,
)

WORK = 2**27  # the most multiplications before Python can hear an interrupt


def log_posterior(log_joint: Floats) -> Floats:
    """ln p(k | x), from ln p(k) + ln p(x | k): a row for each x, a column for each class."""
    # With the largest at 0, the exponentials cannot all underflow. The shift cancels.
    shifted = log_joint - log_joint.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def log(p: Floats) -> Floats:
    """The logarithm, for which ln 0 = −∞ is an answer like any other."""
    with np.errstate(divide="ignore"):
        return np.log(p)


@njit(cache=True)
def _likeliest(log_joint: Floats) -> Indices:
    """argmax(axis=1), which NumPy is slow at on short rows; or −1 where no class is possible."""
    winners = np.empty(len(log_joint), np.intp)
    for n in range(len(log_joint)):
        winner, best = -1, -np.inf
        for k in range(log_joint.shape[1]):
            winner, best = (k, log_joint[n, k]) if log_joint[n, k] > best else (winner, best)
        winners[n] = winner
    return winners


def check_prior(name: str, prior: Any, K: int) -> Floats:
    prior = np.array(prior, dtype=np.float64)
    if prior.shape != (K,):
        raise ValueError(f"{name} must have one number for each of the {K} classes; got {prior}.")
    if not (prior >= 0).all() or abs(prior.sum() - 1) > 1e-5:
        raise ValueError(f"{name} must not be negative, and must sum to 1; got {prior}.")
    return prior


class NaiveBayes(ClassifierMixin, BaseEstimator):
    """A subclass estimates its parameters, and gives ln p(k) + ln p(x | k)."""

    SPARSE = False
    IF_IMPOSSIBLE: str

    def _estimate(self, X: Table, t: Indices, weight: Floats, class_count: Floats) -> None:
        """Set the fitted attributes, once nothing more can fail."""
        raise NotImplementedError

    def _log_joint(self, X: Table) -> Floats:
        raise NotImplementedError

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        forget_fit(self)
        X = check_features(self, X, fitting=True, sparse=self.SPARSE)
        labels, weight = check_labels(y, X.shape[0]), check_weights(sample_weight, X.shape[0])
        classes = np.unique(labels)
        t = classes.searchsorted(labels)
        class_count: Any = np.bincount(t, weight)
        self._estimate(X, t, weight.copy(), class_count)
        self.class_count_, self.classes_ = class_count, classes
        return self

    def predict_joint_log_proba(self, X: Table) -> Floats:
        """ln p(k) + ln p(x | k), which is −∞ where a class cannot have produced the row."""
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        first, *others = map(self._log_joint, self._pieces(X))
        return np.concatenate([first, *others]) if others else first

    def _pieces(self, X: Table) -> Iterator[Table]:
        for piece in checked_pieces(self, X, sparse=self.SPARSE):
            N, K = piece.shape[0], len(self.classes_)
            size = WORK * N // (K * piece.size + 1) + 1  # a sparse size leaves out the zeros
            yield from [piece] if size >= N else (piece[at : at + size] for at in range(0, N, size))

    def _possible(self, X: Table) -> Floats:
        log_joint = self.predict_joint_log_proba(X)
        if not all_finite(log_joint):
            lost = np.flatnonzero(~np.isfinite(log_joint.max(axis=1)))
            if len(lost):
                raise ValueError(
                    f"Row {lost[0]} has probability 0 in every class, so its posterior is 0 / 0. "
                    + self.IF_IMPOSSIBLE
                )
        return log_joint

    def predict_log_proba(self, X: Table) -> Floats:
        # NumPy is slow to sum many short rows, unless their columns lie together in memory.
        return log_posterior(np.asfortranarray(self._possible(X)))

    def predict_proba(self, X: Table) -> Floats:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Table) -> NDArray[Any]:
        """The likeliest class; of tied ones, the first."""
        winners = _likeliest(self.predict_joint_log_proba(X))
        if winners.min() < 0:
            self._possible(X)  # raises, with the row at fault
        return self.classes_[winners]
