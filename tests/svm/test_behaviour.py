"""SVC and SVR as estimators: conventions, awkward and bad input, memory and interrupts."""

import _thread
import pickle
import threading
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm as library
from sklearn.datasets import load_iris, make_moons
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlbook.svm import SVC, SVR

X_MOONS, Y_MOONS = make_moons(100, noise=0.3, random_state=0)
X_LINE, Y_LINE = np.arange(1.0, 5)[:, None], np.array([0, 0, 1, 1])

WEIGHTS_AS_COPIES = (
    "It asks for 7 digits, where tol gives 3, and gamma='scale' ignores weights. "
    "test_a_whole_weight_is_that_many_copies_of_a_row checks the equivalence."
)
EXCUSED = {
    f"check_sample_weight_equivalence_on_{k}_data": WEIGHTS_AS_COPIES for k in ("dense", "sparse")
}


@parametrize_with_checks([SVC(), SVR()], expected_failed_checks=lambda _: EXCUSED)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_grid_search_over_a_pipeline_matches_scikit_learn():
    grid = {"svc__C": [0.1, 10], "svc__kernel": ["linear", "rbf"]}
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), svc(tol=1e-6)), grid).fit(
            *load_iris(return_X_y=True)
        )
        for svc in (SVC, library.SVC)
    )
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    X = load_iris().data
    assert_array_equal(pickle.loads(pickle.dumps(ours)).predict(X), theirs.predict(X))


def test_column_names_are_held_against_those_of_the_fit():
    table = pd.DataFrame(X_MOONS, columns=["a", "b"])
    model = SVC().fit(table, pd.Series(Y_MOONS).map({0: "no", 1: "yes"}))
    assert set(model.predict(table)) == {"no", "yes"}
    with pytest.raises(ValueError, match="feature names"):
        model.predict(table[["b", "a"]])
    assert not hasattr(model.fit(X_MOONS, Y_MOONS), "feature_names_in_")


def test_a_linear_machine_far_from_the_origin():
    model = SVC(kernel="linear", C=100).fit(X_LINE + 10_000, Y_LINE)
    assert_allclose(model.coef_, [[2]])
    assert_allclose(model.intercept_, [-20005])


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(("estimator", "method"), [(SVC, "decision_function"), (SVR, "predict")])
def test_the_origin_does_not_matter(estimator, method, kernel, container):
    near, far = (
        getattr(estimator(kernel=kernel, tol=1e-8).fit(X, Y_MOONS), method)(X)
        for X in (container(X_MOONS), container(X_MOONS + 1.7e9))
    )
    assert_allclose(far, near, atol=1e-4)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_rbf_resolves_clusters_that_are_far_apart(container):
    y = np.tile(Y_MOONS, 2)
    near, far = (
        SVC(gamma=1, tol=1e-8).fit(X, y).decision_function(X)
        for X in (
            container(np.vstack([X_MOONS, X_MOONS + np.array([gap, 0])])) for gap in (100, 1.7e9)
        )
    )
    assert_allclose(far, near, atol=1e-4)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_units_of_x_do_not_matter(unit):
    for kernel, C in [("rbf", 1), ("linear", unit**-2)]:
        plain = SVC(kernel=kernel, tol=1e-8).fit(X_MOONS, Y_MOONS).decision_function(X_MOONS)
        model = SVC(kernel=kernel, C=C, tol=1e-8).fit(X_MOONS * unit, Y_MOONS)
        assert_allclose(model.decision_function(X_MOONS * unit), plain, atol=1e-6)


@pytest.mark.parametrize(("unit", "level"), [(1e-8, 0), (1e15, 0), (1, 1.7e9)])
def test_the_units_and_origin_of_the_target_do_not_matter(unit, level):
    X, t = X_MOONS[:, :1], X_MOONS[:, 1]
    model = SVR(C=unit, epsilon=0.1 * unit).fit(X, t * unit + level)
    assert_allclose((model.predict(X) - level) / unit, SVR().fit(X, t).predict(X), atol=3e-3)


