"""SVC and SVR against worked examples, scikit-learn, a generic QP solver and the KKT conditions."""

import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import LinearConstraint, minimize
from sklearn import svm as library
from sklearn.datasets import make_blobs, make_classification, make_friedman1, make_moons
from sklearn.metrics.pairwise import laplacian_kernel, pairwise_kernels, rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from mlbook.svm import SVC, SVR, kernels

KERNELS = [
    {"kernel": "linear"},
    {"kernel": "rbf"},
    {"kernel": "rbf", "gamma": "auto", "C": 20},
    {"kernel": "poly", "degree": 2, "coef0": 1.5},
    {"kernel": "sigmoid", "gamma": 0.01, "coef0": -1},  # here its dual has a single peak
    {"kernel": laplacian_kernel},
]


def classes(n, n_classes=2):
    return make_classification(
        n, 6, n_informative=4, n_classes=n_classes, flip_y=0.05, shift=0.5, random_state=n
    )


def test_li_hang_three_points():
    model = SVC(kernel="linear", C=1e6).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    assert_allclose(model.coef_, [[0.5, 0.5]])
    assert_allclose(model.intercept_, [-2])
    assert_allclose(model.multipliers_, [0.25, 0, 0.25])
    assert_allclose([model.primal_objective_, model.dual_objective_], 0.25)


def test_four_standardised_points():
    model = make_pipeline(StandardScaler(), SVC(gamma="auto"))
    model.fit([[-1, -1], [-2, -1], [1, 1], [2, 1]], [1, 1, 2, 2])
    assert model.predict([[-0.8, -1]]) == [1]
    assert_allclose(model.decision_function([[-0.8, -1]]), [-0.952], atol=1e-3)


@pytest.mark.parametrize("parameters", KERNELS, ids=str)
@pytest.mark.parametrize(("n", "n_classes"), [(120, 2), (200, 4), (1500, 2), (1300, 3), (2200, 2)])
def test_svc_agrees_with_scikit_learn(parameters, n, n_classes):
    X, y = classes(n + 100, n_classes)
    ours = SVC(tol=1e-7, **parameters).fit(X[:n], y[:n])
    theirs = library.SVC(tol=1e-7, **parameters).fit(X[:n], y[:n])
    assert_array_equal(ours.predict(X[n:]), theirs.predict(X[n:]))
    for shape in ("ovr", "ovo"):
        ours.decision_function_shape = theirs.decision_function_shape = shape
        # LIBSVM keeps its kernel values in single precision.
        assert_allclose(ours.decision_function(X[n:]), theirs.decision_function(X[n:]), atol=5e-3)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_attributes_are_laid_out_as_in_scikit_learn(kernel, n_classes):
    X, y = classes(100, n_classes)
    ours, theirs = (svc(kernel=kernel, tol=1e-8).fit(X + 9, y) for svc in (SVC, library.SVC))
    names = ["support_", "support_vectors_", "n_support_", "dual_coef_", "intercept_"]
    for name in names + ["coef_"] * (kernel == "linear"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=0.02, err_msg=name)


@pytest.mark.parametrize("parameters", KERNELS, ids=str)
@pytest.mark.parametrize("n", [100, 450, 1000])
def test_svr_agrees_with_scikit_learn(parameters, n):
    X, y = make_friedman1(n + 50, noise=1, random_state=n)
    X, weights = scale(X), np.random.default_rng(0).uniform(0.2, 2, n)
    ours, theirs = (
        svr(tol=1e-7, epsilon=0.4, **parameters).fit(X[:n], y[:n], sample_weight=weights)
        for svr in (SVR, library.SVR)
    )
    assert_allclose(ours.predict(X[n:]), theirs.predict(X[n:]), atol=2e-3)
    assert_array_equal(ours.support_, theirs.support_)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 5, 2: 0.3}])
def test_weights_agree_with_scikit_learn(class_weight):
    X, y = make_classification(
        200, n_informative=4, n_classes=3, weights=[0.1, 0.6], random_state=0
    )
    weights = np.random.default_rng(0).uniform(0.1, 3, 200)
    ours, theirs = (
        svc(class_weight=class_weight, tol=1e-8, decision_function_shape="ovo")
        .fit(X, y, sample_weight=weights)
        .decision_function(X)
        for svc in (SVC, library.SVC)
    )
    assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize(("estimator", "method"), [(SVC, "decision_function"), (SVR, "predict")])
