"""Reading any table by the rules of the table that a model was trained on.

`read_table` judges each file alone, so the same cell can come out of two files as two values:
"2" or 2, "True" or "TRUE", "None" or NaN. This step undoes those differences.
"""

import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from mlbook.datasets.reading import Reading
from mlbook.datasets.values import CURRENCIES, is_missing, split_unit, to_number
from mlbook.messages import InputError, check_names, counted, simplified, some, suggestion
from mlbook.study.cleaning import as_numbers, as_words, without_blanks


def plain_table(table: Any) -> pd.DataFrame:
    """The table with text for its column names, and without the notes that pandas would copy."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"The table must be a DataFrame, such as read_table gives; got {type(table).__name__}. "
            "For a single row, use table.iloc[[0]]."
        )
    table = pd.DataFrame(table).rename(columns=str)
    table.attrs = {}
    if not table.columns.is_unique:
        twice = table.columns[table.columns.duplicated()][0]
        raise InputError(f"More than one column is called {twice!r}. Rename one of them.")
    return table


class Vocabulary:
    """The categories of one column, and the one that a word from another file stands for."""

    def __init__(self, name: object, categories: Iterable[str], decimal: str | None) -> None:
        self.name, self.categories, self.decimal = name, set(categories), decimal
        self.by_meaning = defaultdict(list)
        for category in sorted(self.categories):
            self.by_meaning[self._meaning(category)].append(category)

    def _meaning(self, word: str) -> Hashable:
        """What all the ways to write one value have in common."""
        word = word.strip().removesuffix(" 00:00:00")  # xlsx gives every date a time
        if parts := split_unit(word):
            for mark in (self.decimal or ".", ".", ","):
                number = to_number(parts[0], mark)
                if number is not None and abs(number) < 2**53:  # a longer code would be rounded
                    return number, parts[1]
        return simplified(word)

    def find(self, word: str, as_typed: bool = True) -> str | None:
        if as_typed and word in self.categories:
            return word
        found = self.by_meaning.get(self._meaning(word), [])
        if len(found) > 1:
            remedy = "Write it as one of them." if as_typed else self.keep_as_typed()
            raise InputError(
                f"In the column {self.name!r}, {word!r} could be any of {some(found)}, which "
                f"were different categories in training. {remedy}"
            )
        return found[0] if found else None

    def keep_as_typed(self) -> str:
        return f"Read the new file with read_table(..., categories=[{self.name!r}])."


class TableReader(TransformerMixin, BaseEstimator):
    """Picks the columns that the models use, as floats and as text."""

    def __init__(
        self, numbers: Sequence[str], categories: Sequence[str], reading: Reading | None = None
    ) -> None:
        self.numbers, self.categories, self.reading = numbers, categories, reading

    def fit(self, table: pd.DataFrame, y: Any = None) -> Self:
        self.fit_transform(table)
        return self

    def fit_transform(self, table: pd.DataFrame, y: Any = None) -> pd.DataFrame:
        self.reading_ = self.reading or Reading.of(table)
        table, needed = plain_table(table), [*self.numbers, *self.categories]
        check_names("The model", needed, table, "column")
        self.columns_ = [name for name in table if name in needed]
        self.unused_ = {*table} - {*needed}
        self.units_, self.vocabularies_, X = {}, {}, {}
        for name, column in table[self.columns_].items():
            if name in self.numbers:
                X[name], unit = as_numbers(column, self.reading_)
                self.units_[name] = unit or self.reading_.units.get(name, "")
            else:
                X[name] = _with_unit(column, self.reading_)
                self.vocabularies_[name] = Vocabulary(name, X[name].dropna(), self.reading_.decimal)
        return pd.DataFrame(X, index=table.index)

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        plain = plain_table(table)
        if len(plain) == 0:
            raise InputError("The table has no rows.")
        reading, X = Reading.of(table), {}
        for name, its_name in self._match_names(plain).items():
            read = self._read_numbers if name in self.units_ else self._read_categories
            X[name] = read(name, plain[its_name], reading)
            if len(plain) > 1 and X[name].isna().all():
                _warn(f"The column {its_name!r} has no values, so the model predicts without it.")
        return pd.DataFrame(X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        return np.array(self.columns_, dtype=object)

    def _match_names(self, table: pd.DataFrame) -> dict[str, str]:
        """What the table calls each column. Case, spaces and underscores may differ."""
        others, spellings = {*table} - {*self.columns_} - self.unused_, defaultdict(list)
        for name in others:
            spellings[simplified(name).replace("_", "")].append(name)
        found = {
            name: [name] if name in table else spellings.pop(simplified(name).replace("_", ""), [])
            for name in self.columns_
        }
        if absent := [name for name in found if len(found[name]) != 1]:
            raise InputError(
                f"The table lacks the columns {absent}, which the model needs."
                f"{suggestion(absent[0], sorted(others))} Its columns are {some(table, 30)}."
            )
        return {name: matches[0] for name, matches in found.items()}

    def _read_numbers(self, name: str, column: pd.Series, new: Reading) -> pd.Series:
        if self.reading_.decimal == "," and column.name in new.assumed_point:
            raise InputError(
                f"The training file had decimal commas, so a value like 1.250 in the column "
                f"{name!r} could mean 1250. Read the new file with decimal=',' or decimal='.'."
            )
        numbers, unit = as_numbers(column, self.reading_)
        before, now = self.units_[name], unit or new.units.get(str(column.name), "")
        # Bare numbers are taken to be in the training unit. But in a file, 0.5 may mean 50%.
        bare = not now and not (before == "%" and new.from_file and numbers.notna().any())
        # A spreadsheet shows a currency sign that only its CSV export holds.
        exported = not before and now in CURRENCIES
        if before != now and not bare and not exported:
            was, is_now = (f"the unit {each!r}" if each else "no unit" for each in (before, now))
            raise InputError(
                f"The column {name!r} had {was} in training, but here it has {is_now}. "
                "Write it in the new file as it was written in the training file."
            )
        return numbers

    def _read_categories(self, name: str, column: pd.Series, new: Reading) -> pd.Series:
        vocabulary, words = self.vocabularies_[name], _with_unit(column, new)
        is_numeric = column.dtype.kind in "iuf"
        if is_numeric and words.notna().any() and not any(map(_has_digit, vocabulary.categories)):
            raise InputError(
                f"The column {name!r} held words in training ({some(sorted(vocabulary.categories))}"
                "), but here it holds numbers. Write it with those words."
            )
        marks = new.marks.get(str(column.name), [])
        if any(mark in vocabulary.categories for mark in marks):
            if len(marks) > 1:
                raise InputError(
                    f"In the column {name!r}, {some(marks)} were all read as missing values, but "
                    f"some were categories in training. {vocabulary.keep_as_typed()}"
                )
            words = words.fillna(marks[0])

        as_typed = not (is_numeric and new.from_file)
        found = {word: vocabulary.find(word, as_typed) for word in words.dropna().unique()}
        unknown = [word for word, category in found.items() if category is None]
        absent = [word for word in unknown if self._was_missing(word, name)]
        _report_new(words[words.isin({*unknown} - {*absent})])
        known = {word: category or word for word, category in found.items() if word not in absent}
        return words.map(known).astype(object)

    def _was_missing(self, word: str, name: str) -> bool:
        marks = self.reading_.missing + self.reading_.marks.get(name, [])
        return is_missing(word.strip()) or word.strip() in marks


def _with_unit(column: pd.Series, reading: Reading) -> pd.Series:
    """The column as text. If `read_table` took 4G for the number 4, it is 4G again."""
    words, unit = as_words(without_blanks(column)), reading.units.get(str(column.name), "")
    if not unit or column.dtype.kind not in "iuf":
        return words
    return words.map(lambda word: word + unit, na_action="ignore").astype(object)


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


def _report_new(words: pd.Series) -> None:
    if words.empty:
        return
    counts = words.value_counts()
    listing = ", ".join(f"{word!r} ({counted(n, 'row')})" for word, n in counts.head(10).items())
    more = f", and {len(counts) - 10:,} more ({len(words):,} rows in all)" * (len(counts) > 10)
    _warn(
        f"The column {words.name!r} has categories that were not in the training table: "
        f"{listing}{more}. The model knows nothing about them, so check their spelling."
    )


def _warn(message: str) -> None:
    # `warn` would show the same message only once, under a line of scikit-learn's source.
    warnings.warn_explicit(message, UserWarning, "predict", 0)
