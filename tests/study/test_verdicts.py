import numpy as np
import pandas as pd

from mlbook.study import compare

NOISE = np.random.default_rng(0).normal(size=120)


def test_a_rare_class_and_an_unbeaten_baseline_are_pointed_out():
    table = pd.DataFrame({"x": NOISE, "t": np.where(np.arange(120) < 6, "rare", "usual")})
    notes = str(compare(table, "t", models=["logistic regression"], progress=False))
    assert "The class 'rare' is rare" in notes and "No model is more accurate" in notes


def test_leads_count_the_rows_on_which_two_models_differ():
    table = pd.DataFrame({"x": NOISE, "t": NOISE + NOISE[::-1] / 2 > 0})
    result = compare(table, "t", models=["naive Bayes", "logistic regression"], progress=False)
    assert "No model" not in str(result) and "rare" not in str(result)
    leads = result.leads("naive Bayes")
    for rival, (won, lost, _) in leads.iterrows():
        rows = list(
            zip(result.predictions["naive Bayes"], result.predictions[rival], result.t, strict=True)
        )
        assert won == sum(ours == t != theirs for ours, theirs, t in rows)
        assert lost == sum(ours != t == theirs for ours, theirs, t in rows)
    assert list(leads["clear lead"]) == [True, False]
