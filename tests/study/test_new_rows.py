"""A row gets the same prediction whichever file it arrives in, or an error names its column."""

import pickle
import warnings

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mlbook.datasets import read_table
from mlbook.study import compare

NOISE = np.random.default_rng(0).normal(size=600).round(4).tolist()


@pytest.fixture
def file(tmp_path):
    def file(cells, kind="csv", targets=None, sep=",", **arguments):
        """A table with these cells in the column 'c', as read_table reads it from a file."""
        rows = [["c", "other", "t"]]
        rows += [[cell, "same", t] for cell, t in zip(cells, targets or cells, strict=True)]
        path = tmp_path / f"table.{kind}"
        if kind == "csv":
            pd.DataFrame(rows).to_csv(path, sep=sep, header=False, index=False)
        else:
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            book.save(path)
        return read_table(path, **arguments)

    return file


@pytest.fixture
def fitted(file):
    def fitted(values, **arguments):
        """A model that has learnt to answer 'class k' for the k-th of the values."""
        targets = [f"class {k}" for k in range(len(values))]
        table = file(values * 10, targets=targets * 10, **arguments)
        return compare(table, "t", models=["decision tree"], progress=False).refit()

    return fitted


def numbers(predictions):
    return [int(label.split()[1]) for label in predictions]


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("values", "arguments"),
    [
        (["1st", "2nd", "3rd"], {}),
        (["4G", "5G", "wifi"], {}),
        (["2", "3", "4", "5more"], {}),
        (["1.50", "$5", "free", "none", "other"], {}),
        (["007", "010", "100"], {}),
        (["None", "1", "few", "many", ""], {}),
        (["NA", "EU", ""], {"categories": ["c"]}),
        (["1", "07", "12", "30", "-"], {}),
        (["39 kg", "45 kg", "70 kg"], {}),
        (["5", "7", "9", "30", "-999"], {"missing": [-999]}),
        (["5", "7", "9", "30", "lost"], {"missing": ["lost"]}),
        (["red", "blue", "unknown"], {"missing": ["unknown"]}),
        (["12345678901234567890", "12345678901234567891"], {}),
    ],
    ids=str,
)
def test_alone_in_pairs_or_among_all(file, fitted, values, arguments, kind):
    model = fitted(values, **arguments)
    among_all = model.predict(file(values * 10, targets="x" * 10 * len(values), **arguments))
    assert len(set(among_all)) == len(values)
    subsets = [[k] for k in range(len(values))] + [[k, k - 1] for k in range(1, len(values))]
    with warnings.catch_warnings(action="error"):
        for subset in subsets:
            cells = [values[k] for k in subset]
            new = file(cells, kind, targets="x" * len(cells))
            assert model.predict(new).tolist() == among_all[subset].tolist(), cells


@pytest.mark.parametrize(
    ("trained", "new", "kind"),
    [
        ([True, False], [True, False], "xlsx"),
        (["yes", "no"], ["Yes", "NO"], "csv"),
        (["New York", "Ａ"], ["new  york", "A"], "csv"),
        (["02134", "10001"], [2134, 10001], "xlsx"),
        (["$5", "$9"], [5, 9], "xlsx"),
        ([5, 9], ["$5", "$9"], "csv"),
    ],
)
def test_other_spellings_of_a_value(file, fitted, trained, new, kind):
    with warnings.catch_warnings(action="error"):
        assert numbers(fitted(trained).predict(file(new, kind))) == [0, 1]


@pytest.mark.parametrize(
    ("trained", "new", "message"),
    [
        (["39 kg", "45 kg"], ["39000 g"], "'c' had the unit 'kg' in training.*unit 'g'"),
        (["2%", "7%"], [0.02], "'c' had the unit '%' in training.*no unit"),
        ([0.02, 0.07], ["2%"], "'c' had no unit in training.*unit '%'"),
        ([5, 9], ["five"], "'c' should hold numbers, but holds 'five'"),
        ([5, 9], ["5 kg", "9 g"], "'c' mixes the units"),
        (["male", "female"], [0, 1], "'c' held words in training"),
        (["yes", "Yes", "no"], ["YES"], "'c', 'YES' could be any of 'Yes', 'yes'"),
    ],
)
def test_a_column_that_cannot_be_read_as_in_training(file, fitted, trained, new, message):
    model = fitted(trained)
    with pytest.raises(ValueError, match=message):
        model.predict(file(new))


