"""A set of Gaussians: their densities, and their covariances given weighted data.

`means` has shape (K, D) for one Gaussian a state, or (K, M, D) for M of them. `covars` follows:

    spherical  (…,)       one variance each
    diag       (…, D)     a variance for each column
    full       (…, D, D)  a matrix each
    tied       a matrix shared along the last of the leading axes: (D, D) or (K, D, D)
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlbook.arrays import Floats
from mlbook.compiling import ANY_ORDER, njit
from mlbook.hmm.checks import check_numbers

KINDS = ("spherical", "diag", "tied", "full")
FLOOR = 1e-6  # of a column's ordinary squared step
ROUNDING = 1e-13  # numbers that differ by less than this share of their size count as equal
BLOCK = 2**16  # numbers at a time: few enough to stay in the processor's cache


def covars_shape(kind: str, means_shape: tuple[int, ...]) -> tuple[int, ...]:
    *leading, D = means_shape
    shapes = {"spherical": leading, "diag": [*leading, D], "tied": [*leading[:-1], D, D]}
    return tuple(shapes.get(kind, [*leading, D, D]))


def check_covars(value: Any, kind: str, means_shape: tuple[int, ...]) -> Floats:
    covars = check_numbers(f"covars_ of type {kind!r}", value, covars_shape(kind, means_shape))
    if kind in ("spherical", "diag"):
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


def log_densities(X: Floats, means: Floats, covars: Floats, kind: str) -> Floats:
    """log 𝒩(xₙ | μ, Σ), with one column for each Gaussian."""
    D = X.shape[1]
    centres = means.reshape(-1, D)
    if kind in ("spherical", "diag"):
        return _diagonal_log_densities(X, centres, _by_column(covars, kind, D))
    # With Σ = LLᵀ, the exponent is −½‖L⁻¹(x − μ)‖², and √det Σ is the product of L's diagonal.
    L = np.linalg.cholesky(as_matrices(covars, kind, means.shape).reshape(-1, D, D))
    log_peaks = -np.log(np.sqrt(2 * np.pi) * L.diagonal(axis1=1, axis2=2)).sum(axis=1)
    return (log_peaks[:, None] - 0.5 * _whitened_squares(X, centres, np.linalg.inv(L))).T


def covariances(
    X: Floats, gamma: Floats, means: Floats, old: Floats, kind: str, floor: Floats
) -> Floats:
    """Σₙ γₙ(k) (xₙ − μₖ)(xₙ − μₖ)ᵀ / Σₙ γₙ(k), or as much of that as `kind` keeps.

    They are the likeliest ones above the floor, which gives way to an old value that is already
    below it. So EM still never goes downhill.
    """
    *leading, D = means.shape
    centres = means.reshape(-1, D)
    if kind in ("spherical", "diag"):
        variances = _variances(X, gamma, centres, _by_column(old, kind, D)).reshape(means.shape)
        if kind == "spherical":
            variances = variances.sum(axis=-1) / D
        return np.maximum(variances, np.minimum(floor, old))

    weights, scatter = gamma.T.copy(), np.zeros((len(centres), D, D))
    for rows, misses in _misses(X, centres):
        scatter += (misses * weights[:, None, rows]) @ misses.mT
    scatter, visits = scatter.reshape(*leading, D, D), weights.sum(axis=1).reshape(*leading, 1, 1)
    if kind == "tied":
        scatter, visits = scatter.sum(axis=-3), visits.sum(axis=-3)
    covars = np.divide(scatter, visits, out=old.copy(), where=visits > 0)
    # In units of the floor, raise the eigenvalues that are below 1, or lost in rounding.
    units = np.sqrt(floor)[:, None] * np.sqrt(floor)
    values = np.linalg.eigvalsh(covars / units)
    if values.min() < max(1, ROUNDING * values.max()):
        values, vectors = np.linalg.eigh(covars / units)
        least = np.minimum(np.linalg.eigvalsh(old / units)[..., :1], 1)
        least = np.maximum(least, ROUNDING * values[..., -1:])
        covars += units * ((vectors * (least - values).clip(0)[..., None, :]) @ vectors.mT)
    return (covars + covars.mT) / 2


def floor_for(X: Floats, kind: str) -> Floats:
    """`floors`, pooled for a spherical Gaussian. A constant column is given a step of 1."""
    least = floors(X)
    if kind == "spherical":
        least = least.mean(keepdims=True)
    return np.where(least > 0, least, FLOOR)


def _misses(X: Floats, centres: Floats) -> Iterator[tuple[slice, Floats]]:
    """xₙ − μₖ, of shape (K, D, rows), for a few rows at a time."""
    size = max(BLOCK // centres.size, 128)
    for start in range(0, len(X), size):
        rows = slice(start, start + size)
        yield rows, X[rows].T.copy() - centres[:, :, None]


def _by_column(covars: Floats, kind: str, D: int) -> Floats:
    return (covars.repeat(D) if kind == "spherical" else covars).reshape(-1, D)


@njit(cache=True)
def mix(log_densities: Floats, log_weights: Floats) -> tuple[Floats, Floats]:
    """log Σₘ wₖₘ 𝒩ₙₖₘ, and each term's share of that sum."""
    N, K, M = log_densities.shape
    log_p, shares = np.full((N, K), -np.inf), np.zeros((N, K, M))
    for n in range(N):
        for k in range(K):
            top, total = -np.inf, 0.0
            for m in range(M):
                top = max(top, log_weights[k, m] + log_densities[n, k, m])
            if top > -np.inf:
                for m in range(M):
                    shares[n, k, m] = np.exp(log_weights[k, m] + log_densities[n, k, m] - top)
                    total += shares[n, k, m]
                for m in range(M):
                    shares[n, k, m] /= total
                log_p[n, k] = top + np.log(total)
    return log_p, shares


