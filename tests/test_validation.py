"""Large tables are checked a piece at a time, and must fare just as small ones do."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from mlbook.naive_bayes import GaussianNB, MultinomialNB
from mlbook.tree import DecisionTreeClassifier

RNG = np.random.default_rng(0)
X = RNG.poisson(3, (20_000, 5))
Y = (X[:, 0] + RNG.poisson(1, len(X)) > X[:, 1]).astype(int)
MODELS = pytest.mark.parametrize("kind", [DecisionTreeClassifier, GaussianNB, MultinomialNB])


@MODELS
@pytest.mark.parametrize(
    "form", [np.asarray, np.float64, np.float32, np.asfortranarray, pd.DataFrame, np.object_]
)
def test_a_large_table_gets_the_answers_of_its_parts(kind, form):
    model = kind().fit(X[:500], Y[:500])
    parts = [model.predict(part) for part in np.array_split(X, 20)]
    assert_array_equal(model.predict(form(X)), np.concatenate(parts))


@MODELS
def test_faults_in_a_large_table_are_found(kind):
    table = pd.DataFrame(X * 1.0, columns=list("abcde"))
    model = kind().fit(table[:500], Y[:500])
    with pytest.raises(ValueError, match="feature names"):
        model.predict(table[list("edcba")])
    table.iloc[-1, -1] = np.inf
    with pytest.raises(ValueError, match="infinity"):
        model.predict(table)


def test_only_a_tree_takes_a_missing_value_late_in_a_large_table():
    gappy = X * 1.0
    gappy[-1] = np.nan
    model = DecisionTreeClassifier().fit(X[:500], Y[:500])
    assert model.apply(gappy)[-1] == model.apply(gappy[-1:])
    with pytest.raises(ValueError, match="GaussianNB does not accept missing"):
        GaussianNB().fit(X[:500], Y[:500]).predict(gappy)


@MODELS
@pytest.mark.parametrize("N", [10, len(X)])
def test_columns_are_held_against_those_of_the_fit(kind, N):
    table = pd.DataFrame(X[:N], columns=list("abcde"))
    named, unnamed = kind().fit(table, Y[:N]), kind().fit(X[:N], Y[:N])
    assert_array_equal(named.predict(table), unnamed.predict(X[:N]))
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        named.predict(X[:N])
    with pytest.warns(UserWarning, match="fitted without feature names"):
        unnamed.predict(table)
    with pytest.raises(ValueError, match="feature names"):
        named.predict(table.rename(columns={"e": "f"}))
    with pytest.raises(TypeError, match="string names"):
        named.predict(table.set_axis(pd.Index([*"abcd", pd.NA], dtype="string"), axis=1))
    with pytest.raises(ValueError, match="expecting 5 features"):
        unnamed.predict(X[:N, :4])
    assert not hasattr(named.fit(X[:N], Y[:N]), "feature_names_in_")


@pytest.mark.parametrize("last", [None, np.nan, 1])
def test_a_label_that_is_not_a_word_among_words_is_refused(last):
    words = np.array(["a", "b", "a", "b"], dtype=object)
    assert GaussianNB().fit(X[:4], words).classes_.tolist() == ["a", "b"]
    with pytest.raises(ValueError, match="5 rows, but y has 4"):
        GaussianNB().fit(X[:5], words)
    with pytest.raises((ValueError, TypeError), match=r"None|NaN|not supported"):
        GaussianNB().fit(X[:5], np.array([*words, last], dtype=object))
