"""Recursions on logarithms, which can hold any probability however small.

The arguments are the logarithms of those in `scaled`.
"""

import numpy as np

from mlbook.arrays import Flags, Floats, Indices
from mlbook.compiling import njit


@njit(cache=True)
def viterbi(log_pi: Floats, log_A: Floats, log_e: Floats, first: Flags) -> tuple[float, Indices]:
    """Returns ln p(X, Z) for the likeliest path of states Z, and that path."""
    N, K = log_e.shape
    omega, path = np.empty((N, K)), np.empty(N, np.intp)
    log_A = np.asfortranarray(log_A)  # stored column by column, for speed
    for n in range(N):
        for k in range(K):
            if first[n]:
                best = log_pi[k]
            else:
                best = -np.inf
                for j in range(K):
                    best = max(best, omega[n - 1, j] + log_A[j, k])
            omega[n, k] = best + log_e[n, k]
    log_p, state = 0.0, 0
    for n in range(N - 1, -1, -1):  # walk back: which j led to the state that came next?
        ends = n == N - 1 or first[n + 1]  # the last step of a sequence: no move follows
        following, best = state, -np.inf
        for j in range(K):
            through_j = omega[n, j] + (0.0 if ends else log_A[j, following])
            if through_j > best:
                best, state = through_j, j
        path[n] = state
        log_p += best if ends else 0.0
    return log_p, path


@njit(cache=True, inline="always")
def log_dot(a: Floats, b: Floats) -> float:
    """log Σⱼ exp(aⱼ + bⱼ), with the largest term taken outside so that the sum is at least 1."""
    top, where = -np.inf, 0
    for j in range(len(a)):
        if a[j] + b[j] > top:
            top, where = a[j] + b[j], j
    rest = 0.0
    for j in range(len(a)):
        if j != where and a[j] + b[j] > top - 40:  # smaller terms are below the rounding error
            rest += np.exp(a[j] + b[j] - top)
    return top + np.log(1 + rest) if rest > 0 else top


@njit(cache=True)
def predictions(
    log_pi: Floats, log_A: Floats, log_e: Floats, first: Flags
) -> tuple[Floats, Floats]:
    """The forward pass: log p(zₙ | x₁…xₙ₋₁), and log cₙ, which is −∞ at an impossible step."""
    N, K = log_e.shape
    log_predicted, log_c, log_alpha = np.empty((N, K)), np.empty(N), np.empty(K)
    columns = log_A.T.copy()
    for n in range(N):
        for k in range(K):
            log_predicted[n, k] = log_pi[k] if first[n] else log_dot(log_alpha, columns[k])
        log_c[n] = log_dot(log_predicted[n], log_e[n])
        scale = log_c[n] if log_c[n] > -np.inf else 0.0
        for k in range(K):
            log_alpha[k] = (log_e[n, k] - scale) + log_predicted[n, k]
    return log_predicted, log_c


@njit(cache=True)
def smooth(
    log_alpha: Floats, log_A: Floats, log_predicted: Floats, first: Flags, xi: Floats
) -> Floats:
    """γ. Adds each step's ξ into its own matrix of `xi` or, if there is only one, into that.

    It needs no β, since ξₙ(j, k) = α̂ₙ₋₁(j) A[j, k] / predictedₙ(k) × γₙ(k).
    """
    N, K = log_alpha.shape
    gamma = np.zeros((N, K))
    for n in range(N - 1, -1, -1):
        ends = n == N - 1 or first[n + 1]
        total = 0.0
        for j in range(K):
            if ends:
                gamma[n, j] = np.exp(log_alpha[n, j])
            else:
                for k in range(K):
                    if gamma[n + 1, k] > 0 and log_A[j, k] > -np.inf:
                        back = np.exp(log_alpha[n, j] + log_A[j, k] - log_predicted[n + 1, k])
                        xi[min(n, len(xi) - 1), j, k] += back * gamma[n + 1, k]
                        gamma[n, j] += back * gamma[n + 1, k]
            total += gamma[n, j]
        for j in range(K):
            gamma[n, j] /= total  # it is 1 but for rounding, which must not build up
    return gamma
