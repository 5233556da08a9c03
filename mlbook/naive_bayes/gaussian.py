"""Naive Bayes for measurements: a bell curve for each class and each feature."""

from typing import Any

import numpy as np

from mlbook.arrays import Floats, Indices, read_only
from mlbook.compiling import ANY_ORDER, njit
from mlbook.naive_bayes.bayes import NaiveBayes, check_prior, log
from mlbook.validation import check_number


@njit(cache=True)
def gaussian_estimates(X: Floats, t: Indices, share: Floats, K: int) -> tuple[Floats, Floats]:
    """Each class's means and variances. Row n counts for share[n] of its class: 1 / Nₖ, usually."""
    N, D = X.shape
    mean, variance = np.zeros((K, D)), np.zeros((K, D))
    for n in range(N):
        for d in range(D):
            mean[t[n], d] += share[n] * X[n, d]
    for n in range(N):
        for d in range(D):
            variance[t[n], d] += share[n] * (X[n, d] - mean[t[n], d]) ** 2
    return mean, variance


def gaussian_log_likelihood(X: Floats, mean: Floats, variance: Floats) -> Floats:
    """ln p(x | k) = −½ Σ [ln(2π σ²_kd) + (x_d − μ_kd)² / σ²_kd], for each row and class."""
    squares = _squared_distances(read_only(X), mean.copy(), 1 / variance)
    return -0.5 * (np.log(2 * np.pi * variance).sum(axis=1) + squares)


@njit(cache=True, fastmath=ANY_ORDER)
def _squared_distances(X: Floats, mean: Floats, precision: Floats) -> Floats:
    squares = np.empty((len(X), len(mean)))
    for n in range(len(X)):
        for k in range(len(mean)):
            total = 0.0
            for d in range(X.shape[1]):
                total += (X[n, d] - mean[k, d]) ** 2 * precision[k, d]
            squares[n, k] = total
    return squares


class GaussianNB(NaiveBayes):
    """Each variance grows by `var_smoothing` × that feature's own variance, so units play no part.

    A feature with one value in all the training rows says nothing of the class, and is left out.
    """

    IF_IMPOSSIBLE = "It is too far from the training data for its distance to be squared."

    def __init__(self, *, priors: Any = None, var_smoothing: float = 1e-9) -> None:
        self.priors = priors
        self.var_smoothing = var_smoothing

    def _estimate(self, X: Floats, t: Indices, weight: Floats, class_count: Floats) -> None:
        check_number("var_smoothing", self.var_smoothing, at_least=0)
        K, shares = len(class_count), class_count / class_count.sum()
        prior = shares if self.priors is None else check_prior("priors", self.priors, K)
        if not weight.all():
            X, t, weight = X[weight > 0], t[weight > 0], weight[weight > 0]
        with np.errstate(all="ignore"):
            # From one of the rows, a constant feature is exactly 0 and a far origin costs nothing.
            moved = X - X[0]
            mean, variance = gaussian_estimates(moved, t, weight / class_count[t], K)
            centre = shares @ mean
            spread = shares @ (variance + (mean - centre) ** 2)
        if not spread.max() < 1e290 or moved[:, spread < 1e-280].any():
            raise ValueError("X holds differences too large or too small to square. Scale it.")
        mean[shares == 0], variance[shares == 0] = centre, spread  # a class of weightless rows
        variance += self.var_smoothing * spread
        flat = np.argwhere((variance <= np.maximum(1e-28 * spread, 1e-300)) & (spread > 0))
        if len(flat):
            raise ValueError(
                f"Feature {flat[0, 1]} has one value throughout a class, so its variance there is "
                "0. Use a larger var_smoothing."
            )
        self.theta_, self.var_, self.class_prior_ = mean + X[0], variance, prior
        self.epsilon_ = self.var_smoothing * spread

    def _log_joint(self, X: Floats) -> Floats:
        tables, varies = [X, self.theta_, self.var_], self.var_.any(axis=0)
        if not varies.all():
            tables = [table.compress(varies, axis=1) for table in tables]
        return log(self.class_prior_) + gaussian_log_likelihood(*tables)
