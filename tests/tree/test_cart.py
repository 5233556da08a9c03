"""CART against brute force, scikit-learn and worked examples, and on awkward and bad input."""

import _thread
import pickle
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
from sklearn import tree as library
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_digits, load_iris
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlbook import tree
from mlbook.tree import DecisionTreeClassifier, DecisionTreeRegressor, ModelTreeRegressor, cart

PETALS, SPECIES = load_iris().data[:, 2:], load_iris().target
LINE, HALVES = np.arange(1.0, 5)[:, None], [0, 0, 1, 1]


@parametrize_with_checks([DecisionTreeClassifier(), DecisionTreeRegressor(), ModelTreeRegressor()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def cost(y, w, criterion):
    if criterion == "squared_error":
        return w @ (y - np.average(y, weights=w)) ** 2
    p = np.bincount(y, w) / w.sum()
    return w.sum() * (1 - p @ p if criterion == "gini" else entropy(p, base=2))


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@given(seed=st.integers(0, 9999), n=st.integers(2, 25), leaf=st.integers(1, 3), gaps=st.booleans())
def test_the_best_split_by_brute_force(criterion, seed, n, leaf, gaps):
    rng = np.random.default_rng(seed)
    X, y, w = rng.integers(0, 5, (n, 3)) / 4, rng.integers(0, 3, n), rng.integers(1, 3, n) / 10
    X[rng.random(X.shape) < 0.2 * gaps] = np.nan
    options = []  # in the order of the tie rule
    for d, x in enumerate(X.T):
        values = np.unique(x[~np.isnan(x)])
        for missing_left in (False, True):
            for cut in [*(values[:-1] + values[1:]) / 2, np.inf]:
                left = np.where(np.isnan(x), missing_left, x <= cut)
                if leaf <= left.sum() <= n - leaf:
                    total = sum(cost(y[side], w[side], criterion) for side in (left, ~left))
                    options.append((round(total, 9), len(options), d, cut, left))
    kind = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    model = kind(criterion=criterion, max_depth=1, min_samples_leaf=leaf).fit(X, y, w)
    assert_allclose(model.tree_.impurity[0], cost(y, w, criterion) / w.sum(), atol=1e-12)
    if not options or len(set(y)) == 1:
        assert model.get_n_leaves() == 1
    else:
        *_, d, cut, left = min(options)
        assert (model.tree_.feature[0], model.tree_.threshold[0]) == (d, cut)
        assert_array_equal(model.apply(X) == 1, left)


def tie_free(name, outputs=1, gaps=False):
    """Uneven weights break ties. Few digits spare scikit-learn from rounding X and the sums."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 5)).astype(np.float32).astype(float)
    y = np.sin(2 * X[:, :outputs]) + X[:, 3:4] * X[:, 4:] + rng.normal(size=(900, outputs))
    X[rng.random(X.shape) < 0.1 * gaps] = np.nan
    y = np.digitize(y, [-0.5, 0.7]) if "Classifier" in name else y
    return X[:600], y[:600].squeeze(), rng.integers(2**15, 2**17, 600) / 2**16, X[600:]


SETTINGS = [
    {},
    {"max_depth": 3},
    {"min_samples_split": 0.2},
    {"min_samples_leaf": 0.07},
    {"min_weight_fraction_leaf": 0.08},
    {"max_leaf_nodes": 9},
    {"min_impurity_decrease": 0.008},
    {"ccp_alpha": 0.009},
]
KINDS = [
    ("DecisionTreeRegressor", {}),
    ("DecisionTreeClassifier", {}),
    ("DecisionTreeClassifier", {"criterion": "entropy", "class_weight": "balanced"}),
]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize(("name", "own"), KINDS, ids=str)
@pytest.mark.parametrize(("outputs", "gaps"), [(1, False), (2, False), (1, True)])
def test_agrees_with_scikit_learn(name, own, settings, outputs, gaps):
    X, y, w, new = tie_free(name, outputs, gaps)
    settings = {
        "min_samples_leaf": 15,
        "random_state": 0,
        **own,
        **settings,
    }  # smaller leaves would tie
    ours, theirs = (getattr(module, name)(**settings).fit(X, y, w) for module in (tree, library))
    method = "predict_proba" if "Classifier" in name else "predict"
    assert_allclose(getattr(ours, method)(new), getattr(theirs, method)(new), atol=1e-12)
    assert_allclose(ours.predict(new), theirs.predict(new), atol=1e-12)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())
    if "max_leaf_nodes" not in settings:  # there, scikit-learn numbers nodes as it makes them
        assert_array_equal(ours.apply(new), theirs.apply(new))
        assert_array_equal(ours.decision_path(new).toarray(), theirs.decision_path(new).toarray())
        for array in ("children_right", "threshold", "impurity", "n_node_samples", "value"):
            assert_allclose(getattr(ours.tree_, array), getattr(theirs.tree_, array), atol=1e-9)


@pytest.mark.parametrize(("name", "own"), KINDS, ids=str)
def test_the_pruning_path_agrees_with_scikit_learn(name, own):
    X, y, w, _ = tie_free(name)
    ours, theirs = (
        getattr(m, name)(min_samples_leaf=10, random_state=0, **own).cost_complexity_pruning_path(
            X, y, w
        )
        for m in (tree, library)
    )
    real = ~np.isclose(theirs.ccp_alphas, 0, atol=1e-15)  # rounding makes it split a pure node
    assert_allclose(ours.ccp_alphas, [0, *theirs.ccp_alphas[real]], atol=1e-12)
    assert_allclose(ours.impurities, [theirs.impurities[0], *theirs.impurities[real]], atol=1e-12)


@given(seed=st.integers(0, 999), alpha=st.floats(1e-4, 0.2))
def test_pruning_finds_the_cheapest_of_all_subtrees(seed, alpha):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(40, 2)), rng.integers(0, 2, 40)
    full, pruned = (DecisionTreeClassifier(ccp_alpha=a).fit(X, y).tree_ for a in (0, alpha))

    def cheapest(t):
        below = [full.children_left[t], full.children_right[t]]
        return min(full.cost[t] + alpha, sum(map(cheapest, below)) if below[0] >= 0 else np.inf)

    assert_allclose((pruned.cost + alpha)[pruned.children_left < 0].sum(), cheapest(0))


def questions(model):
    asks = model.tree_.feature >= 0
    return list(zip(model.tree_.feature[asks], model.tree_.threshold[asks].round(9), strict=True))


def test_iris():
    two, three = (DecisionTreeClassifier(max_depth=d).fit(PETALS, SPECIES) for d in (2, 3))
    assert questions(two) == [(0, 2.45), (1, 1.75)]
    assert two.tree_.impurity[0] == pytest.approx(2 / 3)
    assert_allclose(two.predict_proba([[5, 1.5]]) * 54, [[0, 49, 5]])
    assert questions(three)[2:] == [(0, 4.95), (0, 4.85)]

    def without(rows):
        kept = np.delete(PETALS, rows, axis=0), np.delete(SPECIES, rows)
        return questions(DecisionTreeClassifier(max_depth=2).fit(*kept))

    assert without([50 + PETALS[50:100, 1].argmax()]) == questions(two)
    assert without([52, 72]) == [(0, 2.45), (0, 4.75)]


def test_noisy_quadratic():
    r = np.random.RandomState(42)
    X = r.rand(200, 1)
    model = DecisionTreeRegressor(max_depth=2).fit(X, 4 * (X - 0.5) ** 2 + r.randn(200, 1) / 10)
    (leaf,) = model.apply([[0.5]])
    assert model.tree_.n_node_samples[leaf] == 110
    assert_allclose(
        [*model.predict([[0.5]]), model.tree_.impurity[leaf]], [0.110640, 0.015126], atol=1e-6
    )


def test_rotation_makes_a_staircase():
    X, new = (
        np.random.RandomState(6).rand(100, 2) - 0.5,
        np.random.RandomState(0).rand(20_000, 2) - 0.5,
    )
    for turn, leaves, accuracy in [
        (np.eye(2), 2, 0.99),
        (np.array([[1, -1], [1, 1]]) / 2**0.5, 6, 0.94),
    ]:
        model = DecisionTreeClassifier().fit(X @ turn, X[:, 0] > 0)
        assert model.get_n_leaves() == leaves
        assert model.score(new @ turn, new[:, 0] > 0) == pytest.approx(accuracy, abs=0.015)


def test_real_tables_score_as_in_scikit_learn():
    X, new, y, truth = train_test_split(
        *load_digits(return_X_y=True), test_size=1 / 3, random_state=8
    )
    assert DecisionTreeClassifier().fit(X, y).score(new, truth) == pytest.approx(0.843, abs=0.025)
    iris = cross_val_score(DecisionTreeClassifier(), *load_iris(return_X_y=True), cv=10)
    diabetes = cross_val_score(DecisionTreeRegressor(), *load_diabetes(return_X_y=True), cv=10)
    assert iris.mean() == pytest.approx(0.96, abs=0.014) and diabetes.mean() == pytest.approx(
        -0.2, abs=0.08
    )


def test_max_features_draws_fairly_and_repeats_with_a_seed():
    X, y = load_iris(return_X_y=True)
    X = np.column_stack([X, np.ones(150)])  # a constant, which must not end the search
    roots = [
        DecisionTreeClassifier(max_features=1, random_state=s).fit(X, y).tree_.feature[0]
        for s in range(400)
    ]
    assert_allclose(np.bincount(roots) / 400, 0.25, atol=0.07)
    one, two = (DecisionTreeClassifier(max_features="sqrt", random_state=3).fit(X, y) for _ in "12")
    assert questions(one) == questions(two) and one.score(X, y) == 1 and one.max_features_ == 2


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_awkward_features(kind):
    assert kind().fit(1.7e9 + 10 * (LINE - 1), HALVES).tree_.threshold[0] == 1700000015
    assert kind().fit(LINE * 1e-9, HALVES).tree_.threshold[0] == pytest.approx(2.5e-9, abs=1e-24)
    assert kind().fit(LINE, HALVES).predict([[2.5]]) == 0
    for low in (1.0, np.nextafter(1, 2), 5e-324, 1.7e308):
        pair = [[low], [np.nextafter(low, np.inf)]]
        assert list(kind().fit(pair, [0, 1]).predict(pair)) == [0, 1]
    assert questions(kind(max_depth=1).fit(np.c_[LINE, -LINE], [0, 1, 1, 0])) == [(0, 1.5)]
    assert kind().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]).get_n_leaves() == 4
    assert kind().fit(np.ones((4, 2)), HALVES).get_n_leaves() == 1
    assert kind().fit(np.full((4, 1), np.nan), HALVES).get_n_leaves() == 1


def test_a_tree_thousands_deep():
    X, y = np.arange(5000)[:, None], np.arange(5000) % 2
    model = pickle.loads(pickle.dumps(DecisionTreeClassifier(ccp_alpha=1e-9).fit(X, y)))
    assert model.score(X, y) == 1 and model.get_depth() == 4999
    assert "deeper questions not shown" in tree.export_text(model)


@pytest.mark.parametrize(("unit", "level"), [(1e-8, 0), (1e30, 0), (1, 1.7e9)])
def test_the_units_and_origin_of_the_target_do_not_matter(unit, level):
    assert questions(DecisionTreeRegressor().fit(LINE, unit * np.array(HALVES) + level)) == [
        (0, 2.5)
    ]
    X, y, *_ = tie_free("Regressor")
    y = (64 * y).round()
    plain, moved = (
        DecisionTreeRegressor(min_samples_leaf=3).fit(X, t) for t in (y, y * unit + level)
    )
    assert questions(plain) == questions(moved)


@pytest.mark.parametrize(
    ("parameters", "arguments", "cause"),
    [
        ({"criterion": "mse"}, {}, "criterion must be one of"),
        ({"max_depth": 0}, {}, "max_depth"),
        ({"max_leaf_nodes": 1}, {}, "max_leaf_nodes"),
        ({"min_samples_split": 1}, {}, "min_samples_split"),
        ({"min_samples_leaf": 2.5}, {}, "min_samples_leaf"),
        ({"min_weight_fraction_leaf": 0.6}, {}, "over 0.5"),
        ({"max_features": "auto"}, {}, "'sqrt', 'log2'"),
        ({"ccp_alpha": -1}, {}, "ccp_alpha"),
        ({}, {"X": LINE * np.inf}, "infinity"),
        ({}, {"X": [["a"]] * 4}, "string"),
        ({}, {"y": [0, 1, np.nan, 1]}, "y contains NaN"),
        ({}, {"y": [0, 1]}, "X has 4 rows"),
    ],
)
@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_bad_input_names_its_cause(kind, parameters, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        kind(**parameters).fit(**{"X": LINE, "y": HALVES, **arguments})


@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1e-9, 0), (1, 1.7e9)])
def test_a_model_tree_finds_the_kink_and_extrapolates(unit, origin):
    rng = np.random.default_rng(0)
    X, new = (
        rng.integers(-40, 40, (150, 2)) + 0.5,
        rng.uniform(20, 90, (50, 2)) * rng.choice([-1, 1], (50, 2)),
    )
    y, truth = (np.where(x[:, 1] > 0, 3 * x[:, 1] + x[:, 0], 5 - x[:, 1]) for x in (X, new))
    model = ModelTreeRegressor().fit(X * unit + origin, y)
    assert model.get_n_leaves() == 2 and model.tree_.feature[0] == 1
    assert_allclose(model.predict(new * unit + origin), truth, atol=1e-4)
    assert_allclose(model.coef_[1:] * unit, [[0, -1], [1, 3]], atol=1e-6)


def test_a_model_trees_split_by_brute_force():
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(60, 2)), rng.normal(size=60)
    sides = [x <= cut for x in X.T for cut in np.sort(x)[7:-8]]
    design = np.column_stack([np.ones(60), X])
    least = min(
        sum(np.linalg.lstsq(design[s], y[s])[1][0] for s in (left, ~left)) for left in sides
    )
    model = ModelTreeRegressor(max_depth=1, min_samples_leaf=8).fit(X, y)
    assert_allclose(np.sum((model.predict(X) - y) ** 2), least)


def test_a_model_tree_finds_one_cut_among_thousands_and_under_a_steep_trend():
    X = np.arange(3001.0)[:, None]
    assert questions(ModelTreeRegressor().fit(X, X[:, 0] > 1203)) == [(0, 1203.5)]
    x = np.linspace(-1, 1, 400)
    rounded = np.resize([0.3, 0.1 + 0.2], 400)  # a constant, but for rounding
    model = ModelTreeRegressor().fit(np.c_[x, rounded], abs(x) + 1e4 * x)
    assert questions(model) == [(0, 0)]
    assert_allclose(model.predict([[0.5, 0.31]]), 5000.5, atol=1e-3)


@pytest.mark.parametrize("unit", [1, 0.1, 7e-9])
def test_of_nodes_that_tie_the_first_is_split(unit):
    model = DecisionTreeRegressor(max_leaf_nodes=3).fit(LINE, unit * np.array([0, 1, 10, 11]))
    assert questions(model) == [(0, 2.5), (0, 1.5)]


def test_one_heavy_row_does_not_hide_the_best_split():
    X, weights = np.arange(6.0)[:, None], [1e13, 1, 1, 1, 1, 1]
    assert questions(DecisionTreeClassifier(max_depth=1).fit(X, [0, 0, 0, 0, 1, 1], weights)) == [
        (0, 3.5)
    ]


def test_outputs_of_different_types():
    y = pd.DataFrame({"a": [True, True, False, False], "b": [1, 2, 1, 2]})
    assert_array_equal(DecisionTreeClassifier().fit(LINE, y).predict(LINE), y.astype(int))


@pytest.mark.parametrize(
    ("column", "cause"),
    [(pd.date_range("2020", periods=4), "hold dates"), (list("abcd"), "hold strings")],
)
def test_a_column_that_is_not_numbers_is_named(column, cause):
    with pytest.raises(ValueError, match=f"'odd'. {cause}"):
        DecisionTreeClassifier().fit(pd.DataFrame({"x": LINE[:, 0], "odd": column}), HALVES)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(),
        DecisionTreeClassifier(criterion="entropy", min_samples_leaf=3),
        DecisionTreeRegressor(max_depth=12),
    ],
    ids=repr,
)
@pytest.mark.parametrize(("N", "D"), [(5000, 5), (600, 100)])
def test_a_limit_on_leaves_that_is_never_reached_changes_nothing(model, N, D):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, D))
    X[:, 1], X[:, 2] = X[:, 1] > 0, X[:, 2].round()  # these become constant on the way down
    y = np.column_stack([X.sum(axis=1) + rng.normal(size=N) > 0, X[:, 1]]).astype(int)
    X[rng.random(N) < 0.1, 3] = np.nan
    weight = rng.choice([0, 1, 2.5], N, p=[0.1, 0.5, 0.4])
    copied = clone(model).fit(X, y, weight).tree_
    plain = clone(model).set_params(max_leaf_nodes=N).fit(X, y, weight).tree_
    for name in ("children_right", "feature", "threshold", "missing_go_to_left", "value"):
        assert_array_equal(getattr(copied, name), getattr(plain, name))


@given(seed=st.integers(0, 999), factor=st.sampled_from([0.3, 7, 1e5]))
def test_scaling_every_weight_changes_no_entropy_tree(seed, factor):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(6, size=(200, 3)), rng.integers(3, size=200)
    model = DecisionTreeClassifier(criterion="entropy")
    counted, weighed = model.fit(X, y).tree_, model.fit(X, y, np.full(200, factor)).tree_
    assert_array_equal(counted.feature, weighed.feature)
    assert_array_equal(counted.threshold, weighed.threshold)


def test_edits_to_a_tree_that_has_predicted_take_effect():
    model = DecisionTreeClassifier(max_depth=2).fit(PETALS, SPECIES)
    assert model.predict([[5, 2]]) == 2
    model.tree_.feature[2] = 0
    assert model.predict([[5, 1]]) == 2
    model.tree_.children_left[2] = -1
    assert model.apply([[5, 2]]) == 2 and (model.get_n_leaves(), model.get_depth()) == (2, 1)
    model.tree_.children_right[0] = 0
    with pytest.raises(ValueError, match="before its children"):
        model.predict([[5, 2]])


def test_one_large_tree_can_be_interrupted():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200_000, 20)), rng.normal(size=200_000)
    model = DecisionTreeRegressor().fit(X[:9], y[:9])
    started = []

    def interrupt(*arguments):
        if not started:
            started.append(threading.Timer(0.01, _thread.interrupt_main))
            started[0].start()
        started.append(split_nodes(*arguments))
        return started[-1]

    split_nodes = cart.split_nodes
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(cart, "split_nodes", interrupt)
        model.fit(X, y)
    assert len(started) < 10 and not hasattr(model, "tree_")  # the whole tree has over 50 levels


def test_a_wide_table_gets_the_best_question_of_each_drawn_feature():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 40)), rng.normal(size=60)
    X[rng.random(X.shape) < 0.1] = np.nan
    model = DecisionTreeRegressor(max_features=2, min_samples_leaf=3, random_state=0).fit(X, y)
    paths = model.decision_path(X).toarray().astype(bool)
    for node in np.flatnonzero(model.tree_.feature >= 0):
        rows, d = paths[:, node], model.tree_.feature[node]
        stump = DecisionTreeRegressor(max_depth=1, min_samples_leaf=3).fit(X[rows][:, [d]], y[rows])
        assert stump.tree_.threshold[0] == model.tree_.threshold[node]
