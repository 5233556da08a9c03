"""Checks on sequences, and on parameters that were set by hand."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from mlbook.arrays import Flags, Floats, Indices
from mlbook.compiling import ANY_ORDER, njit
from mlbook.validation import is_plain, unwrap


def _as_table(X: Any) -> NDArray[Any]:
    """One row for each step. A flat sequence is taken as one column."""
    if isinstance(X, list | tuple) and X and not np.isscalar(X[0]):
        shapes = {np.shape(row) for row in X}
        if len(shapes) > 1 or len(shapes.pop()) > 1:
            raise ValueError("X looks like several sequences: concatenate them, and pass lengths.")
    X = unwrap(X, "X")
    if not (is_plain(X, 2, "fiub") or is_plain(X, 1, "fiub")):
        X = check_array(X, ensure_2d=False, dtype=np.float64, input_name="X")
    return X.reshape(len(X), -1)


def check_reals(X: Any) -> Floats:
    X = np.ascontiguousarray(_as_table(X), dtype=np.float64)
    if max(X.max(), -X.min()) > 1e140:
        raise ValueError("X holds numbers too large to square. Scale it.")
    return X


def check_whole(X: Any, what: str) -> Indices:
    X = _as_table(X)
    if X.dtype.kind != "i" or X.min() < 0:
        bad = (X < 0) | (X > 2**53) | (np.floor(X) != X)
        if bad.any():
            row, column = np.argwhere(bad)[0]
            raise ValueError(
                f"X holds {X[row, column]:g} in row {row}, but {what} are 0, 1, 2 and so on."
            )
    return np.ascontiguousarray(X, dtype=np.intp)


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


def _shaped(name: str, value: Any, shape: tuple[int, ...]) -> Floats:
    try:
        array = np.array(value, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of numbers, of shape {shape}.") from error
    if array.shape != shape and array.shape == shape[:1] and array.size == math.prod(shape):
        array = array.reshape(shape)  # one value for each state, for data of one column
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}; got {array.shape}.")
    return array


def check_numbers(name: str, value: Any, shape: tuple[int, ...]) -> Floats:
    array = _shaped(name, value, shape)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} contains NaN or infinity.")
    return array


def check_probabilities(name: str, value: Any, shape: tuple[int, ...]) -> Floats:
    array = _shaped(name, value, shape)
    n_bad, row, total = _worst_of(array.reshape(-1, shape[-1]))
    if n_bad or total == np.inf:
        check_numbers(name, array, shape)
    if n_bad:
        raise ValueError(f"{name} holds {array.min():g}, but a probability cannot be negative.")
    if abs(total - 1) > 1e-5:
        where = f"Row {row} of {name}" if array.ndim == 2 else name
        raise ValueError(f"{where} must add up to 1, but adds up to {total:g}.")
    return array


@njit(cache=True, fastmath=ANY_ORDER)
def _worst_of(table: Floats) -> tuple[int, int, float]:
    """How many entries are negative or NaN; the row whose total is farthest from 1; that total."""
    n_bad, worst, worst_total = 0, 0, 1.0
    for j in range(len(table)):
        total = 0.0
        for k in range(table.shape[1]):
            total += table[j, k]
            n_bad += not table[j, k] >= 0
        if abs(total - 1) > abs(worst_total - 1):
            worst, worst_total = j, total
    return n_bad, worst, worst_total


def check_rows(name: str, given: dict[str, Any], leading: tuple[int, ...], X: Any) -> Floats:
    """An emission's table, which has one column for each of X's if X is given."""
    width = row_width(given[name], leading)
    table = check_numbers(name, given[name], (*leading, width))
    if X is not None and X.shape[1] != width:
        raise ValueError(f"X has {X.shape[1]} column(s), but {name} is for {width}.")
    return table


def row_width(value: Any, leading: tuple[int, ...]) -> int:
    # As objects, a ragged list has a shape too, and is refused later.
    shape = (value if isinstance(value, np.ndarray) else np.array(value, dtype=object)).shape
    return max(shape[-1], 1) if len(shape) > len(leading) else 1


def column_names(X: Any) -> list[Any] | None:
    return list(X.columns) if hasattr(X, "columns") else None
