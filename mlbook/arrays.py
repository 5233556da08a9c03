"""Names for the kinds of array that the package passes around, and small shared helpers."""

from collections import deque
from collections.abc import Iterable
from typing import Annotated, Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Probabilities: TypeAlias = Annotated[Floats, "each row adds up to 1"]
Logarithms: TypeAlias = Annotated[Floats, "may hold −∞, but not NaN or +∞"]
Fractions: TypeAlias = Annotated[Floats, "each from 0 to 1"]
Weights: TypeAlias = Annotated[Floats, "finite, and not negative"]
Indices: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]
# One example a row: an array, a DataFrame or a sparse matrix.
Table: TypeAlias = Any
Item = TypeVar("Item")


def read_only(array: Floats) -> Floats:
    """For a fitted attribute that is derived from others, where a change could only do harm."""
    view = array.view()
    view.flags.writeable = False
    return view


def log(probabilities: Floats) -> Floats:
    """np.log, without its warning about the −∞ that a zero rightly gives."""
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


def last(items: Iterable[Item]) -> Item:
    """The last item, without keeping the earlier ones in memory."""
    return deque(items, maxlen=1).pop()
