"""From a table of numbers, categories and gaps to the array that a model takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

MAX_CATEGORIES = 20


def preprocessing(numbers: Sequence[str], categories: Sequence[str]) -> ColumnTransformer:
    """Numbers: a gap takes the median, then scale. Categories: a gap is one more, then one-hot."""
    median = SimpleImputer(strategy="median", keep_empty_features=True)
    gap = SimpleImputer(strategy="constant", fill_value="(gap)", keep_empty_features=True)
    one_hot = OneHotEncoder(
        max_categories=MAX_CATEGORIES, handle_unknown="infrequent_if_exist", sparse_output=False
    )
    return ColumnTransformer(
        [
            ("numbers", make_pipeline(median, StandardScaler()), list(numbers)),
            ("categories", make_pipeline(gap, one_hot), list(categories)),
        ]
    )


def _word(value: Any) -> str:
    """One gap turns a column's 7 into 7.0, which must stay the same category."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_words(column: pd.Series) -> pd.Series:
    """Text, with NaN for every kind of gap, which is the only kind that the imputer knows."""
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    words = [np.nan if gap else _word(value) for value, gap in cells]
    return pd.Series(words, index=column.index, dtype=object, name=column.name)


def with_gaps(column: pd.Series) -> pd.Series:
    """Blank text is a gap, and a column of Python numbers is a column of numbers."""
    if column.dtype.kind != "O":
        return column
    blank = [isinstance(value, str) and not value.strip() for value in column.tolist()]
    return column.mask(np.array(blank, dtype=bool)).infer_objects()


def features(
    table: pd.DataFrame, numbers: Sequence[str], categories: Sequence[str]
) -> pd.DataFrame:
    """The columns that the models use, in the same form whichever table they come from."""
    table = table.rename(columns=str)
    if absent := [name for name in (*numbers, *categories) if name not in table]:
        raise ValueError(f"The table lacks the columns {absent}, which the model needs.")
    X = {name: as_words(with_gaps(table[name])) for name in categories}
    for name in numbers:
        try:
            X[name] = pd.to_numeric(with_gaps(table[name]).astype(object)).astype(np.float64)
        except (ValueError, TypeError) as error:
            raise ValueError(f"The column {name!r} should hold numbers. {error}.") from None
        if np.isinf(X[name]).any():
            raise ValueError(f"The column {name!r} holds infinity. Make it a gap or a number.")
    return pd.DataFrame({name: X[name] for name in table if name in X})
