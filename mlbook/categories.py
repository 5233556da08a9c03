"""Read a table of words and numbers as floats: a category becomes its number, and a gap NaN."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from mlbook.arrays import Floats, Table
from mlbook.validation import refuse_dates


def as_frame(estimator: BaseEstimator, X: Table, *, fitting: bool) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame) and X.size > 0:
        validate_data(estimator, X, reset=fitting, skip_check_array=True)
        refuse_dates(X)
        return _typed(X)
    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # or NumPy would turn numbers that sit beside words to text
    array = validate_data(estimator, X, reset=fitting, dtype=None, ensure_all_finite=False)
    return _typed(pd.DataFrame(array))


def _typed(frame: pd.DataFrame) -> pd.DataFrame:
    """Columns of loose objects as numbers where they can be; pandas' NA would prevent it."""
    loose = any(map(pd.api.types.is_object_dtype, frame.dtypes))
    return frame.where(frame.notna(), np.nan).infer_objects() if loose else frame


def categories_of(column: pd.Series, *, numbers_too: bool) -> list[Any] | None:
    """The column's distinct values, or None if it is to be taken as numbers."""
    if column.dtype.kind in "fiu" and not numbers_too:
        return None
    try:
        values = column.dropna().unique().tolist()
    except TypeError as error:
        message = f"Column {column.name!r}: each argument must be a string or a number ({error})."
        raise TypeError(message) from error
    return sorted(values, key=lambda v: (0, v) if isinstance(v, int | float) else (1, str(v)))


def warn_of_measurements(frame: pd.DataFrame, model: str, instead: str) -> None:
    """A model of categories learns nothing from numbers that seldom repeat."""
    names = [
        name
        for name, column in frame.items()
        if column.dtype.kind == "f" and column.nunique() > 10 and (column.dropna() % 1).any()
    ]
    if names:
        warnings.warn(
            f"The columns {names} hold measurements, but {model} takes each different number as "
            f"its own category. Use {instead}, or group the numbers first with pd.cut.",
            stacklevel=4,
        )


def encode(frame: pd.DataFrame, categories: list[list[Any] | None]) -> Floats:
    """A category that is not in `categories` comes out as NaN, like a gap."""
    table = np.empty(frame.shape, order="F")
    for d, ((name, column), known) in enumerate(zip(frame.items(), categories, strict=True)):
        if column.dtype.kind == "f" and np.isinf(column).any():
            raise ValueError(f"Column {name!r} contains infinity.")
        if known is not None:
            codes, (which, values) = {v: code for code, v in enumerate(known)}, column.factorize()
            found = [codes.get(value, np.nan) for value in values.tolist()]
            table[:, d] = np.take([*found, np.nan], which)  # a gap is −1, which takes the NaN
            continue
        try:
            table[:, d] = pd.to_numeric(column).to_numpy(float, na_value=np.nan)
        except ValueError as error:
            raise ValueError(f"Column {name!r} held numbers in training: {error}.") from error
    return table
