import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from sklearn import datasets
from sklearn import ensemble as library
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score, recall_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlbook.ensemble import (
    BaggingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
    bagging,
)
from mlbook.svm import SVC
from mlbook.tree import DecisionTreeClassifier, DecisionTreeRegressor

X, t = datasets.make_classification(600, 8, n_informative=4, flip_y=0.05, random_state=0)
X, X_new, t, t_new = X[:300], X[300:], t[:300], t[300:]
DIABETES = datasets.load_diabetes(return_X_y=True)


def forest(n=10, **parameters):
    return RandomForestClassifier(n, random_state=0, **parameters)


@parametrize_with_checks(
    [RandomForestClassifier(5), RandomForestRegressor(5), BaggingClassifier()],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "equal in distribution, not by seed"
    },
)
def test_scikit_learns_conventions(estimator, check):
    check(estimator)


def test_the_known_answers():
    digits = datasets.load_digits(return_X_y=True)
    train, test, t_train, t_test = train_test_split(*digits, test_size=1 / 3, random_state=8)
    tree = DecisionTreeClassifier().fit(train, t_train)
    assert tree.score(test, t_test) == approx(0.843, abs=0.02)
    models = [RandomForestClassifier(20, random_state=s).fit(train, t_train) for s in range(8)]
    assert np.mean([model.score(test, t_test) for model in models]) == approx(0.968, abs=0.012)

    data = datasets.make_regression(n_features=4, n_informative=2, random_state=0, shuffle=False)
    models = [RandomForestRegressor(max_depth=2, random_state=s).fit(*data) for s in range(10)]
    assert -10.5 < np.mean([model.predict([[0, 0, 0, 0]]) for model in models]) < -1.5


@pytest.mark.parametrize(
    ("ours", "data", "parameters"),
    [
        (RandomForestClassifier, (X, t), {}),
        (RandomForestClassifier, (X, t), {"max_samples": 0.3, "class_weight": {0: 1, 1: 2}}),
        (RandomForestRegressor, DIABETES, {}),
        (RandomForestRegressor, DIABETES, {"max_features": 2, "min_samples_leaf": 5}),
    ],
)
def test_within_seed_noise_of_scikit_learn(ours, data, parameters):
    train, test, t_train, t_test = train_test_split(*data, random_state=0)

    def results(kind):
        for seed in range(6):
            model = kind(50, oob_score=True, random_state=seed, **parameters).fit(train, t_train)
            yield [model.score(test, t_test), model.oob_score_, *model.feature_importances_]

    a, b = (np.array(list(results(kind))) for kind in (ours, getattr(library, ours.__name__)))
    noise = np.sqrt((a.var(axis=0, ddof=1) + b.var(axis=0, ddof=1)) / 6)
    assert (abs(a.mean(axis=0) - b.mean(axis=0)) < 4 * noise + 0.002).all()


def test_each_tree_is_the_tree_of_its_sample():
    model = RandomForestRegressor(3, max_depth=3, random_state=0).fit(*DIABETES)
    alone = [
        DecisionTreeRegressor(max_depth=3).fit(DIABETES[0][rows], DIABETES[1][rows])
        for rows in model.estimators_samples_
    ]
    for ours, theirs in zip(model.estimators_, alone, strict=True):
        assert ours.tree_.cost.sum() == approx(theirs.tree_.cost.sum())
    mean = np.mean([tree.predict(DIABETES[0]) for tree in model.estimators_], axis=0)
    assert_allclose(model.predict(DIABETES[0]), mean)