@njit(cache=True, fastmath=ANY_ORDER)
def _diagonal_log_densities(X: Floats, means: Floats, variances: Floats) -> Floats:
    log_p, halves = np.empty((len(X), len(means))), 0.5 / variances
    log_peaks = np.array([-0.5 * np.log(2 * np.pi * row).sum() for row in variances])
    for n in range(len(X)):
        for k in range(len(means)):
            total = log_peaks[k]
            for d in range(X.shape[1]):
                total -= halves[k, d] * (X[n, d] - means[k, d]) ** 2
            log_p[n, k] = total
    return log_p


@njit(cache=True, fastmath=ANY_ORDER)
def _whitened_squares(X: Floats, means: Floats, inverses: Floats) -> Floats:
    """‖Lₖ⁻¹(xₙ − μₖ)‖², for a few rows at a time."""
    squares = np.zeros((len(means), len(X)))
    for start in range(0, len(X), 256):
        rows = X[start : start + 256]
        misses = np.empty(rows.shape)
        for k in range(len(means)):
            for n in range(len(rows)):
                for d in range(rows.shape[1]):
                    misses[n, d] = rows[n, d] - means[k, d]
            white, totals = inverses[k] @ misses.T, squares[k, start : start + 256]
            for d in range(len(white)):
                for n in range(len(totals)):
                    totals[n] += white[d, n] * white[d, n]
    return squares


@njit(cache=True)
def _variances(X: Floats, gamma: Floats, means: Floats, old: Floats) -> Floats:
    variances, totals, visits = old.copy(), np.zeros_like(means), np.zeros(len(means))
    for n in range(len(X)):
        for k in range(len(means)):
            visits[k] += gamma[n, k]
            for d in range(X.shape[1]):
                totals[k, d] += gamma[n, k] * (X[n, d] - means[k, d]) ** 2
    for k in range(len(visits)):
        if visits[k] > 0:
            variances[k] = totals[k] / visits[k]
    return variances


@njit(cache=True)
def floors(X: Floats) -> Floats:
    """The least variance allowed in each column, or 0 for a constant one.

    Without it a state could collapse onto one value, and take the likelihood to infinity. It comes
    from the smaller steps between rows, which neither outliers nor far-apart states can inflate.
    """
    least = np.zeros(X.shape[1])
    for d in range(X.shape[1]):
        steps, sizes = np.abs(X[1:, d] - X[:-1, d]), np.abs(X[1:, d])
        steps = steps[steps > ROUNDING * sizes]
        if len(steps) > 0:
            least[d] = FLOOR * _lower_quartile(steps) ** 2
            if (sizes > np.sqrt(least[d]) / ROUNDING).any():  # seldom, which spares a sort
                least[d] = max(least[d], (ROUNDING * _lower_quartile(sizes)) ** 2)
    return least


@njit(cache=True, inline="always")
def _lower_quartile(values: Floats) -> float:
    some = np.sort(values[:: 1 + len(values) // 100])
    return some[len(some) // 4]
