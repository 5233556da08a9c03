"""Checks on a learner's own calls to `smo`, beyond the shapes of the arrays."""

from typing import Any

from mlbook.arrays import Floats


def check_box(c: Floats, g: Floats, lower: Floats, upper: Floats, *_: Any) -> None:
    if ((c < lower) | (c > upper)).any():
        raise ValueError(
            "Each c must lie between its lower and upper. The order is c, g, lower, upper."
        )


def check_start(K: Floats, *others: Any) -> None:
    check_box(*others)