@given(st.integers(0, 999), st.integers(5, 400), st.integers(2, 9))
def test_every_question_is_the_best_for_its_feature(seed, N, D):
    rng = np.random.default_rng(seed)
    table, target = rng.integers(4, size=(N, D)).astype(float), rng.normal(size=N)
    table[rng.random((N, D)) < 0.1 * (seed % 2)] = np.nan
    model = RandomForestRegressor(1, max_features=1, max_depth=4, random_state=seed)
    (member,), weight = model.fit(table, target).estimators_, model.in_bag_[0]
    tree, paths = member.tree_, member.decision_path(table).toarray()
    assert_allclose(weight @ paths, tree.weighted_n_node_samples)
    for node in np.flatnonzero(tree.feature >= 0):
        stump = DecisionTreeRegressor(max_depth=1)
        best = stump.fit(table[:, [tree.feature[node]]], target, weight * paths[:, node]).tree_
        children = [node + 1, tree.children_right[node]]
        cost = tree.impurity[children] @ tree.weighted_n_node_samples[children]
        assert cost == approx(best.impurity[1:] @ best.weighted_n_node_samples[1:], abs=1e-9)


def test_copies_of_a_feature_share_the_credit():
    model = RandomForestRegressor(30, random_state=0).fit(X[:, [0, 0, 0]], t)
    assert_allclose(model.feature_importances_, 1 / 3, atol=0.06)


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_a_seed_gives_one_forest_for_any_n_jobs(backend):
    many = np.tile(X_new, (4, 1))
    with joblib.parallel_config(backend):
        shared = forest(n_jobs=2).fit(X, t).predict_proba(many)
    assert_array_equal(shared, forest().fit(X, t).predict_proba(many))


def test_a_seed_gives_one_forest_on_a_large_table():
    X, t = datasets.make_classification(60_000, 4, random_state=0)
    alone, shared = (forest(3, n_jobs=n, max_depth=8).fit(X, t) for n in (1, 2))
    assert_array_equal(alone.apply(X), shared.apply(X))


def test_a_dask_cluster_gives_the_same_forest():
    from distributed import Client

    local = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 1}
    with Client(threads_per_worker=2, **local) as client, joblib.parallel_config("dask"):
        model = forest(n_jobs=-1).fit(X, t)
        assert any(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    assert_array_equal(model.predict_proba(X_new), forest().fit(X, t).predict_proba(X_new))


@pytest.mark.parametrize("sizes", [(4, 10), (15, 10), (10, 10), (3, 12, 5, 10)])
def test_warm_start_only_adds_or_removes_trees(sizes):
    model = forest(warm_start=True)
    first = model.set_params(n_estimators=sizes[0]).fit(X, t).estimators_[0]
    for size in sizes[1:]:
        model.set_params(n_estimators=size).fit(X, t)
    assert model.estimators_[0] is first
    assert_array_equal(model.in_bag_, forest().fit(X, t).in_bag_)
    assert_array_equal(model.predict_proba(X_new), forest().fit(X, t).predict_proba(X_new))


def test_the_first_trees_of_a_forest_are_the_smaller_forest():
    assert_array_equal(forest(9).fit(X, t).apply(X_new)[:, :4], forest(4).fit(X, t).apply(X_new))


def test_an_interrupt_or_other_data_leaves_a_warm_forest_whole(monkeypatch):
    model = forest(warm_start=True).fit(X, t).set_params(n_estimators=20)
    before = model.predict_proba(X_new)
    with pytest.raises(ValueError, match="warm_start needs the X and y"):
        model.fit(X_new, t_new)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(bagging, "bootstrap", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, t)
    assert_array_equal(model.predict_proba(X_new), before)
    with pytest.raises(KeyboardInterrupt):
        model.set_params(warm_start=False).fit(X, t)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_a_row_that_was_never_out_of_bag_is_not_scored():
    patients, progress = DIABETES
    with pytest.warns(UserWarning, match="of 442 rows were in every sample"):
        model = RandomForestRegressor(3, oob_score=True, random_state=0).fit(patients, progress)
    expected = np.full(442, np.nan)
    for n in range(442):
        pairs = zip(model.estimators_, model.estimators_samples_, strict=True)
        if unseen := [tree.predict(patients[[n]])[0] for tree, rows in pairs if n not in rows]:
            expected[n] = np.mean(unseen)
    judged = ~np.isnan(expected)
    assert judged.mean() == approx(1 - (1 - 1 / np.e) ** 3, abs=0.06)
    assert_allclose(model.oob_prediction_, expected)
    assert model.oob_score_ == approx(r2_score(progress[judged], expected[judged]))


def test_balanced_draws_each_class_alike_and_finds_more_of_the_rare_one():
    rare, truth = datasets.make_moons((500, 25), noise=0.3, random_state=0)
    fresh, fresh_truth = datasets.make_moons(1000, noise=0.3, random_state=1)
    plain, even = (forest(40, class_weight=w).fit(rare, truth) for w in (None, "balanced"))
    assert np.mean(even.in_bag_ @ truth) == approx(525 / 2, rel=0.05)
    recalls = [recall_score(fresh_truth, model.predict(fresh)) for model in (plain, even)]
    assert recalls[1] > recalls[0] + 0.05


def test_units_and_origin_change_nothing():
    table, target = np.round(X * 100), DIABETES[1][:300]
    weight = np.arange(300) % 3
    plain = RandomForestRegressor(5, max_samples=0.5, random_state=0).fit(table, target, weight)
    moved = RandomForestRegressor(5, max_samples=0.5, random_state=0)
    moved.fit(table + 1.7e9, target * 1e-8, weight / 1024)
    assert_allclose(moved.predict(table + 1.7e9) * 1e8, plain.predict(table))
    assert not plain.in_bag_[:, ::3].any()


def test_proximity_counts_shared_leaves():
    model = forest().fit(X, t)
    leaves = np.array([tree.apply(X[:40]) for tree in model.estimators_])
    assert_allclose(model.proximity(X[:40]), (leaves[:, :, None] == leaves[:, None]).mean(axis=0))
    with pytest.raises(ValueError, match="at most 10,000 rows"):
        model.proximity(np.zeros((10_001, 8)))


def test_names_and_labels_reach_the_trees_and_survive_pickling(capsys):
    frame, labels = pd.DataFrame(X).add_prefix("x"), np.array(["no", "yes"])[t]
    model = forest(verbose=1).fit(frame.mask(frame > 2), labels)
    assert "10/10" in capsys.readouterr().out
    assert set(model.estimators_[0].predict(frame)) == {"no", "yes"}
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(frame), model.predict(frame))


