"""Kernels. Each takes the rows of A (M × D) and of B (N × D), and gives the M × N matrix."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.sparse import issparse

from mlbook.arrays import Floats, Table
from mlbook.exponential import exp_in_place
from mlbook.svm.elementwise import power, squared_distances, tanh

Kernel: TypeAlias = Callable[[Table, Table], Floats]

NEGLIGIBLE = -100.0  # exponent. Sums of far smaller numbers only slow the processor down.


def linear(A: Table, B: Table) -> Floats:
    """k(x, x′) = xᵀx′"""
    return _dense(A @ B.T)


def polynomial(A: Table, B: Table, gamma: float, coef0: float, degree: int) -> Floats:
    """k(x, x′) = (γ xᵀx′ + θ)ᵈ"""
    return power(linear(gamma * A, B), plus=coef0, degree=degree)


def rbf(A: Table, B: Table, gamma: float) -> Floats:
    """k(x, x′) = exp(−γ ‖x − x′‖²)"""
    return exp_in_place(squared_distances(A, B, linear(A, B), gamma), -gamma, NEGLIGIBLE)


def sigmoid(A: Table, B: Table, gamma: float, coef0: float) -> Floats:
    """k(x, x′) = tanh(γ xᵀx′ + θ)"""
    return tanh(linear(gamma * A, B), plus=coef0)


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
    return np.ascontiguousarray(matrix.toarray() if issparse(matrix) else matrix, np.float64)
