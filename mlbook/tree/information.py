"""Quinlan's measures. `branches[v, k]` is the weight of the rows of class k that take branch v."""

from typing import Any

import numpy as np
from scipy.special import betaincinv, entr

from mlbook.arrays import Floats


def entropy(counts: Any) -> Floats:
    """H = −Σₖ pₖ log₂ pₖ, along the last axis."""
    counts = np.asarray(counts, dtype=float)
    total = counts.sum(axis=-1, keepdims=True)
    return entr(counts / np.where(total > 0, total, 1)).sum(axis=-1) / np.log(2)


def gain(branches: Any, missing: float = 0.0) -> Floats:
    """The entropy before, less the mean entropy after, times the share of rows with a value."""
    branches = np.asarray(branches, dtype=float)
    sizes = branches.sum(axis=-1)
    known = sizes.sum(axis=-1)
    after = (sizes * entropy(branches)).sum(axis=-1) / known
    return (entropy(branches.sum(axis=-2)) - after) * known / (known + missing)


def split_information(branches: Any, missing: float = 0.0) -> Floats:
    """The entropy of the branches' sizes, with the missing values as one more branch."""
    return entropy(np.append(np.asarray(branches).sum(axis=-1), missing))


def pessimistic_errors(counts: Any, confidence: float = 0.25) -> float:
    """N × the error rate at which seeing so few errors would have the probability `confidence`."""
    rows, errors = np.sum(counts), np.sum(counts) - np.max(counts)
    return float(rows * betaincinv(errors + 1, rows - errors, 1 - confidence))
