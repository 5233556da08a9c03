"""What any hidden Markov model can do once it has parameters: score, decode and sample."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state

from mlbook.arrays import Floats, Indices
from mlbook.hmm import inference
from mlbook.hmm.baum_welch import e_step
from mlbook.hmm.checks import check_probabilities, column_names, each_sequence
from mlbook.hmm.sampling import draw_path
from mlbook.hmm.viterbi import viterbi
from mlbook.validation import check_choice, check_integer

PROBABILITIES = ("startprob_", "transmat_", "emissionprob_", "weights_")


class Model(BaseEstimator, ABC):
    LETTERS: ClassVar[dict[str, str]]  # the parameters, by their letters in `params`

    n_components: int
    params: str | None
    random_state: Any
    startprob_: Floats
    transmat_: Floats

    @abstractmethod
    def _check_data(self, X: Any) -> NDArray[Any]:
        """X in the form that the emission takes."""

    @abstractmethod
    def _emission(self, given: dict[str, Any], X: NDArray[Any] | None) -> Any:
        """The emission that has these attributes, held against each other and against X."""

    @abstractmethod
    def _attributes(self, emission: Any) -> dict[str, Floats]:
        """The reverse of `_emission`."""

    def score(self, X: Any, lengths: Any = None) -> float:
        """ln p(X), which is −inf if X is impossible. `lengths` cuts X into separate sequences."""
        return float(sum(self._each(inference.log_likelihood, X, lengths)))

    def filter_proba(self, X: Any, lengths: Any = None) -> Floats:
        """α̂[n, k]: the probability of state k at step n, given the observations up to n."""
        return np.concatenate(self._each(inference.filtered, X, lengths))

    def predict_proba(self, X: Any, lengths: Any = None) -> Floats:
        """γ[n, k]: the probability of state k at step n, given the whole sequence."""
        return self.score_samples(X, lengths)[1]

    def score_samples(self, X: Any, lengths: Any = None) -> tuple[float, Floats]:
        """`score` and `predict_proba` together."""
        return e_step(*self._trellis(X), lengths)[:2]

    def pair_proba(self, X: Any, lengths: Any = None) -> Floats:
        """ξ[n, j, k]: the probability of j at row n and k at row n + 1; zero between sequences."""
        between = np.zeros((1, self.n_components, self.n_components))
        parts = self._each(inference.pair_probabilities, X, lengths)
        return np.concatenate([xi for part in parts for xi in (part, between)])[:-1]

    def decode(
        self, X: Any, lengths: Any = None, algorithm: str = "viterbi"
    ) -> tuple[float, NDArray[Any]]:
        """ln p(X, path), and the path: the likeliest, or with "map" the likeliest at each step."""
        check_choice("algorithm", algorithm, ("viterbi", "map"))
        decoder = viterbi if algorithm == "viterbi" else inference.likeliest_at_each_step
        log_ps, paths = zip(*self._each(decoder, X, lengths), strict=True)
        return float(sum(log_ps)), self._named(np.concatenate(paths))

    def predict(self, X: Any, lengths: Any = None) -> NDArray[Any]:
        """The likeliest path of states."""
        return self.decode(X, lengths)[1]

    def bic(self, X: Any, lengths: Any = None) -> float:
        """−2 ln p(X) + ln N × the number of free parameters in `params`. Lower is better."""
        return -2 * self.score(X, lengths) + self._n_free_parameters() * math.log(len(X))

    def aic(self, X: Any, lengths: Any = None) -> float:
        """Like `bic`, with a penalty of 2 for each parameter."""
        return -2 * self.score(X, lengths) + 2 * self._n_free_parameters()

    def get_stationary_distribution(self) -> Floats:
        """A p with pᵀA = pᵀ. If the chain has several, a mixture of them all."""
        A = check_probabilities("transmat_", self.transmat_, (self.n_components,) * 2)
        equations = np.vstack([A.T - np.eye(len(A)), np.ones(len(A))])
        return np.linalg.lstsq(equations, np.append(np.zeros(len(A)), 1))[0].clip(0)

    def sample(
        self, n_samples: int = 1, random_state: Any = None
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """A sequence of observations, and the states that emitted it."""
        check_integer("n_samples", n_samples, at_least=1)
        pi, A, emission = self._parameters(self.__dict__, None)
        rng = check_random_state(self.random_state if random_state is None else random_state)
        states = draw_path(pi, A, n_samples, rng)
        return emission.sample(states, rng), self._named(states)

    def _named(self, states: Indices) -> NDArray[Any]:
        return self.states_[states] if hasattr(self, "states_") else states

    def _n_free_parameters(self) -> int:
        pi, A, emission = self._parameters(self.__dict__, None)
        values = {"startprob_": pi, "transmat_": A, **self._attributes(emission)}
        total = 0
        for name in self._names("params"):
            size, n_rows = values[name].size, values[name].size // values[name].shape[-1]
            if name in PROBABILITIES:  # each row adds up to 1
                size -= n_rows
            elif name == "covars_" and self.covariance_type in ("tied", "full"):  # symmetric
                size = (size + n_rows) // 2
            total += size
        return total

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

    def _parameters(self, given: dict[str, Any], X: Any) -> tuple[Floats, Floats, Any]:
        """π, A and the emission."""
        if missing := [name for name in self.LETTERS.values() if name not in given]:
            raise NotFittedError(f"The model has no {', '.join(missing)}: call fit, or set them.")
        K = self.n_components
        pi = check_probabilities("startprob_", given["startprob_"], (K,))
        A = check_probabilities("transmat_", given["transmat_"], (K, K))
        return pi, A, self._emission(given, X)

    def _trellis(self, X: Any) -> tuple[Floats, Floats, Floats]:
        """π, A and log_e."""
        fitted, given = getattr(self, "_columns", None), column_names(X)
        if fitted and given and fitted != given:
            raise ValueError(f"X has the columns {given}, but the model was fitted to {fitted}.")
        X = self._check_data(X)
        pi, A, emission = self._parameters(self.__dict__, X)
        return pi, A, emission.log_likelihoods(X)

    def _each(self, function: Callable[..., Any], X: Any, lengths: Any) -> list[Any]:
        return list(each_sequence(function, *self._trellis(X), lengths))

    def __sklearn_is_fitted__(self) -> bool:
        return all(name in self.__dict__ for name in self.LETTERS.values())
