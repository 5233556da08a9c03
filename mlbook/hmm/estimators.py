"""The hidden Markov models of counts and of real numbers, with hmmlearn's names."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar

import numpy as np

from mlbook.arrays import Floats, read_only
from mlbook.hmm import covariance
from mlbook.hmm.checks import (
    check_probabilities,
    check_reals,
    check_rows,
    check_whole,
)
from mlbook.hmm.discrete import Poissons
from mlbook.hmm.gaussian import Gaussians, Mixtures
from mlbook.hmm.learner import Learner
from mlbook.hmm.starts import Attempt, centres
from mlbook.validation import check_choice, check_integer


class PoissonHMM(Learner):
    """In state k, column d of X is a Poisson count with the mean lambdas_[k, d]."""

    LETTERS: ClassVar = {"s": "startprob_", "t": "transmat_", "l": "lambdas_"}
    lambdas_: Floats

    def _check_data(self, X: Any) -> Floats:
        return check_whole(X, "counts")

    def _guess(self, name: str, attempt: Attempt) -> Floats:
        # A little of the overall mean, because EM could never move a rate away from zero.
        return 0.95 * centres(attempt, self.n_components).clip(0) + 0.05 * attempt.X.mean(axis=0)

    def _emission(self, given: dict[str, Any], X: Floats | None) -> Poissons:
        rates = check_rows("lambdas_", given["lambdas_"], (self.n_components,), X)
        if rates.min() < 0:
            raise ValueError(f"lambdas_ holds {rates.min():g}, but a rate cannot be negative.")
        return Poissons(rates)

    def _for_learning(self, emission: Poissons, X: Floats, learnt: list[str]) -> Poissons:
        return Poissons(emission.rates, "lambdas_" in learnt)

    def _attributes(self, emission: Poissons) -> dict[str, Floats]:
        return {"lambdas_": emission.rates}


class _WithGaussians(Learner):
    """Emissions from an array of Gaussians, whose shape is `_layout`."""

    covariance_type: str
    means_: Floats

    @property
    def _layout(self) -> tuple[int, ...]:
        return (self.n_components,)

    def _check_data(self, X: Any) -> Floats:
        check_choice("covariance_type", self.covariance_type, covariance.KINDS)
        return check_reals(X)

    def _guess(self, name: str, attempt: Attempt) -> Floats:
        X, kind = attempt.X, self.covariance_type
        shape, n_gaussians = (*self._layout, X.shape[1]), int(np.prod(self._layout))
        if name == "means_":
            return centres(attempt, n_gaussians).reshape(shape)
        # Each Gaussian begins as wide as all the data: an M-step in which it has every row.
        floor = covariance.floor(X, kind)
        least = floor if kind in covariance.DIAGONAL else np.diag(floor)
        least = np.broadcast_to(least, covariance.covars_shape(kind, shape)).copy()
        narrow = Gaussians(np.zeros(shape), least, kind, floor)
        return narrow.m_step(X, np.ones((len(X), n_gaussians))).covars

    def _emission(self, given: dict[str, Any], X: Floats | None) -> Any:
        kind = self.covariance_type
        check_choice("covariance_type", kind, covariance.KINDS)
        means = check_rows("means_", given["means_"], self._layout, X)
        return Gaussians(means, covariance.check_covars(given["covars_"], kind, means.shape), kind)

    def _for_learning(self, emission: Any, X: Floats, learnt: list[str]) -> Any:
        floor = covariance.floor(X, self.covariance_type)
        return replace(
            emission, floor=floor, learn_means="means_" in learnt, learn_covars="covars_" in learnt
        )

    def _attributes(self, emission: Any) -> dict[str, Floats]:
        return {"means_": emission.means, "covars_": emission.covars}


@dataclass(eq=False, repr=False)
class GaussianHMM(_WithGaussians):
    """State k emits from a Gaussian with the mean means_[k] and the covariance covars_[k]."""

    covariance_type: str = "diag"

    LETTERS: ClassVar = {"s": "startprob_", "t": "transmat_", "m": "means_", "c": "covars_"}

    @property
    def covars_(self) -> Floats:
        """A matrix for each state, as in hmmlearn. Set it so, or in its type's own shape."""
        if "covars_" not in self.__dict__:
            raise AttributeError("The model has no covars_: call fit, or set it.")
        if self.covariance_type == "full" or "means_" not in self.__dict__:
            return self.__dict__["covars_"]
        return read_only(self._emission(self.__dict__, None).matrices())

    @covars_.setter
    def covars_(self, value: Any) -> None:
        self.__dict__["covars_"] = covariance.compact(value, self.covariance_type)


@dataclass(eq=False, repr=False)
class GMMHMM(_WithGaussians):
    """State k emits from one of `n_mix` Gaussians, the m-th with probability weights_[k, m]."""

    n_mix: int = 1
    _: KW_ONLY
    covariance_type: str = "diag"

    LETTERS: ClassVar = GaussianHMM.LETTERS | {"w": "weights_"}

    @property
    def _layout(self) -> tuple[int, ...]:
        check_integer("n_mix", self.n_mix, at_least=1)
        return self.n_components, self.n_mix

    def _guess(self, name: str, attempt: Attempt) -> Floats:
        if name == "weights_":
            return np.full(self._layout, 1 / self.n_mix)
        return super()._guess(name, attempt)

    def _emission(self, given: dict[str, Any], X: Floats | None) -> Mixtures:
        weights = check_probabilities("weights_", given["weights_"], self._layout)
        return Mixtures(weights, super()._emission(given, X))

    def _for_learning(self, emission: Mixtures, X: Floats, learnt: list[str]) -> Mixtures:
        gaussians = super()._for_learning(emission.gaussians, X, learnt)
        return Mixtures(emission.weights, gaussians, self.pseudocount or 0, "weights_" in learnt)

    def _attributes(self, emission: Mixtures) -> dict[str, Floats]:
        return super()._attributes(emission.gaussians) | {"weights_": emission.weights}
