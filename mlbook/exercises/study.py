"""Exercises for chapter 9."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn import linear_model as library
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, scale

from mlbook import datasets
from mlbook.arrays import Floats
from mlbook.exercises.kinds import ByHand, Challenge, Function
from mlbook.linear_model import LogisticRegression

two_accuracies = ByHand(
    answer=(0.92, 0.689, 0.9),
    given="the confusion matrix [[88, 2], [6, 4]]",
    mistakes={
        (0.92, 0.801, 0.9): "That averages the precisions. A recall divides by the row's total.",
        (
            0.92,
            0.689,
            0.5,
        ): "The baseline always names the commonest class, which is 90 of the rows.",
    },
    usual_mistake="The rows are the true classes, of 90 and 10.",
    hints=["The right answers are on the diagonal.", "The two recalls are 88/90 and 4/10."],
    worked=r"The accuracy is 0.92, only just above the baseline's 0.9. The balanced accuracy, "
    r"$(0.978 + 0.4)/2 = 0.689$, shows that most of the rare class is missed.",
)

nested_fits = ByHand(
    answer=65,
    given="5 outer folds, 3 inner folds and 4 settings",
    mistakes={
        60: "In each outer fold, the winning setting is fitted once more, to all its training rows."
    },
    usual_mistake="Count the fits in one outer fold first.",
    hints=["Each setting is fitted once for each inner fold.", "Then the winner is refitted."],
    worked=r"$5 \times (3 \times 4 + 1) = 65$.",
)


def _prepared(train: Floats, test: Floats) -> Floats:
    median = np.nanmedian(train, axis=0)
    train, test = (np.where(np.isnan(X), median, X) for X in (train, test))
    return (test - train.mean(axis=0)) / train.std(axis=0)


def _tables() -> list[dict[str, Any]]:
    cases = []
    for N, D in [(5, 1), (7, 2), (9, 3)]:
        X = np.random.default_rng(N).integers(0, 20, (N + 3, D)).astype(float)
        X[0, 0] = X[-1, -1] = np.nan
        cases.append({"train": X[:N], "test": X[N:]})
    return cases


no_leak = Function(
    answer=_prepared,
    cases=_tables,
    mistakes={
        lambda train, test: _prepared(
            train, np.where(np.isnan(test), np.nanmedian(test, 0), test)
        ): ("Fill the test gaps with the median of the training rows."),
        lambda train, test: scale(
            _prepared(train, test)
        ): "Use the training rows' mean and spread.",
        lambda train, test: _prepared(train, test) * np.sqrt(1 - 1 / len(train)): (
            "StandardScaler divides by N, not by N − 1."
        ),
        lambda _, test: _prepared(test, test): "That learns from the test rows.",
        lambda train, test: _prepared(np.vstack([train, test]), test): "That learns from both "
        "tables together, which is a leak.",
    },
    usual_mistake="Fill the training gaps too, before taking their mean and standard deviation.",
    hints=[
        "`np.nanmedian(train, axis=0)` skips the gaps.",
        "`np.where(np.isnan(X), median, X)` fills them. Use `.std(axis=0)` as it comes.",
    ],
    worked="Three things are learnt, the median, the mean and the spread, and all from `train` "
    "alone.",
)


def _birds() -> tuple[pd.DataFrame, pd.Series]:
    table = datasets.penguins().dropna(subset="sex").drop(columns="year")
    X = table.drop(columns="sex")
    X.loc[X.index[::15], "body_mass_g"] = np.nan
    return X, table["sex"]


def _whole_pipeline() -> Any:
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (OneHotEncoder(), ["species", "island"]),
    )
    return make_pipeline(columns, LogisticRegression())


penguin_sex = Challenge(
    answer=_whole_pipeline,
    given="333 penguins: species, island, and four measurements with some gaps",
    data=_birds,
    family=(LogisticRegression, library.LogisticRegression),
    goal=0.89,
    usual_mistake="Fill the gaps, scale the numbers, and keep the words, one-hot encoded.",
    hints=[
        "The model cannot take words or gaps, so it needs a pipeline.",
        "`study.preprocessing(numbers, categories)` takes two lists of column names.",
    ],
    worked="This builds the preprocessing from scikit-learn's parts, as you would outside the "
    "course.",
)
