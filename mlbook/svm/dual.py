"""The one problem behind both SVC and SVR, and what can be read off a solution to it.

maximise  Σₙ zₙcₙ − ½ Σₙ Σₘ cₙcₘKₙₘ   subject to  Σₙ cₙ = 0  and  lowerₙ ≤ cₙ ≤ upperₙ
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from mlbook.arrays import Floats, Indices


@dataclass(frozen=True)
class Problem:
    points: Indices  # the training row that each coefficient belongs to
    z: Floats
    lower: Floats
    upper: Floats


def classification(t: Floats, C: Floats) -> Problem:
    """cₙ = tₙaₙ lies in [0, C] where tₙ = +1, and in [−C, 0] where tₙ = −1."""
    return Problem(np.arange(len(t)), z=t, lower=np.minimum(0, t * C), upper=np.maximum(0, t * C))


def stacked(t: Floats, C: Floats) -> Floats:
    """The z, lower and upper of `classification` as rows, so that one step can join two classes."""
    problem = classification(t, C)
    return np.array([problem.z, problem.lower, problem.upper])


def regression(t: Floats, C: Floats, epsilon: float) -> Problem:
    """Each point has two coefficients: aₙ pulls the curve up, and −âₙ pulls it down."""
    zeros = np.zeros(len(t))
    return Problem(
        np.tile(np.arange(len(t)), 2),
        z=np.concatenate([t - epsilon, t + epsilon]),
        lower=np.concatenate([zeros, -C]),
        upper=np.concatenate([C, zeros]),
    )


@dataclass(frozen=True)
class Solution:
    """Where the solver stands after `steps` steps: the coefficients c and their gradient g."""

    problem: Problem
    c: Floats
    g: Floats
    steps: int
    converged: bool

    @property
    def multipliers(self) -> Floats:
        return np.abs(self.c)

    @cached_property
    def bias(self) -> float:
        """b: the mean of g over the free support vectors, or mid-range if there are none."""
        can_rise, can_fall = self.c < self.problem.upper, self.c > self.problem.lower
        free = can_rise & can_fall
        if free.any():
            return float(self.g[free].mean())
        limits = []  # there are two, unless all the weights of a class are zero
        if can_rise.any():
            limits.append(self.g[can_rise].max())
        if can_fall.any():
            limits.append(self.g[can_fall].min())
        return float(np.mean(limits)) if limits else 0.0

    @property
    def squared_norm(self) -> float:
        """‖w‖² = cᵀKc, and Kc = z − g."""
        return self._sums()[0]

    @property
    def dual(self) -> float:
        squared_norm, reward, _ = self._sums()
        return reward - squared_norm / 2

    @property
    def primal(self) -> float:
        """½‖w‖² + C Σₙ ξₙ."""
        squared_norm, _, penalty = self._sums()
        return squared_norm / 2 + penalty

    def _sums(self) -> tuple[float, float, float]:
        problem = self.problem
        return _sums(problem.z, problem.lower, problem.upper, self.c, self.g, self.bias)


@njit(cache=True)
def _sums(
    z: Floats, lower: Floats, upper: Floats, c: Floats, g: Floats, bias: float
) -> tuple[float, float, float]:
    """‖w‖², Σₙ zₙcₙ and C Σₙ ξₙ. Compiled, because many classes make thousands of machines."""
    squared_norm, reward, penalty = 0.0, 0.0, 0.0
    for n in range(len(c)):
        squared_norm += c[n] * (z[n] - g[n])
        reward += z[n] * c[n]
        # The box holds C, signed so that only a miss on the wrong side costs.
        penalty += max(upper[n] * (g[n] - bias), lower[n] * (g[n] - bias))
    return squared_norm, reward, penalty
