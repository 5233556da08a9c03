"""Whether a column can serve as the classes or the numbers to predict."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from mlbook.datasets.values import is_measurement
from mlbook.messages import InputError, simplified, some
from mlbook.study.cleaning import as_word, as_words

MAX_CLASSES = 50
MAX_NUMBERED_CLASSES = 20  # with more values than this, numbers are more likely amounts


def is_amount(column: pd.Series) -> bool:
    """Whether a column with no missing values holds numbers to predict, and not classes."""
    limit = min(MAX_NUMBERED_CLASSES, len(column) / 2)
    return column.dtype.kind in "iuf" and column.nunique() > limit


def check_target(column: pd.Series, *, regression: bool) -> pd.Series:
    """The targets, from a column with no missing values."""
    name, n_values = column.name, column.nunique()
    if n_values < 2:
        held = f"only {some(column.head(1))}" if n_values else "no values"
        raise InputError(f"The target {name!r} holds {held}. It needs at least two values.")
    if regression:
        return column
    if n_values > MAX_CLASSES:
        words = as_words(column).unique()
        remedy = "Is it the right column?"
        if 2 * sum(map(is_measurement, words)) > len(words):
            remedy = f"If they are amounts, pass numbers=[{name!r}]."
        raise InputError(
            f"The target {name!r} has {n_values:,} different values, such as "
            f"{some(column.head(1))}; the limit is {MAX_CLASSES} classes. {remedy}"
        )
    if groups := lookalikes(column.unique()):
        counts = column.value_counts()
        ranked = [sorted(group, key=lambda label: -counts[label]) for group in groups]
        merged = {other: usual for usual, *others in ranked for other in others}
        raise InputError(
            f"The target {name!r} has labels that differ only in case, spacing or a full stop: "
            f"{some(ranked[0])}. Correct the file, or merge them: table[{name!r}] = "
            f"table[{name!r}].astype(object).replace({merged}). If they are different "
            "classes, rename one."
        )
    return _in_simplest_type(column)


def _in_simplest_type(column: pd.Series) -> pd.Series:
    """Missing values had turned whole numbers into floats, and booleans into objects."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_unused_categories()
    column = column.astype(object).infer_objects()
    if column.dtype.kind == "f" and ((column % 1 == 0) & (column.abs() < 2**63)).all():
        return column.astype(np.int64)
    return as_words(column) if pd.api.types.infer_dtype(column).startswith("mixed") else column


def as_labels(t: pd.Series) -> np.ndarray:
    """Classes as scikit-learn takes them. It refuses 0.5 or an interval, so those become text."""
    values = t.astype(object).infer_objects()
    return (values if values.dtype.kind in "iub" else as_words(values)).to_numpy()


def from_labels(labels: np.ndarray, t: pd.Series) -> pd.api.extensions.ExtensionArray:
    """The classes that these labels stand for, in the type of `t`."""
    classes = t.drop_duplicates()
    return classes.array[pd.Index(as_labels(classes)).get_indexer(labels)]


def lookalikes(labels: Iterable[Any]) -> list[list[Any]]:
    """Groups of distinct labels that are probably one label, typed in several ways."""
    groups = defaultdict(list)
    for label in labels:
        groups[simplified(as_word(label))].append(label)
    return [group for group in groups.values() if len(group) > 1]
