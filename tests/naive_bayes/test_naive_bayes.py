"""Naive Bayes against scikit-learn and worked examples, and on awkward and bad input."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.stats import norm
from sklearn import naive_bayes as library
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlbook import datasets
from mlbook.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB

IRIS, SPECIES = load_iris(return_X_y=True)
forms = pytest.mark.parametrize("form", [np.array, csr_array])


@parametrize_with_checks([GaussianNB(), MultinomialNB(), BernoulliNB(), CategoricalNB()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def assert_alike(ours, theirs, X, attributes):
    for name in [*attributes, "class_count_"]:
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-12)
    for name in ("predict_joint_log_proba", "predict_log_proba", "predict_proba", "predict"):
        assert_allclose(getattr(ours, name)(X), getattr(theirs, name)(X), atol=1e-10)


@pytest.mark.parametrize("priors", [None, [0.1, 0.2, 0.7]])
def test_gaussian_against_scikit_learn(priors):
    weight = np.random.default_rng(0).integers(0, 4, 150)
    ours, theirs = (
        kind(priors=priors, var_smoothing=0).fit(IRIS, SPECIES, weight)
        for kind in (GaussianNB, library.GaussianNB)
    )
    assert_alike(ours, theirs, IRIS, ["theta_", "var_", "class_prior_"])
    density = norm.logpdf(IRIS[:, None], ours.theta_, ours.var_**0.5).sum(axis=2)
    assert_allclose(ours.predict_joint_log_proba(IRIS), np.log(ours.class_prior_) + density)


@forms
@pytest.mark.parametrize("K", [2, 5])
@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (MultinomialNB, {}),
        (MultinomialNB, {"alpha": 0.1, "fit_prior": False}),
        (BernoulliNB, {}),
        (BernoulliNB, {"alpha": 3, "binarize": 1, "class_prior": True}),
    ],
)
def test_counts_against_scikit_learn(kind, settings, K, form):
    rng = np.random.default_rng(0)
    X, y, weight = form(rng.poisson(1, (90, 12))), rng.integers(K, size=90), rng.random(90)
    if "class_prior" in settings:
        settings = settings | {"class_prior": rng.dirichlet(np.ones(K))}
    ours = kind(**settings).fit(X, y, weight)
    theirs = getattr(library, kind.__name__)(**settings).fit(X, y, weight)
    assert_alike(ours, theirs, X, ["feature_count_", "feature_log_prob_", "class_log_prior_"])


@pytest.mark.parametrize("value", [5, 0.1, 1.7e9 + 0.1])
def test_constant_features_leave_the_priors(value):
    model = GaussianNB().fit(np.full((4, 2), value), [0, 1, 1, 1])
    assert_allclose(model.predict_proba([[value, value], [6, -1e9]]), [[0.25, 0.75]] * 2)


def test_a_small_feature_decides_beside_large_noise():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    X = np.column_stack([0.01 * y + rng.normal(0, 1e-3, 200), rng.normal(0, 1e6, 200)])
    assert GaussianNB().fit(X, y).score(X, y) == 1


@given(powers=st.lists(st.integers(-100, 100), min_size=4, max_size=4), far=st.booleans())
def test_units_and_origin_change_no_probability(powers, far):
    X = (IRIS + 1.7e9 * far) * 10.0 ** np.array(powers)
    expected = GaussianNB(var_smoothing=0.01).fit(IRIS, SPECIES).predict_proba(IRIS)
    found = GaussianNB(var_smoothing=0.01).fit(X, SPECIES).predict_proba(X)
    assert_allclose(found, expected, atol=1e-4)


@forms
def test_zero_counts_without_smoothing(form):
    model = MultinomialNB(alpha=0).fit(form([[2, 2, 0], [0, 1, 3]]), [0, 1])
    assert_allclose(model.predict_proba(form([[0, 1, 0], [1, 1, 0]])), [[2 / 3, 1 / 3], [1, 0]])
    assert_array_equal(model.predict_joint_log_proba(form([[1, 0, 1]])), [[-np.inf, -np.inf]])
    with pytest.raises(ValueError, match=r"Row 1 .* alpha > 0"):
        model.predict(form([[0, 1, 0], [1, 0, 1]]))
    model = BernoulliNB(alpha=0).fit(form([[1, 0], [1, 1], [0, 1], [1, 1]]), [0, 0, 1, 1])
    found = model.predict_proba(form([[1, 0], [0, 1], [1, 1]]))
    assert_allclose(found, [[1, 0], [0, 1], [0.5, 0.5]])


@pytest.mark.parametrize("model", [GaussianNB(), MultinomialNB(alpha=0), BernoulliNB(alpha=0)])
def test_a_class_without_weight_is_never_predicted(model):
    p = model.fit(IRIS, SPECIES, SPECIES != 1).predict_proba(IRIS)
    assert np.isfinite(p).all() and not p[:, 1].any()


def test_a_long_document_does_not_underflow():
    model = MultinomialNB().fit([[3, 1], [1, 3]], [0, 1])
    assert_allclose(model.predict_proba([[50_001, 50_000]]), [[2 / 3, 1 / 3]])


def test_a_cell_stored_twice_is_one_yes():
    X = csr_array((np.ones(3), [0, 0, 1], [0, 2, 3]))
    assert_array_equal(BernoulliNB().fit(X, [0, 1]).feature_count_, np.eye(2))
    assert X.nnz == 3


@pytest.mark.parametrize(
    ("model", "X", "cause"),
    [
        (GaussianNB(priors=[0.5, 0.5]), IRIS, "each of the 3 classes"),
        (GaussianNB(priors=[1, 1, np.nan]), IRIS, "sum to 1"),
        (GaussianNB(var_smoothing=0), SPECIES[:, None] / 10, "var_smoothing"),
        (GaussianNB(), IRIS * 1e200, "too large"),
        (GaussianNB(), IRIS * 1e-200, "too small"),
        (MultinomialNB(alpha=-1), IRIS, "alpha"),
        (MultinomialNB(), csr_array(-IRIS), "Negative"),
        (BernoulliNB(binarize=None), IRIS, "zeros and ones"),
        (BernoulliNB(binarize=-1), csr_array(IRIS), "binarize"),
    ],
)
def test_bad_input_is_named_and_leaves_no_model(model, X, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(X, SPECIES)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_bad_queries():
    with pytest.raises(ValueError, match="too far"):
        GaussianNB().fit(IRIS, SPECIES).predict_proba(IRIS * 1e200)
    with pytest.raises(ValueError, match="Negative"):
        MultinomialNB().fit(IRIS, SPECIES).predict(-IRIS)


@pytest.mark.parametrize("alpha", [0.1, 1])
def test_categories_against_scikit_learn(alpha):
    rng = np.random.default_rng(0)
    X, y, weight = rng.integers(4, size=(90, 3)), rng.integers(3, size=90), rng.random(90)
    ours = CategoricalNB(alpha=alpha).fit(X, y, weight)
    theirs = library.CategoricalNB(alpha=alpha).fit(X, y, weight)
    assert_alike(ours, theirs, X, ["category_count_", "feature_log_prob_", "n_categories_"])


def test_the_weather_by_hand_and_a_value_that_is_new_or_missing():
    days = datasets.weather()
    sky, play = days.drop(columns="play").to_numpy(), days["play"]
    model = CategoricalNB(alpha=0).fit(sky, play)
    assert model.predict_proba([["sunny", "cool", "high", "yes"]])[0, 1] == pytest.approx(
        0.205, abs=5e-4
    )
    without = CategoricalNB(alpha=0).fit(sky[:, 1:], play).predict_proba([["cool", "high", "yes"]])
    for outlook in ("fog", None):
        assert_allclose(model.predict_proba([[outlook, "cool", "high", "yes"]]), without)


@pytest.mark.parametrize(
    ("kind", "name"),
    [(GaussianNB, "var_"), (GaussianNB, "theta_"), (MultinomialNB, "feature_log_prob_")],
)
def test_an_attribute_of_the_wrong_shape_is_refused(kind, name):
    model = kind().fit(IRIS, SPECIES)
    setattr(model, name, getattr(model, name)[:1])
    with pytest.raises(ValueError, match=rf"{name} must have the shape \(3, 4\)"):
        model.predict(IRIS)
