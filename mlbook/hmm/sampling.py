"""Draw from rows of probabilities, by finding where a uniform number falls in their running sum."""

from bisect import bisect_right

import numpy as np
from numpy.random import RandomState

from mlbook.arrays import Floats, Indices


def _running_sums(table: Floats) -> Floats:
    sums = table.cumsum(axis=-1)
    return sums / sums[..., -1:]  # rounding may have left the total just short of 1


def draw_path(pi: Floats, A: Floats, N: int, rng: RandomState) -> Indices:
    """N states of the chain."""
    sums, moves, states = _running_sums(pi).tolist(), _running_sums(A).tolist(), []
    for uniform in rng.random_sample(N).tolist():
        states.append(bisect_right(sums, uniform))
        sums = moves[states[-1]]
    return np.array(states)


def draw_columns(table: Floats, rows: Indices, rng: RandomState) -> Indices:
    """One column for each of `rows`, drawn with that row's probabilities."""
    uniforms, columns = rng.random_sample(len(rows)), np.empty(len(rows), dtype=np.intp)
    for row, sums in enumerate(_running_sums(table)):
        columns[rows == row] = np.searchsorted(sums, uniforms[rows == row], side="right")
    return columns
