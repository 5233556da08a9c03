"""Whether a column can serve as the classes to predict."""

import numpy as np
import pandas as pd

from mlbook.study.encoding import as_words
from mlbook.study.names import lookalikes, some

MAX_CLASSES = 50
MAX_NUMBERED_CLASSES = 20  # with more values than this, numbers are more likely amounts


def check_target(column: pd.Series, *, declared: bool) -> pd.Series:
    """The labels, from a column without gaps. `declared` says that its numbers are classes."""
    name, n_classes = column.name, column.nunique()
    if n_classes < 2:
        held = f"only {some(column.head(1))}" if n_classes else "no values"
        raise ValueError(f"The target {name!r} holds {held}. It needs at least two classes.")

    numeric = column.dtype.kind in "iuf"
    whole = numeric and bool(((column % 1 == 0) & (column.abs() < 2**63)).all())
    if numeric and not declared and n_classes > min(MAX_NUMBERED_CLASSES, len(column) / 2):
        raise ValueError(
            f"The target {name!r} looks continuous: it has {n_classes:,} different numbers, from "
            f"{column.min():g} to {column.max():g}. That is regression, and this study compares "
            "classifiers. Cut it into classes, as with pd.qcut, or pass "
            f"categories=[{name!r}] if each number is a class."
        )
    if n_classes > MAX_CLASSES:
        raise ValueError(
            f"The target {name!r} has {n_classes:,} different values, such as "
            f"{some(column.head(1))}; the limit is {MAX_CLASSES} classes. Is it the right column?"
        )

    t = column.astype(np.int64) if whole else as_words(column)
    if groups := lookalikes(t.unique()):
        counts = t.value_counts()
        ranked = [sorted(group, key=lambda label: -counts[label]) for group in groups]
        mended = {other: usual for usual, *others in ranked for other in others}
        raise ValueError(
            f"The target {name!r} has labels that differ only in case, spacing or a full stop: "
            f"{some(ranked[0])}. Mend the file, or merge them: table[{name!r}] = "
            f"table[{name!r}].replace({mended}). If they are different "
            "classes, rename one."
        )
    return t


def check_class_sizes(t: pd.Series, folds: int) -> None:
    """Every fold needs a row of each class to test, and two outside it to tune on."""
    needed = folds if folds > 2 else 4
    counts = t.value_counts().sort_index()
    if rare := counts[counts < needed].to_dict():
        fewer = f", or pass folds={counts.min()}" if counts.min() > 2 else ""
        raise ValueError(
            f"With {folds} folds, each class of {t.name!r} needs at least {needed} rows. Too rare: "
            + ", ".join(f"{label!r} has {count}" for label, count in rare.items())
            + f". Mend a misspelt label, merge the class with another, or drop its rows{fewer}."
        )
