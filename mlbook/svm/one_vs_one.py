"""Several classes: one two-class machine for each pair of classes, and a vote among them.

The pairs come in the order (0, 1), (0, 2), …, (1, 2), … A positive score favours the first class.
"""

import numpy as np

from mlbook.arrays import Floats, Indices


def pair_scores(kernel_values: Floats, dual_coef: Floats, n_support: Indices) -> Floats:
    """Σₙ cₙk(x, xₙ) for each pair, from one column of kernel values for each support vector.

    As in scikit-learn, the support vectors are sorted by class. Each has one coefficient for
    every class but its own, so `dual_coef` has one row fewer than there are classes.
    """
    ends = np.cumsum(n_support)
    by_class = map(slice, ends - n_support, ends)
    shares = np.array([dual_coef[:, own] @ kernel_values[:, own].T for own in by_class])
    first, second = np.triu_indices(len(n_support), 1)
    return (shares[first, second - 1] + shares[second, first]).T


def vote(scores: Floats, n_classes: int) -> tuple[Floats, Floats]:
    """For each row and class: how many of its pairs the class wins, and its total score in them."""
    first, second = np.triu_indices(n_classes, 1)
    wins, totals = np.zeros((2, n_classes, n_classes, len(scores)))
    wins[first, second], wins[second, first] = scores.T > 0, scores.T <= 0
    totals[first, second], totals[second, first] = scores.T, -scores.T
    return wins.sum(axis=1).T, totals.sum(axis=1).T