def test_unscaled_data_ends_with_advice_to_scale():
    with pytest.warns(ConvergenceWarning, match="Scale the features"):
        model = SVC(kernel="linear").fit(X_LINE * 1e4, [0, 1, 0, 1])
    assert np.isfinite(model.decision_function(X_LINE * 1e4)).all()


@pytest.mark.parametrize("model", [SVC(), SVR(), SVC(keep_history=True)], ids=str)
def test_running_out_of_steps_is_reported(model):
    with pytest.warns(ConvergenceWarning, match="after 3 steps"):
        assert model.set_params(max_iter=3).fit(X_MOONS, Y_MOONS).n_iter_ == 3


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_constant_data(kernel):
    assert list(SVC(kernel=kernel).fit(np.full((4, 2), 5), [0, 1, 1, 1]).predict([[5, 5]])) == [1]
    for epsilon in (0, 0.1):
        flat = SVR(kernel=kernel, epsilon=epsilon).fit(X_MOONS, np.full(100, 0.7))
        assert_allclose(flat.predict(X_MOONS), 0.7)


@pytest.mark.parametrize("estimator", [SVC, SVR])
@pytest.mark.parametrize(
    ("parameters", "arguments", "cause"),
    [
        ({"C": 0}, {}, "C must be greater than 0"),
        ({"C": -1}, {}, "C must be greater than 0"),
        ({"C": np.nan}, {}, "C must be a finite number"),
        ({"C": "1"}, {}, "C must be a finite number"),
        ({"gamma": -1}, {}, "gamma must be at least 0"),
        ({"gamma": "big"}, {}, "gamma must be one of"),
        ({"degree": 2.5}, {}, "degree must be a whole number"),
        ({"kernel": "gaussian"}, {}, "kernel must be one of"),
        ({"kernel": "precomputed"}, {}, "square"),
        ({"kernel": "precomputed"}, {"X": np.tri(4)}, "not symmetric"),
        ({"kernel": lambda A, B: A[0] @ B[0]}, {}, r"shape \(4, 4\)"),
        ({"kernel": "poly", "gamma": 1e200}, {}, "infinity. Scale the features"),
        ({}, {"X": X_LINE * [np.nan]}, "X contains NaN"),
        ({}, {"X": X_LINE * 1e200}, "Scale the features"),
        ({}, {"X": X_LINE[:, 0]}, "Expected 2D array"),
        ({}, {"X": np.empty((0, 1)), "y": []}, "0 sample"),
        ({}, {"y": [0, 1, np.nan, 1]}, "y contains NaN"),
        ({}, {"y": [0, 1, None, 1]}, "y contains"),
        ({}, {"y": pd.Series(["0", "1", None, "1"], dtype="string")}, "y contains NaN"),
        ({}, {"y": [0, 1, 1]}, "X has 4 rows, but y has 3"),
        ({}, {"y": np.eye(4)}, "1d array"),
        ({}, {"sample_weight": [1, 1, -1, 1]}, "negative; row 2"),
        ({}, {"sample_weight": [0, 0, 0, 0]}, "weight is zero"),
    ],
)
def test_bad_input_names_its_cause(estimator, parameters, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        estimator(**parameters).fit(**{"X": X_LINE, "y": Y_LINE, **arguments})


@pytest.mark.parametrize(
    ("model", "y", "cause"),
    [
        (SVC(), ["a"] * 4, "one class, 'a'"),
        (SVC(), [0.2, 0.4, 0.6, 0.8], "continuous"),
        (SVC(class_weight={0: 0}), Y_LINE, r"two classes need a weight.*\[1\]"),
        (SVC(class_weight={0: -1}), Y_LINE, "class 0"),
        (SVC(class_weight="even"), Y_LINE, "class_weight"),
        (SVC(keep_history=True), [0, 1, 2, 2], "two classes"),
        (SVR(epsilon=-1), Y_LINE, "epsilon must be at least 0"),
    ],
)
def test_bad_targets_and_weights_name_their_cause(model, y, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(X_LINE, y)


def test_a_class_with_no_weight_is_never_predicted():
    X, y = load_iris(return_X_y=True)  # bagging makes such weights
    for absent in range(3):
        kept = y != absent
        weighted = SVC(gamma=0.5).fit(X, y, sample_weight=kept)
        assert_array_equal(weighted.predict(X), SVC(gamma=0.5).fit(X[kept], y[kept]).predict(X))


def test_one_huge_target_does_not_loosen_the_fit():
    X = np.linspace(0, 6, 100)[:, None]
    t = np.append(1e15, np.sin(X[1:, 0]))
    ours, theirs = (svr(tol=1e-6).fit(X, t).predict(X) for svr in (SVR, library.SVR))
    assert_allclose(ours, theirs, atol=1e-4)


def test_repeated_entries_of_a_sparse_matrix_are_added():
    halves = sparse.csr_matrix(
        (X_MOONS.repeat(2) / 2, np.tile([0, 0, 1, 1], 100), 4 * np.arange(101))
    )
    ours, dense = (SVC(tol=1e-8).fit(X, Y_MOONS).decision_function(X) for X in (halves, X_MOONS))
    assert_allclose(ours, dense, atol=1e-6)
    assert halves.nnz == 400


def test_the_weights_cannot_be_changed_by_accident():
    w = SVC(kernel="linear").fit(X_MOONS, Y_MOONS).coef_[0]
    with pytest.raises(ValueError, match="read-only"):
        w /= 2


def test_50_000_rows_stay_within_the_cache():
    X, y = make_moons(50_000, noise=0.15, random_state=0)
    SVC().fit(X[:1000], y[:1000])  # compiling allocates too
    tracemalloc.start()
    try:
        accuracy = SVC(cache_size=50).fit(X, y).score(X, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert accuracy > 0.98
    assert peak < 130e6  # the whole Gram matrix would take 20,000e6


def test_an_endless_fit_can_be_interrupted_and_leaves_no_half_model():
    model = SVC(kernel="linear", max_iter=-1).fit(X_LINE, Y_LINE)
    interrupt = threading.Timer(0.3, _thread.interrupt_main)
    interrupt.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            model.fit(X_LINE * 1e5, [0, 1, 0, 1])
    finally:
        interrupt.cancel()
    with pytest.raises(NotFittedError):
        model.predict(X_LINE)


def peak_memory_of_fit(model, X, y):
    model.fit(X, y)  # compiling allocates too
    tracemalloc.start()
    try:
        model.fit(X, y)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_read_only_precomputed_kernel_is_not_copied():
    X = np.random.default_rng(0).normal(size=(2000, 5))
    K = X @ X.T
    K.flags.writeable = False
    model = SVC(kernel="precomputed", max_iter=20)
    assert peak_memory_of_fit(model, K, np.arange(2000) % 10) < K.nbytes / 4


def test_a_whole_gram_matrix_of_sparse_rows_takes_little_more_than_its_own_size():
    X = sparse.csr_array(np.random.default_rng(0).random((3000, 20)))
    model = SVC(kernel="linear", C=0.01)
    assert peak_memory_of_fit(model, X, np.arange(3000) % 20) < 1.5 * 8 * 3000**2


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("n", "n_classes"), [(100, 2), (100, 3), (2200, 2)])
def test_a_gradient_that_overflows_ends_the_fit(n, n_classes):
    Z = np.random.default_rng(0).normal(size=(n, 3)) * 10
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = SVC(kernel="precomputed", C=1e307).fit(-Z @ Z.T, np.arange(n) % n_classes)
    assert model.n_iter_.max() < 100_000


def test_coefficients_of_the_wrong_shape_are_refused():
    X, y = load_iris(return_X_y=True)
    model = SVC().fit(X, y)
    model.dual_coef_ = model.dual_coef_[:1]
    with pytest.raises(ValueError, match="dual_coef_ must have the shape"):
        model.predict(X)
