"""Regression, scorings, importances and explanations, against independent answers."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import (
    GridSearchCV,
    PredefinedSplit,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlbook import datasets, plots
from mlbook.neighbors import KNeighborsClassifier
from mlbook.plots.figures import course_style, new_figure
from mlbook.study import compare, prepare, regression_line_up
from mlbook.svm import SVC
from mlbook.tree import export_text

rng = np.random.default_rng(0)
HOUSES = pd.DataFrame(
    {
        "面积": rng.uniform(40, 200, 200).round(1),
        "town": rng.choice(["east", "north", "west"], 200),
        "noise": rng.normal(size=200),
    }
)
HOUSES["price"] = 50 + 3 * HOUSES["面积"] + 80 * (HOUSES["town"] == "west") + rng.normal(size=200)


@pytest.fixture(scope="module")
def houses():
    return compare(HOUSES, "price", progress=False)


def test_regression_against_scikit_learn(houses):
    X, t = pd.get_dummies(HOUSES.drop(columns="price")), HOUSES["price"]
    folds = PredefinedSplit(houses.folds)
    y = cross_val_predict(LinearRegression(), X, t, cv=folds)
    rmse = -cross_val_score(
        LinearRegression(), X, t, cv=folds, scoring="neg_root_mean_squared_error"
    )
    expected = [rmse.mean(), rmse.std(ddof=1), np.abs(y - t).mean(), metrics.r2_score(t, y)]
    table = houses.table()
    np.testing.assert_allclose(houses.predictions["least squares"], y)
    np.testing.assert_allclose(table.loc["least squares"], expected, rtol=1e-3)
    assert list(table) == ["RMSE", "spread", "MAE", "R²"]
    assert list(houses.scores) == list(regression_line_up()) and houses.notes == houses.data.notes
    assert table["RMSE"].is_monotonic_increasing and table.index[-1] == houses.baseline
    assert table["R²"].drop(houses.baseline).min() > 0.9


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_targets_unit_does_not_change_the_ranking(houses, unit):
    scaled = compare(HOUSES.assign(price=HOUSES["price"] * unit), "price", progress=False).table()
    assert scaled.index.equals(houses.table().index)
    np.testing.assert_allclose(scaled["RMSE"], unit * houses.table()["RMSE"], rtol=0.02)


@pytest.mark.parametrize(
    ("scoring", "theirs"),
    [
        ("balanced_accuracy", "balanced_accuracy"),
        ("roc_auc", "roc_auc"),
        ("f1", metrics.make_scorer(metrics.f1_score, pos_label="ill")),
        ("neg_log_loss", "neg_log_loss"),
    ],
)
def test_scoring_tunes_and_ranks(scoring, theirs):
    X = np.random.default_rng(1).normal(size=(200, 3))
    X = X[X[:, 0].argsort()]
    t = np.where(X[:, 1] + np.random.default_rng(2).normal(size=200) > 1.5, "ill", "well")
    result = compare(
        pd.DataFrame(X).assign(t=t), "t", models=["nearest neighbours"], scoring=scoring
    )
    inner, outer = (StratifiedKFold(k, shuffle=True, random_state=0) for k in (3, 5))
    grid = {"n_neighbors": [15, 5, 1]}
    search = GridSearchCV(KNeighborsClassifier(), grid, cv=inner, scoring=theirs)
    scores = cross_val_score(
        make_pipeline(StandardScaler(), search), X, t, cv=outer, scoring=theirs
    )
    np.testing.assert_allclose(result.scores["nearest neighbours"], scores)
    assert result.best == result.scores.mean().idxmax()
    assert result.table().iloc[:, 0]["nearest neighbours"] == round(abs(scores.mean()), 3)


@pytest.mark.parametrize(
    ("target", "arguments", "message"),
    [
        ("price", {"scoring": "rmse"}, "Did you mean 'neg_root_mean_squared_error'"),
        ("price", {"scoring": "accuracy"}, "is for classes"),
        ("town", {"scoring": "r2"}, "is for numbers"),
        ("town", {"scoring": "f1"}, "Pass scoring='f1_macro'"),
        ("price", {"models": {"mine": SVC()}}, "'mine' cannot predict a number"),
        ("town", {"models": {"mine": SVC}}, "with brackets"),
        ("town", {"folds": 1}, "folds must be a whole number, at least 2"),
    ],
)
def test_mistakes_show_as_their_message(target, arguments, message):
    with pytest.raises(ValueError, match=message) as caught:
        compare(HOUSES, target, **arguments)
    assert caught.value._render_traceback_() == [f"InputError: {caught.value}"]


def test_importances_are_what_algebra_predicts(houses):
    # Shuffling a term of a nearly exact sum gives an RMSE of √2 times the term's deviation.
    importances = houses.importances("least squares", n_repeats=20)["importance"]
    assert list(importances.index) == ["面积", "town", "noise"]
    terms = [3 * HOUSES["面积"], 80 * (HOUSES["town"] == "west")]
    np.testing.assert_allclose(importances[:2], [2**0.5 * term.std() for term in terms], rtol=0.06)
    assert abs(importances["noise"]) < 0.05


def test_importances_are_measured_on_held_out_rows():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2))).assign(t=[0, 1] * 150)
    result = compare(table, "t", models={"by heart": KNeighborsClassifier(1)}, progress=False)
    assert result.importances("by heart")["importance"].abs().max() < 0.08


def test_a_linear_model_in_the_tables_units(houses):
    weights = houses.refit("least squares").explain()["weight"]
    assert weights["面积"] == pytest.approx(3, abs=0.01)
    assert weights["town = west"] - weights["town = east"] == pytest.approx(80, abs=0.5)
    assert weights["(intercept)"] + weights["town = east"] == pytest.approx(50, abs=1)


@pytest.mark.parametrize("target", ["sex", "species"])
def test_logistic_weights_give_the_models_own_scores(target):
    birds = datasets.penguins().dropna()
    final = compare(birds, target, models=["logistic regression"], progress=False).refit()
    weights = final.explain()
    X = pd.get_dummies(birds.drop(columns=target), prefix_sep=" = ", dtype=float)
    scores = X.assign(**{"(intercept)": 1.0}) @ weights
    np.testing.assert_allclose(scores.squeeze(), final.decision_function(birds), atol=1e-8)
    assert weights.columns[-1] == f"weight for {max(birds[target])}"
    assert list(final[:-1].get_feature_names_out()) == list(weights.index[1:])


def meets(column, condition):
    if condition[:1] in "≤>" and condition:
        return column.to_frame("x").eval(
            "x " + condition.replace("≤", "<=").replace("and", "and x")
        )
    if condition.startswith("not "):
        return ~column.isin(condition.removeprefix("not ").split(", not "))
    return (column == condition) | (condition == "")


def test_a_trees_leaves_can_be_followed_by_hand(houses):
    final = houses.refit("decision tree")
    leaves, by_hand = final.explain(), pd.Series(np.nan, HOUSES.index)
    for _, leaf in leaves.iterrows():
        inside = np.all([meets(HOUSES[name], leaf[name]) for name in leaves.columns[:-2]], axis=0)
        assert inside.sum() == leaf["(rows)"]
        by_hand[inside] = leaf["(prediction)"]
    np.testing.assert_allclose(by_hand, final.predict(HOUSES))
    first_threshold = export_text(final[-1]).split()[1:4]
    assert first_threshold[0] == "面积" and 80 < float(first_threshold[2]) < 160
    with pytest.raises(ValueError, match=r"not a tree or a linear model.*importances"):
        houses.refit("SVM").explain()


def test_names_stay_text_in_html():
    table = HOUSES.rename(columns={"noise": "<b>$a_$</b>"})
    result = compare(table, "town", models={"<i>": SVC()}, progress=False)
    for html in (result._repr_html_(), prepare(table, "town")._repr_html_()):
        assert "&lt;b&gt;$a_$" in html and "<b>" not in html and "<i>" not in html
        assert html.startswith('<div class="mathjax_ignore')
    assert "<table" in result._repr_html_()


def drawn(draw, *arguments):
    with course_style():
        fig, ax = new_figure(1, (4.5, 4))
        draw(ax, *arguments)
        fig.canvas.draw()
    return ax


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("name", ["{}", "质量等级第{}", "a very long name of class {} " * 4])
def test_class_names_never_overprint(name):
    t = [name.replace("{}", letter) for letter in "甲乙丙丁"]
    ax = drawn(plots.confusion, t, t)
    boxes = [label.get_window_extent() for label in ax.get_xticklabels()]
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes))
    assert ax.get_position().width > 0.4


def test_bands_keep_their_order_in_a_confusion_matrix():
    bands = pd.cut(pd.Series([1, 7, 50, 50]), [0, 5, 10, 100])
    ax = drawn(plots.confusion, bands, bands.iloc[[0, 2, 2, 2]])
    assert [label.get_text() for label in ax.get_yticklabels()] == [
        "(0, 5]",
        "(5, 10]",
        "(10, 100]",
    ]
    assert ax.images[0].get_array().tolist() == [[1, 0, 0], [0, 0, 1], [0, 0, 2]]


def test_plots_show_errors_as_positive(houses):
    ax = drawn(plots.fold_scores, houses.scores.drop(columns=houses.baseline))
    assert ax.get_xlabel() == "held-out RMSE (lower is better)"
    assert (np.diff(ax.lines[1].get_xdata()) >= 0).all() and min(ax.lines[1].get_xdata()) > 0