def test_a_whole_weight_is_that_many_copies_of_a_row(estimator, method):
    X, y = classes(80)
    counts = np.random.default_rng(0).integers(0, 4, 80)
    weighted = estimator(gamma=0.2, tol=1e-10).fit(X, y, sample_weight=counts)
    repeated = estimator(gamma=0.2, tol=1e-10).fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_allclose(getattr(weighted, method)(X), getattr(repeated, method)(X), atol=1e-8)


@pytest.mark.parametrize("n", [90, 1200])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_sparse_and_dense_input_give_one_model(kernel, n):
    X, y = classes(n, 3)
    X = np.column_stack([np.maximum(X, 0), X[:, 0] / 4 + 3])
    dense = SVC(kernel=kernel, tol=1e-9).fit(X, y)
    thin = SVC(kernel=kernel, tol=1e-9).fit(sparse.csc_matrix(X), y)
    for model, table in [(thin, sparse.csr_array(X)), (thin, X), (dense, sparse.coo_matrix(X))]:
        assert_allclose(model.decision_function(table), dense.decision_function(X), atol=1e-6)


@pytest.mark.parametrize("estimator", [SVC, SVR])
def test_precomputed_kernel(estimator):
    X, y = classes(1200, 3)
    K = rbf_kernel(X, X[:1100], gamma=0.1)
    named = estimator(gamma=0.1, tol=1e-9).fit(X[:1100], y[:1100])
    precomputed = estimator(kernel="precomputed", tol=1e-9).fit(K[:1100], y[:1100])
    assert_allclose(precomputed.predict(K[1100:]), named.predict(X[1100:]), atol=1e-7)


def test_a_kernel_on_strings():
    def shared_letters(A, B):
        return [[len(set(a) & set(b)) for b in B] for a in A]

    model = SVC(kernel=shared_letters).fit(["aab", "abb", "xyz", "zzy"], ["AB", "AB", "XZ", "XZ"])
    assert list(model.predict(["bab", "yx"])) == ["AB", "XZ"]


@pytest.mark.parametrize("cache_size", [0.001, 1, 200])
def test_the_cache_does_not_change_the_answer(cache_size):
    X, y = make_moons(2200, noise=0.3, random_state=0)
    ours = SVC(tol=1e-7, cache_size=cache_size).fit(X, y).decision_function(X)
    assert_allclose(ours, library.SVC(tol=1e-7).fit(X, y).decision_function(X), atol=1e-4)


@given(seed=st.integers(0, 999), gamma=st.floats(1e-4, 1e3), degree=st.integers(0, 5))
def test_kernels_agree_with_scikit_learn(seed, gamma, degree):
    A, B = np.split(np.random.default_rng(seed).normal(size=(20, 3)), [7])
    assert_allclose(kernels.rbf(A, B, gamma), rbf_kernel(A, B, gamma), atol=1e-12)
    sigmoid = pairwise_kernels(A, B, "sigmoid", gamma=gamma, coef0=0.5)
    assert_allclose(kernels.sigmoid(A, B, gamma, 0.5), sigmoid, atol=1e-12)
    polynomial = (gamma * A @ B.T + 0.5) ** degree
    assert_allclose(kernels.polynomial(A, B, gamma, 0.5, degree), polynomial, rtol=1e-9)


def solve_qp(Q, linear, signs, C):
    """Maximise linearᵀa − ½aᵀQa over the box, with signsᵀa = 0."""
    result = minimize(
        lambda a: a @ Q @ a / 2 - linear @ a,
        np.zeros(len(Q)),
        jac=lambda a: Q @ a - linear,
        bounds=[(0, C)] * len(Q),
        constraints=LinearConstraint(signs, 0, 0),
        options={"ftol": 1e-13, "maxiter": 2000},
    )
    return result.x, -result.fun


def test_svc_agrees_with_a_generic_qp_solver():
    X, y = make_moons(40, noise=0.3, random_state=0)
    t = 2.0 * y - 1
    a, best = solve_qp(np.outer(t, t) * rbf_kernel(X, gamma=2), np.ones(40), t, C=3)
    model = SVC(C=3, gamma=2, tol=1e-9).fit(X, y)
    assert_allclose(model.multipliers_, a, atol=1e-4)
    assert_allclose(model.dual_objective_, best, rtol=1e-9)


