"""One column of any DataFrame as floats or as text, with NaN for each missing value."""

from typing import Any

import numpy as np
import pandas as pd

from mlbook.datasets.reading import Reading
from mlbook.datasets.values import is_missing, split_unit, to_number
from mlbook.messages import InputError, some


def without_blanks(column: pd.Series) -> pd.Series:
    """Blank text is a missing value, and a column of Python numbers is a column of numbers."""
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return column
    blank = [isinstance(value, str) and not value.strip() for value in column.tolist()]
    return column.mask(np.array(blank, dtype=bool)).infer_objects()


def as_word(value: Any) -> str:
    """One missing value turns a column's 7 into 7.0, which must stay the same category."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_words(column: pd.Series) -> pd.Series:
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    words = [np.nan if absent else as_word(value) for value, absent in cells]
    return pd.Series(words, index=column.index, dtype=object, name=column.name)


def as_numbers(column: pd.Series, reading: Reading) -> tuple[pd.Series, str]:
    """The numbers in a column, even if they are stored as text, and the unit that they share."""
    column, units = without_blanks(column), set()
    if column.dtype.kind in "iufb":
        numbers = column.astype(np.float64)
    else:
        words = as_words(column)
        amounts = {word: _amount(word, column.name, reading) for word in words.dropna().unique()}
        numbers = words.map({word: value for word, (value, _) in amounts.items()})
        numbers = numbers.astype(np.float64)
        units = {unit for value, unit in amounts.values() if not np.isnan(value)}
    if len(units) > 1:
        raise InputError(
            f"The column {column.name!r} mixes the units {some(sorted(units))}. "
            "Write all its cells in one unit."
        )
    if np.isinf(numbers).any():
        raise InputError(
            f"The column {column.name!r} holds infinity. Replace that with a number or with NaN."
        )
    declared = [to_number(mark, ".") for mark in reading.missing]
    return numbers.mask(numbers.isin(declared)), units.pop() if units else ""


def _amount(word: str, name: object, reading: Reading) -> tuple[float, str]:
    word = word.strip()
    if is_missing(word, among_numbers=True) or word in reading.missing:
        return np.nan, ""
    number, unit = split_unit(word) or (word, "")
    marks = reading.decimal or ".,"
    values = {value for mark in marks if (value := to_number(number, mark)) is not None}
    if len(values) == 2 and "," not in word:  # as everywhere in Python, 1.250 is 1.25
        values = {min(values, key=abs)}
    if len(values) == 1:
        return values.pop(), unit
    cause = "which can be read in two ways" if values else "which is not a number"
    raise InputError(
        f"The column {name!r} should hold numbers, but holds {word!r}, {cause}. Correct that "
        f"cell, or, if it means a missing value, pass read_table missing=[{word!r}]."
    )
