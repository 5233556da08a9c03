"""Logistic regression against its optimality conditions and scikit-learn, and on awkward input."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, random_array
from scipy.special import expit
from sklearn import linear_model as library
from sklearn.datasets import load_breast_cancer, load_iris, load_wine, make_blobs
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlbook.linear_model import LogisticRegression, lasso, logistic, newton

LINE, HALVES = np.arange(1.0, 5)[:, None], [0, 0, 1, 1]


@parametrize_with_checks([LogisticRegression()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def noisy(n, d, K=2, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    y = (X[:, :3] @ rng.normal(size=(min(d, 3), K)) + rng.gumbel(size=(n, K))).argmax(axis=1)
    y[:K] = range(K)
    return X, y


def assert_optimal(model, X, y, weight=1.0, atol=1e-4):
    """The loss pulls on each weight as hard as the penalty does, or at 0 no harder."""
    errors = (model.predict_proba(X) - (y[:, None] == model.classes_)).T * weight * model.C
    w, ratio = model.coef_, model.l1_ratio
    pull = errors[-len(w) :] @ X + (1 - ratio) * w
    assert_allclose((pull + ratio * np.sign(w))[w != 0], 0, atol=atol)
    assert (abs(pull[w == 0]) <= ratio + atol).all()
    if model.fit_intercept:
        assert_allclose(errors.sum(axis=1), 0, atol=atol)


def test_the_derivatives_by_differences():
    (X, t), w, weight = noisy(30, 3), np.array([0.3, -1, 2]), np.linspace(1, 2, 30)
    loss = lambda w: logistic.cross_entropy(X @ w, t, weight)  # noqa: E731
    slope = lambda w: logistic.gradient(X, logistic.sigmoid(X @ w), t, weight)  # noqa: E731
    y = expit(X @ w)
    assert_allclose(loss(w), -weight @ np.log(np.where(t, y, 1 - y)))
    for f, derivative in ((loss, slope(w)), (slope, logistic.hessian(X, y, weight))):
        assert_allclose([(f(w + h) - f(w - h)) / 2e-5 for h in 1e-5 * np.eye(3)], derivative, 1e-6)
    assert [lasso.soft_threshold(z, 1.0) for z in (-3.0, -1.0, 0.5, 1.5)] == [-2, 0, 0, 0.5]


def test_a_table_of_two_by_two_gives_its_log_odds():
    model = LogisticRegression(C=np.inf).fit([[0], [0], [1], [1]], [0, 1, 0, 1], [4, 1, 2, 6])
    assert_allclose([model.intercept_[0], model.coef_[0, 0]], np.log([1 / 4, 12]), rtol=1e-4)


@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"C": np.inf},
        {"C": 0.01, "fit_intercept": False},
        {"class_weight": "balanced"},
        {"class_weight": {0: 3}},
        {"C": 0.1, "l1_ratio": 1},
        {"C": 0.1, "l1_ratio": 0.5},
    ],
    ids=str,
)
def test_against_scikit_learn(K, settings):
    (X, y), weight = noisy(150, 6, K), np.arange(150) % 3
    solver = "saga" if "l1_ratio" in settings else "newton-cg"
    theirs = library.LogisticRegression(solver=solver, tol=1e-9, max_iter=9999, **settings)
    theirs.fit(X, y, weight)
    ours = LogisticRegression(**settings).fit(X, y, weight)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)
    assert_array_equal(ours.coef_ == 0, theirs.coef_ == 0)
    for name in ("decision_function", "predict_proba", "predict_log_proba", "predict"):
        assert_allclose(getattr(ours, name)(X), getattr(theirs, name)(X), atol=3e-3)


@given(
    seed=st.integers(0, 9999),
    n=st.integers(5, 40),
    d=st.integers(1, 12),
    K=st.integers(2, 4),
    C=st.sampled_from([0.01, 1, 100]),
    ratio=st.sampled_from([0, 0.3, 1]),
    intercept=st.booleans(),
)
def test_the_optimum_with_repeated_and_constant_columns(seed, n, d, K, C, ratio, intercept):
    X, y = noisy(n, d, K, seed)
    X = np.column_stack([X, X[:, 0], np.full(n, 0.1)])
    model = LogisticRegression(C=C, l1_ratio=ratio, fit_intercept=intercept, tol=1e-10)
    assert_optimal(model.fit(X, y), X, y)


@pytest.mark.parametrize("form", [np.array, csr_array])
@pytest.mark.parametrize("ratio", [0, 0.5, 1])
@pytest.mark.parametrize("K", [2, 4])
def test_the_optimum_without_a_hessian(form, ratio, K):
    (X, y), weight = noisy(80, 500, K), np.linspace(0, 3, 80)
    X[abs(X) < 1] = 0
    X[:, 7] += 50
    model = LogisticRegression(l1_ratio=ratio, tol=1e-12).fit(form(X), y, weight)
    assert_optimal(model, X, y, weight, atol=1e-3)


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine, load_iris])
@pytest.mark.parametrize("ratio", [0, 0.5, 1])
@pytest.mark.parametrize("C", [1, 1000])
def test_unscaled_data(load, ratio, C):
    X, y = load(return_X_y=True)
    exact = LogisticRegression(C=C, l1_ratio=ratio, tol=1e-12).fit(X, y)
    assert_optimal(exact, X, y, atol=1e-2)
    usual = LogisticRegression(C=C, l1_ratio=ratio).fit(X, y)
    assert_allclose(usual.predict_proba(X), exact.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize("form", [np.array, csr_array])
@pytest.mark.parametrize(("n", "d", "K"), [(100, 3, 2), (100, 3, 3), (1500, 100, 3)])
def test_units_and_origin_change_no_probability(form, n, d, K):
    X, y = noisy(n, d, K)
    for C, moved in ((np.inf, (X + 1e6) * np.logspace(-60, 60, d)), (1, X + 1.7e9)):
        expected = LogisticRegression(C=C).fit(X, y).predict_proba(X)
        found = LogisticRegression(C=C).fit(form(moved), y).predict_proba(form(moved))
        assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("ratio", [0, 1])
def test_a_signal_in_the_difference_of_two_large_features(ratio):
    X, y = noisy(5000, 60)
    expected = LogisticRegression(l1_ratio=ratio).fit(X, y).score(X, y)
    X[:, 10] *= 1e4
    X[:, :3] += X[:, 10:11]
    assert LogisticRegression(l1_ratio=ratio).fit(X, y).score(X, y) > expected - 0.005


@pytest.mark.parametrize("ratio", [0, 1])
@pytest.mark.parametrize("common", [10, 1000])
def test_a_factor_common_to_many_features_does_not_end_the_fit_early(ratio, common):
    X, y = noisy(200, 600)
    X += common * np.random.default_rng(1).normal(size=(200, 1))
    assert_optimal(LogisticRegression(C=0.1, l1_ratio=ratio).fit(X, y), X, y, atol=0.1)


@pytest.mark.parametrize("C", [1, np.inf])
@pytest.mark.parametrize("far", [1e3, 1e6, 1e9])
def test_an_outlier_on_its_own_side_changes_nothing(C, far):
    X, y = noisy(200, 1, seed=1)
    expected = LogisticRegression(C=C).fit(X, y).coef_
    found = LogisticRegression(C=C).fit(np.vstack([far * expected, X]), [1, *y]).coef_
    assert_allclose(found, expected, rtol=1e-3)


def rare_category(n, d):
    X, y = noisy(n, d)
    X[:, -1], y[:3] = np.arange(n) < 3, 1
    return X, y


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (LINE, HALVES),
        (LINE * 1e-9 + 1, HALVES),
        ([[1], [2], [2], [3]], HALVES),
        load_iris(return_X_y=True),  # one class stands apart
        load_breast_cancer(return_X_y=True),
        noisy(50, 3000),
        rare_category(200, 4),
        rare_category(3000, 300),
    ],
)
def test_separation_is_named(X, y):
    with pytest.warns(ConvergenceWarning, match="separation"):
        model = LogisticRegression(C=np.inf).fit(X, y)
    assert np.isfinite(model.predict_log_proba(X)).all()
    LogisticRegression(C=1e6).fit(X, y)


def test_the_slightest_overlap_is_not_separation():
    LogisticRegression(C=np.inf).fit([[1], [2.001], [2], [3]], HALVES)


def test_running_out_of_steps_is_reported():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert LogisticRegression(max_iter=2).fit(*load_iris(return_X_y=True)).n_iter_ == [2]


@pytest.mark.parametrize("ratio", [0, 1])
def test_a_wide_sparse_table_stays_sparse(ratio):
    X, y = random_array((500, 20_000), density=1e-3, format="csr", rng=0), np.arange(500) % 2
    assert X.shape[1] > newton.LARGEST
    model = LogisticRegression(C=10, l1_ratio=ratio).fit(X, y)
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3e7 and model.score(X, y) > 0.95  # dense, X alone is 80 MB


def test_a_large_table_is_still_checked():
    X, y = noisy(4000, 20)
    frame = pd.DataFrame(X).add_prefix("x")
    model = LogisticRegression(C=0.01, l1_ratio=1).fit(frame, y)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame.iloc[:, ::-1])
    frame.iloc[-1, -1] = np.nan
    assert model.coef_[0, -1] == 0
    with pytest.raises(ValueError, match="NaN"):
        model.predict(frame)


@pytest.mark.parametrize(
    ("settings", "X", "y", "cause"),
    [
        ({"C": 0}, LINE, HALVES, "C must"),
        ({"l1_ratio": 1.5}, LINE, HALVES, "l1_ratio"),
        ({"class_weight": "even"}, LINE, HALVES, "class_weight"),
        ({"class_weight": {0: 0}}, LINE, HALVES, "class 0 has weight 0"),
        ({}, LINE, [1, 1, 1, 1], "one class"),
        ({}, LINE * 1e200, HALVES, "too large"),
        ({"C": np.inf}, LINE * 1e-200, HALVES, "too small"),
    ],
)
def test_bad_input_is_named_and_leaves_no_model(settings, X, y, cause):
    model = LogisticRegression().fit(LINE, HALVES).set_params(**settings)
    with pytest.raises(ValueError, match=cause):
        model.fit(X, y)
    with pytest.raises(NotFittedError):
        model.predict(LINE)


@pytest.mark.parametrize("K", [2, 4])
@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_the_optimum_when_most_rows_are_certain(K, form):
    X, y = make_blobs(3000, 60, centers=K, cluster_std=12, random_state=0)
    X, weight = X / 12, np.random.default_rng(0).choice([0, 1, 3], len(y))
    model = LogisticRegression(tol=1e-12).fit(form(X), y, weight)
    assert_optimal(model, X, y, weight)