def test_svr_agrees_with_a_generic_qp_solver():
    X, t = make_friedman1(25, noise=1, random_state=0)
    K = rbf_kernel(X, gamma=1)
    linear, signs = np.concatenate([t - 0.5, -t - 0.5]), np.repeat([1.0, -1.0], 25)
    a, best = solve_qp(np.block([[K, -K], [-K, K]]), linear, signs, C=4)
    model = SVR(C=4, gamma=1, epsilon=0.5, tol=1e-9).fit(X, t)
    assert_allclose(model.dual_coef_[0], (a[:25] - a[25:])[model.support_], atol=1e-4)
    assert_allclose(model.dual_objective_, best, rtol=1e-9)


problems = {
    "seed": st.integers(0, 9999),
    "n": st.sampled_from([2, 3, 10, 60, 800]),
    "C": st.sampled_from([0.01, 1.0, 30.0]),
    "kernel": st.sampled_from(["linear", "rbf"]),
}


def random_rows(seed, n, kernel):
    X = np.random.default_rng(seed).integers(-5, 6, (n, 3)) / 3  # coarse, so that rows repeat
    return X, X @ X.T if kernel == "linear" else rbf_kernel(X, gamma=0.7)


@given(**problems)
def test_svc_meets_kkt_and_closes_the_gap(seed, n, C, kernel):
    X, K = random_rows(seed, n, kernel)
    t = np.where(X[:, 0] + np.random.default_rng(seed + 1).normal(size=n) > 0, 1, -1)
    t[:2] = 1, -1
    model = SVC(C=C, kernel=kernel, gamma=0.7, tol=1e-6).fit(X, t)
    a, safety = model.multipliers_, t * model.decision_function(X)
    assert a.min() >= 0 and a.max() <= C and abs(a @ t) < 1e-8
    assert (safety[a < C] >= 1 - 2e-6).all() and (safety[a > 0] <= 1 + 2e-6).all()

    half_norm = (a * t) @ K @ (a * t) / 2
    primal, dual = half_norm + C * np.maximum(0, 1 - safety).sum(), a.sum() - half_norm
    assert -1e-8 <= primal - dual <= 1e-6 * C * n
    assert_allclose([*model.primal_objective_, *model.dual_objective_], [primal, dual], atol=1e-7)


@given(**problems, epsilon=st.sampled_from([0, 0.3, 10]))
def test_svr_meets_kkt_and_closes_the_gap(seed, n, C, kernel, epsilon):
    X, K = random_rows(seed, n, kernel)
    t = 5 + X[:, 0] + np.random.default_rng(seed + 1).normal(size=n)
    model = SVR(C=C, kernel=kernel, gamma=0.7, epsilon=epsilon, tol=1e-6).fit(X, t)
    c, miss = np.zeros(n), t - model.predict(X)
    c[model.support_] = model.dual_coef_[0]
    assert abs(c).max() <= C and abs(c.sum()) < 1e-8
    assert (abs(miss[abs(c) < C * (1 - 1e-12)]) <= epsilon + 2e-6).all()
    assert ((np.sign(c) * miss)[c != 0] >= epsilon - 2e-6).all()

    primal = c @ K @ c / 2 + C * np.maximum(0, abs(miss) - epsilon).sum()
    dual = c @ t - epsilon * abs(c).sum() - c @ K @ c / 2
    assert -1e-8 <= primal - dual <= 2e-6 * C * n
    assert_allclose([*model.primal_objective_, *model.dual_objective_], [primal, dual], atol=1e-7)


def test_history_climbs_the_dual_one_pair_at_a_time():
    X, y = make_moons(60, noise=0.3, random_state=0)
    X, t = X + 20, 2 * y - 1
    model = SVC(kernel="linear", keep_history=True).fit(X, t)
    history = model.history_
    assert len(history) == model.n_iter_[0] + 1 > 10
    for before, after in pairwise(history):
        assert np.count_nonzero(after.c != before.c) == 2
        assert before.dual < after.dual <= after.primal
        w = after.c @ X
        assert_allclose(after.primal, w @ w / 2 + np.maximum(0, 1 - t * (X @ w + after.bias)).sum())
    assert_allclose(history[-1].bias, model.intercept_)
    assert_allclose(model.coef_, SVC(kernel="linear").fit(X, t).coef_, atol=0.01)


