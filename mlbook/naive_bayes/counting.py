"""Sums over the rows of each class, for dense and sparse tables."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from mlbook.arrays import Floats, Indices, Table, read_only
from mlbook.compiling import njit


def feature_counts(X: Table, t: Indices, weight: Floats, K: int) -> Floats:
    """counts[k, d] is the weighted sum of feature d over the rows of class k."""
    counts = np.zeros((K, X.shape[1]))
    if issparse(X):
        _add_sparse_rows(read_only(X.data), *_layout(X), t, weight, counts)
    else:
        add_rows(read_only(X), t, weight, counts)
    return counts


@njit(cache=True)
def add_rows(X: Floats, t: Indices, weight: Floats, counts: Floats) -> None:
    """Add each row of X to the counts of its class."""
    for n in range(len(X)):
        k, times = t[n], weight[n]
        for d in range(X.shape[1]):
            counts[k, d] += times * X[n, d]


@njit(cache=True)
def _add_sparse_rows(
    values: Floats, columns: Any, ends: Any, t: Indices, weight: Floats, counts: Floats
) -> None:
    for n in range(len(t)):
        row, times = counts[t[n]], weight[n]
        for i in range(ends[n], ends[n + 1]):
            row[columns[i]] += times * values[i]


def summed(X: Table) -> Table:
    """A CSR matrix may hold one cell as several entries. This one does not."""
    if _has_repeats(*_layout(X), X.shape[1]):  # SciPy's own test would have us sort every row
        X = X.copy()
        X.sum_duplicates()
    return X


@njit(cache=True)
def _has_repeats(columns: Any, ends: Any, D: int) -> bool:
    last_row = np.zeros(D, np.intp)
    for n in range(1, len(ends)):
        for i in range(ends[n - 1], ends[n]):
            if last_row[columns[i]] == n:
                return True
            last_row[columns[i]] = n
    return False


def _layout(X: Table) -> tuple[Any, Any]:
    """A CSR matrix's index arrays, in the one type that the loops are compiled for."""
    columns = np.ascontiguousarray(X.indices, np.int32).view(np.uint32)
    return read_only(columns), X.indptr.astype(np.uint64)  # type: ignore[arg-type]
