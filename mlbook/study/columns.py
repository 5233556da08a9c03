"""Sorting a table's columns into numbers, categories, and those that no model should see."""

import re

import pandas as pd

from mlbook.study.encoding import as_words

# Words that call a column an identifier, and what an unnamed column of row numbers is called.
ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid)$|^id[\W_]|^(index|row|no\.?|#|unnamed: 0)$)|[a-z](Id|ID)$"
    r"|编号|序号|学号"
)
DATE = (
    r"\d{4}([-/.年]\d\d?[-/.月]\d\d?日?|[-/年]\d\d?月?)|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    r"|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4}|[A-Za-z]{3,9} \d\d?, \d{4}"
)
TIME = r"\d\d?:\d\d.{0,22}"
NUMBER = r"[-+]?(\d[\d,.' ]*|[.,]\d+)([eE][-+]?\d+)?"
AMOUNT = rf"[-(<>~]?[$€£¥]? ?{NUMBER} ?[^\d]{{0,4}}"  # a number, perhaps with its unit


def _mostly(words: pd.Series, pattern: str) -> bool:
    matches = re.compile(pattern).fullmatch
    return 2 * sum(matches(word.strip()) is not None for word in words) > len(words)


def _counts_rows(values: pd.Series) -> bool:
    """Whether whole numbers are nearly consecutive, or ordered and close, with none repeated."""
    ordered = values.is_monotonic_increasing or values.is_monotonic_decreasing
    span = float(values.max()) - float(values.min())
    # In a few rows, a measurement can easily run 1, 2, 3 as well.
    return len(values) >= 30 and values.is_unique and span < (10 if ordered else 1.1) * len(values)


def kind_of(column: pd.Series) -> str:
    """One of number, category, identifier, date, free text, constant and empty."""
    values = column.dropna()
    n_distinct = values.nunique()
    if n_distinct == 0:
        return "empty"
    if n_distinct == 1:  # a tick or a blank is still an answer
        return "constant" if len(values) == len(column) else "category"
    if column.dtype.kind in "mM":
        return "date"
    mostly_distinct = 2 * n_distinct > len(values)

    if column.dtype.kind in "iuf":
        if not (values % 1 == 0).all():
            return "number"
        if ID_NAME.search(str(column.name)):
            return "identifier" if mostly_distinct else "category"
        return "identifier" if len(values) == len(column) and _counts_rows(values) else "number"

    words = as_words(values)
    distinct = words.drop_duplicates()
    chosen = isinstance(column.dtype, pd.CategoricalDtype)
    if not chosen and _mostly(distinct, rf"({DATE})([ T]{TIME})?|{TIME}"):
        return "date"
    amounts = _mostly(distinct, NUMBER) or (n_distinct > 10 and _mostly(distinct, AMOUNT))
    if amounts and not chosen and not ID_NAME.search(str(column.name)):
        odd = [word for word in distinct if not re.fullmatch(NUMBER, word.strip())]
        raise ValueError(
            f"The column {column.name!r} looks like numbers, but holds text such as "
            f"{(odd or [*distinct])[0]!r}. Convert it to numbers, as read_table does, or pass "
            f"categories=[{column.name!r}] or ignore=[{column.name!r}]."
        )
    if not mostly_distinct:
        return "category"
    return "free text" if _mostly(distinct, r"(?s)(\S+\s+){4}.*|.{40,}") else "identifier"
