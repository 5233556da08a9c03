"""Scoring, smoothing and decoding, against every path listed, hmmlearn and worked examples."""

from itertools import product

import numpy as np
import pytest
from hmmlearn import hmm as library
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp
from scipy.stats import ks_2samp, norm

from mlbook import hmm
from mlbook.arrays import log
from mlbook.hmm import forward_backward as scaled
from mlbook.hmm import inference, underflow
from tests.hmm.helpers import BOXES, KINDS, having, random_model


def every_path(pi, A, log_e):
    N, K = log_e.shape
    paths = np.array(list(product(range(K), repeat=N)))
    moves = log(A)[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    return paths, log(pi)[paths[:, 0]] + moves + log_e[np.arange(N), paths].sum(axis=1)


def by_last_state(paths, log_p, K):
    return [logsumexp(log_p[paths[:, -1] == k]) for k in range(K)]


@pytest.mark.parametrize("spread", [1, 300, 1e5])  # how far apart the log-likelihoods of a step are
@pytest.mark.parametrize("hole", [None, 0, 1e-200])  # what some of π and A are replaced with
@given(seed=st.integers(0, 9999), N=st.integers(1, 6), K=st.integers(1, 3))
def test_against_every_path(seed, N, K, hole, spread):
    rng = np.random.default_rng(seed)
    table = rng.uniform(0.1, 1, (K + 1, K))
    if hole is not None:
        table[(rng.random(table.shape) < 0.6) & (table < table.max(axis=1, keepdims=True))] = hole
    table /= table.sum(axis=1, keepdims=True)
    pi, A, log_e = table[0], table[1:], spread * rng.normal(size=(N, K))

    paths, log_p = every_path(pi, A, log_e)
    weight, is_in = np.exp(log_p - logsumexp(log_p)), np.eye(K)[paths]
    xi = np.einsum("p,pnj,pnk->njk", weight, is_in[:, :-1], is_in[:, 1:])
    log_likelihood, gamma, moves = scaled.safe_forward_backward(pi, A, log_e)
    both_ways = [log_likelihood, inference.log_likelihood(pi, A, log_e)]
    assert_allclose(both_ways, logsumexp(log_p), rtol=1e-12, atol=1e-12)
    assert_allclose(gamma, np.einsum("p,pnk->nk", weight, is_in), atol=1e-9)
    assert_allclose(moves, xi.sum(axis=0), atol=1e-9)
    assert_allclose(inference.pair_probabilities(pi, A, log_e), xi, atol=1e-9)

    best, path = hmm.viterbi(pi, A, log_e)
    assert_allclose(best, log_p.max())
    assert_array_equal(path, paths[log_p.argmax()])

    log_alpha = np.array([by_last_state(*every_path(pi, A, log_e[: n + 1]), K) for n in range(N)])
    assert_allclose(hmm.forward(pi, A, log_e), log_alpha, atol=1e-9)
    filtered = np.exp(log_alpha - logsumexp(log_alpha, axis=1, keepdims=True))
    assert_allclose(inference.filtered(pi, A, log_e), filtered, atol=1e-9)
    log_beta = [[logsumexp(every_path(a, A, log_e[n:])[1]) for a in A] for n in range(1, N)]
    assert_allclose(hmm.backward(A, log_e), [*log_beta, [0] * K], atol=1e-9)


def test_li_hang_boxes():
    model, X = having(hmm.CategoricalHMM(3), **BOXES), [0, 1, 0]
    assert_allclose(np.exp(model.score(X)), 0.130218)
    log_p, path = model.decode(X)
    assert list(path) == [2, 2, 2] and np.exp(log_p) == pytest.approx(0.0147)
    log_p, path = model.decode(X, algorithm="map")
    assert list(path) == [2, 1, 2] and np.exp(log_p) == pytest.approx(0.28 * 0.18 * 0.14)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("lengths", [None, [1, 120, 1, 78]])
def test_agrees_with_hmmlearn(kind, lengths):
    ours, theirs = (random_model(module, kind, 0) for module in (hmm, library))
    X, _ = ours.sample(200, random_state=0)
    for method in ("score", "predict_proba", "predict"):
        assert_allclose(
            getattr(ours, method)(X, lengths), getattr(theirs, method)(X, lengths), atol=1e-9
        )
    uncounted = 2 if "mix" in kind else 0  # hmmlearn counts the weights of one state, not of three
    assert_allclose(ours.bic(X, lengths), theirs.bic(X, lengths) + uncounted * np.log(200))
    assert_allclose(ours.aic(X, lengths), theirs.aic(X, lengths) + 2 * uncounted)
    assert_allclose(ours.get_stationary_distribution(), theirs.get_stationary_distribution())
    for mine, other in zip(
        ours.score_samples(X, lengths), theirs.score_samples(X, lengths), strict=True
    ):
        assert_allclose(mine, other, atol=1e-9)
    assert_allclose(ours.decode(X, lengths)[0], theirs.decode(X, lengths)[0])


@pytest.mark.parametrize("A", [[[0.7, 0.3], [0.4, 0.6]], [[0.7, 0.3], [0, 1]]])
def test_sequences_do_not_leak_into_each_other(A):
    theta = {"startprob_": [0.8, 0.2], "transmat_": A, "means_": [[0], [40]], "covars_": [[1], [1]]}
    model, parts = having(hmm.GaussianHMM(2), **theta), [[0, 20, 40], [20.01], [20, 19.99, 0, 40]]
    X, lengths = np.concatenate(parts), [3, 1, 4]
    assert_allclose(model.score(X, lengths), sum(map(model.score, parts)))
    for method in (model.predict, model.predict_proba, model.filter_proba):
        assert_allclose(method(X, lengths), np.concatenate([method(part) for part in parts]))
    assert_allclose(model.pair_proba(X, lengths).sum(axis=(1, 2)), [1, 1, 0, 0, 1, 1, 1])


def test_a_million_steps():
    ours, theirs = (random_model(module, "categorical", 1) for module in (hmm, library))
    X, _ = ours.sample(1_000_000, random_state=0)
    score, gamma = theirs.set_params(implementation="scaling").score_samples(X)
    assert_allclose(ours.score(X), score, rtol=1e-10)
    assert_allclose(ours.predict_proba(X), gamma, atol=1e-10)


def test_a_state_that_underflowed_long_ago_comes_back():
    # Two coins that never switch. 500,000 heads favour the first; the tails after them win.
    theta = {
        "startprob_": [0.5, 0.5],
        "transmat_": np.eye(2),
        "emissionprob_": [[0.9, 0.1], [0.1, 0.9]],
    }
    model, X = having(hmm.CategoricalHMM(2), **theta), np.repeat([0, 1], [500_000, 500_001])
    assert_allclose(model.score(X), 500_000 * np.log(0.09) + np.log(0.5), rtol=1e-11)
    assert_allclose(model.predict_proba(X)[[0, 500_000, -1]], [[0.1, 0.9]] * 3, atol=1e-4)
    assert model.predict(X).all()


def test_an_observation_far_from_every_state_that_can_be_reached():
    theta = {"startprob_": [1, 0], "transmat_": [[0.5, 0.5], [0, 1]], "covars_": [[1], [1]]}
    model = having(hmm.GaussianHMM(2), means_=[[0], [1000]], **theta)
    assert_allclose(model.score([1000, 1000]), norm.logpdf([1000, 0]).sum() + np.log(0.5))
    assert_allclose(model.predict_proba([1000, 1000]), np.eye(2))


@pytest.mark.parametrize("method", ["decode", "predict_proba", "filter_proba", "pair_proba", "fit"])
def test_an_impossible_sequence(method):
    model = having(
        hmm.CategoricalHMM(2), startprob_=[1, 0], transmat_=np.eye(2), emissionprob_=np.eye(2)
    )
    assert model.score([0, 0, 1, 0]) == -np.inf
    with pytest.raises(ValueError, match=r"impossible.*row 2"):
        getattr(model, method)([0, 0, 1, 0])


def test_a_poisson_rate_of_zero():
    model = having(hmm.PoissonHMM(1), startprob_=[1], transmat_=[[1]], lambdas_=[[0]])
    assert (model.score([0, 0]), model.score([0, 1])) == (0, -np.inf)


@pytest.mark.parametrize("kind", KINDS)
def test_samples_follow_the_model(kind):
    ours, theirs = (random_model(module, kind, 2) for module in (hmm, library))
    X, states = ours.sample(60_000, random_state=0)
    moves = np.bincount(3 * states[:-1] + states[1:]).reshape(3, 3)
    assert_allclose(moves / moves.sum(axis=1, keepdims=True), ours.transmat_, atol=0.02)
    theirs.transmat_ = np.full((3, 3), 1 / 3)
    X_theirs, states_theirs = theirs.sample(3000, random_state=0)
    for k in range(3):  # each column, and their product, is distributed as hmmlearn's is
        a, b = (np.c_[x, x.prod(axis=1)] for x in (X[states == k], X_theirs[states_theirs == k]))
        assert ks_2samp(a, b, method="asymp").pvalue.min() > 1e-4
    assert_array_equal(ours.sample(50, random_state=1)[0], ours.sample(50, random_state=1)[0])


def test_the_first_state_is_drawn_from_pi():
    model = having(hmm.CategoricalHMM(3), **BOXES | {"startprob_": [0, 0.25, 0.75]})
    rng = np.random.RandomState(0)
    firsts = [model.sample(1, rng)[1][0] for _ in range(2000)]
    assert_allclose(np.bincount(firsts) / 2000, [0, 0.25, 0.75], atol=0.03)


def left_to_right(K):
    A = 0.99 * np.eye(K) + 0.01 * np.eye(K, k=1)
    A[-1, -1] = 1
    return np.eye(K)[0], A


def assert_as_in_logarithms(*trellis):
    exact = underflow.forward_backward_in_logs(*trellis)
    assert_allclose(inference.log_likelihood(*trellis), exact[0], rtol=1e-11)
    for ours, theirs in zip(
        (inference.filtered(*trellis), *scaled.safe_forward_backward(*trellis)),
        (np.exp(underflow.filter_in_logs(*trellis)[0]), *exact),
        strict=True,
    ):
        assert_allclose(ours, theirs, rtol=1e-7, atol=1e-180)  # even of very unlikely states


def test_states_that_are_left_behind_need_no_logarithms():
    pi, A = left_to_right(4)
    x = np.repeat([0, 3, 6, 9], 500) + np.random.default_rng(0).normal(size=2000)
    log_e = norm.logpdf(x[:, None], [0, 3, 6, 9])
    e, _ = underflow.divide_rows_by_largest(log_e)
    alpha, c = scaled.forward(pi, A, e)
    assert alpha[-1, 0] == 0 and not underflow.may_have_lost_a_state(A, e, c)
    assert_as_in_logarithms(pi, A, log_e)


@pytest.mark.parametrize("chain", [left_to_right(3), (np.full(3, 1 / 3), np.eye(3))])
@given(seed=st.integers(0, 9999), gap=st.sampled_from([1, 3, 10]))
def test_states_that_are_called_back_in_any_order(chain, seed, gap):
    rng, means = np.random.default_rng(seed), gap * np.arange(3)
    x = np.repeat(rng.choice(means, 5), rng.integers(1, 2000 // gap**2, 5))
    x = x + rng.normal(size=len(x))
    assert_as_in_logarithms(*chain, norm.logpdf(x[:, None], means))


@pytest.mark.parametrize("rare", [1e-5, 1e-99, 1e-200, 1e-320])
@pytest.mark.parametrize("n_symbols", [3, 50])  # fewer than the steps, and more
def test_symbols_of_any_rarity_against_every_path(rare, n_symbols):
    model, symbols = hmm.CategoricalHMM(2), np.array([0, 2, 2, 1, 0, 2, 1])
    model.startprob_, model.transmat_ = np.array([0.6, 0.4]), np.array([[0.7, 0.3], [0, 1]])
    model.emissionprob_ = np.zeros((2, n_symbols))
    model.emissionprob_[:, :3] = [[0.8, 0.2, rare], [0.1, 0.9, 3 * rare]]
    model.emissionprob_ /= model.emissionprob_.sum(axis=1, keepdims=True)
    log_e = log(model.emissionprob_)[:, symbols].T
    paths, log_p = every_path(model.startprob_, model.transmat_, log_e)
    assert_allclose(model.score(symbols), logsumexp(log_p))
    assert_allclose(model.predict_proba(symbols)[:, 1], np.exp(log_p - logsumexp(log_p)) @ paths)
    assert_array_equal(model.predict(symbols), paths[log_p.argmax()])
