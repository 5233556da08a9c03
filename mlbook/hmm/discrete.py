"""Emissions of symbols and of counts."""

from typing import Any, ClassVar

import numpy as np
from numpy.random import RandomState
from scipy.special import gammaln

from mlbook.arrays import Flags, Floats, Indices
from mlbook.hmm.checks import check_probabilities, check_rows, check_whole, row_width
from mlbook.hmm.em import Theta, normalise, symbol_counts, weighted_means
from mlbook.hmm.inference import SymbolTrellis, Trellis
from mlbook.hmm.learner import EmissionStep, Learner
from mlbook.hmm.sampling import choose
from mlbook.hmm.starts import Attempt, centres
from mlbook.validation import check_integer

MAX_SYMBOLS = 1_000_000


class CategoricalHMM(Learner):
    """State k emits symbol v with probability emissionprob_[k, v]. Symbols are 0, 1, 2, …

    `n_features` is the size of the alphabet: by default, the largest symbol seen plus one.
    """

    LETTERS: ClassVar = {"s": "startprob_", "t": "transmat_", "e": "emissionprob_"}
    emissionprob_: Floats

    def __init__(
        self,
        n_components: int = 1,
        *,
        n_features: int | None = None,
        n_iter: int = 10,
        tol: float = 0.01,
        n_init: int = 1,
        pseudocount: float = 0.0,
        params: str | None = None,
        init_params: str | None = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_components,
            n_iter=n_iter,
            tol=tol,
            n_init=n_init,
            pseudocount=pseudocount,
            params=params,
            init_params=init_params,
            random_state=random_state,
        )
        self.n_features = n_features

    def _e_step(self, theta: Theta, X: Indices, first: Flags) -> Trellis:
        pi, A, table = theta["startprob_"], theta["transmat_"], theta["emissionprob_"]
        return SymbolTrellis(pi, A, table, first, X[:, 0])

    def _m_step(self, X: Indices) -> EmissionStep:
        def step(theta: Theta, gamma: Floats) -> Theta:
            old = theta["emissionprob_"]
            counts = symbol_counts(X.ravel(), gamma, old.shape[1])
            return {"emissionprob_": normalise(counts, old, float(self.pseudocount))}

        return step

    def _start(self, name: str, attempt: Attempt) -> Floats:
        size = int(attempt.X.max()) + 1 if self.n_features is None else self.n_features
        if size > MAX_SYMBOLS:
            raise ValueError(
                f"{size:,} symbols is over the limit of {MAX_SYMBOLS:,}. Renumber them from 0."
            )
        return attempt.rng.dirichlet(np.full(size, 2), self.n_components)

    def _emit(self, theta: Theta, states: Indices, rng: RandomState) -> Indices:
        return choose(theta["emissionprob_"], states, rng.random_sample(len(states)))[:, None]

    def _check_data(self, X: Any) -> Indices:
        if self.n_features is not None:
            check_integer("n_features", self.n_features, at_least=1)
        X = check_whole(X, "symbols")
        if X.shape[1] != 1:
            raise ValueError(f"X must be one column of symbols; got shape {X.shape}.")
        return X

    def _check_emission(self, given: dict[str, Any], X: Indices | None) -> Theta:
        table = given["emissionprob_"]
        size = self.n_features or row_width(table, (self.n_components,))
        table = check_probabilities("emissionprob_", table, (self.n_components, size))
        if X is not None and X.max() >= size:
            raise ValueError(
                f"X holds the symbol {X.max()} in row {X.argmax()}, but the alphabet is 0 to "
                f"{size - 1}. To fit a larger one, set n_features."
            )
        return {"emissionprob_": table}


class PoissonHMM(Learner):
    """In state k, column d of X is a Poisson count with the mean lambdas_[k, d]."""

    LETTERS: ClassVar = {"s": "startprob_", "t": "transmat_", "l": "lambdas_"}
    lambdas_: Floats

    def _e_step(self, theta: Theta, X: Indices, first: Flags) -> Trellis:
        rows = None
        if X.shape[1] == 1 and (largest := X.max()) < len(X):
            X, rows = np.arange(largest + 1)[:, None], X[:, 0]  # work out each count just once
        table = self._log_likelihoods(theta, X)
        return Trellis(theta["startprob_"], theta["transmat_"], table, first, rows)

    def _log_likelihoods(self, theta: Theta, X: Indices) -> Floats:
        rates = theta["lambdas_"]
        log_e = X @ np.log(np.where(rates > 0, rates, 1)).T - rates.sum(axis=1)
        if rates.min() == 0:
            log_e[(X > 0) @ (rates == 0).T] = -np.inf
        return log_e - gammaln(X + 1).sum(axis=1, keepdims=True)

    def _m_step(self, X: Indices) -> EmissionStep:
        counts = X.astype(float)
        return lambda theta, gamma: {
            "lambdas_": np.maximum(weighted_means(counts, gamma, theta["lambdas_"]), 0)
        }

    def _start(self, name: str, attempt: Attempt) -> Floats:
        # A little of the overall mean, because EM could never move a rate away from zero.
        return 0.95 * centres(attempt, self.n_components).clip(0) + 0.05 * attempt.X.mean(axis=0)

    def _emit(self, theta: Theta, states: Indices, rng: RandomState) -> Indices:
        return rng.poisson(theta["lambdas_"][states])

    def _check_data(self, X: Any) -> Indices:
        return check_whole(X, "counts")

    def _check_emission(self, given: dict[str, Any], X: Indices | None) -> Theta:
        rates = check_rows("lambdas_", given, (self.n_components,), X)
        if rates.min() < 0:
            raise ValueError(f"lambdas_ holds {rates.min():g}, but a rate cannot be negative.")
        return {"lambdas_": rates}
