"""Forward-backward, with α rescaled at every step so that it cannot underflow.

For N steps and K states:
    pi     (K,)    π[k] = p(z₁ = k)
    A      (K, K)  A[j, k] = p(zₙ = k | zₙ₋₁ = j)
    e      (N, K)  e[n, k] = p(xₙ | zₙ = k)
    first  (N,)    whether step n starts a new sequence
"""

import numpy as np

from mlbook.arrays import Flags, Floats
from mlbook.compiling import ANY_ORDER, njit


@njit(cache=True, error_model="numpy", fastmath=ANY_ORDER)
def forward(pi: Floats, A: Floats, e: Floats, first: Flags, alpha: Floats) -> Floats:
    """Fills in α̂[n, k] = p(zₙ = k | x₁…xₙ), and returns c[n] = p(xₙ | x₁…xₙ₋₁)."""
    N, K = e.shape
    c = np.empty(N)
    A = np.asfortranarray(A)  # stored column by column, as the sum below reads it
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
    return c


@njit(cache=True, error_model="numpy", fastmath=ANY_ORDER)
def backward(A: Floats, e: Floats, c: Floats, first: Flags, beta: Floats) -> None:
    """Fills in β̂[n, j] = p(xₙ₊₁… | zₙ = j) / p(xₙ₊₁… | x₁…xₙ)."""
    N, K = e.shape
    for n in range(N - 1, -1, -1):
        if n == N - 1 or first[n + 1]:  # the end of a sequence
            beta[n] = 1.0
        else:
            for j in range(K):
                total = 0.0
                for k in range(K):
                    total += A[j, k] * e[n + 1, k] * beta[n + 1, k]
                beta[n, j] = total / c[n + 1]


@njit(cache=True, error_model="numpy", fastmath=ANY_ORDER)
def transition_counts(
    alpha: Floats, beta: Floats, A: Floats, e: Floats, c: Floats, first: Flags
) -> Floats:
    """Σₙ ξₙ(j, k): the expected number of moves from j to k."""
    N, K = e.shape
    # A larger product would wake the threads of Numba's BLAS, which then fight with NumPy's.
    total, size = np.zeros((K, K)), min(max(2**17 // K**2, 64), 2048)
    for start in range(1, N, size):
        end = min(start + size, N)
        ahead = np.empty((end - start, K))  # the factors of ξ that do not depend on j
        for n in range(start, end):
            scale = 0.0 if first[n] else 1 / c[n]  # no move leads into the start of a sequence
            for k in range(K):
                ahead[n - start, k] = e[n, k] * beta[n, k] * scale
        total += alpha[start - 1 : end - 1].T @ ahead
    return A * total
