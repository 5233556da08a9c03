"""Checks on sequences, and on parameters that were set by hand."""

from typing import Any

import numpy as np
from sklearn.utils import check_array

from mlbook.arrays import Flags, Floats
from mlbook.validation import is_plain, unwrap


def check_observations(X: Any) -> Floats:
    """One row for each step. A flat sequence is taken as one column."""
    X = unwrap(X)
    if not (is_plain(X, 1, "fiub") or is_plain(X, 2, "fiub")):
        X = check_array(X, ensure_2d=False, dtype=np.float64, input_name="X")
    return np.ascontiguousarray(X.reshape(len(X), -1), dtype=np.float64)


def check_whole(X: Floats, what: str) -> None:
    if X.min() < 0 or (np.floor(X) != X).any():
        row, column = np.argwhere((X < 0) | (np.floor(X) != X))[0]
        raise ValueError(
            f"X holds {X[row, column]:g} in row {row}, but {what} are 0, 1, 2 and so on."
        )


def check_lengths(lengths: Any, n_steps: int) -> Flags:
    """For each step, whether it is the first of its sequence."""
    first = np.zeros(n_steps, dtype=bool)
    first[0] = True
    if lengths is not None:
        sizes = np.asarray(lengths)
        if sizes.ndim != 1 or sizes.dtype.kind not in "iu" or (sizes < 1).any():
            raise ValueError(
                f"lengths must be a list of whole numbers, each at least 1; got {sizes}."
            )
        if sizes.sum() != n_steps:
            raise ValueError(f"lengths add up to {sizes.sum()}, but X has {n_steps} rows.")
        first[sizes[:-1].cumsum()] = True
    return first


def check_numbers(name: str, value: Any, shape: tuple[int, ...]) -> Floats:
    try:
        array = np.array(value, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of numbers, of shape {shape}.") from error
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}; got {array.shape}.")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} contains NaN or infinity.")
    return array


def check_probabilities(name: str, value: Any, shape: tuple[int, ...]) -> Floats:
    array = check_numbers(name, value, shape)
    if array.min() < 0:
        raise ValueError(f"{name} holds {array.min():g}, but a probability cannot be negative.")
    totals = array.reshape(-1, shape[-1]).sum(axis=1)
    worst = np.abs(totals - 1).argmax()
    if abs(totals[worst] - 1) > 1e-5:
        where = f"Row {worst} of {name}" if array.ndim == 2 else name
        raise ValueError(f"{where} must add up to 1, but adds up to {totals[worst]:g}.")
    return array


def check_rows(
    name: str, given: dict[str, Any], leading: tuple[int, ...], width: int | None
) -> Floats:
    """An emission's table, whose last axis is free to set the width if nothing else does."""
    if width is None:
        width = (np.shape(np.array(given[name], dtype=object)) or (1,))[-1]
    return check_numbers(name, given[name], (*leading, max(width, 1)))