def test_the_second_of_the_pair_is_the_one_with_the_largest_gain():
    # Every negative point has the same slope; the nearest has the least curvature.
    model = SVC(kernel="linear", keep_history=True).fit([[0], [9], [2], [5]], [1, -1, -1, -1])
    assert_allclose(model.history_[1].c, [0.5, 0, -0.5, 0])


@pytest.mark.parametrize("cache_size", [0.001, 200])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("sizes", [[30, 1700, 1, 340, 400, 7], [30, 300, 1, 340, 350, 7]])
def test_classes_of_very_different_sizes(cache_size, form, sizes):
    X, y = make_blobs(sizes, 3, cluster_std=4, random_state=0)
    X = form(X)
    weights = np.random.default_rng(0).uniform(0.2, 2, len(y))
    ours, theirs = (
        svc(tol=1e-8, cache_size=cache_size, decision_function_shape="ovo").fit(X, y, weights)
        for svc in (SVC, library.SVC)
    )
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3)
    assert_allclose(ours.primal_objective_, ours.dual_objective_, rtol=1e-5)


@pytest.mark.parametrize("n_columns", [3, 30, 110])
@pytest.mark.parametrize("spread", [1.5, 12])  # a few steps settle most points, or do not
def test_large_problems_reach_the_optimum(n_columns, spread):
    X, y = make_blobs(4500, n_columns, centers=2, cluster_std=spread, random_state=1)
    ours, theirs = (svc(tol=1e-7).fit(X, y) for svc in (SVC, library.SVC))
    assert_allclose(ours.decision_function(X[:200]), theirs.decision_function(X[:200]), atol=1e-4)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_large_precomputed_kernel_may_be_read_only(n_classes):
    X, y = classes(1100 * n_classes, n_classes)
    K = rbf_kernel(X)
    K.flags.writeable = False
    ours, theirs = (
        svc(kernel="precomputed", tol=1e-7, decision_function_shape="ovo").fit(K, y)
        for svc in (SVC, library.SVC)
    )
    assert_allclose(ours.decision_function(K[:200]), theirs.decision_function(K[:200]), atol=1e-4)


@pytest.mark.parametrize("N", [2, 3, 200, 201, 1443])  # 200 is the most that is solved whole
@pytest.mark.parametrize("kernel", ["rbf", "poly", "precomputed"])
def test_a_regression_shares_one_row_between_a_points_two_coefficients(N, kernel):
    X, t = make_friedman1(N, noise=1, random_state=0)
    X = rbf_kernel(X) if kernel == "precomputed" else X
    ours, theirs = (svr(kernel=kernel, tol=1e-7).fit(X, t) for svr in (SVR, library.SVR))
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-3)


def test_an_easy_problem_asks_for_few_rows():
    asked = []

    def counted(A, B):
        asked.append(len(A))
        return rbf_kernel(A, B, gamma=0.01)

    SVC(kernel=counted).fit(*make_blobs(5000, 5, centers=2, random_state=0))
    assert sum(asked) < 1000


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("max_iter", [0, 7, 45, 200])
@pytest.mark.parametrize(("n", "n_classes"), [(400, 2), (600, 3), (2200, 2)])
def test_max_iter_is_exact_for_every_machine(max_iter, n, n_classes):
    model = SVC(C=100, max_iter=max_iter).fit(*classes(n, n_classes))
    assert set(model.n_iter_) == {max_iter}


def test_voting_among_many_classes_takes_memory_only_for_the_pairs():
    X, y = make_blobs(600, centers=200, random_state=0)
    model = SVC().fit(X, y)
    assert_array_equal(model.predict(X[:2]), library.SVC().fit(X, y).predict(X[:2]))
    tracemalloc.start()
    try:
        model.predict(X[:2])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 5e6  # a table of pairs × classes would take 32e6


def test_the_sigmoid_kernel_keeps_its_digits_at_every_size():
    x = np.logspace(-300, 300, 6001)
    x = np.concatenate([-x, [0], x])[None]
    assert_allclose(kernels.sigmoid(np.ones((1, 1)), x.T, 1.0, 0.0), np.tanh(x), rtol=1e-12)
