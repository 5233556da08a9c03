"""eˣ for a whole array, in a loop that vectorises. On most laptops, np.exp of doubles does not.

Kernels and emission probabilities both spend most of their time here.
"""

import numpy as np

from mlbook.arrays import Floats
from mlbook.compiling import njit

ROUNDER = 1.5 * 2.0**52  # adding this leaves the nearest whole number in a float's lowest bits
LN2, LN2_REST = 0.6931471803691238, 1.9082149292705877e-10  # short enough that k × LN2 is exact


@njit(cache=True, inline="always")
def exp(x: float, cutoff: float) -> float:
    """eˣ to 14 digits, for x up to 0; and 0 below `cutoff` (≥ −700)."""
    # eˣ = 2ᵏ eʳ. k goes straight into a float's exponent, and r is small enough for Taylor.
    rounded = x * (1 / (LN2 + LN2_REST)) + ROUNDER
    k = rounded - ROUNDER
    r = (x - k * LN2) - k * LN2_REST
    two_to_k = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    series = 1 / 39916800
    for factorial in (3628800, 362880, 40320, 5040, 720, 120, 24, 6, 2, 1, 1):
        series = series * r + 1 / factorial
    return 0.0 if x < cutoff else two_to_k * series


@njit(cache=True, fastmath={"contract"})
def exp_in_place(matrix: Floats, cutoff: float) -> Floats:
    values = matrix.reshape(-1)
    for n in range(len(values)):
        values[n] = exp(values[n], cutoff)
    return matrix
