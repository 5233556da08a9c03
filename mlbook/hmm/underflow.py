"""Keep the scaled recursions within the range of a float, and tell when they have left it."""

import numpy as np

from mlbook.arrays import Flags, Floats, Indices
from mlbook.compiling import njit
from mlbook.exponential import exp_in_place

# Underflow loses under 1e-300 at a time, which is still nothing when divided by this.
SAFE = 1e-100


def emissions(table: Floats, rows: Indices | None, e: Floats) -> float:
    """Fills e with exp(table[rows]), each row divided by its largest entry.

    The divisors cancel in α̂, β̂, γ and ξ. The log of their product is returned.
    """
    relative = e if rows is None else np.empty_like(table)
    tops = _subtract_tops(table, relative)
    exp_in_place(relative, -700.0)
    return float(tops.sum()) if rows is None else _spread(relative, tops, rows, e)


@njit(cache=True)
def _subtract_tops(log_e: Floats, out: Floats) -> Floats:
    tops = np.empty(len(log_e))
    for n in range(len(log_e)):
        top = -np.inf
        for k in range(log_e.shape[1]):
            top = max(top, log_e[n, k])
        for k in range(log_e.shape[1]):
            out[n, k] = log_e[n, k] - top
        tops[n] = top
    return tops


@njit(cache=True)
def _spread(table: Floats, tops: Floats, rows: Indices, out: Floats) -> float:
    """Copies table[rows] into out, and returns the sum of tops[rows]."""
    total = 0.0
    for n in range(len(rows)):
        row = np.uintp(rows[n])  # unsigned, to spare a test for a negative index
        total += tops[row]
        for k in range(table.shape[1]):
            out[n, k] = table[row, k]
    return total


@njit(cache=True, error_model="numpy", fastmath={"contract"})
def is_harmless(A: Floats, e: Floats, c: Floats, first: Flags) -> bool:
    """Whether all that the forward pass may have lost to underflow is too little to matter.

    Suppose that every state loses the most that it can, one unit, at every step. Had that been
    kept, it would have gone through α's own recursion, so follow it there. It fades while the
    evidence is against its state, as for those that a left-to-right chain has left behind, and
    grows when the evidence calls that state back. Its bound also keeps β̂ from overflowing.
    """
    N, K = e.shape
    for n in range(N):
        if not c[n] > SAFE:
            return False
    if A.min() > SAFE:  # each state is refilled at each step, with far more than it can lose
        return True
    lost, into = np.zeros((2, K)), A.T.copy()  # two rows: this step's and the last's, in turn
    for n in range(N):
        now, scale, total = n & 1, 1 / c[n], 0.0
        for k in range(K):
            carried = 0.0
            if not first[n]:
                for j in range(K):
                    carried += lost[1 - now, j] * into[k, j]
            lost[now, k] = carried * (e[n, k] * scale) + scale
            total += lost[now, k]
        if total * SAFE > 1:
            return False
    return True


@njit(cache=True)
def log_product(c: Floats) -> float:
    """Σₙ log cₙ, for cₙ above SAFE. A logarithm now and then is cheaper than one at each step."""
    total, product = 0.0, 1.0
    for n in range(len(c)):
        product *= c[n]
        if product < SAFE:
            total, product = total + np.log(product), 1.0
    return total + np.log(product)
