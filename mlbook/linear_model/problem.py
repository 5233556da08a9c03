"""What a fit minimises: the cross-entropy + Σ l1 |w| + ½ Σ l2 w², for two classes or for more."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import issparse

from mlbook.arrays import Floats, Indices, Table
from mlbook.linear_model import logistic, softmax

BLOCK = 2**17  # entries of X whose share of the Hessian is found at once


def scores(X: Table, w: Floats) -> Floats:
    """a = Xw. Each class's scores lie together in memory, where NumPy sums them far faster."""
    return np.asfortranarray(X @ w) if issparse(X) or w.ndim == 1 else (w.T @ X.T).T


@dataclass
class Problem:
    """For two classes all but X are vectors. For more, t is N × K and the rest are columns."""

    X: Table
    t: Floats
    weight: Floats
    l1: Floats  # for each column of X; 0 for the intercept
    l2: Floats
    squares: Floats  # Σ x², likewise

    def __post_init__(self) -> None:
        self.binary = self.t.ndim == 1
        self.model = logistic if self.binary else softmax
        self.shape = (self.X.shape[1], *self.t.shape[1:])  # of w
        self.size = math.prod(self.shape)

    def only(self, features: Indices) -> "Problem":
        parts = self.l1[features], self.l2[features], self.squares[features]
        return Problem(self.X[:, features], self.t, self.weight, *parts)

    def l1_penalty(self, w: Floats) -> float:
        return float((self.l1 * np.abs(w)).sum())

    def promise(self, w: Floats, g: Floats, step: Floats) -> float:
        """How far the objective would fall along the step, if the gradient g held all the way."""
        return self.l1_penalty(w) - self.l1_penalty(w + step) - float(np.vdot(g, step))

    def evaluate(self, w: Floats, a: Floats) -> tuple[float, Floats]:
        """The objective and the outputs y, given the scores a = Xw."""
        penalty = self.l1_penalty(w) + float(np.vdot(self.l2 * w, w)) / 2
        if self.binary:
            return logistic.cross_entropy(a, self.t, self.weight) + penalty, logistic.sigmoid(a)
        y = softmax.softmax(a)
        return softmax.cross_entropy(a, y, self.t, self.weight) + penalty, y

    def gradient(self, w: Floats, y: Floats) -> Floats:
        """Of all but the L1 penalty, which has a kink."""
        return logistic.gradient(self.X, y, self.t, self.weight) + self.l2 * w

    def times_hessian(self, y: Floats, step: Floats, change: Floats) -> Floats:
        """H × step without forming H, given the change X × step in the scores."""
        return (self.model.times_R(y, self.weight, change).T @ self.X).T + self.l2 * step

    def curvature(self, y: Floats, step: Floats, change: Floats) -> float:
        """stepᵀH step, likewise."""
        response = self.model.times_R(y, self.weight, change)
        return float((change * response).sum() + np.vdot(step, self.l2 * step))

    def hessian(self, y: Floats) -> Floats:
        """With the weights in order of class, then of feature."""
        H = np.diag(np.broadcast_to(self.l2, self.shape).ravel("F"))
        size = max(1024, BLOCK // len(H))
        for at in range(0, len(y), size):
            X = self.X if size >= len(y) else self.X[at : at + size]
            X = X.toarray() if issparse(X) else X
            H += self.model.hessian(X, y[at : at + size], self.weight[at : at + size])
        return H
