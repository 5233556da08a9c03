"""Names for the kinds of array that the package passes around."""

from typing import Annotated, Any, TypeAlias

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


def read_only(array: Floats) -> Floats:
    """For a fitted attribute that is derived from others, where a change could only do harm."""
    view = array.view()
    view.flags.writeable = False
    return view
