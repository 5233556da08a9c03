"""Paired tests: is one model's lead over another more than luck?

Each function takes the first model's advantages, and gives the two-sided p-value: the chance of
a lead this large, in either direction, if the two models are equally good.
"""

import numpy as np
from scipy import stats

from mlbook.arrays import Floats

LEVEL = 0.05


def p_over_rows(advantages: Floats) -> float:
    """For independent rows, or independent groups of rows."""
    differences = advantages[advantages != 0]
    n, won = len(differences), int(np.sum(differences > 0))
    if n == 0:
        return 1.0
    if np.ptp(np.abs(differences)) == 0:  # each is a coin toss: McNemar's exact test
        return float(stats.binomtest(won, n).pvalue)
    # With few differences a t-test can be too sure. Luck alone gives them one sign this often:
    one_sign = 0.5 ** (n - 1)
    return max(_t_test(advantages, 1 / len(advantages)), one_sign)


def p_over_folds(advantages: Floats) -> float:
    """Folds share training rows, so their mean varies more. This is Nadeau and Bengio's test."""
    k = len(advantages)
    return _t_test(advantages, 1 / k + 1 / (k - 1))


def _t_test(advantages: Floats, share_of_variance: float) -> float:
    standard_error = np.sqrt(share_of_variance * advantages.var(ddof=1))
    if standard_error == 0:
        return 0.0 if advantages.any() else 1.0
    return float(2 * stats.t.sf(abs(advantages.mean()) / standard_error, len(advantages) - 1))
