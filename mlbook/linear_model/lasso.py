"""Minimise Newton's bowl plus an L1 penalty: one weight at a time, each by soft-thresholding."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from mlbook.arrays import Flags, Floats, Indices
from mlbook.compiling import ANY_ORDER, njit
from mlbook.linear_model.problem import Problem
from mlbook.linear_model.steps import unit_free_step

WORK = 2**24  # entries of X visited before Python can hear an interrupt


@njit(cache=True)
def soft_threshold(z: float, amount: float) -> float:
    """Move z towards 0 by `amount`, and stop at exactly 0."""
    if z > amount:
        return z - amount
    if z < -amount:
        return z + amount
    return 0.0


@njit(cache=True)
def coordinate_descent(H: Floats, g: Floats, w: Floats, l1: Floats, sweeps: int) -> Floats:
    """Move each weight in turn to the lowest point of Newton's bowl plus the L1 penalty."""
    w, g = w.copy(), g.copy()
    for _ in range(sweeps):
        for d in range(len(w)):
            if H[d, d] > 1e-290:  # a constant feature has no bowl
                best = soft_threshold(w[d] - g[d] / H[d, d], l1[d] / H[d, d])
                for j in range(len(w)):
                    g[j] += H[d, j] * (best - w[d])  # the bowl's gradient at the new w
                w[d] = best
    return w


def bottom(H: Floats, g: Floats, w: Floats, l1: Floats) -> Floats:
    """Coordinate descent finds the signs, but crawls where features are correlated. With the signs
    held the penalty is a plane, so Newton's step finishes the job, unless it carries one past 0."""
    new = w
    for _ in range(30):
        new = coordinate_descent(H, g + H @ (new - w), new, l1, 10)
        while (free := np.flatnonzero((new != 0) | (l1 == 0))).size:
            slope = g + H @ (new - w) + l1 * np.sign(new)
            step = unit_free_step(H[free][:, free], slope[free])
            crossing = (l1[free] > 0) & (np.sign(new[free] + step) != np.sign(new[free]))
            if not crossing.any():
                new[free] += step
                break
            room = -new[free][crossing] / step[crossing]
            new[free] += room.min() * step
            new[free[crossing][room.argmin()]] = 0
        if (np.abs(g + H @ (new - w)) <= l1 * (1 + 1e-6))[(new == 0) & (l1 > 0)].all():
            break
    return new


@njit(cache=True, fastmath=ANY_ORDER)
def _descend(
    columns: tuple[Floats, Any, Any],
    chosen: Indices,
    w: Floats,
    g: Floats,
    l1: Floats,
    l2: Floats,
    y: Floats,
    weighted_y: Floats,
    state: tuple[Floats, Floats, Floats],
    enough: float,
    sweeps: int,
) -> float:
    """Sweep over the chosen weights until a sweep gains at most `enough`. Return the last gain.

    This is `coordinate_descent` where H is too large: what it needs of H comes from X's columns.
    Here the class is the first axis, and two classes are K = 1.
    """
    values, rows, ends = columns
    new, change, mean_change = state  # the weights; X(new − w); and its mean over classes, by y
    gain, draw = 0.0, 1
    for _ in range(sweeps):
        gain = 0.0
        for i in range(len(chosen)):
            draw = draw * 48271 % 2147483647  # in a fixed order, correlated features crawl
            j = i + draw % (len(chosen) - i)
            chosen[i], chosen[j] = chosen[j], chosen[i]
            k, d = divmod(chosen[i], w.shape[1])
            slope, curvature = g[k, d] + l2[d] * (new[k, d] - w[k, d]), l2[d]
            for e in range(ends[d], ends[d + 1]):
                n, x = rows[e], values[e]
                slope += x * weighted_y[k, n] * (change[k, n] - mean_change[n])
                curvature += x * x * weighted_y[k, n] * max(1 - y[k, n], 1e-16)
            if curvature < 1e-290:
                continue
            best = soft_threshold(new[k, d] - slope / curvature, l1[d] / curvature)
            move, new[k, d] = best - new[k, d], best
            if move != 0:
                gain += curvature * move * move
                for e in range(ends[d], ends[d + 1]):
                    change[k, rows[e]] += move * values[e]
                    mean_change[rows[e]] += move * values[e] * y[k, rows[e]]
        if gain <= enough:
            break
    return gain


class ColumnDescent:
    """Coordinate descent that reads the columns of X, and never forms the Hessian."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        X, (N, D) = problem.X, problem.X.shape
        if issparse(X):
            X = X.tocsc()
            X.sum_duplicates()
            values, rows, ends = X.data, X.indices.astype(np.uint32), X.indptr
        else:
            values, rows = X.flatten("F"), np.tile(np.arange(N, dtype=np.uint32), D)
            ends = N * np.arange(D + 1)
        self.columns = values, rows, ends.astype(np.uint64)

    def __call__(
        self, w: Floats, y: Floats, g: Floats, movable: Flags, accuracy: float, budget: int
    ) -> tuple[Floats, bool]:
        """The new weights, and whether `budget` sweeps were enough."""
        l1, l2 = self.problem.l1.ravel(), self.problem.l2.ravel()
        old, slope, y, weighted_y = (
            np.ascontiguousarray(np.atleast_2d(part.T))
            for part in (w, g, y, self.problem.weight * y)
        )
        chosen = np.flatnonzero(movable.T).copy()
        state = old.copy(), np.zeros(y.shape), np.zeros(y.shape[1])
        given = self.columns, chosen, old, slope, l1, l2, y, weighted_y, state
        enough = accuracy**2 * _descend(*given, 0.0, 1)
        entries = int(np.diff(self.columns[2])[chosen % len(l1)].sum())
        sweeps = min(budget, 1 + WORK // (entries + 1))
        solved = any(_descend(*given, enough, sweeps) <= enough for _ in range(budget // sweeps))
        return state[0].T.reshape(w.shape), solved
