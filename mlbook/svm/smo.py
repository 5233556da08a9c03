"""Sequential minimal optimisation: climb the dual, two coefficients at a time.

K is the N × N Gram matrix, which works out a row when it is asked for. The arrays have length N:
    c             the signed coefficients; in a classifier, cₙ = tₙaₙ
    g             the gradient of the dual; in a classifier, gₙ = tₙ − Σₘ cₘKₙₘ
    lower, upper  the box that each coefficient must stay in
"""

import numpy as np

from mlbook.arrays import Floats
from mlbook.compiling import LEAN, njit
from mlbook.svm.rows import Rows, row

# Where the dual has no curvature, dividing by this sends the step to the edge of the box.
FLAT = 1e-100


@njit(cache=True, inline="always")
def curvature(K_ii: float, K_jj: float, K_ij: float) -> float:
    """η: the squared distance between points i and j in feature space."""
    return max(K_ii + K_jj - 2 * K_ij, FLAT)


@njit(cache=True, inline="always")
def argmax(values: Floats) -> int:
    """np.argmax without its search for NaN, which doubles the time."""
    best, largest = 0, -np.inf
    for n in range(len(values)):
        if values[n] > largest:
            best, largest = n, values[n]
    return best


@njit(cache=True, inline="always")
def choose_pair(
    K: Rows, c: Floats, g: Floats, lower: Floats, upper: Floats, tol: float
) -> tuple[int, int, float]:
    """The coefficient i to raise, the coefficient j to lower, and the gain that they promise."""
    score = K.scratch
    for n in range(len(c)):  # i: the largest g among those with room to rise
        g_n = g[n]
        score[n] = g_n if c[n] < upper[n] else -np.inf
    i = argmax(score)
    g_i, K_i, diagonal = score[i], row(K, i), K.diagonal
    K_ii = diagonal[i]
    for n in range(len(c)):  # j: the largest gain among those with room to fall
        slope = g_i - g[n]
        gain = slope**2 / (2 * curvature(K_ii, diagonal[n], K_i[n]))
        score[n] = gain if (c[n] > lower[n]) & (slope > tol) else 0.0
    j = argmax(score)
    return i, j, score[j]


@njit(cache=True, inline="always")
def take_step(K: Rows, c: Floats, g: Floats, lower: Floats, upper: Floats, i: int, j: int) -> None:
    """Raise cᵢ and lower cⱼ by λ, up to the top of the parabola or the edge of the box."""
    K_i, K_j = row(K, i), row(K, j)
    room_i, room_j = upper[i] - c[i], c[j] - lower[j]
    step = min((g[i] - g[j]) / curvature(K_i[i], K_j[j], K_i[j]), room_i, room_j)
    # Land on an edge exactly: a rounding error short of it would count as free.
    c[i] = upper[i] if step == room_i else c[i] + step
    c[j] = lower[j] if step == room_j else c[j] - step
    for n in range(len(c)):
        g[n] -= step * (K_i[n] - K_j[n])


@njit(**LEAN)
def smo(
    K: Rows, c: Floats, g: Floats, lower: Floats, upper: Floats, tol: float, max_steps: int
) -> int:
    """Improve c and g in place until KKT holds to within `tol`. Returns the steps taken."""
    for steps in range(max_steps):
        i, j, gain = choose_pair(K, c, g, lower, upper, tol)
        if gain == 0:  # no pair breaks KKT by more than tol
            return steps
        take_step(K, c, g, lower, upper, i, j)
    return max_steps
