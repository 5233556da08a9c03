"""Checks on sequences, and on parameters that were set by hand."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from mlbook.arrays import Floats
from mlbook.shapes import as_probabilities
from mlbook.validation import unwrap

Result = TypeVar("Result")


class ImpossibleSequenceError(ValueError):
    def __init__(self, row: Any) -> None:
        super().__init__(row)
        self.row = row

    def __str__(self) -> str:
        return (
            "The sequence is impossible under this model: no state that can be reached at "
            f"row {self.row} can emit what is there."
        )


def sequence_bounds(lengths: Any, n_steps: int) -> list[int]:
    """The row at which each sequence starts, and then the number of rows."""
    if lengths is None:
        return [0, n_steps]
    sizes = np.asarray(lengths)
    if sizes.ndim != 1 or sizes.dtype.kind not in "iu" or (sizes < 1).any():
        raise ValueError(f"lengths must be a list of whole numbers, each at least 1; got {sizes}.")
    if sizes.sum() != n_steps:
        raise ValueError(f"lengths add up to {sizes.sum()}, but X has {n_steps} rows.")
    return [0, *sizes.cumsum().tolist()]


def each_sequence(
    function: Callable[[Floats, Floats, Floats], Result],
    pi: Floats,
    A: Floats,
    log_e: Floats,
    lengths: Any,
) -> Iterator[Result]:
    """function(pi, A, log_e), for the rows of each sequence in turn."""
    for start, stop in pairwise(sequence_bounds(lengths, len(log_e))):
        try:
            yield function(pi, A, log_e[start:stop])
        except ImpossibleSequenceError as error:
            raise ImpossibleSequenceError(row=start + error.row) from None


def check_emission(pi: Floats, A: Floats, emission: Any, *_: Any) -> None:
    if not hasattr(emission, "m_step"):
        raise ValueError("emission must be an object such as Symbols(B), from mlbook.hmm.discrete.")


def _as_table(X: Any) -> NDArray[Any]:
    """One row for each step. A flat sequence is taken as one column."""
    if isinstance(X, list | tuple) and X and not np.isscalar(X[0]):
        shapes = {np.shape(row) for row in X}
        if len(shapes) > 1 or len(shapes.pop()) > 1:
            raise ValueError("X looks like several sequences: concatenate them, and pass lengths.")
    X = check_array(unwrap(X, "X"), ensure_2d=False, dtype=np.float64, input_name="X")
    return np.require(X.reshape(len(X), -1), requirements=["C", "W"])  # one type for Numba


def check_reals(X: Any) -> Floats:
    X = _as_table(X)
    if max(X.max(), -X.min()) > 1e140:
        raise ValueError("X holds numbers too large to square. Scale it.")
    return X


def check_whole(X: Any, what: str) -> Floats:
    X = _as_table(X)
    bad = (X < 0) | (X > 2**53) | (np.floor(X) != X)
    if bad.any():
        row, column = np.argwhere(bad)[0]
        raise ValueError(
            f"X holds {X[row, column]:g} in row {row}, but {what} are 0, 1, 2 and so on."
        )
    return X


def as_symbols(X: Any, name: str = "X") -> list[Any]:
    """One sequence of any symbols: a string, a list, or one column of a table."""
    array = np.array(list(X) if isinstance(X, str) else unwrap(X, name), dtype=object)
    if array.size == 0 or array.shape[1:] not in ((), (1,)) or np.ndim(array.flat[0]) > 0:
        raise ValueError(
            f"{name} must be one sequence of symbols. For several, join them and pass lengths."
        )
    symbols = array.ravel().tolist()
    if any(symbol is None or symbol != symbol for symbol in symbols):
        raise ValueError(f"{name} contains NaN or None.")
    return symbols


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
    return as_probabilities(_shaped(name, value, shape), name)


def check_rows(name: str, value: Any, leading: tuple[int, ...], X: Any) -> Floats:
    """An emission's table, which has one column for each of X's if X is given."""
    width = row_width(value, leading)
    table = check_numbers(name, value, (*leading, width))
    if X is not None and X.shape[1] != width:
        raise ValueError(f"X has {X.shape[1]} column(s), but {name} is for {width}.")
    return table


def row_width(value: Any, leading: tuple[int, ...]) -> int:
    # As objects, a ragged list has a shape too, and is refused later.
    shape = (value if isinstance(value, np.ndarray) else np.array(value, dtype=object)).shape
    return max(shape[-1], 1) if len(shape) > len(leading) else 1


def column_names(X: Any) -> list[Any] | None:
    return list(X.columns) if hasattr(X, "columns") else None
