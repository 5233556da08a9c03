"""Two classes: the loss and its derivatives.

X is N × D, with a column of ones whose weight is the intercept b. The scores are a = Xw and the
outputs y = σ(a). Each target t is 0 or 1, and `weight` says how much each row counts.
"""

import numpy as np

from mlbook.arrays import Floats, Table


def sigmoid(a: Floats) -> Floats:
    """σ(a), the probability of class 1."""
    return 1 / (1 + np.exp(np.minimum(-a, 700)))  # past 709, exp overflows


def cross_entropy(a: Floats, t: Floats, weight: Floats) -> float:
    """−Σ [t ln y + (1 − t) ln(1 − y)], written in a so that it never takes ln 0."""
    losses = np.maximum(a, 0) - t * a + np.log(1 + np.exp(-np.abs(a)))
    return (weight * losses).sum()


def gradient(X: Table, y: Floats, t: Floats, weight: Floats) -> Floats:
    """Xᵀ(y − t)"""
    return X.T @ (weight * (y - t))


def hessian(X: Floats, y: Floats, weight: Floats) -> Floats:
    """XᵀRX, where R is diagonal and holds y(1 − y)."""
    R = weight * y * (1 - y)
    return (X.T * R) @ X


def times_R(y: Floats, weight: Floats, change: Floats) -> Floats:
    """How the weighted errors y − t respond to a small change in the scores."""
    return weight * y * (1 - y) * change