def test_bagging_counts_votes_where_there_are_no_probabilities():
    model = BaggingClassifier(SVC(), 30, oob_score=True, random_state=0).fit(X, t)
    votes = [SVC().fit(X[rows], t[rows]).predict(X_new) for rows in model.estimators_samples_]
    assert_allclose(model.predict_proba(X_new)[:, 1], np.mean(votes, axis=0))
    assert model.oob_score_ == approx(model.score(X_new, t_new), abs=0.06)


def test_bagging_takes_a_pipeline_on_words_whose_samples_miss_a_class():
    words, labels = pd.DataFrame({"w": list("aaaabccccc")}), list("AAAABCCCCC")
    coder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["w"]), sparse_threshold=0
    )
    model = BaggingClassifier(make_pipeline(coder, DecisionTreeClassifier()), 20, random_state=0)
    shares = model.fit(words, labels).predict_proba(words)
    assert 0 < shares[4, 1] == approx(np.mean(model.in_bag_[:, 4] > 0)) and shares[4, 1] < 1
    assert_allclose(shares[-1], [0, 0, 1])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (forest(0), "n_estimators must be at least 1"),
        (forest(max_samples=1.5), "max_samples must be"),
        (forest(max_features="auto"), "'sqrt', 'log2'"),
        (forest(bootstrap=False, oob_score=True), "need bootstrap=True"),
        (forest(class_weight="balanced_subsample"), "must be one of 'balanced'"),
        (forest(n_jobs=1.5), "n_jobs must be a whole number"),
        (forest(oob_score="no"), "True or False"),
        (forest(class_weight={0: -1}), "class_weight"),
        (BaggingClassifier(DecisionTreeRegressor()), "must be a classifier"),
        (BaggingClassifier(SVC(kernel="precomputed")), "precomputed"),
    ],
)
def test_bad_settings_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, t)
