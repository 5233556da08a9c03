"""Other things that the recursions of `forward_backward` tell us about one sequence.

Each function uses the scaled recursions, and turns to logarithms only where underflow requires.
"""

import numpy as np

from mlbook.arrays import Floats, Indices, Logarithms, Probabilities, log
from mlbook.hmm import forward_backward as scaled
from mlbook.hmm import underflow
from mlbook.hmm.underflow import SAFE
from mlbook.shapes import check_shapes


@check_shapes(pi="K", A="K, K", log_e="N, K")
def log_likelihood(pi: Floats, A: Floats, log_e: Floats) -> float:
    """ln p(X), which is −∞ for an impossible sequence."""
    e, log_divisors = underflow.divide_rows_by_largest(log_e)
    _, c = scaled.forward(pi, A, e)
    if underflow.may_have_lost_a_state(A, e, c):
        return underflow.forward_in_logs(log(pi), log(A), log_e)[1].sum()
    return np.log(c).sum() + log_divisors


def filtered(pi: Floats, A: Floats, log_e: Floats) -> Floats:
    """α̂."""
    e, _ = underflow.divide_rows_by_largest(log_e)
    alpha, c = scaled.forward(pi, A, e)
    if underflow.may_have_lost_a_state(A, e, c):
        return np.exp(underflow.filter_in_logs(pi, A, log_e)[0])
    return alpha


def pair_probabilities(pi: Floats, A: Floats, log_e: Floats) -> Floats:
    """ξ by (9), with one K × K matrix for each move."""
    e, _ = underflow.divide_rows_by_largest(log_e)
    alpha, c = scaled.forward(pi, A, e)
    if underflow.may_have_lost_a_state(A, e, c):
        return underflow.forward_backward_in_logs(pi, A, log_e, each_move=True)[2]
    after = e * scaled.backward(A, e, c) / c[:, None]
    return alpha[:-1, :, None] * A * after[1:, None, :]


def likeliest_at_each_step(pi: Floats, A: Floats, log_e: Floats) -> tuple[float, Indices]:
    """Posterior decoding: ln p(X, Z) by (2), for the path Z that has the largest γ at each step."""
    path = scaled.safe_forward_backward(pi, A, log_e)[1].argmax(axis=1)
    chain = log(pi[path[0]]) + log(A[path[:-1], path[1:]]).sum()
    return float(chain + log_e[np.arange(len(path)), path].sum()), path


@check_shapes(log_e="N, K", pi="K", A="K, K")
def forward(pi: Probabilities, A: Probabilities, log_e: Logarithms) -> Floats:
    """ln α[n, k] = ln p(x₁…xₙ, zₙ = k), given log_e[n, k] = ln p(xₙ | zₙ = k)."""
    e, _ = underflow.divide_rows_by_largest(log_e)
    alpha, c = scaled.forward(pi, A, e)
    if min(alpha.min(), c.min()) < SAFE:  # here even the least probable state must be exact
        return _log_predictions(log(pi), log(A), log_e) + log_e
    log_c = np.log(c) + log_e.max(axis=1)
    return np.log(alpha) + log_c.cumsum()[:, None]


@check_shapes(log_e="N, K", A="K, K")
def backward(A: Probabilities, log_e: Logarithms) -> Floats:
    """ln β[n, k] = ln p(xₙ₊₁… | zₙ = k), given log_e[n, k] = ln p(xₙ | zₙ = k)."""
    e, _ = underflow.divide_rows_by_largest(log_e)
    _, c = scaled.forward(np.full(len(A), 1 / len(A)), A, e)  # any start gives usable factors
    if c.min() > SAFE:
        beta = scaled.backward(A, e, c)
        if beta.min() > SAFE and beta.max() < 1 / SAFE:
            log_c = np.log(c) + log_e.max(axis=1)
            return np.log(beta) + (log_c.sum() - log_c.cumsum())[:, None]
    # β obeys α's recursion with time reversed, A transposed and a start of all ones.
    return _log_predictions(np.zeros(len(A)), log(A.T.copy()), log_e[::-1].copy())[::-1]


def _log_predictions(log_pi: Floats, log_A: Floats, log_e: Floats) -> Floats:
    """ln p(x₁…xₙ₋₁, zₙ = k)."""
    log_predicted, log_c = underflow.forward_in_logs(log_pi, log_A, log_e)
    return log_predicted + np.append(0, log_c[:-1].cumsum())[:, None]
