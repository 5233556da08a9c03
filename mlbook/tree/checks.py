"""Checks on a learner's own calls to `cart`, beyond the shapes of the arrays."""

from numbers import Real
from typing import Any

import numpy as np

from mlbook.arrays import Floats, Indices


def check_totals(
    x: Floats, rows: Indices, amounts: Floats, w: Floats, S: Floats, W: float, *_: Any
) -> None:
    if not (np.allclose(amounts[rows].sum(axis=0), S) and np.isclose(w[rows].sum(), W)):
        raise ValueError(
            "S must be the sum of the rows' amounts, and W the sum of their weights. "
            "A row's amounts are its targets times its weight."
        )


def check_growing(data: Any, w: Floats, rules: Any, *_: Any) -> None:
    if not hasattr(data, "order"):
        raise ValueError("data must be what sort_rows(X, T) gives.")
    if len(w) != len(data.X) or not w.any():
        raise ValueError(f"w needs a weight for each of the {len(data.X)} rows, not all of them 0.")
    if not isinstance(rules.entropy, bool) or not all(isinstance(r, Real) for r in rules):
        raise ValueError("Give each rule a name and a number, as in Rules(max_depth=2).")
