"""Things in a table that can make a comparison flatter or mislead. They only give notes."""

import math

import pandas as pd

from mlbook.study.columns import ID_NAME
from mlbook.study.encoding import MAX_CATEGORIES
from mlbook.study.names import counted, lookalikes, some


def gives_away(column: pd.Series, t: pd.Series) -> bool:
    """Whether this column alone sorts every row into its class."""
    known = column.notna().to_numpy()
    values, labels = column[known].to_numpy(), t[known].to_numpy()
    if len(values) < max(20, len(t) / 2) or len(set(labels)) < 2:
        return False
    if column.dtype.kind == "f":
        ranges = pd.Series(values).groupby(labels).agg(["min", "max"]).sort_values("min")
        if (ranges["max"].to_numpy()[:-1] < ranges["min"].to_numpy()[1:]).all():
            return True
    classes = pd.Series(labels).groupby(values).nunique()
    return 5 * len(classes) <= len(values) and classes.max() == 1  # rare values are pure by luck


def suspicions(X: pd.DataFrame, t: pd.Series, categories: list[str]) -> list[str]:
    notes = []
    for name in categories:
        distinct = X[name].dropna().unique()
        if X[name].nunique(dropna=False) > MAX_CATEGORIES:
            notes.append(
                f"{name!r} has {len(distinct):,} categories. The {MAX_CATEGORIES - 1} commonest "
                "get a column each, and the rest share one."
            )
            if ID_NAME.search(name):
                notes.append(
                    f"{name!r} may identify a subject with several rows. Folds split those rows, "
                    "so the scores may be too high for new subjects."
                )
        if groups := lookalikes(distinct):
            notes.append(f"In {name!r}, {some(groups[0])} look alike but count as different.")
    shares = t.value_counts(normalize=True)
    if shares.min() < shares.max() / 5:
        notes.append(
            f"The class {some(shares.index[-1:])} is rare, so accuracy hardly depends on it. "
            "If it matters, go by the balanced accuracy."
        )
    return notes + [
        f"{name!r} alone gives the target away. If it would not be known when predicting, "
        f"pass ignore=[{name!r}]."
        for name, column in X.items()
        if gives_away(column, t)
    ]


def duplicates(X: pd.DataFrame, t: pd.Series) -> list[str]:
    """A note on repeated rows, unless there are so few possible rows that luck explains them."""
    copies = int(X.assign(**{str(t.name): t.to_numpy()}).duplicated().sum())
    # The chance that two rows agree, were their columns independent.
    chance = math.prod(
        (column.value_counts(normalize=True, dropna=False) ** 2).sum() for _, column in X.items()
    )
    if copies <= 3 * chance * len(X) ** 2 / 2:  # three times the pairs that luck would give
        return []
    return [
        f"Duplicates: {counted(copies, 'row')} with the same features and class as an earlier "
        "one, all kept. If they are copies, drop them, or models are tested on rows they saw."
    ]