@pytest.mark.parametrize(
    ("trained", "new", "expected"),
    [(["1.1", "1.10", "a", "b", "c"], ["1.10"], [1]), (["NA", "EU", ""], ["NA", ""], [0, 2])],
)
def test_what_read_table_merged_is_an_error_whose_advice_works(
    file, fitted, trained, new, expected
):
    model = fitted(trained, categories=["c"])
    with pytest.raises(ValueError, match=r"categories=\['c'\]"):
        model.predict(file(new, targets="x" * len(new)))
    new = file(new, targets="x" * len(new), categories=["c"])
    assert numbers(model.predict(new)) == expected


def test_a_decimal_mark_is_not_assumed_against_the_training_file(file, fitted):
    model = fitted(["1,5", "1.250"])
    with pytest.raises(ValueError, match=r"decimal commas.*'c'.*decimal=','"):
        model.predict(file(["1.250"]))
    assert numbers(model.predict(file(["1.250"], decimal=","))) == [1]


def test_new_categories_are_reported_each_time_with_their_counts(file, fitted):
    model = fitted(["red", "blue"])
    new = file(["green", "red", "green", "pink"])
    with warnings.catch_warnings(record=True, action="default") as caught:
        model.predict(new)
        model.predict(new)
    assert len(caught) == 2
    assert "'c'" in str(caught[0].message)
    assert "'green' (2 rows), 'pink' (1 row)" in str(caught[0].message)


X = pd.Series(NOISE[:60])
TARGETS = {
    "booleans": X > 0,
    "booleans with missing values": (X > 0).astype(object).mask(X.index == 3),
    "nullable booleans": (X > 0).astype("boolean").mask(X.index == 3),
    "whole numbers": (X > 0) * 10,
    "halves": (X > 0) + 0.5,
    "text": (X > 0).map({True: "007", False: "7.5"}),
    "bands": pd.qcut(10 * X + 10, 3),
    "named bands": pd.qcut(X, 3, labels=["low", "medium", "high"]),
}


@pytest.mark.parametrize("name", TARGETS)
def test_predictions_have_the_targets_type(name):
    table = pd.DataFrame({"x": X, "t": TARGETS[name]})
    result = compare(table, "t", models=["decision tree"], progress=False)
    model, known = pickle.loads(pickle.dumps(result.refit())), table.dropna()
    for predicted in (model.predict(known).tolist(), result.predictions[result.best].tolist()):
        assert {*map(type, predicted)} == {*map(type, known["t"].tolist())}
    assert model.predict(known).tolist() == known["t"].tolist()
    assert model.score(known, known["t"]) == 1
    assert set(model.classes_.tolist()) == set(known["t"].tolist())
    assert result.table()["balanced accuracy"].iloc[0] > 0.9


def test_score_reads_the_classes_as_in_training(file):
    table = file([1, 2] * 10, targets=[True, False] * 10)
    model = compare(table, "t", models=["decision tree"], progress=False).refit()
    new = file([1, 2, 1, 1], "xlsx", targets=[True, False, True, False])
    assert model.score(new, new["t"]) == 0.75
    with pytest.raises(ValueError, match="not those of the training table"):
        model.score(new, [1, 0, 1, 0])


def test_a_name_in_another_case_keeps_its_rules(fitted, tmp_path):
    model, path = fitted(["39 kg", "45 kg"]), tmp_path / "new.csv"
    path.write_text("C,other\n45 kg,same\n")
    assert numbers(model.predict(read_table(path))) == [1]
    path.write_text("C,other\n45 g,same\n")
    with pytest.raises(ValueError, match="had the unit 'kg'"):
        model.predict(read_table(path))


def test_an_empty_column_is_reported(file, fitted):
    with pytest.warns(UserWarning, match="'c' has no values"):
        fitted([1, 2]).predict(file(["", ""]))
