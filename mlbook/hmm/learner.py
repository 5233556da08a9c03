"""Fitting: choose where EM starts, run it, and keep the best result."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from mlbook.arrays import Flags, Floats
from mlbook.hmm import em
from mlbook.hmm.checks import check_lengths, column_names
from mlbook.hmm.em import Theta
from mlbook.hmm.inference import Posterior, Trellis
from mlbook.hmm.model import PROBABILITIES, Model, Observations
from mlbook.hmm.starts import Attempt
from mlbook.validation import check_integer, check_number

EmissionStep: TypeAlias = Callable[[Theta, Floats], Theta]


class Monitor(NamedTuple):
    history: list[float]  # the log-likelihood before each iteration
    iter: int
    converged: bool


class Learner(Model):
    """After `fit`, `history_` holds the model at the start and after each EM iteration.

    Each of those, like the model itself, has the `log_likelihood_` of the training data.
    """

    def __init__(
        self,
        n_components: int = 1,
        *,
        n_iter: int = 10,
        tol: float = 0.01,
        n_init: int = 1,
        pseudocount: float = 0.0,
        params: str | None = None,
        init_params: str | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.n_iter = n_iter
        self.tol = tol
        self.n_init = n_init
        self.pseudocount = pseudocount
        self.params = params
        self.init_params = init_params
        self.random_state = random_state

    @abstractmethod
    def _m_step(self, X: Observations) -> EmissionStep:
        """The function that takes the old parameters and γ to the emission's new parameters."""

    @abstractmethod
    def _start(self, name: str, attempt: Attempt) -> Floats:
        """A first guess at one of the emission's parameters."""

    def fit(self, X: Any, lengths: Any = None) -> Self:
        """Run EM from each of `n_init` starts, and keep the best."""
        self._check_settings()
        columns, X = column_names(X), self._check_data(X)
        first = check_lengths(lengths, len(X))
        by_hand = self._set_by_hand()
        given = by_hand if self.init_params is None else self._not_to_be_guessed()
        rng = check_random_state(self.random_state)
        starts = (self._complete(given, Attempt(X, first, rng, n > 0)) for n in range(self.n_init))
        best = max((self._run(start, X, first) for start in starts), key=lambda run: run.objective)
        self._keep(best, by_hand)
        self._columns = columns
        if not best.converged and self.tol > -math.inf and self.n_iter > 0:
            gain = best.log_likelihoods[-1] - best.log_likelihoods[-2]
            message = f"EM stopped at n_iter={self.n_iter} before it had converged; the last "
            message += f"iteration gained {gain:.3g} in log-likelihood. Raise n_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _check_settings(self) -> None:
        check_integer("n_components", self.n_components, at_least=1)
        check_integer("n_iter", self.n_iter, at_least=0)
        check_integer("n_init", self.n_init, at_least=1)
        check_number("pseudocount", self.pseudocount, at_least=0)
        if not isinstance(self.tol, Real) or math.isnan(self.tol):
            raise ValueError(f"tol must be a number; got {self.tol!r}.")

    def _set_by_hand(self) -> dict[str, Any]:
        """What the user set: since the last fit, or else before it, as a cell run twice expects."""
        learnt, by_hand = getattr(self, "_learnt", {}), dict(getattr(self, "_by_hand", {}))
        for name in self.LETTERS.values():
            if name not in self.__dict__:
                by_hand.pop(name, None)
            elif name not in learnt or not np.array_equal(self.__dict__[name], learnt[name]):
                by_hand[name] = self.__dict__[name]
        return by_hand

    def _not_to_be_guessed(self) -> dict[str, Any]:
        kept = set(self.LETTERS.values()) - set(self._names("init_params"))
        return {name: value for name, value in self.__dict__.items() if name in kept}

    def _complete(self, given: dict[str, Any], attempt: Attempt) -> Theta:
        K, start = self.n_components, dict(given)
        if "startprob_" not in start:
            start["startprob_"] = np.full(K, 1 / K)
        if "transmat_" not in start:
            start["transmat_"] = attempt.rng.dirichlet(np.full(K, 2), K)
        for name in self.LETTERS.values():
            if name not in start:
                start[name] = self._start(name, attempt)
        return self._theta(start, attempt.X)

    def _run(self, start: Theta, X: Observations, first: Flags) -> em.Run:
        learnt, starts = self._names("params"), np.flatnonzero(first)
        emission_step = self._m_step(X)

        def m_step(theta: Theta, posterior: Posterior) -> Theta:
            new = em.chain_m_step(theta, posterior, starts, float(self.pseudocount))
            new |= emission_step(theta, posterior.gamma)
            return theta | {name: new[name] for name in learnt}

        def log_prior(theta: Theta) -> float:
            if self.pseudocount == 0:
                return 0.0
            tables = (theta[name] for name in learnt if name in PROBABILITIES)
            return self.pseudocount * sum(np.log(table[table > 0]).sum() for table in tables)

        def e_step(theta: Theta) -> Trellis:
            return self._e_step(theta, X, first)

        return em.baum_welch(start, e_step, m_step, log_prior, self.n_iter, self.tol)

    def _keep(self, run: em.Run, by_hand: dict[str, Any]) -> None:
        settings = {name: value for name, value in self.__dict__.items() if name.strip("_") == name}
        self.history_ = []
        for theta, score in zip(run.thetas, run.log_likelihoods, strict=True):
            snapshot = object.__new__(type(self))
            snapshot.__dict__.update(settings, **theta, log_likelihood_=score)
            self.history_.append(snapshot)
        self._learnt, self._by_hand = run.thetas[-1], by_hand
        self.__dict__.update({name: value.copy() for name, value in self._learnt.items()})
        self.log_likelihood_ = run.log_likelihoods[-1]
        self.monitor_ = Monitor(run.log_likelihoods[:-1], len(run.thetas) - 1, run.converged)
