"""Fitting a model: choose where EM starts, run it from each start, and keep the best result."""

import math
import warnings
from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from mlbook.arrays import Floats
from mlbook.hmm import starts
from mlbook.hmm.baum_welch import Iteration, baum_welch, has_converged
from mlbook.hmm.checks import column_names, sequence_bounds
from mlbook.hmm.model import Model
from mlbook.validation import check_integer, check_number

CHAIN = ("startprob_", "transmat_")
USUAL_STARTS = 5


class Monitor(NamedTuple):
    history: list[float]  # the log-likelihood before each iteration
    iter: int
    converged: bool


@dataclass(eq=False, repr=False)
class Learner(Model):
    """After `fit`, `history_` holds the model at the start and after each EM iteration.

    Each of those, like the model itself, has the `log_likelihood_` of the training data.
    """

    n_components: int = 1
    _: KW_ONLY
    n_iter: int = 500
    tol: float = 0.01
    n_init: int | None = None
    pseudocount: float | None = None
    params: str | None = None
    init_params: str | None = None
    random_state: Any = None

    @abstractmethod
    def _guess(self, name: str, attempt: starts.Attempt) -> Floats:
        """A first guess at one of the emission's parameters."""

    @abstractmethod
    def _for_learning(self, emission: Any, X: NDArray[Any], learnt: list[str]) -> Any:
        """The emission, set up for M-steps that change only the attributes in `learnt`."""

    def fit(self, X: Any, lengths: Any = None) -> Self:
        """Run EM from each of `n_init` starts, and keep the best."""
        self._check_settings()
        by_hand = self._set_by_hand()
        given = by_hand if self.init_params is None else self._not_to_be_guessed()
        columns, X = column_names(X), self._training_data(X, given)
        bounds, rng = sequence_bounds(lengths, len(X)), check_random_state(self.random_state)
        # An emission that the user chose says where to start, so one start is enough.
        n_init = self.n_init or (1 if given.keys() - CHAIN else USUAL_STARTS)
        runs = (self._run(given, starts.Attempt(X, bounds, rng, n), lengths) for n in range(n_init))
        best = max(runs, key=lambda history: history[-1].objective)
        self._keep(best, by_hand)
        self._columns = columns
        if not self.monitor_.converged and self.tol > -math.inf and self.n_iter > 0:
            gain = best[-1].log_likelihood - best[-2].log_likelihood
            message = f"EM stopped at n_iter={self.n_iter} before it had converged; the last "
            message += f"iteration gained {gain:.3g} in log-likelihood. Raise n_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _training_data(self, X: Any, given: dict[str, Any]) -> NDArray[Any]:
        return self._check_data(X)

    def _check_settings(self) -> None:
        check_integer("n_components", self.n_components, at_least=1)
        check_integer("n_iter", self.n_iter, at_least=0)
        if self.n_init is not None:
            check_integer("n_init", self.n_init, at_least=1)
        if self.pseudocount is not None:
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

    def _run(self, given: dict[str, Any], attempt: starts.Attempt, lengths: Any) -> list[Iteration]:
        K, X, start = self.n_components, attempt.X, dict(given)
        if "startprob_" not in start:
            start["startprob_"] = np.full(K, 1 / K)
        if "transmat_" not in start:
            start["transmat_"] = starts.transitions(attempt, K)
        for name in self.LETTERS.values():
            if name not in start:
                start[name] = self._guess(name, attempt)
        pi, A, emission = self._parameters(start, X)
        learnt = self._names("params")
        return baum_welch(
            pi,
            A,
            self._for_learning(emission, X, learnt),
            X,
            lengths,
            n_iter=self.n_iter,
            tol=self.tol,
            pseudocount=self.pseudocount or 0,
            learn_pi="startprob_" in learnt,
            learn_A="transmat_" in learnt,
        )

    def _keep(self, history: list[Iteration], by_hand: dict[str, Any]) -> None:
        shared = {name: value for name, value in self.__dict__.items() if name.strip("_") == name}
        shared |= {
            name: self.__dict__[name] for name in ("symbols_", "states_") if name in self.__dict__
        }
        self.history_ = []
        for step in history:
            learnt = {"startprob_": step.pi, "transmat_": step.A, **self._attributes(step.emission)}
            snapshot = object.__new__(type(self))
            snapshot.__dict__.update(shared, **learnt, log_likelihood_=step.log_likelihood)
            self.history_.append(snapshot)
        self._remember(learnt, by_hand)
        self.log_likelihood_ = history[-1].log_likelihood
        before_each = [step.log_likelihood for step in history[:-1]]
        self.monitor_ = Monitor(
            before_each, len(before_each), has_converged(history[:-1], self.tol)
        )

    def _remember(self, learnt: dict[str, Floats], by_hand: dict[str, Any]) -> None:
        """Keep a copy of what was learnt, so that `_set_by_hand` can see the user's changes."""
        self._learnt, self._by_hand = learnt, by_hand
        self.__dict__.update({name: value.copy() for name, value in learnt.items()})
