"""One step of gradient boosting: a tree that says how far to move each row's score.

Both kinds take the rows' residuals r, their curvatures h and their weights w. `grow(targets,
weight, penalty)` is chapter 3's regression tree.
"""

from collections.abc import Callable

import numpy as np

from mlbook.arrays import Floats
from mlbook.tree import DecisionTreeRegressor

Grow = Callable[[Floats, Floats, float], DecisionTreeRegressor]
FLATTEST = 1e-6  # the curvature of a row whose class seems certain; we divide by it


def gradient_step(grow: Grow, X: Floats, r: Floats, h: Floats, w: Floats) -> DecisionTreeRegressor:
    """Friedman's: choose the boxes by fitting r, and then give each its Newton step."""
    member = grow(r, w, 0.0)
    leaf = member.tree_.apply(X)
    R, H = np.bincount(leaf, w * r), np.bincount(leaf, w * h)
    H[1e-150 * w.mean() > H] = np.inf  # not a leaf, or one with no curvature: no step
    member.tree_.value[leaf, 0, 0] = (R / H)[leaf]
    return member


def newton_step(grow: Grow, r: Floats, h: Floats, w: Floats, lam: float) -> DecisionTreeRegressor:
    """XGBoost's: the boxes of highest Σ R²/(H + λ), each with the value R/(H + λ)."""
    h = np.maximum(h, FLATTEST)
    return grow(r / h, w * h, lam)
