"""What any hidden Markov model can do once it has parameters: score, decode and sample."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state

from mlbook.arrays import Flags, Floats, Indices
from mlbook.hmm.checks import check_lengths, check_probabilities, column_names
from mlbook.hmm.em import Theta
from mlbook.hmm.inference import Trellis
from mlbook.hmm.sampling import walk
from mlbook.validation import check_choice, check_integer

Observations: TypeAlias = NDArray[Any]

PROBABILITIES = ("startprob_", "transmat_", "emissionprob_", "weights_")


class Model(BaseEstimator, ABC):
    LETTERS: ClassVar[dict[str, str]]  # the parameters, by their letters in `params`

    n_components: int
    params: str | None
    random_state: Any
    startprob_: Floats
    transmat_: Floats

    # What an emission supplies.

    @abstractmethod
    def _e_step(self, theta: Theta, X: Observations, first: Flags) -> Trellis:
        """The chain, with p(xₙ | zₙ = k) for these observations."""

    @abstractmethod
    def _emit(self, theta: Theta, states: Indices, rng: RandomState) -> NDArray[Any]:
        """One observation from each of the states."""

    @abstractmethod
    def _check_emission(self, given: dict[str, Any], X: Observations | None) -> Theta:
        """The emission's parameters as arrays, held against each other and against X."""

    @abstractmethod
    def _check_data(self, X: Any) -> Observations:
        """X with one row for each step: whole numbers for a discrete emission, or else floats."""

    def _free_parameters(self, name: str, value: Floats) -> int:
        return value.size - (value.size // value.shape[-1] if name in PROBABILITIES else 0)

    # What follows from it.

    def score(self, X: Any, lengths: Any = None) -> float:
        """log p(X), which is −inf if X is impossible. `lengths` cuts X into separate sequences."""
        return self._trellis(X, lengths).log_likelihood()

    def filter_proba(self, X: Any, lengths: Any = None) -> Floats:
        """α̂[n, k]: the probability of state k at step n, given the observations up to n."""
        return self._trellis(X, lengths).filtered()

    def predict_proba(self, X: Any, lengths: Any = None) -> Floats:
        """γ[n, k]: the probability of state k at step n, given the whole sequence."""
        return self._trellis(X, lengths).posterior().gamma

    def pair_proba(self, X: Any, lengths: Any = None) -> Floats:
        """ξ[n, j, k]: the probability of j at row n and k at row n + 1; zero between sequences."""
        return self._trellis(X, lengths).pairs()

    def decode(
        self, X: Any, lengths: Any = None, algorithm: str = "viterbi"
    ) -> tuple[float, Indices]:
        """log p(X, path), and the path: the likeliest, or with "map" the likeliest at each step."""
        check_choice("algorithm", algorithm, ("viterbi", "map"))
        trellis = self._trellis(X, lengths)
        if algorithm == "viterbi":
            return trellis.viterbi()
        path = trellis.posterior().gamma.argmax(axis=1)
        return trellis.log_joint(path), path

    def predict(self, X: Any, lengths: Any = None) -> Indices:
        """The likeliest path of states."""
        return self.decode(X, lengths)[1]

    def score_samples(self, X: Any, lengths: Any = None) -> tuple[float, Floats]:
        """`score` and `predict_proba` together."""
        trellis = self._trellis(X, lengths)
        return trellis.log_likelihood(), trellis.posterior().gamma

    def bic(self, X: Any, lengths: Any = None) -> float:
        """−2 log p(X) + log N × the number of free parameters in `params`. Lower is better."""
        return -2 * self.score(X, lengths) + self._size() * math.log(len(X))

    def aic(self, X: Any, lengths: Any = None) -> float:
        """Like `bic`, with a charge of 2 for each parameter."""
        return -2 * self.score(X, lengths) + 2 * self._size()

    def _size(self) -> int:
        theta = self._theta(self.__dict__, None)
        return sum(self._free_parameters(name, theta[name]) for name in self._names("params"))

    def get_stationary_distribution(self) -> Floats:
        """A p with pᵀA = pᵀ. If the chain has several, a mixture of them all."""
        A = check_probabilities("transmat_", self.transmat_, (self.n_components,) * 2)
        equations = np.vstack([A.T - np.eye(len(A)), np.ones(len(A))])
        return np.linalg.lstsq(equations, np.append(np.zeros(len(A)), 1))[0].clip(0)

    def sample(self, n_samples: int = 1, random_state: Any = None) -> tuple[NDArray[Any], Indices]:
        """A sequence of observations, and the states that emitted it."""
        check_integer("n_samples", n_samples, at_least=1)
        theta = self._theta(self.__dict__, None)
        rng = check_random_state(self.random_state if random_state is None else random_state)
        states = walk(theta["startprob_"], theta["transmat_"], rng.random_sample(n_samples))
        return self._emit(theta, states, rng), states

    def _names(self, setting: str) -> list[str]:
        """The parameters that `params` or `init_params` lists."""
        letters = getattr(self, setting)
        if letters is None:
            return list(self.LETTERS.values())
        if not isinstance(letters, str) or not set(letters) <= set(self.LETTERS):
            raise ValueError(
                f"{setting} takes letters from {''.join(self.LETTERS)!r}; got {letters!r}."
            )
        return [name for letter, name in self.LETTERS.items() if letter in letters]

    def _theta(self, given: dict[str, Any], X: Observations | None) -> Theta:
        missing = [name for name in self.LETTERS.values() if name not in given]
        if missing:
            raise NotFittedError(f"The model has no {', '.join(missing)}: call fit, or set them.")
        K = self.n_components
        return {
            "startprob_": check_probabilities("startprob_", given["startprob_"], (K,)),
            "transmat_": check_probabilities("transmat_", given["transmat_"], (K, K)),
            **self._check_emission(given, X),
        }

    def _trellis(self, X: Any, lengths: Any) -> Trellis:
        fitted, given = getattr(self, "_columns", None), column_names(X)
        if fitted and given and fitted != given:
            raise ValueError(f"X has the columns {given}, but the model was fitted to {fitted}.")
        X = self._check_data(X)
        return self._e_step(self._theta(self.__dict__, X), X, check_lengths(lengths, len(X)))

    def __sklearn_is_fitted__(self) -> bool:
        return all(name in self.__dict__ for name in self.LETTERS.values())
