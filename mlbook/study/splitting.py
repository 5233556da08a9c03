"""Folds that keep each group of rows together, and each have the same mixture of classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from mlbook.arrays import Indices
from mlbook.messages import InputError
from mlbook.study.preparation import Prepared
from mlbook.study.target import as_labels

Split = tuple[Indices, Indices]  # the rows to train on, and the rows to score on
INNER_FOLDS = 3
PLENTY = 10_000  # with more rows than this, one inner fold ranks the settings well enough


@dataclass(frozen=True, eq=False)
class Rows:
    """Some of a table's rows, as the models see them."""

    X: pd.DataFrame
    t: NDArray[Any]
    groups: Indices | None
    regression: bool

    @classmethod
    def sorted_from(cls, data: Prepared) -> "Rows":
        """In an order that depends only on the values, and so do the folds and the results."""
        order = data.sorted_rows()
        t = data.t.to_numpy() if data.regression else as_labels(data.t)
        groups = None if data.groups is None else pd.factorize(data.groups.iloc[order])[0]
        return cls(data.X.iloc[order], t[order], groups, data.regression)

    def take(self, rows: Indices) -> "Rows":
        groups = None if self.groups is None else self.groups[rows]
        return Rows(self.X.iloc[rows], self.t[rows], groups, self.regression)

    def units(self) -> pd.Series:
        """For each class, its number of rows or groups. A regression has a single entry."""
        units = pd.Series(np.arange(len(self.t)) if self.groups is None else self.groups)
        return units.groupby(np.zeros(len(self.t)) if self.regression else self.t).nunique()

    def split(self, n_folds: int, random_state: int) -> list[Split]:
        if self.groups is None:
            kind = KFold if self.regression else StratifiedKFold
        else:
            kind = GroupKFold if self.regression else StratifiedGroupKFold
        folds = kind(n_folds, shuffle=True, random_state=random_state)
        return list(folds.split(self.X, self.t, self.groups))

    def inner_splits(self, random_state: int) -> list[Split]:
        """The folds for tuning. There are none if a class has a single row or group."""
        n_folds = min(INNER_FOLDS, self.units().min())
        splits = self.split(n_folds, random_state) if n_folds > 1 else []
        return splits[:1] if len(self.t) > PLENTY else splits


def check_enough(rows: Rows, target: object, folds: int) -> None:
    """Every fold needs something to test, and at least two more outside it to tune on."""
    unit = "rows" if rows.groups is None else "groups (subjects, or sets of copies)"
    per_fold = 2 if rows.regression and rows.groups is None else 1  # one row has no R²
    needed = per_fold * (folds if folds > 2 else 4)
    counts = rows.units()
    if counts.min() >= needed:
        return
    possible = counts.min() // per_fold
    fewer = f"Pass folds={possible}. " if possible > 2 else ""
    if rows.groups is not None:
        fewer += "If the rows are all separate examples, pass groups=False. "
    if rows.regression:
        raise InputError(
            f"With {folds} folds, the table needs at least {needed} {unit}, but it has "
            f"{counts.min()}. {fewer or 'Collect more.'}".strip()
        )
    rare = ", ".join(f"{label!r} has {n}" for label, n in counts[counts < needed].items())
    if rows.t.dtype.kind in "iuf" and len(counts) > 2:
        fewer = f"If the numbers are amounts or counts, pass numbers=[{target!r}]. {fewer}"
    raise InputError(
        f"With {folds} folds, each class of {target!r} needs at least {needed} {unit}. Too rare: "
        f"{rare}. {fewer}If a label is misspelt, correct it. You can also merge the class with "
        "another, or drop its rows."
    )
