"""Baum-Welch: expectation-maximisation for a hidden Markov model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.compiling import ANY_ORDER, njit
from mlbook.hmm.inference import Posterior, Trellis

# The parameters, by the names of their attributes: "startprob_", "transmat_", "means_" and so on.
Theta: TypeAlias = dict[str, Floats]


@dataclass(frozen=True)
class Run:
    thetas: list[Theta]  # the start, and then the result of each iteration
    log_likelihoods: list[float]  # of each of those
    objective: float  # the last log-likelihood, plus the log of the prior
    converged: bool


def baum_welch(
    theta: Theta,
    e_step: Callable[[Theta], Trellis],
    m_step: Callable[[Theta, Posterior], Theta],
    log_prior: Callable[[Theta], float],
    n_iter: int,
    tol: float,
) -> Run:
    """Alternate the two steps: `n_iter` times, or until one round after a gain below `tol`."""
    thetas, scores, objectives = [theta], [], []
    converged = False
    while True:
        trellis = e_step(thetas[-1])
        scores.append(trellis.log_likelihood())
        objectives.append(scores[-1] + log_prior(thetas[-1]))
        if converged or len(thetas) > n_iter:
            return Run(thetas, scores, objectives[-1], converged)
        thetas.append(m_step(thetas[-1], trellis.posterior()))
        converged = len(objectives) > 1 and objectives[-1] - objectives[-2] < tol


@njit(cache=True, error_model="numpy", fastmath=ANY_ORDER)
def normalise(counts: Floats, old: Floats, pseudocount: float) -> Floats:
    """Counts + `pseudocount`, as shares of each row. Zeros in `old` stay, as does an empty row."""
    new = np.empty_like(old)
    for j in range(len(new)):
        total = 0.0
        for k in range(new.shape[1]):
            count = counts[j, k] + pseudocount
            new[j, k] = count if old[j, k] > 0 else 0.0
            total += new[j, k]
        for k in range(new.shape[1]):
            new[j, k] = new[j, k] / total if total > 0 else old[j, k]
    return new


def chain_m_step(theta: Theta, posterior: Posterior, starts: Indices, pseudocount: float) -> Theta:
    """π from γ at the first step of each sequence, and A from the expected moves."""
    firsts = posterior.gamma.take(starts, axis=0).sum(axis=0, keepdims=True)
    return {
        "startprob_": normalise(firsts, theta["startprob_"][None], pseudocount)[0],
        "transmat_": normalise(posterior.transitions, theta["transmat_"], pseudocount),
    }


@njit(cache=True)
def symbol_counts(symbols: Indices, gamma: Floats, n_symbols: int) -> Floats:
    """Σₙ γₙ(k) over the steps that show symbol v: how often state k is expected to emit it."""
    counts = np.zeros((gamma.shape[1], n_symbols))
    for n in range(len(symbols)):
        for k in range(gamma.shape[1]):
            counts[k, symbols[n]] += gamma[n, k]
    return counts


@njit(cache=True)
def weighted_means(X: Floats, gamma: Floats, old: Floats) -> Floats:
    """Σₙ γₙ(k) xₙ / Σₙ γₙ(k) for each state k. One that is never visited keeps its old mean."""
    means, totals, visits = old.copy(), np.zeros(old.shape), np.zeros(len(old))
    for n in range(len(X)):
        for k in range(len(means)):
            weight = gamma[n, k]
            visits[k] += weight
            for d in range(X.shape[1]):  # from the first row: a distant origin would cost digits
                totals[k, d] += weight * (X[n, d] - X[0, d])
    for k in range(len(means)):
        if visits[k] > 0:
            for d in range(X.shape[1]):
                means[k, d] = X[0, d] + totals[k, d] / visits[k]
    return means
