import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from mlbook.exponential import exp_in_place


def test_it_is_exp_to_14_digits():
    x = np.concatenate([np.linspace(0, 700, 200_001), np.logspace(-20, 0, 1000)])
    assert_allclose(exp_in_place(-x[None], -700.0)[0], np.exp(-x), rtol=1e-14)


def test_the_ends():
    x = np.array([[0, -701, -1e300, -np.inf, np.nan]])
    assert_array_equal(exp_in_place(x, -700.0), [[1, 0, 0, 0, np.nan]])
