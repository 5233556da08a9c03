"""What the observations say about the states, for any emission.

The scaled recursions are quick, but a state less likely than 1e-308 vanishes from them for good.
With zeros in A, later evidence may call for that very state. So their result is used only when
nothing that underflowed can have mattered, and otherwise the work is done in logarithms.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mlbook.arrays import Flags, Floats, Indices
from mlbook.compiling import njit
from mlbook.hmm import logspace, scaled, underflow
from mlbook.hmm.checks import check_lengths, check_probabilities


class Posterior(NamedTuple):
    gamma: Floats  # (N, K): p(zₙ = k | all of x)
    transitions: Floats  # (K, K): Σₙ ξₙ(j, k)


class Scaled(NamedTuple):
    e: Floats
    alpha: Floats
    beta: Floats
    c: Floats
    log_likelihood: float


@njit(cache=True)
def log(probabilities: Floats) -> Floats:
    """np.log, without its warning about the −∞ that a zero rightly gives."""
    return np.log(probabilities)


class Trellis:
    """A chain (π, A) with the log-likelihoods of some observations. Each pass runs when needed.

    If observations repeat, `table` may hold each once, and `rows` say which is seen at each step.
    """

    def __init__(
        self, pi: Floats, A: Floats, table: Floats, first: Flags, rows: Indices | None = None
    ) -> None:
        self.pi, self.A, self.first = pi, A, first
        self.table, self.rows = np.ascontiguousarray(table), rows

    @cached_property
    def log_e(self) -> Floats:
        return self.table if self.rows is None else self.table.take(self.rows, axis=0, mode="clip")

    def _fill_emissions(self, e: Floats) -> float:
        """Fills in e, each row over a divisor that leaves it at most 1. Returns Σ log divisor."""
        return underflow.emissions(self.table, self.rows, e)

    @cached_property
    def _scaled(self) -> Scaled | None:
        """The scaled forward pass, unless it is not safe here."""
        # One block of memory: three would be handed back to the system, and cost as much again.
        space = np.empty((3, len(self.first), len(self.A)))
        e, alpha = space[0], space[1]
        log_divisor = self._fill_emissions(e)
        c = scaled.forward(self.pi, self.A, e, self.first, alpha)
        if not underflow.is_harmless(self.A, e, c, self.first):
            return None
        return Scaled(e, alpha, space[2], c, log_divisor + underflow.log_product(c))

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
        return self._scaled.log_likelihood if self._scaled else float(self._logs[1].sum())

    def filtered(self) -> Floats:
        return self._scaled.alpha.copy() if self._scaled else np.exp(self._log_filtered())

    def posterior(self) -> Posterior:
        if self._scaled:
            e, alpha, beta, c, _ = self._scaled
            scaled.backward(self.A, e, c, self.first, beta)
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


class SymbolTrellis(Trellis):
    """For probabilities table[k, symbol], which the scaled pass can use without a logarithm."""

    rows: Indices

    @cached_property
    def log_e(self) -> Floats:
        log_e = np.empty((len(self.rows), len(self.A)))
        all_seen = len(self.rows) > 4 * self.table.shape[1]  # or nearly all
        logs = log(self.table) if all_seen else _logs_of_seen(self.table, self.rows)
        _look_up(logs, self.rows, log_e)
        return log_e

    def _fill_emissions(self, e: Floats) -> float:
        _look_up(self.table, self.rows, e)
        return 0.0


@njit(cache=True)
def _logs_of_seen(table: Floats, symbols: Indices) -> Floats:
    """log(table), but only in the columns of these symbols."""
    logs, seen = np.empty_like(table), np.zeros(table.shape[1], np.bool_)
    for symbol in symbols:
        seen[np.uintp(symbol)] = True
    columns, count = np.empty(len(seen), np.uintp), 0
    for v in range(len(seen)):  # np.flatnonzero, without a branch that cannot be guessed
        columns[count] = v
        count += seen[v]
    for k in range(len(table)):
        for v in columns[:count]:
            logs[k, v] = np.log(table[k, v])
    return logs


@njit(cache=True)
def _look_up(table: Floats, symbols: Indices, out: Floats) -> None:
    """Copies table[:, symbols].T into out."""
    for start in range(0, len(symbols), 512):  # a piece of `out` that stays in the cache
        some, piece = symbols[start : start + 512], out[start : start + 512]
        for k in range(len(table)):
            for n in range(len(some)):
                piece[n, k] = table[k, np.uintp(some[n])]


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
