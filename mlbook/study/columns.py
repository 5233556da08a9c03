"""Sorting a table's columns into numbers, categories, and those that no model should see.

No rule here looks at the order of the rows.
"""

import re

import pandas as pd

from mlbook.datasets.values import are_labels, is_measurement, is_missing, is_number, split_unit
from mlbook.messages import InputError, some
from mlbook.study.cleaning import as_words
from mlbook.study.encoding import MAX_CATEGORIES

ROW_NAME = re.compile(
    r"(?i)^(index|level_0|row ?(no\.?|number|names?)?|(s[lr]?\.? ?)?no\.?|nr\.?|#|unnamed: \d+)$"
    r"|序号|行号"
)
ID_NAME = re.compile(
    rf"(?i:{ROW_NAME.pattern.removeprefix('(?i)')}"
    r"|(^|[^a-z]|user|customer|student|patient)(id|uuid)$|^id[\W_]|phone( number)?$)|[a-z](Id|ID)$"
    r"|编号|学号|(?<!信)号码?$|电话$"  # 号 means a number that is a name, but 信号 is a signal
)
DATE = (
    r"\d{4}([-/.年]\d\d?[-/.月]\d\d?日?|[-/年]\d\d?月?)|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    r"|\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4}|[A-Za-z]{3,9} \d\d?, \d{4}"
)
TIME = r"\d\d?:\d\d.{0,22}"
SHORTEST_COUNT = 30  # in fewer rows, a measurement can easily run 1, 2, 3 as well


def _mostly(words: list[str], pattern: str) -> bool:
    matches = re.compile(pattern).fullmatch
    return 2 * sum(matches(word) is not None for word in words) > len(words)


def counts_rows(column: pd.Series) -> bool:
    """Whether these are whole numbers that are nearly consecutive, and nearly all different."""
    values = column.dropna()
    if column.dtype.kind not in "iuf" or not (values % 1 == 0).all():
        return False
    spread = float(values.max()) - float(values.min())
    return values.nunique() >= 0.9 * len(column) and spread < 1.1 * len(column)


def kind_of(column: pd.Series, has_target: pd.Series) -> str:
    """One of number, category, identifier, date, free text, constant and empty."""
    values = column[has_target].dropna()
    n_distinct = values.nunique()
    if n_distinct == 0:
        return "empty"
    if n_distinct == 1:  # a tick or a blank is still an answer
        return "constant" if len(values) == has_target.sum() else "category"
    if column.dtype.kind in "mM":
        return "date"
    mostly_distinct = 2 * n_distinct > len(values)

    if column.dtype.kind in "iuf":
        if not (values % 1 == 0).all():
            return "number"
        if ROW_NAME.search(str(column.name)) and n_distinct > MAX_CATEGORIES:
            return "identifier"
        if ID_NAME.search(str(column.name)):
            return "identifier" if mostly_distinct else "category"
        return "identifier" if len(column) >= SHORTEST_COUNT and counts_rows(column) else "number"

    words = [word.strip() for word in as_words(values)]
    distinct = sorted(set(words))
    if not isinstance(column.dtype, pd.CategoricalDtype):  # that type is the user's own choice
        if _mostly(distinct, rf"({DATE})([ T]{TIME})?|{TIME}"):
            return "date"
        if not ID_NAME.search(str(column.name)) and not are_labels(words):
            _refuse_numbers_as_text(distinct, column.name)
    if _mostly(distinct, r"(?s)(\S+\s+){4}.*|.{40,}|.*[一-鿿]{4}[，。！？].*") and (
        mostly_distinct or n_distinct > MAX_CATEGORIES
    ):
        return "free text"
    return "identifier" if mostly_distinct else "category"


def _refuse_numbers_as_text(distinct: list[str], name: object) -> None:
    """As categories, numbers would lose their order. The remedy depends on why they are text."""
    looks_right = is_measurement if len(distinct) > 10 else is_number
    if 2 * sum(map(looks_right, distinct)) <= len(distinct):
        return
    amounts = {w: split_unit(w) for w in distinct if not is_missing(w, among_numbers=True)}
    odd = [word for word, parts in amounts.items() if parts is None]
    units = sorted({parts[1] for parts in amounts.values() if parts})
    if odd:
        found = f"holds text such as {odd[0]!r}. Replace that text with a number or with NaN"
    elif len(units) > 1:
        found = f"mixes the units {some(units)}. Write all its cells in one unit"
    else:
        found = f"is stored as text, such as {distinct[0]!r}. Pass numbers=[{name!r}] to convert it"
    raise InputError(
        f"The column {name!r} looks like numbers, but {found}. If its values are only labels, pass "
        f"categories=[{name!r}]. To leave it out, pass ignore=[{name!r}]."
    )
