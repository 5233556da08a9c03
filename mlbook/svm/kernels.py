"""Kernels. Each takes the rows of A (M × D) and of B (N × D), and gives the M × N matrix."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.sparse import issparse
from sklearn.utils.extmath import row_norms

from mlbook.arrays import Floats, Table

Kernel: TypeAlias = Callable[[Table, Table], Floats]


def linear(A: Table, B: Table) -> Floats:
    """k(x, x′) = xᵀx′"""
    return _dense(A @ B.T)


def polynomial(A: Table, B: Table, gamma: float, coef0: float, degree: int) -> Floats:
    """k(x, x′) = (γ xᵀx′ + θ)ᵈ"""
    base = linear(gamma * A, B) + coef0
    K = np.ones_like(base)
    for _ in range(degree):  # many times quicker than `base**degree`
        K *= base
    return K


def rbf(A: Table, B: Table, gamma: float) -> Floats:
    """k(x, x′) = exp(−γ ‖x − x′‖²), where ‖x − x′‖² = ‖x‖² + ‖x′‖² − 2xᵀx′"""
    a, b = gamma * row_norms(A, squared=True), gamma * row_norms(B, squared=True)
    exponent = linear(2 * gamma * A, B)
    exponent -= a[:, None]
    exponent -= b

    # Far from the origin, that subtraction loses digits. Then we measure the near pairs directly.
    rounding_error = 1e-15 * (a.max() + b.max())
    if rounding_error > 1e-10:
        m, n = np.nonzero(exponent > -750 - rounding_error)  # e⁻⁷⁵⁰ is 0 as a float
        exponent[m, n] = -gamma * row_norms(A[m] - B[n], squared=True)
    return np.exp(exponent, out=exponent)


def sigmoid(A: Table, B: Table, gamma: float, coef0: float) -> Floats:
    """k(x, x′) = tanh(γ xᵀx′ + θ)"""
    return np.tanh(linear(gamma * A, B) + coef0)


def evaluate(kernel: Kernel, A: Table, B: Table) -> Floats:
    """kernel(A, B), refused if it is not a matrix of finite numbers with the right shape."""
    with np.errstate(over="ignore", invalid="ignore"):
        K = _dense(kernel(A, B))
    expected = (A.shape[0], B.shape[0])
    if K.shape != expected:
        raise ValueError(
            f"kernel(A, B) must give one value for each row of A with each row of B: "
            f"shape {expected}, not {K.shape}."
        )
    if not np.isfinite(K).all():
        raise ValueError(
            "The kernel gave NaN or infinity. Scale the features, or lower gamma or degree."
        )
    return K


def _dense(matrix: Table) -> Floats:
    return np.asarray(matrix.toarray() if issparse(matrix) else matrix, np.float64)
