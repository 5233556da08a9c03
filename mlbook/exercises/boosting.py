"""Exercises for chapter 5."""

from typing import Any

import numpy as np
from sklearn import ensemble as library
from sklearn.datasets import make_friedman1

from mlbook.arrays import Floats, Indices
from mlbook.ensemble import GradientBoostingRegressor
from mlbook.exercises.kinds import ByHand, Challenge, Function

one_round = ByHand(
    answer=(0.549, 0.3, 0.133),
    given="the weights 0.1, 0.15, 0.2, 0.25 and 0.3, of which the first two rows are wrong",
    mistakes={
        (1.099, 0.3, 0.133): "That α is scikit-learn's. Equation (4) has a half in front.",
        (0.549, 0.260, 0.115): "Divide the new weights by their sum.",
        (
            0.203,
            0.225,
            0.182,
        ): "The error is the weight of the wrong rows, not their share by count.",
    },
    usual_mistake="The error is 0.25, and afterwards the wrong rows must hold half of the weight.",
    hints=[
        r"$\epsilon = 0.1 + 0.15$.",
        "Scale the wrong rows so that they add up to 0.5, and the right rows likewise.",
    ],
    worked=r"$\epsilon = 0.25$, so $\alpha = \tfrac12\ln 3 = 0.549$. The wrong rows go from a "
    r"total "
    "of 0.25 to 0.5, so they double, and 0.15 becomes 0.3. The others go from 0.75 to 0.5, so "
    "0.2 becomes 0.133.",
)

split_gain = ByHand(
    answer=(0.857, -0.667, 0.921),
    given="p = 0.5 for all; t = 1, 1, 1 on the left and t = 0, 0 on the right; λ = 1",
    mistakes={
        (-0.857, 0.667, 0.921): "The signs are swapped: r is t − p.",
        (2, -2, 2.4): "That is without λ. Add it to each H, the parent's too.",
        (0.857, -0.667, 1.841): "Equation (10) has a half in front.",
        (0.857, -0.667, 0.976): "Subtract the parent's score.",
        (0.375, -0.333, 0.427): "For log loss, h is p(1 − p), not 1.",
    },
    usual_mistake="Each row has r = ±0.5 and h = 0.25.",
    hints=[
        "On the left, $R = 1.5$ and $H = 0.75$.",
        "The parent's $R$ and $H$ are the sums of its children's. It has one λ, not two.",
    ],
    worked=r"The values are $1.5/1.75 = 0.857$ and $-1/1.5 = -0.667$. The gain is "
    r"$\tfrac12(1.5^2/1.75 + 1/1.5 - 0.5^2/2.25) = 0.921$.",
)


def _ballots() -> list[dict[str, Any]]:
    rng = np.random.default_rng(0)
    return [
        {"votes": rng.choice([-1, 1], (M, 6)), "errors": rng.uniform(0.05, 0.48, M).round(2)}
        for M in (3, 5, 7, 9)
    ]


def _verdict(votes: Indices, errors: Floats) -> Floats:
    return np.sign(0.5 * np.log((1 - errors) / errors) @ votes)


verdict = Function(
    answer=_verdict,
    cases=_ballots,
    mistakes={
        lambda votes, errors: np.sign((1 - errors) @ votes): "That weights each learner by its "
        "accuracy, or not at all. Use (4).",
        lambda votes, errors: -_verdict(votes, errors): "The ratio in (4) is upside down.",
    },
    usual_mistake="Return +1 or −1 for each point, not the score itself.",
    hints=["First turn each error into an α.", "`alphas @ votes` is $F$ for every point."],
    worked="This is the sign of (1). Doubling every α, as scikit-learn does, changes no sign.",
)


def _stubs() -> list[dict[str, Any]]:
    rng = np.random.default_rng(1)
    return [
        {"fit": _mean_of_each_half, "t": rng.integers(0, 9, N) * 1.0, "rate": rate, "rounds": M}
        for N, rate, M in [(4, 0.5, 1), (6, 0.5, 2), (8, 0.1, 5)]
    ]


def _mean_of_each_half(targets: Floats) -> Floats:
    """a stump that always cuts in the middle, and predicts the mean of each half"""
    return np.reshape(targets, (2, -1)).mean(axis=1).repeat(len(targets) // 2)


def _boost(fit: Any, t: Floats, rate: float, rounds: int) -> Floats:
    F = np.full(len(t), t.mean())
    for _ in range(rounds):
        F += rate * fit(t - F)
    return F


residual_loop = Function(
    answer=_boost,
    cases=_stubs,
    mistakes={
        lambda fit, t, rate, M: t.mean() + M * rate * fit(t - t.mean()): "Work out the residuals "
        "afresh in each round.",
        lambda fit, t, rate, M: (
            (1 - (1 - rate) ** M) * fit(t)
        ): "Start from the mean, not from zero.",
        lambda fit, t, rate, M: _boost(fit, t, 1, M): "Multiply each step by the rate.",
    },
    usual_mistake="Each round fits t − F, and adds a share of the result to F.",
    hints=["Start with `F = np.full(len(t), t.mean())`.", "One round is `F += rate * fit(t - F)`."],
    worked="This is (7), with the residuals of squared error.",
)


def _patient_booster() -> Any:
    return GradientBoostingRegressor(
        n_estimators=400,
        max_depth=2,
        min_samples_leaf=15,
        subsample=0.5,
        learning_rate=0.07,
        random_state=0,
    )


friedman = Challenge(
    answer=_patient_booster,
    given="500 rows and 10 features, of which five are useless",
    data=lambda: make_friedman1(500, noise=1, random_state=0),
    family=(GradientBoostingRegressor, library.GradientBoostingRegressor),
    goal=0.885,
    usual_mistake="A small learning rate needs many rounds.",
    hints=[
        "Only two of the features interact, so the trees need be no deeper than 2.",
        "Use several hundred rounds, and try `subsample=0.5`.",
    ],
    worked="Trees of depth 2 can show the one interaction and little else. Subsampling and larger "
    "leaves keep the later rounds from chasing single points.",
)
