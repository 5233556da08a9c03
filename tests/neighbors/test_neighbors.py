"""Nearest neighbours against brute force, scikit-learn and worked examples, and on bad input."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import neighbors as library
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlbook.neighbors import KDTree, KNeighborsClassifier, KNeighborsRegressor, searching

LINE, HALVES = np.arange(4.0)[:, None], [0, 0, 1, 1]
SIX = [(2, 3), (5, 4), (9, 6), (4, 7), (8, 1), (7, 2)]
both = pytest.mark.parametrize("algorithm", ["kd_tree", "brute"])


@parametrize_with_checks([KNeighborsClassifier(), KNeighborsRegressor(algorithm="brute")])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def nearest(X, queries, k, **parameters):
    return KNeighborsRegressor(k, **parameters).fit(X, np.zeros(len(X))).kneighbors(queries)


def by_sorting(X, queries, k, p=2):
    distances = cdist(queries, X, "minkowski", p=p)
    rows = distances.argsort(axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, rows, axis=1), rows


def test_li_hangs_six_points():
    distances, rows = KDTree(SIX, leaf_size=1).query([[3, 4.5]])
    assert (rows[0, 0], distances[0, 0].round(6)) == (0, 1.802776)


@both
@pytest.mark.parametrize("copies", [1, 20])
def test_far_from_the_origin(algorithm, copies):
    distances, rows = nearest(1.7e9 + LINE, [[1.7e9 + 2.9]] * copies, 1, algorithm=algorithm)
    assert (rows == 3).all()
    assert_allclose(distances, 0.1, atol=1e-6)


@both
@given(
    seed=st.integers(0, 9999),
    n=st.integers(1, 150),
    d=st.integers(1, 4),
    leaf_size=st.integers(1, 20),
    p=st.sampled_from([1, 2, np.inf]),
)
def test_ties_go_to_the_earlier_row(algorithm, seed, n, d, leaf_size, p):
    rng = np.random.default_rng(seed)
    X, k = rng.integers(0, 4, (n, d)), rng.integers(1, n + 1)
    walk = rng.integers(-1, 2, (60, d)).cumsum(axis=0) / 16
    found = nearest(X, walk, k, algorithm=algorithm, leaf_size=leaf_size, p=p)
    assert_array_equal(found, by_sorting(X, walk, k, p))


@both
@pytest.mark.parametrize("p", [0.5, 1, 1.5, 2, 3, 7.5, np.inf])
@pytest.mark.parametrize("d", [2, 37])
def test_any_p_in_any_units(algorithm, p, d):
    rng = np.random.default_rng(0)
    X, queries = np.tile(rng.normal(size=(600, d)), (2, 1)), rng.normal(size=(10, d))
    queries = np.repeat(queries, 2, axis=0)
    distances, rows = by_sorting(X, queries, 5, p)
    for unit in (1, 1e-200, 1e200):
        found = nearest(X * unit, queries * unit, 5, algorithm=algorithm, p=p)
        assert_allclose(found[0] / unit, distances)
        assert_array_equal(found[1], rows)


@pytest.mark.parametrize("far", [1e3, 1e8, 1e25, 1e60])
@pytest.mark.parametrize("k", [4, 30, 250, 699, 700])
def test_screening_loses_no_neighbour(far, k, monkeypatch):
    monkeypatch.setattr(searching, "BLOCK", 100_000)  # several blocks
    rng = np.random.default_rng(0)
    X, queries = rng.normal(size=(1500, 20)), rng.normal(size=(300, 20))
    X[1::7, 0] += far
    queries[::3, 0] += far
    assert_array_equal(nearest(X, queries, k)[1], by_sorting(X, queries, k)[1])


@both
@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("k", [1, 4, 60])
def test_against_scikit_learn(algorithm, weights, k):
    rng = np.random.default_rng(k)
    X, y = rng.normal(size=(200, 3)), rng.normal(size=200)
    labels = rng.choice(["ant", "bee", "cat"], 200)
    for kind, target in ((KNeighborsClassifier, labels), (KNeighborsRegressor, y)):
        ours = kind(k, weights=weights, algorithm=algorithm).fit(X, target)
        theirs = getattr(library, kind.__name__)(k, weights=weights).fit(X, target)
        for queries in (np.vstack([rng.normal(size=(700, 3)), X[:5]]), None):
            assert_allclose(ours.kneighbors(queries), theirs.kneighbors(queries))
            if target is y:
                assert_allclose(ours.predict(queries), theirs.predict(queries))
            else:
                assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))
                assert_array_equal(ours.predict(queries), theirs.predict(queries))


def test_a_row_among_its_copies_is_not_its_own_neighbour():
    assert nearest(np.zeros((4, 1)), None, 2)[1].tolist() == [[1, 2], [0, 2], [0, 1], [0, 1]]


def test_a_tied_vote_goes_to_the_first_class():
    assert KNeighborsClassifier(2).fit([[0], [1]], ["b", "a"]).predict([[0]]) == ["a"]


def test_the_nodes_and_their_cells():
    X = np.random.default_rng(0).random((100, 2)) * [1, 3]
    tree = KDTree(X, leaf_size=5)
    nodes, (lower, upper) = tree.nodes, tree.cells([0, 0], [1, 3])
    assert_array_equal(nodes.points, X[nodes.rows])
    for i, d in enumerate(nodes.feature):
        points = nodes.points[nodes.start[i] : nodes.stop[i]]
        assert_array_equal([nodes.lower[i], nodes.upper[i]], [points.min(0), points.max(0)])
        assert ((lower[i] <= points) & (points <= upper[i])).all()
        if d < 0:
            assert 5 <= len(points) <= 10
        else:
            assert d == np.ptp(points, axis=0).argmax()
            assert nodes.threshold[i] == np.sort(points[:, d])[len(points) // 2]
    assert_allclose((upper - lower)[nodes.feature < 0].prod(axis=1).sum(), 3)


def test_a_trace_starts_in_the_cell_of_the_query_and_skips_most():
    X, x = np.random.default_rng(0).random((1024, 2)), [0.3, 0.6]
    tree = KDTree(X, leaf_size=5)
    trace, (lower, upper) = tree.trace(x, k=6), tree.cells(0, 1)
    assert_array_equal(trace.rows, by_sorting(X, [x], 6)[1][0])
    assert ((lower <= x) & (x <= upper))[trace.leaves[0]].all()
    assert trace.n_distances == 8 * len(set(trace.leaves)) < 100


@both
def test_memory_does_not_grow_with_queries_times_k(algorithm):
    X, queries = np.linspace(0, 1, 200)[:, None], np.linspace(0, 1, 20_000)[:, None]
    model = KNeighborsClassifier(100, algorithm=algorithm).fit(X, X[:, 0] > 0.5)
    model.predict(X)
    tracemalloc.start()
    model.predict(queries)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4e6  # all the shortlists together are 32 MB


@both
def test_the_form_of_the_input_compiles_nothing_more(algorithm):
    X = np.random.default_rng(0).random((20, 3))
    frozen = X.copy()
    frozen.flags.writeable = False
    kernels = [searching.search.__wrapped__, searching._consider]
    nearest(X, X, 2, algorithm=algorithm)
    before = [len(kernel.signatures) for kernel in kernels]
    for form in (frozen, np.asfortranarray(X), X.astype(np.float32), pd.DataFrame(X)):
        assert_array_equal(nearest(form, form, 1, algorithm=algorithm)[1][:, 0], range(20))
    assert [len(kernel.signatures) for kernel in kernels] == before


def test_a_tree_survives_pickling():
    assert pickle.loads(pickle.dumps(KDTree(SIX, 1))).query([[8, 0]], 1, False) == [[4]]


@pytest.mark.parametrize(
    "bad",
    [{"n_neighbors": 0}, {"p": 0}, {"p": np.nan}, {"leaf_size": 0}, {"weights": "near"}],
    ids=str,
)
def test_a_bad_parameter_is_named_and_leaves_no_model(bad):
    model = KNeighborsClassifier(1).fit(LINE, HALVES)
    with pytest.raises(ValueError, match=f"{next(iter(bad))} must"):
        model.set_params(**bad).fit(LINE, HALVES)
    with pytest.raises(NotFittedError):
        model.kneighbors(LINE)


def test_bad_queries():
    with pytest.raises(ValueError, match="n_neighbors is 5"):
        KNeighborsClassifier().fit(LINE, HALVES).predict(LINE)
    with pytest.raises(ValueError, match="3 features"):
        KDTree(SIX).query([[1, 2, 3]])
    with pytest.raises(ValueError, match="NaN"):
        KDTree(SIX).trace([1, np.nan])
    with pytest.raises(ValueError, match="too large"):
        KDTree([[1e308]]).query([[-1e308]] * 2)


@pytest.mark.parametrize("algorithm", ["kd_tree", "brute"])
@pytest.mark.parametrize("p", [1, 2, np.inf])
@pytest.mark.parametrize("k", [120, 500, 700])
def test_long_shortlists_come_out_in_order_with_ties_to_the_earlier_row(algorithm, p, k):
    rng = np.random.default_rng(k)
    X = rng.integers(12, size=(700, 2))
    along_a_line = np.column_stack([np.arange(40) / 8, np.ones(40)])
    queries = np.vstack([rng.integers(12, size=(20, 2)), along_a_line])
    every = np.linalg.norm(queries[:, None] - X, ord=p, axis=2)
    model = KNeighborsRegressor(k, algorithm=algorithm, p=p).fit(X, X[:, 0])
    distances, rows = model.kneighbors(queries)
    assert_array_equal(rows, every.argsort(axis=1, kind="stable")[:, :k])
    assert_allclose(distances, np.sort(every, axis=1)[:, :k])
    labels = rng.integers(2, size=len(X))
    voters = KNeighborsClassifier(k, algorithm=algorithm, p=p).fit(X, labels)
    assert_allclose(voters.predict_proba(queries)[:, 1], labels[rows].mean(axis=1))
