"""Baum-Welch: expectation-maximisation for a hidden Markov model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from mlbook.arrays import Flags, Floats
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
    """Alternate the two steps until one round gains less than `tol`, or `n_iter` are done."""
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


def normalise(counts: Floats, old: Floats, pseudocount: float) -> Floats:
    """Counts as probabilities, row by row. Zeros stay zero, and a row with no counts stays put."""
    counts = np.where(old > 0, counts + pseudocount, 0.0)
    totals = counts.sum(axis=-1, keepdims=True)
    return np.divide(counts, totals, out=old.copy(), where=totals > 0)


def chain_m_step(theta: Theta, posterior: Posterior, first: Flags, pseudocount: float) -> Theta:
    starts = posterior.gamma[first].sum(axis=0)
    return {
        "startprob_": normalise(starts, theta["startprob_"], pseudocount),
        "transmat_": normalise(posterior.transitions, theta["transmat_"], pseudocount),
    }


def weighted_means(X: Floats, gamma: Floats, old: Floats) -> Floats:
    """Σₙ γₙ(k) xₙ / Σₙ γₙ(k) for each state k. One that is never visited keeps its old mean."""
    visits = np.ones(len(X)) @ gamma
    seen = visits > 0
    means = old.copy()
    # Measuring from a point of the data keeps the digits that a distant origin would take.
    means[seen] = X[0] + (gamma.T @ (X - X[0]))[seen] / visits[seen, None]
    return means
