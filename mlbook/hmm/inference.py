"""What the observations say about the states, for any emission.

The scaled recursions are quick, but a state less likely than 1e-308 vanishes from them for good.
With zeros in A, later evidence may call for that very state. So their result is used only when
nothing that underflowed can have mattered, and otherwise the work is done in logarithms.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from mlbook.arrays import Flags, Floats, Indices
from mlbook.hmm import logspace, scaled
from mlbook.hmm.checks import check_lengths, check_probabilities

# If each cₙ and each predicted probability is above this, underflow changes them by under 1e-100.
SAFE = 1e-100


class Posterior(NamedTuple):
    gamma: Floats  # (N, K): p(zₙ = k | all of x)
    transitions: Floats  # (K, K): Σₙ ξₙ(j, k)


def log(probabilities: Any) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


class Trellis:
    """A chain (π, A) with the log-likelihoods of some observations. Each pass runs when needed."""

    def __init__(self, pi: Floats, A: Floats, log_e: Floats, first: Flags) -> None:
        self.pi, self.A, self.log_e, self.first = pi, A, np.ascontiguousarray(log_e), first

    @cached_property
    def _scaled(self) -> tuple[Floats, Floats, Floats, float] | None:
        """e, α̂, c and log p(x), unless scaling is not safe here."""
        e, log_factor = _exp_rows(self.log_e)
        alpha, c = scaled.forward(self.pi, self.A, e, self.first)
        if c.min() > SAFE and (self.A.min() > SAFE or (alpha @ self.A).min() > SAFE):
            return e, alpha, c, float(np.log(c).sum()) + log_factor
        return None

    @cached_property
    def _logs(self) -> tuple[Floats, Floats]:
        return logspace.predictions(log(self.pi), log(self.A), self.log_e, self.first)

    def _log_filtered(self) -> Floats:
        log_predicted, log_c = self._logs
        if log_c.min() == -np.inf:
            raise ValueError(
                f"The sequence is impossible under this model: no state that can be reached at "
                f"row {log_c.argmin()} can emit what is there."
            )
        return (self.log_e - log_c[:, None]) + log_predicted

    def log_likelihood(self) -> float:
        return self._scaled[3] if self._scaled else float(self._logs[1].sum())

    def filtered(self) -> Floats:
        return self._scaled[1] if self._scaled else np.exp(self._log_filtered())

    def posterior(self) -> Posterior:
        if self._scaled:
            e, alpha, c, _ = self._scaled
            beta = scaled.backward(self.A, e, c, self.first)
            transitions = scaled.transition_counts(alpha, beta, self.A, e, c, self.first)
            return Posterior(alpha * beta, transitions)
        total = np.zeros((1, *self.A.shape))
        return Posterior(self._smooth(total), total[0])

    def pairs(self) -> Floats:
        xi = np.zeros((len(self.first) - 1, *self.A.shape))
        self._smooth(xi)
        return xi

    def _smooth(self, xi: Floats) -> Floats:
        return logspace.smooth(self._log_filtered(), log(self.A), self._logs[0], self.first, xi)

    def viterbi(self) -> tuple[float, Indices]:
        log_p, path = logspace.viterbi(log(self.pi), log(self.A), self.log_e, self.first)
        if log_p == -np.inf:
            self._log_filtered()  # raises, with the row at fault
        return log_p, path

    def log_joint(self, path: Indices) -> float:
        """log p(x, z) for one path z."""
        moves = np.where(self.first, self.pi[path], self.A[np.roll(path, 1), path])
        return float(log(moves).sum() + self.log_e[np.arange(len(path)), path].sum())


@njit(cache=True)
def _exp_rows(log_e: Floats) -> tuple[Floats, float]:
    """exp(log_e) with each row divided by its largest entry, and the log of all those divisors."""
    e, log_factor = np.empty_like(log_e), 0.0
    for n in range(len(e)):
        top = -np.inf
        for k in range(e.shape[1]):
            top = max(top, log_e[n, k])
        for k in range(e.shape[1]):
            e[n, k] = np.exp(log_e[n, k] - top)
        log_factor += top
    return e, log_factor


def forward(pi: Any, A: Any, log_e: Any) -> Floats:
    """log α[n, k] = log p(x₁…xₙ, zₙ = k), given log_e[n, k] = log p(xₙ | zₙ = k)."""
    trellis = _checked(pi, A, log_e)
    return _unscale(*trellis._logs) + trellis.log_e


def backward(A: Any, log_e: Any) -> Floats:
    """log β[n, k] = log p(xₙ₊₁… | zₙ = k), given log_e[n, k] = log p(xₙ | zₙ = k)."""
    trellis = _checked(None, A, log_e)
    # β obeys α's recursion with time reversed, A transposed and a start of all ones.
    mirror = Trellis(
        np.ones(len(trellis.A)), trellis.A.T.copy(), trellis.log_e[::-1], trellis.first
    )
    return _unscale(*mirror._logs)[::-1]


def viterbi(pi: Any, A: Any, log_e: Any) -> tuple[float, Indices]:
    """log p(x, z) for the likeliest path z, and that path."""
    return _checked(pi, A, log_e).viterbi()


def _unscale(log_predicted: Floats, log_c: Floats) -> Floats:
    return log_predicted + np.append(0, log_c[:-1].cumsum())[:, None]


def _checked(pi: Any, A: Any, log_e: Any) -> Trellis:
    log_e = np.asarray(log_e, dtype=np.float64)
    if log_e.ndim != 2 or log_e.size == 0:
        raise ValueError(
            f"log_e needs a row for each step and a column for each state; got {log_e.shape}."
        )
    if not (log_e < np.inf).all():
        raise ValueError("log_e contains NaN or +inf.")
    N, K = log_e.shape
    pi = np.ones(K) if pi is None else check_probabilities("pi", pi, (K,))
    return Trellis(pi, check_probabilities("A", A, (K, K)), log_e, check_lengths(None, N))
