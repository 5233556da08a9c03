"""ID3 and C4.5 against Quinlan's worked examples, and on tables of words and numbers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import binom
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlbook import datasets
from mlbook.tree import C45Classifier, ID3Classifier, export_text
from mlbook.tree.id3_c45 import entropy, gain, pessimistic_errors, split_information

DAYS = datasets.weather()
SKY, PLAY = DAYS.drop(columns="play"), DAYS["play"]
WEATHER_RULES = """\
if outlook = overcast: yes  (4 rows)
if outlook = rain and windy = no: yes  (3 rows)
if outlook = rain and windy = yes: no  (2 rows)
if outlook = sunny and humidity = high: no  (3 rows)
if outlook = sunny and humidity = normal: yes  (2 rows)"""


@parametrize_with_checks([ID3Classifier(), C45Classifier()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_entropy():
    assert_allclose(
        [entropy([5, 2]), entropy([1] * 7), entropy([3, 0])], [0.8631, 2.8074, 0], atol=5e-5
    )


def test_weather_gains_and_ratios():
    tables = [pd.crosstab(SKY[name], PLAY).to_numpy() for name in SKY]
    gains = np.array([gain(table) for table in tables])
    assert_allclose(gains, [0.246750, 0.029223, 0.151836, 0.048127], atol=1e-6)
    ratios = gains / [split_information(table) for table in tables]
    assert_allclose(ratios, [0.156428, 0.018773, 0.151836, 0.048849], atol=1e-6)
    assert_allclose(C45Classifier().fit(SKY, PLAY).nodes_[0].question[2:], [gains[0], ratios[0]])


@pytest.mark.parametrize("model", [ID3Classifier(), C45Classifier()], ids=str)
def test_the_weather_tree(model):
    assert export_text(model.fit(SKY, PLAY)) == WEATHER_RULES
    assert model.fit(SKY.to_numpy().tolist(), PLAY).score(SKY.to_numpy(), PLAY) == 1


def test_an_id_column_fools_id3_and_gain_ratio_but_not_min_cases():
    table = SKY.assign(day=list("abcdefghijklmn"))
    models = ID3Classifier(), C45Classifier(min_cases=1, confidence=None), C45Classifier()
    assert [model.fit(table, PLAY).nodes_[0].question.feature for model in models] == [4, 4, 0]


def test_quinlans_missing_outlook():
    sky = SKY[["outlook"]].copy()
    sky.loc[11, "outlook"] = None  # an overcast day of play
    model = C45Classifier(confidence=None).fit(sky, PLAY)
    root, overcast, rain, sunny = model.nodes_
    assert_allclose(
        [root.question.gain, root.question.gain / root.question.ratio], [0.199, 1.809], atol=1e-3
    )
    assert_allclose(
        [overcast.counts, rain.counts, sunny.counts],
        [[0, 3 + 3 / 13], [2, 3 + 5 / 13], [3, 2 + 5 / 13]],
    )


@pytest.mark.parametrize("outlook", ["fog", None])
def test_a_category_not_seen_in_training(outlook):
    day = pd.DataFrame([[outlook, "mild", "high", "no"]], columns=SKY.columns)
    if outlook:
        assert_allclose(ID3Classifier().fit(SKY, PLAY).predict_proba(day), [[5 / 14, 9 / 14]])
    day["windy"] = "yes"  # now only the four overcast days of the fourteen say yes
    assert_allclose(C45Classifier().fit(SKY, PLAY).predict_proba(day), [[10 / 14, 4 / 14]])


def test_pessimistic_errors():
    assert_allclose(
        [pessimistic_errors([n, 0]) / n for n in (6, 9, 1)], [0.206, 0.143, 0.75], atol=5e-4
    )
    assert binom.cdf(3, 20, pessimistic_errors([17, 3], 0.1) / 20) == pytest.approx(0.1)


def test_a_branch_for_one_odd_row_is_pruned():
    X, y = np.repeat(["n", "y", "u"], [6, 9, 1])[:, None], ["democrat"] * 15 + ["republican"]
    assert [C45Classifier(confidence=c).fit(X, y).get_n_leaves() for c in (None, 0.25)] == [3, 1]


@pytest.mark.parametrize(
    ("x", "cut"), [(1.7e9 + np.arange(8), 1.7e9 + 3.5), (np.arange(8) * 1e-9, 3.5e-9)]
)
def test_numeric_thresholds(x, cut):
    model = C45Classifier().fit(pd.DataFrame({"word": list("abababab"), "x": x}), [0] * 4 + [1] * 4)
    assert model.nodes_[0].question[:2] == (1, pytest.approx(cut, rel=1e-15, abs=0))
    assert model.nodes_[0].question.gain == pytest.approx(1 - np.log2(7) / 8)


@pytest.mark.parametrize("model", [ID3Classifier(), C45Classifier()], ids=str)
def test_xor_and_constant_columns(model):
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]] * 5, [0, 1, 1, 0] * 5
    assert pickle.loads(pickle.dumps(model.fit(X, y))).score(X, y) == 1
    assert model.fit([["a", 1]] * 4, [0, 1, 1, 1]).get_n_leaves() == 1


@pytest.mark.parametrize(
    "convert", [lambda frame: frame, pd.DataFrame.convert_dtypes, pd.DataFrame.to_numpy]
)
def test_penguins_as_they_come(convert):
    birds = datasets.penguins()
    X = convert(birds.drop(columns="species"))
    assert cross_val_score(C45Classifier(), X, birds["species"]).mean() > 0.93
    assert_allclose(C45Classifier().fit(X, birds["species"]).predict_proba(X).sum(axis=1), 1)


def test_numbers_stay_numbers_beside_words_and_pandas_na():
    values, y = [1, 2, 3, 4, 5, 6, 7, pd.NA], [0] * 4 + [1] * 4
    for X in (pd.DataFrame({"a": values}), tuple((v, "word") for v in values)):
        assert C45Classifier().fit(X, y).nodes_[0].question.threshold == 4.5


def test_bad_input_names_its_cause():
    numbers = C45Classifier().fit(pd.DataFrame({"size": [1, 2, 3, 4]}), [0, 0, 1, 1])
    for attempt, cause in [
        (lambda: ID3Classifier().fit(SKY.assign(windy=None), PLAY), "windy.*C45Classifier"),
        (lambda: C45Classifier(confidence=0.9).fit(SKY, PLAY), "at most 0.5"),
        (lambda: numbers.predict(pd.DataFrame({"size": ["big"]})), "'size' held numbers"),
        (lambda: numbers.predict(pd.DataFrame({"size": [np.inf]})), "infinity"),
    ]:
        with pytest.raises(ValueError, match=cause):
            attempt()


def test_id3_warns_of_a_column_of_measurements():
    table = pd.DataFrame({"size": np.linspace(0, 1, 20), "mark": np.arange(20) % 4 / 2})
    with pytest.warns(UserWarning, match=r"\['size'\] hold measurements.*C45Classifier"):
        ID3Classifier().fit(table, np.arange(20) % 2)
