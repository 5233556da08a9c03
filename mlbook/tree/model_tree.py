"""A regression tree with a linear model in each leaf."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from mlbook.arrays import Floats, Table
from mlbook.tree.binary import BinaryTree
from mlbook.tree.growth import ROUNDING, between
from mlbook.tree.structure import LEAF, Tree
from mlbook.validation import check_integer, check_targets

MAX_CUTS = 200  # thresholds tried at a time: each costs two least-squares fits
RIDGE = 1e-8  # on standardised features: just enough to settle those that are constant or collinear


def least_squares(moments: Floats) -> tuple[Any, Any]:
    """The weights, and the squared error, from Σ zzᵀ over the rows z = (1, x, t)."""
    XX, Xt = moments[..., :-1, :-1], moments[..., :-1, -1:]
    ridge = RIDGE * XX[..., :1, :1] * np.diag(np.arange(XX.shape[-1]) > 0)
    weights = np.linalg.solve(XX + ridge, Xt)
    return weights[..., 0], moments[..., -1, -1] - (Xt * weights).sum(axis=(-2, -1))


def best_cut(X: Floats, Z: Floats, min_rows: int) -> tuple[int, float]:
    """The feature and threshold whose two lines miss least, or −1 if one line does as well."""
    total = Z.T @ Z
    tie = 1e-7 * total[-1, -1]
    best, error = (LEAF, 0.0), float(least_squares(total)[1])
    for d, order in enumerate(X.argsort(axis=0).T):
        x = X[order, d]
        cuts = np.flatnonzero(x[:-1] < x[1:]) + 1
        cuts = cuts[(cuts >= min_rows) & (cuts <= len(x) - min_rows)]
        while len(cuts) > 0:  # among many, try a spread, and then look closer around the best
            stride = 1 + len(cuts) // MAX_CUTS
            tried = cuts[::stride]
            left = np.cumsum([part.T @ part for part in np.split(Z[order], tried)[:-1]], axis=0)
            errors = least_squares(left)[1] + least_squares(total - left)[1]
            k = int(np.argmax(errors <= errors.min() + tie))
            if errors[k] < error - tie:
                best, error = (d, between(x[tried[k] - 1], x[tried[k]])), errors[k]
            cuts = cuts[max(k - 1, 0) * stride : (k + 1) * stride] if stride > 1 else cuts[:0]
    return best


def _standardised(X: Floats, t: Floats) -> tuple[Floats, Floats, Floats, float]:
    """The rows z = (1, x, t) about their means, with x's centre and unit, and t's mean."""
    centre, level = X[0] + (X - X[0]).mean(axis=0), t[0] + (t - t[0]).mean()
    unit = (X - centre).std(axis=0)
    unit[unit <= ROUNDING * np.abs(centre)] = np.inf  # constant, but for rounding
    return np.column_stack([np.ones(len(X)), (X - centre) / unit, t - level]), centre, unit, level


class ModelTreeRegressor(RegressorMixin, BinaryTree):
    """Node t's line is X @ coef_[t] + intercept_[t].

    By default, a leaf needs five rows for each number that its line has to fit.
    """

    ALLOWS_NAN = False

    def __init__(self, *, max_depth: int = 3, min_samples_leaf: int | None = None) -> None:
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf

    def fit(self, X: Table, y: Any) -> Self:
        X = self._check_X(X, fitting=True)
        t = check_targets(y, len(X))
        min_rows = 5 * (X.shape[1] + 1) if self.min_samples_leaf is None else self.min_samples_leaf
        check_integer("max_depth", self.max_depth, at_least=0)
        check_integer("min_samples_leaf", min_rows, at_least=1)

        nodes: list[tuple[Any, ...]] = []
        lines = []
        waiting = [(np.arange(len(X)), 0, -1)]  # rows, depth, and the parent of a right child
        right: list[int] = []
        while waiting:
            rows, depth, parent = waiting.pop()
            if parent >= 0:
                right[parent] = len(nodes)
            right.append(LEAF)
            Z, centre, unit, level = _standardised(X[rows], t[rows])
            weights = least_squares(Z.T @ Z)[0]
            lines.append((centre, weights[1:] / unit, level + weights[0]))
            Z[:, -1] -= Z[:, :-1] @ weights  # on what the line leaves, a steep trend hides no kink
            error, d, threshold = np.mean(Z[:, -1] ** 2), LEAF, 0.0
            if depth < self.max_depth and error > (ROUNDING * level) ** 2:
                d, threshold = best_cut(X[rows], Z, min_rows)
            if d != LEAF:
                goes_left = X[rows, d] <= threshold
                waiting += [
                    (rows[~goes_left], depth + 1, len(nodes)),
                    (rows[goes_left], depth + 1, -1),
                ]
            left = LEAF if d == LEAF else len(nodes) + 1
            nodes.append((left, d, threshold, error, len(rows), [[level]]))

        self.centres_, self.coef_, self._levels = map(np.array, zip(*lines, strict=True))
        self.intercept_ = self._levels - (self.centres_ * self.coef_).sum(axis=1)
        lefts, feature, cut, impurity, size, value = map(np.array, zip(*nodes, strict=True))
        never = np.zeros(len(nodes), bool)
        self.tree_ = Tree(
            lefts, np.array(right), feature, cut, never, impurity, size, 1.0 * size, value
        ).tidied()
        return self

    def predict(self, X: Table) -> Floats:
        X = self._check_X(X, fitting=False)
        leaf = self.tree_.apply(X)
        return ((X - self.centres_[leaf]) * self.coef_[leaf]).sum(axis=1) + self._levels[leaf]
