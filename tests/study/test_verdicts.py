"""Leads are called clear only when luck does not explain them."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mlbook import datasets
from mlbook.study import compare
from mlbook.study.leads import p_over_folds, p_over_rows

NOISE = np.random.default_rng(0).normal(size=120)


def test_a_rare_class_and_an_unbeaten_baseline_are_pointed_out():
    table = pd.DataFrame({"x": NOISE, "t": np.where(np.arange(120) < 6, "rare", "usual")})
    notes = str(compare(table, "t", models=["logistic regression"], progress=False))
    assert "The class 'rare' is rare" in notes and "No model does better" in notes


def test_leads_count_the_rows_on_which_two_models_differ():
    table = pd.DataFrame({"x": NOISE, "t": NOISE + NOISE[::-1] / 2 > 0})
    result = compare(table, "t", models=["naive Bayes", "logistic regression"], progress=False)
    assert "No model" not in str(result) and "rare" not in str(result)
    leads = result.leads("naive Bayes")
    for rival, (won, lost, _, _) in leads.iterrows():
        rows = list(
            zip(result.predictions["naive Bayes"], result.predictions[rival], result.t, strict=True)
        )
        assert won == sum(ours == t != theirs for ours, theirs, t in rows)
        assert lost == sum(ours != t == theirs for ours, theirs, t in rows)
    assert list(leads["clear lead"]) == [True, False]


@pytest.mark.parametrize(("won", "lost"), [(7, 1), (5, 0), (6, 0), (9, 2), (3, 3), (0, 0), (1, 8)])
def test_small_counts_against_every_way_the_coins_could_fall(won, lost):
    leads = [abs(sum(tosses)) for tosses in product([-1, 1], repeat=won + lost)]
    advantages = np.array([1.0] * won + [-1.0] * lost + [0.0] * 50)
    assert p_over_rows(advantages) == pytest.approx(np.mean(np.array(leads) >= abs(won - lost)))


def test_five_groups_can_never_give_a_clear_lead():
    assert p_over_rows(np.array([9.0, 10, 10, 11, 10])) == 1 / 16


def test_the_test_over_folds_by_hand():
    advantages = np.array([0.01, 0.02, 0.03, 0.04, 0.05])
    t = 0.03 / np.sqrt((1 / 5 + 1 / 4) * 0.00025)
    assert p_over_folds(advantages) == pytest.approx(2 * stats.t.sf(t, 4))


@pytest.mark.parametrize(("scoring", "power"), [(None, 2), ("neg_mean_absolute_error", 1)])
def test_a_lead_in_regression_is_a_paired_t_test(scoring, power):
    models = ["least squares", "decision tree"]
    result = compare(datasets.penguins(), "bill_depth_mm", models=models, scoring=scoring)
    losses = result.predictions.sub(result.t, axis=0).abs() ** power
    leads = result.leads("least squares")
    expected = stats.ttest_rel(losses["least squares"], losses["decision tree"]).pvalue
    assert leads.loc["decision tree", "p"] == pytest.approx(expected, abs=5e-4)
    assert leads.loc["mean baseline", "clear lead"]
    assert not result.leads("mean baseline")["clear lead"].any()


def test_leads_follow_the_scoring():
    t = NOISE + NOISE[::-1] / 3 > 1
    table = pd.DataFrame({"x": NOISE, "t": t})
    result = compare(table, "t", models=["logistic regression"], scoring="roc_auc")
    leads = result.leads()
    assert leads.columns.name == "folds"
    assert leads.loc["majority baseline"].tolist()[:3] == [5, 0, True]
