"""The comparison agrees with scikit-learn's own nested cross-validation, and hides nothing."""

import pickle
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from mlbook import datasets
from mlbook.study import compare, contest, line_up
from mlbook.svm import SVC

BASELINE = "majority baseline"


@pytest.fixture(scope="module")
def penguins():
    table = datasets.read_table(datasets.path("penguins"))
    return compare(table, "species", progress=False)


def noise(n_rows, n_columns):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(n_rows, n_columns)))
    return table.assign(t=rng.permutation(n_rows) % 2)


def test_every_model_learns_penguins(penguins):
    table = penguins.table()
    assert list(penguins.scores) == list(penguins.seconds) == list(line_up())
    assert penguins.notes == penguins.data.notes
    assert table["accuracy"].is_monotonic_decreasing
    assert table.loc[BASELINE, "accuracy"] == round(152 / 344, 3)
    assert table.loc[BASELINE, "balanced accuracy"] == 0.333
    assert table["accuracy"].drop(BASELINE).min() > 0.93


def test_against_scikit_learn():
    table = datasets.penguins().iloc[::-1]
    result = compare(table, "island", models=["SVM"], progress=False, random_state=3)

    by_value = [*table.columns.drop("island"), "island"]
    table = table.sort_values(by_value, na_position="first")
    X, t = table.drop(columns="island"), table["island"]
    encoder = make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
            [*X.columns[1:5], "year"],
        ),
        (OneHotEncoder(), ["species", "sex"]),
    )
    inner, outer = (StratifiedKFold(k, shuffle=True, random_state=3) for k in (3, 5))
    model = make_pipeline(encoder, GridSearchCV(SVC(), {"C": [0.1, 1, 10]}, cv=inner))
    theirs = cross_validate(model, X, t, cv=outer, return_estimator=True)
    predictions = cross_val_predict(model, X, t, cv=outer)

    np.testing.assert_allclose(result.scores["SVM"], theirs["test_score"])
    assert result.settings["SVM"].tolist() == [m[-1].best_params_ for m in theirs["estimator"]]
    assert result.predictions["SVM"][table.index].tolist() == predictions.tolist()
    assert result.predictions.index.equals(datasets.penguins().index[::-1])
    scores = theirs["test_score"]
    summary = [scores.mean(), scores.std(ddof=1), balanced_accuracy_score(t, predictions)]
    np.testing.assert_allclose(result.table().loc["SVM"], summary, atol=5e-4)


def test_noise_cannot_be_predicted():
    models = ["nearest neighbours", "SVM", "decision tree"]  # each could learn its rows by heart
    result = compare(noise(400, 20), "t", models=models, progress=False)
    assert result.scores.mean().between(0.42, 0.58).all()


def test_scaling_never_sees_the_held_out_rows():
    seen = []

    class Spy(DummyClassifier):
        def fit(self, X, y):
            seen.append((len(X), X.mean(), X.std()))
            return super().fit(X, y)

    compare(noise(50, 1), "t", models={"spy": Spy()}, progress=False)
    np.testing.assert_allclose(seen, [(40, 0, 1)] * 5, atol=1e-12)


def test_the_smallest_table_runs_and_repeats_exactly():
    first, again = (compare(noise(8, 2), "t", folds=2, progress=False) for _ in range(2))
    assert list(first.scores) == list(line_up())
    assert_frame_equal(first.predictions, again.predictions)
    assert repr(first) == repr(again)


def test_a_class_too_rare_for_the_folds():
    table = datasets.penguins().head(155)
    with pytest.raises(ValueError, match=r"at least 5 rows.*'Gentoo' has 3.*folds=3"):
        compare(table, "species")
    assert len(compare(table, "species", folds=3, models=[], progress=False).scores) == 3


def test_a_slow_model_is_skipped_unless_asked_for(monkeypatch):
    usual = line_up()
    short = {BASELINE: usual[BASELINE], "SVM": replace(usual["SVM"], max_rows=39)}
    monkeypatch.setattr(contest, "line_up", lambda *size: short)
    result = compare(noise(40, 2), "t", progress=False)
    assert list(result.scores) == [BASELINE]
    assert result.notes[-1].startswith("Skipped SVM as too slow for 40 rows")
    assert "SVM" in compare(noise(40, 2), "t", models=["SVM"], progress=False).scores
    with pytest.raises(ValueError, match="Did you mean 'SVM'"):
        compare(noise(40, 2), "t", models=["svm"])


def test_failures_and_warnings_are_noted():
    class Grumbler(DummyClassifier):
        def fit(self, X, y):
            warnings.warn("Not converged.", stacklevel=1)
            return super().fit(X, y)

    models = {"broken": SVC(C=-1), "grumbler": Grumbler()}
    result = compare(noise(40, 2), "t", models=models, progress=False)
    assert list(result.scores) == list(result.predictions) == [BASELINE, "grumbler"]
    assert result.notes[-2].startswith("Left out broken, which failed in fold 1.")
    assert result.notes[-1] == "Warning from grumbler. UserWarning: Not converged."


def test_the_progress_bar(capsys):
    compare(noise(40, 2), "t", models=[], progress=False)
    assert capsys.readouterr() == ("", "")
    compare(noise(40, 2), "t", models=[])
    out, err = capsys.readouterr()
    assert "5/5" in out
    assert err == ""


def test_a_refitted_model_takes_a_raw_table(penguins):
    model = pickle.loads(pickle.dumps(penguins.refit("logistic regression")))
    new = (
        datasets.penguins()
        .iloc[[0, 200, 300], ::-1]
        .assign(sex=[np.nan, "male", None], species="?")
    )
    new.loc[200, ["island", "year"]] = "Atlantis", np.nan
    with pytest.warns(UserWarning, match=r"'Atlantis' \(1 row\)"):
        assert model.predict(new).tolist() == ["Adelie", "Gentoo", "Chinstrap"]
    with pytest.raises(ValueError, match=r"lacks the columns \['year'\]"):
        model.predict(new.drop(columns="year"))


def test_labels_and_coded_categories_survive():
    table = pd.DataFrame({"代码": [1, 2, 3] * 10, "类": ["$a_$", "<b>", "007"] * 10})
    result = compare(table, "类", categories=["代码"], models=["decision tree"], progress=False)
    assert result.predictions["decision tree"].tolist() == table["类"].tolist()
    new = pd.DataFrame({"代码": [3.0, 2.0, 1.0, np.nan]})
    assert result.refit().predict(new)[:3].tolist() == ["007", "<b>", "$a_$"]
