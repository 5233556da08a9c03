"""The arithmetic that kernels do on every entry, which is most of the time of a fit.

Each function overwrites the matrix that it is given, in a loop that the compiler can vectorise.
"""

import numpy as np
from scipy.sparse import issparse
from scipy.spatial.distance import cdist
from sklearn.metrics import euclidean_distances
from sklearn.utils.extmath import row_norms

from mlbook.arrays import Floats, Table
from mlbook.compiling import ANY_ORDER, LEAN, njit
from mlbook.exponential import exp

GIVEN, LINEAR, POLY, RBF, SIGMOID = range(5)  # the kinds of kernel
KINDS = {"linear": LINEAR, "poly": POLY, "rbf": RBF, "sigmoid": SIGMOID}
NEGLIGIBLE = -100.0  # exponent. Sums of far smaller numbers only slow the processor down.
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


@njit(cache=True, fastmath=ANY_ORDER)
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


@njit(**LEAN, fastmath={"contract"})
def finish(values: Floats, kind: int, gamma: float, coef0: float, degree: int) -> None:
    """From products, or the RBF kernel's squared distances, to kernel values."""
    if kind == RBF:
        for n in range(len(values)):
            values[n] = exp(-gamma * values[n], NEGLIGIBLE)
    elif kind == POLY and degree < 4:  # a power that is a plain product vectorises
        for n in range(len(values)):
            x = gamma * values[n] + coef0
            values[n] = (x if degree & 1 else 1.0) * (x * x if degree & 2 else 1.0)
    elif kind == POLY:
        for n in range(len(values)):
            values[n] = (gamma * values[n] + coef0) ** degree
    elif kind == SIGMOID:
        for n in range(len(values)):
            x = gamma * values[n] + coef0
            e = exp(-2 * abs(x), NEGLIGIBLE)  # tanh |x| = (1 − e) / (1 + e)
            # Near zero, 1 − e would lose its digits, and two terms of the series are enough.
            values[n] = x - x * x * x / 3 if abs(x) < 1e-3 else np.copysign((1 - e) / (1 + e), x)
