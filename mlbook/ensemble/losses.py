"""The losses of gradient boosting. Targets T and scores F have one column for each tree of a round.

`start` is the best constant score. `slopes` gives each row's residual r, which is minus the loss's
first derivative by F, and its curvature h, which is the second. `mean` is the loss itself.
"""

import numpy as np
from scipy.special import expit, logit, softmax

from mlbook.arrays import Floats

RAREST = 1e-15  # a class with no weight must not start from an infinite score


class SquaredError:
    @staticmethod
    def start(T: Floats, w: Floats) -> Floats:
        return w @ T / w.sum()

    @staticmethod
    def slopes(T: Floats, F: Floats) -> tuple[Floats, Floats]:
        return T - F, np.ones_like(F)

    @staticmethod
    def mean(T: Floats, F: Floats, w: Floats) -> float:
        """Twice the loss ½(t − F)², as scikit-learn reports it."""
        return float(w @ (T - F)[:, 0] ** 2 / w.sum())


class LogLoss:
    """Two classes: T is 0 or 1, and F is the log-odds of 1."""

    @staticmethod
    def start(T: Floats, w: Floats) -> Floats:
        return logit(np.clip(w @ T / w.sum(), RAREST, 1 - RAREST))

    @staticmethod
    def slopes(T: Floats, F: Floats) -> tuple[Floats, Floats]:
        p = expit(F)
        return T - p, p * (1 - p)

    @staticmethod
    def mean(T: Floats, F: Floats, w: Floats) -> float:
        """Twice the log loss, as scikit-learn reports it."""
        return float(2 * w @ (np.logaddexp(0, F) - T * F)[:, 0] / w.sum())


class SoftmaxLoss:
    """More classes: each row of T has a 1 in its class's column."""

    @staticmethod
    def start(T: Floats, w: Floats) -> Floats:
        logs = np.log(np.maximum(w @ T / w.sum(), RAREST))
        return logs - logs.mean()

    @staticmethod
    def slopes(T: Floats, F: Floats) -> tuple[Floats, Floats]:
        p = softmax(F, axis=1)
        return T - p, p * (1 - p)

    @staticmethod
    def mean(T: Floats, F: Floats, w: Floats) -> float:
        F = F - F.max(axis=1, keepdims=True)
        return float(w @ (np.log(np.exp(F).sum(axis=1)) - (T * F).sum(axis=1)) / w.sum())
