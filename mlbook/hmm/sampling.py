"""Draw from rows of probabilities, by finding where a uniform number falls in their running sum."""

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.compiling import njit


@njit(cache=True, inline="always")
def _pick(cumulative: Floats, uniform: float) -> int:
    # Times the total, which rounding may have left just short of 1.
    return int(np.searchsorted(cumulative, uniform * cumulative[-1], side="right"))


def walk(pi: Floats, A: Floats, uniforms: Floats) -> Indices:
    """A path of the chain, with one state for each uniform number."""
    return _walk(pi.cumsum(), A.cumsum(axis=1), uniforms)


@njit(cache=True)
def _walk(start: Floats, moves: Floats, uniforms: Floats) -> Indices:
    states = np.empty(len(uniforms), np.intp)
    for n in range(len(states)):
        states[n] = _pick(start if n == 0 else moves[states[n - 1]], uniforms[n])
    return states


@njit(cache=True)
def choose(table: Floats, rows: Indices, uniforms: Floats) -> Indices:
    """One column for each of `rows`, drawn with that row's probabilities."""
    cumulative = [row.cumsum() for row in table]
    return np.array([_pick(cumulative[rows[n]], uniforms[n]) for n in range(len(rows))])
