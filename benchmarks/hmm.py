"""The HMMs against hmmlearn's faster implementation. Run: python -m benchmarks.hmm"""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from hmmlearn import hmm as peer

from benchmarks.timing import Table
from mlbook import hmm

ITERATIONS = {"n_iter": 10, "tol": -np.inf, "init_params": ""}
# Without its default priors, hmmlearn maximises the same likelihood.
NO_PRIOR = {"GaussianHMM": {"covars_prior": 0}}


Case: TypeAlias = tuple[str, str, dict[str, Any], dict[str, Any]]


def random_chain(rng: np.random.Generator, K: int) -> dict[str, Any]:
    moves = 0.7 * np.eye(K) + 0.3 * rng.dirichlet(np.ones(K), K)
    return {"startprob_": rng.dirichlet(np.ones(K)), "transmat_": moves}


def random_gaussians(rng: np.random.Generator, K: int, D: int, covars: Any) -> dict[str, Any]:
    return random_chain(rng, K) | {"means_": rng.normal(0, 2, (K, D)), "covars_": covars}


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    chain, gaussians = partial(random_chain, rng), partial(random_gaussians, rng)
    table = rng.dirichlet(np.ones(6), 3)
    yield "3 states, 6 symbols", "CategoricalHMM", {}, chain(3) | {"emissionprob_": table}
    yield (
        "3 Poisson states",
        "PoissonHMM",
        {},
        chain(3) | {"lambdas_": np.array([[3.0], [9], [20]])},
    )
    yield "2 Gaussians, 1 column", "GaussianHMM", {}, gaussians(2, 1, np.ones((2, 1)))
    yield "3 Gaussians, 2 columns", "GaussianHMM", {}, gaussians(3, 2, np.ones((3, 2)))
    yield "10 Gaussians, 12 columns", "GaussianHMM", {}, gaussians(10, 12, np.ones((10, 12)))
    full = gaussians(3, 4, np.tile(np.eye(4) + 0.5, (3, 1, 1)))
    yield "3 full Gaussians, 4 columns", "GaussianHMM", {"covariance_type": "full"}, full
    mixtures = {"means_": rng.normal(0, 3, (3, 2, 2)), "covars_": np.ones((3, 2, 2))}
    mixtures |= chain(3) | {"weights_": np.full((3, 2), 0.5)}
    yield "3 mixtures of 2, 2 columns", "GMMHMM", {"n_mix": 2}, mixtures
    cycle = gaussians(4, 2, np.ones((4, 2))) | {
        "transmat_": 0.9 * np.eye(4) + 0.1 * np.roll(np.eye(4), 1, 1)
    }
    yield "4 Gaussians in a ring (zeros in A)", "GaussianHMM", {}, cycle
    onward = {
        "startprob_": np.eye(3)[0],
        "transmat_": np.array([[0.99, 0.01, 0], [0, 0.99, 0.01], [0, 0, 1]]),
    }
    yield "3 symbol states, left to right", "CategoricalHMM", {}, onward | {"emissionprob_": table}


def wide_cases() -> Iterator[Case]:
    """Many states, symbols or columns, which are timed on shorter sequences."""
    rng = np.random.default_rng(0)
    for K, size in ((40, 30), (5, 5000)):
        start = random_chain(rng, K) | {"emissionprob_": rng.dirichlet(np.ones(size), K)}
        yield f"{K} states, {size} symbols", "CategoricalHMM", {"n_features": size}, start
    start = random_gaussians(rng, 3, 100, np.ones((3, 100)))
    yield "3 Gaussians, 100 columns", "GaussianHMM", {}, start
    start = random_gaussians(rng, 3, 20, np.tile(np.eye(20), (3, 1, 1)))
    yield "3 full Gaussians, 20 columns", "GaussianHMM", {"covariance_type": "full"}, start


def run(table: Table, arguments: Case, N: int) -> None:
    case, name, settings, start = arguments

    def build(module: Any, **more: Any) -> Any:
        model = getattr(module, name)(len(start["startprob_"]), **settings, **ITERATIONS, **more)
        for parameter, value in start.items():
            setattr(model, parameter, value.copy())
        return model

    def build_peer() -> Any:
        return build(peer, implementation="scaling", **NO_PRIOR.get(name, {}))

    ours, theirs = build(hmm), build_peer()
    X, _ = ours.sample(N, random_state=1)
    # hmmlearn's mixtures take each covariance about the old mean, so its EM goes another way.
    rtol = 1e-3 if name == "GMMHMM" else 1e-8
    if not (
        np.isclose(ours.score(X), theirs.score(X), rtol=1e-10)
        and np.array_equal(ours.predict(X), theirs.predict(X))
        and np.isclose(build(hmm).fit(X).score(X), build_peer().fit(X).score(X), rtol=rtol)
    ):
        raise SystemExit(f"{case}: the answers differ")
    table.compare(
        f"{case}, {N} steps",
        lambda: build(hmm).fit(X).predict(X),
        lambda: build_peer().fit(X).predict(X),
    )


if __name__ == "__main__":
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    table = Table("hmmlearn")
    for steps in (300, 100_000):
        for arguments in cases():
            run(table, arguments, steps)
    for steps in (300, 5000):
        for arguments in wide_cases():
            run(table, arguments, steps)
    table.finish()
