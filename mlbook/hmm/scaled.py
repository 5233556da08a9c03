"""Forward-backward, with α rescaled at every step so that it cannot underflow.

For N steps and K states:
    pi     (K,)    π[k] = p(z₁ = k)
    A      (K, K)  A[j, k] = p(zₙ = k | zₙ₋₁ = j)
    e      (N, K)  e[n, k] = p(xₙ | zₙ = k)
    first  (N,)    whether step n starts a new sequence
"""

import numpy as np
from numba import njit

from mlbook.arrays import Flags, Floats


@njit(cache=True, error_model="numpy")
def forward(pi: Floats, A: Floats, e: Floats, first: Flags) -> tuple[Floats, Floats]:
    """α̂[n, k] = p(zₙ = k | x₁…xₙ), and c[n] = p(xₙ | x₁…xₙ₋₁)."""
    N, K = e.shape
    alpha, c = np.empty((N, K)), np.empty(N)
    for n in range(N):
        total = 0.0
        for k in range(K):
            predicted = 0.0
            if first[n]:
                predicted = pi[k]
            else:
                for j in range(K):
                    predicted += alpha[n - 1, j] * A[j, k]
            alpha[n, k] = predicted * e[n, k]
            total += alpha[n, k]
        c[n] = total
        for k in range(K):
            alpha[n, k] /= total
    return alpha, c


@njit(cache=True, error_model="numpy")
def backward(A: Floats, e: Floats, c: Floats, first: Flags) -> Floats:
    """β̂[n, j] = p(xₙ₊₁… | zₙ = j) / p(xₙ₊₁… | x₁…xₙ)."""
    N, K = e.shape
    beta = np.ones((N, K))  # the last step of each sequence keeps its 1
    for n in range(N - 2, -1, -1):
        if not first[n + 1]:
            for j in range(K):
                total = 0.0
                for k in range(K):
                    total += A[j, k] * e[n + 1, k] * beta[n + 1, k]
                beta[n, j] = total / c[n + 1]
    return beta


@njit(cache=True, error_model="numpy")
def transition_counts(
    alpha: Floats, beta: Floats, A: Floats, e: Floats, c: Floats, first: Flags
) -> Floats:
    """Σₙ ξₙ(j, k): the expected number of moves from j to k."""
    N, K = e.shape
    counts = np.zeros((K, K))
    for n in range(1, N):
        if not first[n]:
            for k in range(K):
                ahead = e[n, k] * beta[n, k] / c[n]
                for j in range(K):
                    counts[j, k] += alpha[n - 1, j] * A[j, k] * ahead
    return counts
