"""The arithmetic that kernels do on every entry, which is most of the time of a fit.

Each function overwrites the matrix that it is given, in a loop that the compiler can vectorise.
"""

import numpy as np
from numba import njit
from scipy.sparse import issparse
from scipy.spatial.distance import cdist
from sklearn.metrics import euclidean_distances
from sklearn.utils.extmath import row_norms

from mlbook.arrays import Floats, Table
from mlbook.exponential import exp_in_place

FAR = 1e5  # γ‖x‖², above which rounding would show in the tenth digit of a kernel value


def squared_distances(A: Table, B: Table, products: Floats, gamma: float) -> Floats:
    """‖a − b‖² = ‖a‖² + ‖b‖² − 2aᵀb, accurate enough to be multiplied by gamma."""
    a, b = _squared_norms(A), _squared_norms(B)
    # Far from the origin the three terms cancel, and take the digits with them.
    if gamma * min(a.max(), b.max()) <= FAR:
        return _expand(products, a, b)
    if not issparse(A):
        return cdist(A, B, "sqeuclidean")
    far = gamma * abs(A).max(axis=0).toarray().ravel() ** 2 > FAR  # only these need be made dense
    near = euclidean_distances(A.multiply(~far), B.multiply(~far), squared=True)
    return near + cdist(A[:, far].toarray(), B[:, far].toarray(), "sqeuclidean")


def _squared_norms(X: Table) -> Floats:
    return row_norms(X, squared=True) if issparse(X) else _dense_squared_norms(X)


@njit(cache=True, fastmath={"reassoc", "contract"})
def _dense_squared_norms(X: Floats) -> Floats:
    norms = np.zeros(len(X))
    for n in range(len(X)):
        total = 0.0
        for d in range(X.shape[1]):
            total += X[n, d] ** 2
        norms[n] = total
    return norms


@njit(cache=True)
def _expand(products: Floats, a: Floats, b: Floats) -> Floats:
    for m in range(len(a)):
        row = products[m]
        for n in range(len(b)):
            row[n] = max(a[m] + b[n] - 2 * row[n], 0.0)
    return products


@njit(cache=True)
def power(matrix: Floats, plus: float, degree: int) -> Floats:
    """(matrix + plus) ** degree, by multiplying: np.power calls the far slower pow()."""
    for row in matrix:
        base = row + plus
        row[:] = 1.0
        for _ in range(degree):
            for n in range(len(row)):
                row[n] *= base[n]
    return matrix


@njit(cache=True, error_model="numpy")
def tanh(matrix: Floats, plus: float) -> Floats:
    """tanh(matrix + plus), from tanh |x| = (1 − e) / (1 + e) with e = exp(−2|x|)."""
    for row in matrix:
        e = exp_in_place(np.abs(row + plus), -2.0, -100.0)
        for n in range(len(row)):
            x = row[n] + plus
            # Near zero, 1 − e would lose its digits, and two terms of the series are enough.
            row[n] = x - x**3 / 3 if abs(x) < 1e-3 else np.copysign((1 - e[n]) / (1 + e[n]), x)
    return matrix
