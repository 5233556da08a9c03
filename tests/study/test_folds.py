"""The order of the rows, row numbers, copies and groups cannot flatter a comparison."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.dummy import DummyClassifier

from mlbook import datasets
from mlbook.study import Candidate, compare, prepare

LEARN_BY_HEART = ["nearest neighbours", "decision tree"]


def run(table, target="t", models=LEARN_BY_HEART, **arguments):
    return compare(table, target, models=models, progress=False, **arguments)


@pytest.mark.parametrize("groups", [None, "nest"])
@pytest.mark.parametrize("target", ["sex", "body_mass_g"])
def test_neither_order_nor_a_row_number_changes_the_result(target, groups):
    birds = datasets.penguins().assign(nest=np.arange(344) // 2 * 7)
    shuffled = birds.sample(frac=1, random_state=0).assign(n=np.arange(344))
    first, second = (run(table, target, groups=groups) for table in (birds, shuffled))
    assert_frame_equal(first.scores, second.scores)
    assert_frame_equal(first.predictions, second.predictions.sort_index())
    assert_frame_equal(first.importances(n_repeats=1), second.importances(n_repeats=1))


def test_sorting_by_a_measurement_does_not_make_it_an_identifier():
    hours = np.random.default_rng(0).choice(200, 40, replace=False)
    table = pd.DataFrame({"hours": hours, "x": np.sin(hours * 9.0), "t": hours > 100})
    assert_frame_equal(run(table).table(), run(table.sort_values("hours")).table())
    assert run(table).table()["accuracy"].iloc[0] > 0.9


NOISES = {
    "measurements": lambda rng: rng.normal(size=(150, 4)),
    "one measurement": lambda rng: rng.normal(size=(150, 1)),
    "few values": lambda rng: rng.integers(3, size=(150, 6)),
}


@pytest.mark.parametrize("index", [None, np.arange(300), np.arange(300) % 150])
@pytest.mark.parametrize("kind", NOISES)
def test_noise_entered_twice_is_still_noise(kind, index):
    rng = np.random.default_rng(1)
    once = pd.DataFrame(NOISES[kind](rng)).assign(t=rng.permutation(150) % 2)
    twice = pd.concat([once, once], ignore_index=True)
    if index is not None:
        twice["Unnamed: 0"] = index
    result = run(twice)
    assert (result.folds[:150].to_numpy() == result.folds[150:].to_numpy()).all()
    assert result.scores.mean().max() < 0.6 and not result.leads()["clear lead"].any()
    assert "Copies:" in str(result)
    assert run(twice, groups=False).scores.mean().max() > 0.7


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("width", [2, 4, 6, 8])
def test_rows_that_repeat_by_chance_are_not_copies(seed, width):
    table = pd.DataFrame(np.random.default_rng(seed).choice(["p", "q", "r"], (200, width + 1)))
    assert prepare(table, width).groups is None


def test_columns_that_say_the_same_thing_do_not_make_copies():
    city = np.arange(200) % 5
    table = pd.DataFrame({"city": city, "code": city * 11, "region": city * 7, "t": city % 2})
    assert run(table).table()["accuracy"].iloc[0] == 1


def subjects(regression=False):
    """Forty subjects with five similar rows each. A subject's target is random."""
    rng, who = np.random.default_rng(0), np.arange(200) // 5
    table = pd.DataFrame(rng.normal(size=(40, 3))[who] + rng.normal(size=(200, 3)) / 50)
    targets = rng.normal(size=40) if regression else np.arange(40) % 2
    return table.assign(patient_id=who * 13, t=targets[who])


def test_groups_stay_in_one_fold():
    table = subjects()
    flattered, honest = run(table), run(table, groups="patient_id")
    assert "groups='patient_id'" in str(flattered) and flattered.scores.mean().max() > 0.95
    assert honest.scores.mean().max() < 0.7 and "patient_id" not in honest.data.X
    assert honest.folds.groupby(table["patient_id"]).nunique().max() == 1
    leads = honest.leads()
    assert leads.columns.name == "groups" and (leads["won"] + leads["lost"]).max() <= 40
    assert run(subjects(regression=True), groups="patient_id").table()["R²"].max() < 0.2


def test_tuning_keeps_groups_together_too():
    class Spy(DummyClassifier):
        def fit(self, X, y):
            self.seen_ = set(np.asarray(X)[:, 0])
            return super().fit(X, y)

        def predict(self, X):
            overlaps.append(len(self.seen_ & set(np.asarray(X)[:, 0])))
            return super().predict(X)

    overlaps = []
    table = subjects()
    table[0] = table["patient_id"] / 7
    spy = Candidate(Spy(), {"random_state": [0, 1]})
    run(table, models={"spy": spy}, groups="patient_id").refit("spy")
    assert len(overlaps) > 30 and not any(overlaps)


def test_groups_that_cannot_make_folds():
    table = subjects().assign(ward=np.arange(200) // 50)
    with pytest.raises(ValueError, match=r"at least 5 groups.*Pass folds=4"):
        run(table, groups="ward")
    assert len(run(table, groups="ward", folds=4).scores) == 4
    with pytest.raises(ValueError, match="'ward' has no value in 50 rows"):
        run(table.replace({"ward": {0: np.nan}}), groups="ward")
    with pytest.raises(ValueError, match="Did you mean 'ward'"):
        run(table, groups="Ward")
