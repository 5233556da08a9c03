"""Tables and calls that are slightly off: the right result, or a message with the remedy."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import f1_score

from mlbook import plots, study
from mlbook.svm import SVC

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"x": RNG.normal(size=60), "y": RNG.normal(size=60), "t": np.arange(60) % 2})


def compare(table=TABLE, **arguments):
    return study.compare(table, "t", **{"models": ["decision tree"], "progress": False} | arguments)


@pytest.mark.parametrize("flaw", [np.nan, 7])
def test_a_row_number_with_one_flaw_is_still_left_out(flaw):
    table = TABLE.assign(k=[*range(59), flaw])
    assert study.prepare(table, "t").kinds["k"] == "identifier"


def test_copies_are_found_behind_a_row_number_with_a_jump():
    doubled = pd.concat([TABLE, TABLE]).assign(Nr=[*range(1, 61), *range(101, 161)])
    assert study.prepare(doubled.reset_index(drop=True), "t").groups.nunique() == 60


def test_sales_of_one_product_are_not_copies():
    product = np.arange(400) % 25
    sales = {
        "product": [f"p{k}" for k in product],
        "price": product * 1.5,
        "t": RNG.normal(size=400),
    }
    assert study.prepare(pd.DataFrame(sales), "t").groups is None


def test_true_is_the_positive_class_even_as_text():
    table = TABLE.assign(t=np.where(np.arange(60) < 40, "True", "False"))
    assert "For f1, the positive class is 'True'." in compare(table, scoring="f1").notes


@pytest.mark.parametrize(
    ("table", "arguments", "remedy"),
    [
        (TABLE, {"models": SVC()}, "dictionary of named models"),
        (TABLE, {"models": ["least squares"]}, r"numbers=\['t'\]"),
        (TABLE, {"scoring": f1_score}, r"make_scorer\(f1_score\)"),
        (TABLE.assign(t=[*np.arange(59) % 4, 9]), {}, r"Too rare.*numbers=\['t'\]"),
        (TABLE.assign(g=np.arange(60) % 4), {"groups": "g"}, "groups=False"),
    ],
)
def test_the_remedy_is_named(table, arguments, remedy):
    with pytest.raises(ValueError, match=remedy):
        compare(table, **arguments)


def test_a_missing_number_cannot_be_scored():
    final = compare(TABLE.assign(t=RNG.normal(size=60)), ignore=None).refit()
    with pytest.raises(ValueError, match="1 row of the table cannot be scored"):
        final.score(TABLE, [np.nan, *range(59)])


def test_plots_say_what_to_pass():
    result, ax = compare(), Figure().subplots()
    for draw, arguments in [
        (plots.fold_scores, [result]),
        (plots.fold_scores, [result.table()]),
        (plots.importances, [result]),
        (plots.confusion, [result.t, result.predictions]),
        (plots.predicted_against_true, [result.t, [0, 1]]),
    ]:
        with pytest.raises(ValueError, match=r"result\.(scores|importances|predictions)"):
            draw(ax, *arguments)


def test_a_row_with_no_true_class_is_not_counted():
    ax = Figure().subplots()
    plots.confusion(ax, ["a", "b", None], ["a", "b", "a"])
    assert [text.get_text() for text in ax.texts if text.get_text()] == ["1", "1"]
