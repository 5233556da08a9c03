"""The four kinds of covariance, and the floor that keeps a variance above zero.

With one Gaussian for each state, `means` has the shape (K, D). With M for each, it is (K, M, D).
The shape of `covars` follows from that:

    spherical  (…,)       one variance for each Gaussian
    diag       (…, D)     a variance for each column
    full       (…, D, D)  a matrix for each Gaussian
    tied       (D, D) for all the states, or (K, D, D) for all the Gaussians of each state
"""

from typing import Any

import numpy as np

from mlbook.arrays import Floats
from mlbook.hmm.checks import check_numbers

KINDS, DIAGONAL = ("spherical", "diag", "tied", "full"), ("spherical", "diag")
FLOOR = 1e-6  # of a column's ordinary squared step
ROUNDING = 1e-13  # numbers that differ by less than this share of their size count as equal


def covars_shape(kind: str, means_shape: tuple[int, ...]) -> tuple[int, ...]:
    *leading, D = means_shape
    shapes = {"spherical": leading, "diag": [*leading, D], "tied": [*leading[:-1], D, D]}
    return tuple(shapes.get(kind, [*leading, D, D]))


def check_covars(value: Any, kind: str, means_shape: tuple[int, ...]) -> Floats:
    covars = check_numbers(f"covars_ of type {kind!r}", value, covars_shape(kind, means_shape))
    if kind in DIAGONAL:
        if covars.min() <= 0:
            raise ValueError(f"covars_ holds {covars.min():g}, but a variance must be positive.")
        return covars
    try:
        factor = np.linalg.cholesky(covars)
    except np.linalg.LinAlgError as error:
        raise ValueError("Each matrix of covars_ must be positive definite.") from error
    size = np.linalg.norm(factor, axis=-1)
    if (np.abs(covars - covars.mT) > 1e-8 * size[..., None] * size[..., None, :]).any():
        raise ValueError("Each matrix of covars_ must be symmetric.")
    return covars


def as_matrices(covars: Floats, kind: str, means_shape: tuple[int, ...]) -> Floats:
    """A D × D matrix for each Gaussian."""
    D = means_shape[-1]
    if kind == "tied":
        return np.repeat(covars[..., None, :, :], means_shape[-2], axis=-3)
    if kind == "full":
        return covars
    return (covars[..., None, None] if kind == "spherical" else covars[..., None]) * np.eye(D)


def compact(covars: Any, kind: str) -> Any:
    """The reverse of `as_matrices` for (K, D, D) matrices of this kind. Anything else is left."""
    matrices = np.array(covars, dtype=float)
    if kind == "full" or matrices.ndim != 3 or matrices.shape[1] != matrices.shape[2]:
        return matrices
    short = {"spherical": matrices[:, 0, 0], "diag": matrices.diagonal(axis1=1, axis2=2)}
    kept = short.get(kind, matrices[0]).copy()
    if not np.array_equal(as_matrices(kept, kind, matrices.shape[:2]), matrices):
        raise ValueError(f"These matrices of covars_ are not of the type {kind!r}.")
    return kept


def column_floors(X: Floats) -> Floats:
    """The least variance allowed in each column, or 0 for a constant one.

    Without it a state could collapse onto one value, and take the likelihood to infinity. It comes
    from the smaller steps between rows, which neither outliers nor far-apart states can inflate.
    """
    if len(X) < 2:
        return np.zeros(X.shape[1])
    columns = X.T.copy()
    steps, sizes = np.abs(np.diff(columns)), np.abs(columns[:, 1:])
    is_real = steps > ROUNDING * sizes
    steps = np.sort(np.where(is_real, steps, np.inf))
    lower_quartile = steps[np.arange(len(steps)), is_real.sum(axis=1) // 4]
    typical_size = np.sort(sizes)[:, sizes.shape[1] // 4]
    least = np.maximum(FLOOR * lower_quartile**2, (ROUNDING * typical_size) ** 2)
    return np.where(is_real.any(axis=1), least, 0)


def floor(X: Floats, kind: str) -> Floats:
    """`column_floors`, pooled for a spherical Gaussian. A constant column is given a step of 1."""
    least = column_floors(X)
    if kind == "spherical":
        least = least.mean(keepdims=True)
    return np.where(least > 0, least, FLOOR)


def raise_to_floor(matrices: Floats, old: Floats, floor: Floats) -> Floats:
    """In units of the floor, raise the eigenvalues that are below 1, or lost in rounding."""
    units = np.sqrt(floor)[:, None] * np.sqrt(floor)
    values = np.linalg.eigvalsh(matrices / units)
    if values.min() < max(1, ROUNDING * values.max()):
        values, vectors = np.linalg.eigh(matrices / units)
        least = np.minimum(np.linalg.eigvalsh(old / units)[..., :1], 1)
        least = np.maximum(least, ROUNDING * values[..., -1:])
        matrices = matrices + units * (
            (vectors * (least - values).clip(0)[..., None, :]) @ vectors.mT
        )
    return (matrices + matrices.mT) / 2
