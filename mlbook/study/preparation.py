"""Features and classes from a raw table, with an account of every row and column."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from mlbook.study.columns import ID_NAME, kind_of
from mlbook.study.encoding import MAX_CATEGORIES, features, with_gaps
from mlbook.study.names import check_names, counted, some
from mlbook.study.suspicions import duplicates, suspicions
from mlbook.study.target import check_target

MAX_ROWS = 200_000
MAX_COLUMNS = 2_000
MAX_CELLS = 10_000_000  # after one-hot encoding

HEADINGS = {
    "number": "Numbers",
    "category": "Categories",
    "identifier": "Left out as identifiers",
    "date": "Left out as dates or times",
    "free text": "Left out as free text",
    "constant": "Left out as constant",
    "empty": "Left out as empty",
    "ignored": "Left out as you asked",
}


@dataclass(frozen=True, repr=False, eq=False)
class Prepared:
    X: pd.DataFrame  # the columns in use, gaps and all, for the rows that have a target
    t: pd.Series
    kinds: dict[str, str]  # for every column but the target, a key of HEADINGS
    unlabelled: pd.Index  # the rows that lack a target
    notes: list[str]

    @property
    def numbers(self) -> list[str]:
        return _of_kind(self.kinds, "number")

    @property
    def categories(self) -> list[str]:
        return _of_kind(self.kinds, "category")

    @property
    def width(self) -> int:
        """The most columns that a model will see, after one-hot encoding."""
        counts = self.X[self.categories].nunique(dropna=False)
        return len(self.numbers) + int(counts.clip(upper=MAX_CATEGORIES).sum())

    def __repr__(self) -> str:
        return "\n".join(self.notes)


def _of_kind(kinds: dict[str, str], kind: str) -> list[str]:
    return [name for name in kinds if kinds[name] == kind]


def _check_table(table: pd.DataFrame) -> None:
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"table must be a DataFrame, as read_table gives; got {type(table)}.")
    if len(table) > MAX_ROWS or table.shape[1] > MAX_COLUMNS or table.size > MAX_CELLS:
        raise ValueError(
            f"The table has {len(table):,} rows and {table.shape[1]:,} columns; the limit is "
            f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Take fewer "
            "columns, or fewer rows with table.sample."
        )
    names = pd.Index([str(name) for name in table])
    if not names.is_unique:
        raise ValueError(f"More than one column is called {names[names.duplicated()][0]!r}.")


def _account(X: pd.DataFrame, t: pd.Series, kinds: dict[str, str], lost: pd.Index) -> list[str]:
    classes = ", ".join(f"{c!r} ({n:,})" for c, n in t.value_counts().sort_index().items())
    notes = [f"Target {t.name!r}, on {counted(len(t), 'row')}: {classes}."]
    if len(lost):
        notes.append(
            f"Left out for lack of a target: {counted(len(lost), 'row')}, "
            f"with index {some(lost.tolist(), 20)}."
        )
    for kind, heading in HEADINGS.items():
        if names := _of_kind(kinds, kind):
            notes.append(f"{heading}: {some(names, MAX_COLUMNS)}.")
    if counters := [name for name in _of_kind(kinds, "identifier") if not ID_NAME.search(name)]:
        notes.append(f"If {counters[0]!r} is no identifier, name it in numbers= or categories=.")
    if gaps := [f"{name!r} ({n:,})" for name, n in X.isna().sum().items() if n]:
        notes.append(f"Gaps, filled inside each fold: {', '.join(gaps)}.")
    return notes


def prepare(
    table: pd.DataFrame,
    target: str,
    *,
    ignore: Iterable[str] = (),
    categories: Iterable[str] = (),
    numbers: Iterable[str] = (),
) -> Prepared:
    """Check the target and sort the other columns. Nothing is filled in or scaled yet.

    `ignore`, `categories` and `numbers` name columns whose kind you would rather decide yourself.
    """
    _check_table(table)
    check_names("target", [target], table, "column")
    asked: dict[str, str] = {}
    for argument, names, kind in (
        ("ignore", ignore, "ignored"),
        ("categories", categories, "category"),
        ("numbers", numbers, "number"),
    ):
        for name in check_names(f"{argument}=", names, table, "column"):
            if asked.setdefault(name, kind) != kind:
                raise ValueError(f"{name!r} is in more than one of ignore, categories and numbers.")

    labels = with_gaps(table[target])
    known = labels.notna().to_numpy()
    t = check_target(labels[known], declared=asked.get(target) == "category")
    kinds = {
        str(name): asked.get(name) or kind_of(with_gaps(column[known]))
        for name, column in table.items()
        if name != target
    }
    X = features(table[known], _of_kind(kinds, "number"), _of_kind(kinds, "category"))
    notes = [*table.attrs.get("notes", []), *_account(X, t, kinds, table.index[~known])]
    if X.empty:
        raise ValueError(
            f"No column is left to predict from. {' '.join(notes)} "
            "Pass numbers= or categories= to use one all the same."
        )

    data = Prepared(X, t, kinds, table.index[~known], notes)
    if len(X) * data.width > MAX_CELLS:
        raise ValueError(
            f"One-hot encoding gives {len(X):,} rows of {data.width:,} columns; the limit is "
            f"{MAX_CELLS:,} cells. Pass ignore=, or take fewer rows with table.sample."
        )
    notes += suspicions(X, t, data.categories)
    told_apart = any(
        kinds.get(str(name)) == "identifier" and column.is_unique for name, column in table.items()
    )
    notes += [] if told_apart else duplicates(X, t)
    return data
