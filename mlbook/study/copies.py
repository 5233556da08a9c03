"""Rows that are copies of one another. Split over folds, they let a model see its own test."""

import numpy as np
import pandas as pd

from mlbook.arrays import Indices

SHUFFLES = 10


def find_copies(X: pd.DataFrame, t: pd.Series) -> Indices | None:
    """A group number for each row, if rows repeat more often than chance explains."""
    columns = [column for _, column in X.items()]
    if len(columns) == 1 and columns[0].dtype.kind == "f":
        columns.append(t)  # one column has the same repeats however it is shuffled
    codes = np.array([pd.factorize(column, sort=True)[0] for column in columns], dtype=np.int64)
    fingerprints = _fingerprints(codes)
    n_rows, n_distinct = len(X), len(np.unique(fingerprints))
    # A few kinds of row, each very common, are counts: as in a table of class, sex and survival.
    if n_distinct == n_rows or n_distinct < min(20, n_rows / 5):
        return None

    # A real copy has the same target too. Sales of one product have the same features, and do not.
    targets = t.groupby(fingerprints).agg(["size", "nunique"])
    if (targets["nunique"][targets["size"] > 1] > 1).mean() > 0.5:
        return None

    # Shuffling each column alone shows how many rows agree by chance.
    rng, columns_sorted = np.random.default_rng(0), np.sort(codes)
    shuffles = (rng.permuted(columns_sorted, axis=1) for _ in range(SHUFFLES))
    by_chance = [len(np.unique(_fingerprints(shuffled))) for shuffled in shuffles]
    if n_distinct >= np.mean(by_chance) - 4 * np.std(by_chance):
        return None
    return pd.factorize(fingerprints)[0]


def _fingerprints(codes: np.ndarray) -> np.ndarray:
    """One number for each row, which is equal for equal rows. `codes` has one line per column."""
    return pd.util.hash_pandas_object(pd.DataFrame(codes.T), index=False).to_numpy()
