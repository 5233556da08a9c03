"""Turn a tree's pre-pruning parameters into the plain numbers that the grower needs."""

import math
from numbers import Integral, Real
from typing import Any

from mlbook.tree.growth import Limits
from mlbook.validation import check_choice, check_integer, check_number


def limits_of(tree: Any, n_rows: int, n_features: int, n_outputs: int, weight: float) -> Limits:
    for name, least in (("max_depth", 1), ("max_leaf_nodes", 2)):
        if getattr(tree, name) is not None:
            check_integer(name, getattr(tree, name), at_least=least)
    check_number("min_impurity_decrease", tree.min_impurity_decrease, at_least=0)
    check_number("min_weight_fraction_leaf", tree.min_weight_fraction_leaf, at_least=0)
    if tree.min_weight_fraction_leaf > 0.5:
        raise ValueError("min_weight_fraction_leaf cannot be over 0.5: a split makes two leaves.")
    leaf = math.ceil(count_of("min_samples_leaf", tree.min_samples_leaf, n_rows, least=1))
    split = math.ceil(count_of("min_samples_split", tree.min_samples_split, n_rows, least=2))
    features = _features(tree.max_features, n_features)
    return Limits(
        max_depth=int(min(tree.max_depth or n_rows, n_rows)),
        max_leaves=int(min(tree.max_leaf_nodes or 0, n_rows)),
        max_features=features,
        draws_features=features < n_features,
        min_rows_split=max(split, 2 * leaf),
        min_rows_leaf=leaf,
        # Just under, so that a leaf of exactly this weight is allowed despite rounding.
        min_weight_leaf=float(tree.min_weight_fraction_leaf * weight * (1 - 1e-12)),
        min_gain=float(tree.min_impurity_decrease * weight * n_outputs),
    )


def count_of(name: str, value: Any, total: int, least: int) -> float:
    """A whole number is a count, and a decimal is a share of `total`."""
    if isinstance(value, Integral) and int(value) >= least:
        return int(value)
    if isinstance(value, Real) and not isinstance(value, Integral) and 0 < float(value) <= 1:
        return float(value) * total
    raise ValueError(
        f"{name} must be a whole number from {least}, or a share up to 1.0; got {value!r}."
    )


def _features(value: Any, total: int) -> int:
    if value is None:
        return total
    if isinstance(value, str):
        check_choice("max_features", value, ("sqrt", "log2"))
        return max(1, int(math.sqrt(total) if value == "sqrt" else math.log2(total)))
    return max(1, int(count_of("max_features", value, total, least=1)))
