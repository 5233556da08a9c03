"""Emissions of real numbers: one Gaussian for each state, or a mixture of them."""

from typing import Any, ClassVar

import numpy as np
from numpy.random import RandomState

from mlbook.arrays import Flags, Floats, Indices, read_only
from mlbook.hmm import normal
from mlbook.hmm.checks import check_probabilities, check_reals, check_rows
from mlbook.hmm.em import Theta, normalise, weighted_means
from mlbook.hmm.inference import Trellis, log
from mlbook.hmm.learner import EmissionStep, Learner
from mlbook.hmm.sampling import choose
from mlbook.hmm.starts import Attempt, centres
from mlbook.validation import check_choice, check_integer


class _Gaussians(Learner):
    """Emissions from an array of Gaussians, whose shape is `_layout`."""

    covariance_type: str
    means_: Floats

    @property
    def _layout(self) -> tuple[int, ...]:
        return (self.n_components,)

    def _e_step(self, theta: Theta, X: Floats, first: Flags) -> Trellis:
        table = self._log_likelihoods(theta, X)
        return Trellis(theta["startprob_"], theta["transmat_"], table, first)

    def _log_likelihoods(self, theta: Theta, X: Floats) -> Floats:
        return normal.log_densities(X, theta["means_"], theta["covars_"], self.covariance_type)

    def _m_step(self, X: Floats) -> EmissionStep:
        kind, floor = self.covariance_type, normal.floor_for(X, self.covariance_type)
        means_move = "means_" in self._names("params")

        def step(theta: Theta, gamma: Floats) -> Theta:
            means = theta["means_"]
            if means_move:
                means = weighted_means(X, gamma, means.reshape(-1, X.shape[1])).reshape(means.shape)
            covars = normal.covariances(X, gamma, means, theta["covars_"], kind, floor)
            return {"means_": means, "covars_": covars}

        return step

    def _start(self, name: str, attempt: Attempt) -> Floats:
        X, kind = attempt.X, self.covariance_type
        shape, count = (*self._layout, X.shape[1]), int(np.prod(self._layout))
        if name == "means_":
            return centres(attempt, count).reshape(shape)
        # Each Gaussian begins as wide as the whole of the data.
        floor = normal.floor_for(X, kind)
        least = np.diag(floor) if kind in ("tied", "full") else floor
        least = np.broadcast_to(least, normal.covars_shape(kind, shape)).copy()
        middle = np.broadcast_to(X[0] + (X - X[0]).mean(axis=0), shape).copy()
        return normal.covariances(X, np.ones((len(X), count)), middle, least, kind, floor)

    def _emit(self, theta: Theta, states: Indices, rng: RandomState) -> Floats:
        means, D = theta["means_"], theta["means_"].shape[-1]
        matrices = normal.as_matrices(theta["covars_"], self.covariance_type, means.shape)
        noise = rng.standard_normal((len(states), D))
        for k, factor in enumerate(np.linalg.cholesky(matrices).reshape(-1, D, D)):
            noise[states == k] = noise[states == k] @ factor.T
        return means.reshape(-1, D)[states] + noise

    def _check_data(self, X: Any) -> Floats:
        check_choice("covariance_type", self.covariance_type, normal.KINDS)
        return check_reals(X)

    def _check_emission(self, given: dict[str, Any], X: Floats | None) -> Theta:
        check_choice("covariance_type", self.covariance_type, normal.KINDS)
        means = check_rows("means_", given, self._layout, X)
        covars = normal.check_covars(given["covars_"], self.covariance_type, means.shape)
        return {"means_": means, "covars_": covars}

    def _free_parameters(self, name: str, value: Floats) -> int:
        if name == "covars_" and self.covariance_type in ("tied", "full"):
            return (value.size + value.size // value.shape[-1]) // 2  # the matrices are symmetric
        return super()._free_parameters(name, value)


class GaussianHMM(_Gaussians):
    """State k emits from a Gaussian with the mean means_[k] and the covariance covars_[k]."""

    LETTERS: ClassVar = {"s": "startprob_", "t": "transmat_", "m": "means_", "c": "covars_"}

    def __init__(
        self,
        n_components: int = 1,
        covariance_type: str = "diag",
        *,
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
        self.covariance_type = covariance_type

    @property
    def covars_(self) -> Floats:
        """A matrix for each state, as in hmmlearn. Set it so, or in its type's own shape."""
        if "covars_" not in self.__dict__:
            raise AttributeError("The model has no covars_: call fit, or set it.")
        if self.covariance_type == "full" or "means_" not in self.__dict__:
            return self.__dict__["covars_"]
        theta = self._check_emission(self.__dict__, None)
        matrices = normal.as_matrices(theta["covars_"], self.covariance_type, theta["means_"].shape)
        return read_only(matrices)

    @covars_.setter
    def covars_(self, value: Any) -> None:
        self.__dict__["covars_"] = normal.compact(value, self.covariance_type)


class GMMHMM(_Gaussians):
    """State k emits from one of `n_mix` Gaussians, the m-th with probability weights_[k, m]."""

    LETTERS: ClassVar = GaussianHMM.LETTERS | {"w": "weights_"}
    covars_: Floats
    weights_: Floats

    def __init__(
        self,
        n_components: int = 1,
        n_mix: int = 1,
        *,
        covariance_type: str = "diag",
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
        self.n_mix = n_mix
        self.covariance_type = covariance_type

    @property
    def _layout(self) -> tuple[int, ...]:
        check_integer("n_mix", self.n_mix, at_least=1)
        return self.n_components, self.n_mix

    def _mixtures(self, theta: Theta, X: Floats) -> tuple[Floats, Floats]:
        """log p(xₙ | k), and each Gaussian's share of it, of shape (N, K, M)."""
        log_densities = super()._log_likelihoods(theta, X).reshape(len(X), *self._layout)
        return normal.mix(log_densities, log(theta["weights_"]))

    def _log_likelihoods(self, theta: Theta, X: Floats) -> Floats:
        return self._mixtures(theta, X)[0]

    def _m_step(self, X: Floats) -> EmissionStep:
        fit_gaussians = super()._m_step(X)

        def step(theta: Theta, gamma: Floats) -> Theta:
            # Each state hands on its γ to its Gaussians, which are then fitted as states would be.
            shared = (gamma[:, :, None] * self._mixtures(theta, X)[1]).reshape(len(X), -1)
            counts = (np.ones(len(X)) @ shared).reshape(self._layout)
            weights = normalise(counts, theta["weights_"], float(self.pseudocount))
            return fit_gaussians(theta, shared) | {"weights_": weights}

        return step

    def _start(self, name: str, attempt: Attempt) -> Floats:
        if name == "weights_":
            return np.full(self._layout, 1 / self.n_mix)
        return super()._start(name, attempt)

    def _emit(self, theta: Theta, states: Indices, rng: RandomState) -> Floats:
        picked = choose(theta["weights_"], states, rng.random_sample(len(states)))
        return super()._emit(theta, states * self.n_mix + picked, rng)

    def _check_emission(self, given: dict[str, Any], X: Floats | None) -> Theta:
        weights = check_probabilities("weights_", given["weights_"], self._layout)
        return super()._check_emission(given, X) | {"weights_": weights}
