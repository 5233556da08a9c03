"""Kernels. Each takes the rows of A (M × D) and of B (N × D), and gives the M × N matrix."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.sparse import issparse

from mlbook.arrays import Floats, Table
from mlbook.svm.elementwise import POLY, RBF, SIGMOID, finish, squared_distances
from mlbook.validation import all_finite

Kernel: TypeAlias = Callable[[Table, Table], Floats]

NOT_FINITE = "The kernel gave NaN or infinity. Scale the features, or lower gamma or degree."


def linear(A: Table, B: Table) -> Floats:
    """k(x, x′) = xᵀx′"""
    return _dense(A @ B.T)


def polynomial(A: Table, B: Table, gamma: float, coef0: float, degree: int) -> Floats:
    """k(x, x′) = (γ xᵀx′ + θ)ᵈ"""
    return _finished(linear(A, B), POLY, gamma, coef0, degree)


def rbf(A: Table, B: Table, gamma: float) -> Floats:
    """k(x, x′) = exp(−γ ‖x − x′‖²)"""
    return _finished(squared_distances(A, B, linear(A, B), gamma), RBF, gamma)


def sigmoid(A: Table, B: Table, gamma: float, coef0: float) -> Floats:
    """k(x, x′) = tanh(γ xᵀx′ + θ)"""
    return _finished(linear(A, B), SIGMOID, gamma, coef0)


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
    if not all_finite(K):
        raise ValueError(NOT_FINITE)
    return K


def _finished(K: Floats, kind: int, gamma: float, coef0: float = 0, degree: int = 1) -> Floats:
    K = np.ascontiguousarray(K)
    finish(K.reshape(-1), kind, float(gamma), float(coef0), int(degree))
    return K


def _dense(matrix: Table) -> Floats:
    return np.ascontiguousarray(matrix.toarray() if issparse(matrix) else matrix, np.float64)
