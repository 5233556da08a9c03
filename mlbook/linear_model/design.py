"""The table that the solver sees: centred, and with a column of ones for the intercept.

Centring changes only the intercept, and spares the solver columns that are nearly all alike.
Nothing is rescaled, since each of its steps is free of units already.
"""

import numpy as np
from scipy import sparse

from mlbook.arrays import Floats, Table

SMALL = 2**14  # entries, up to which a sparse table is quicker dense


def design_matrix(X: Table, fit_intercept: bool) -> tuple[Table, Floats]:
    """The table, and the point that became its origin."""
    N, D = X.shape
    if sparse.issparse(X) and N * D <= SMALL:
        X = X.toarray()
    if not fit_intercept:
        return (sparse.csr_array(X) if sparse.issparse(X) else X), np.zeros(D)
    if not sparse.issparse(X):
        centre, design = _centre(X), np.empty((N, D + 1))
        np.subtract(X, centre, out=design[:, :D])
        design[:, D] = 1
        return design, centre
    X, centre = sparse.csr_array(X), np.zeros(D)
    # A column that is mostly zeros is near its centre already; the others cost little to fill.
    full = np.flatnonzero(np.bincount(X.indices, minlength=D) > 0.9 * N)
    if len(full):
        centre[full] = _centre(X[:, full].toarray())
        X = X - sparse.csr_array(np.ones((N, 1))) @ sparse.csr_array(centre[None])
    ends = X.indptr[1:]
    entries = np.insert(X.data, ends, 1), np.insert(X.indices, ends, D)
    starts = X.indptr + np.arange(N + 1, dtype=X.indptr.dtype)
    return sparse.csr_array((*entries, starts), (N, D + 1)), centre


def _centre(X: Floats) -> Floats:
    """The mean, held among ordinary values: exact for a constant, and safe from an outlier."""
    sample = np.sort(X[:: max(1, len(X) // 12)], axis=0)
    edge = int(len(sample) > 3)
    return np.clip(np.full(len(X), 1 / len(X)) @ X, sample[edge], sample[-1 - edge])


def column_squares(X: Table, penalised: bool) -> Floats:
    """Σ x² for each column, which must fit in a float."""
    with np.errstate(over="ignore"):
        if sparse.issparse(X):
            squares = sparse.csr_array((X.data**2, X.indices, X.indptr), X.shape).sum(axis=0)
        else:
            squares = np.einsum("nd,nd->d", X, X)
    # A penalty holds a minute feature's weight at 0 anyway.
    minute = not penalised and abs(X[:, np.flatnonzero(squares < 1e-200)]).sum() > 0
    if minute or squares.max() > 1e200:
        raise ValueError("X holds numbers too large or too small to square. Scale it.")
    return squares
