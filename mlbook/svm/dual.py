"""The one problem behind both SVC and SVR, and what can be read off a solution to it.

maximise  Σₙ zₙcₙ − ½ Σₙ Σₘ cₙcₘKₙₘ   subject to  Σₙ cₙ = 0  and  lowerₙ ≤ cₙ ≤ upperₙ
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.compiling import LEAN, njit


@dataclass(frozen=True)
class Problem:
    points: Indices  # the training row that each coefficient belongs to
    z: Floats
    lower: Floats
    upper: Floats


def classification(t: Floats, C: Floats) -> Problem:
    """cₙ = tₙaₙ lies in [0, C] where tₙ = +1, and in [−C, 0] where tₙ = −1."""
    return Problem(np.arange(len(t)), z=t, lower=np.minimum(0, t * C), upper=np.maximum(0, t * C))


def sides(C: Floats) -> Floats:
    """z, lower and upper for every point as a positive one, and then as a negative one."""
    problems = (classification(np.full(len(C), t), C) for t in (1.0, -1.0))
    return np.array([[problem.z, problem.lower, problem.upper] for problem in problems])


def regression(t: Floats, C: Floats, epsilon: float) -> Problem:
    """Each point has two coefficients: aₙ pulls the curve up, and −âₙ pulls it down."""
    zeros = np.zeros(len(t))
    return Problem(
        np.tile(np.arange(len(t)), 2),
        z=np.concatenate([t - epsilon, t + epsilon]),
        lower=np.concatenate([zeros, -C]),
        upper=np.concatenate([C, zeros]),
    )


class Outcome(NamedTuple):
    """What a fitted model keeps of each machine. All are floats, to fit in one row of a table."""

    steps: float
    converged: float
    bias: float
    squared_norm: float
    primal: float
    dual: float


@dataclass(frozen=True)
class Solution:
    """Where the solver stands after `steps` steps: the coefficients c and their gradient g."""

    problem: Problem
    c: Floats
    g: Floats
    steps: int
    converged: bool

    @cached_property
    def outcome(self) -> Outcome:
        z, lower, upper = self.problem.z, self.problem.lower, self.problem.upper
        return outcome(z, lower, upper, self.c, self.g, self.steps, bool(self.converged))

    @property
    def multipliers(self) -> Floats:
        return np.abs(self.c)

    @cached_property  # learners' copies of chapter 1 may show `Solution.bias.func`
    def bias(self) -> float:
        """b, as `bias_of` reads it off."""
        return bias_of(self.c, self.g, self.problem.lower, self.problem.upper)

    @property
    def squared_norm(self) -> float:
        """‖w‖²."""
        return self.outcome.squared_norm

    @property
    def dual(self) -> float:
        return self.outcome.dual

    @property
    def primal(self) -> float:
        """½‖w‖² + C Σₙ ξₙ."""
        return self.outcome.primal


@njit(**LEAN)
def bias_of(c: Floats, g: Floats, lower: Floats, upper: Floats) -> float:
    """b: the mean of g over the free support vectors, or mid-range if there are none."""
    total, n_free, at_least, at_most = 0.0, 0, -np.inf, np.inf
    for n in range(len(c)):
        can_rise, can_fall = c[n] < upper[n], c[n] > lower[n]
        if can_rise and can_fall:
            total, n_free = total + g[n], n_free + 1
        elif can_rise:
            at_least = max(at_least, g[n])
        elif can_fall:
            at_most = min(at_most, g[n])
    if n_free > 0:
        return total / n_free
    # A limit can be missing only if every point of a class has been given C = 0.
    if at_least == -np.inf:
        return at_most if at_most < np.inf else 0.0
    return (at_least + at_most) / 2 if at_most < np.inf else at_least


@njit(**LEAN)
def outcome(
    z: Floats, lower: Floats, upper: Floats, c: Floats, g: Floats, steps: int, converged: bool
) -> Outcome:
    b = bias_of(c, g, lower, upper)
    squared_norm, reward, penalty = 0.0, 0.0, 0.0
    for n in range(len(c)):
        squared_norm += c[n] * (z[n] - g[n])  # ‖w‖² = cᵀKc, and Kc = z − g
        reward += z[n] * c[n]
        # The box holds C, signed so that only a miss on the wrong side costs.
        penalty += max(upper[n] * (g[n] - b), lower[n] * (g[n] - b))
    primal, dual = squared_norm / 2 + penalty, reward - squared_norm / 2
    return Outcome(float(steps), 1.0 if converged else 0.0, b, squared_norm, primal, dual)
