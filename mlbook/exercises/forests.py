"""Exercises for chapter 4."""

from typing import Any

import numpy as np
from sklearn import ensemble as library

from mlbook import datasets
from mlbook.arrays import Floats, Indices
from mlbook.ensemble import RandomForestRegressor
from mlbook.exercises.kinds import ByHand, Challenge, Function

left_out = ByHand(
    answer=(0.607, 60.7),
    given="a large table, samples half its size, and 100 trees",
    mistakes={
        (0.368, 36.8): "That is for N draws. Here there are only N/2.",
        (0.393, 39.3): "That is the chance of being in the sample.",
        (0.5, 50): "The draws are with replacement, so they reach fewer than half of the rows.",
    },
    usual_mistake="Each of the N/2 draws misses the row with probability 1 − 1/N.",
    hints=[
        "Only the power in (1) changes.",
        r"$(1 - 1/N)^{N/2}$ is the square root of $(1 - 1/N)^N$.",
    ],
    worked=r"$(1 - 1/N)^{N/2} \to e^{-1/2} = 0.607$, so on average 60.7 of the 100 trees can judge "
    "each row. Smaller samples give each row more judges, but weaker ones.",
)

enough_trees = ByHand(
    answer=(5.6, 90),
    given="σ² = 20 and ρ = 0.1",
    mistakes={
        (4, 90): "Without the shared part, ρσ², that would be the variance of independent trees.",
        (6, 90): "The part that is divided by M is (1 − ρ)σ², not σ².",
        (5.6, 100): "The part that is divided by M is (1 − ρ)σ², not σ².",
    },
    usual_mistake="The floor is ρσ² = 2, and the rest is 18/M.",
    hints=["Put the numbers into (4).", "Ten per cent above the floor is 2.2. Solve for $M$."],
    worked=r"The variance is $2 + 18/M$, which is 5.6 for five trees. It comes down to 2.2 when "
    r"$18/M = 0.2$, at $M = 90$. No number of trees gets below 2.",
)


def _tables_of_shares() -> list[dict[str, Any]]:
    rng = np.random.default_rng(3)
    return [
        {"shares": rng.dirichlet(np.ones(K), (M, 6)).round(3)} for M, K in [(3, 2), (5, 2), (7, 3)]
    ]


def _hard_vote(shares: Floats) -> Indices:
    ballots = np.eye(shares.shape[2])[shares.argmax(axis=2)]  # trees × rows × classes
    return ballots.sum(axis=0).argmax(axis=1)


hard_vote = Function(
    answer=_hard_vote,
    cases=_tables_of_shares,
    mistakes={
        lambda s: s.mean(axis=0).argmax(axis=1): "That averages the probabilities. Let each tree "
        "choose its class first.",
        lambda s: s.argmax(axis=2).mean(axis=0).round(): "Class numbers are only names: votes for "
        "0 and 2 do not average to 1.",
    },
    usual_mistake="The axes are trees, rows and classes, in that order.",
    hints=[
        "`shares.argmax(axis=2)` is each tree's choice for each row.",
        "For one row, `np.bincount(choices).argmax()` is the winner, and gives a tie to the "
        "lowest.",
    ],
    worked="Turn each choice into a row of the identity matrix, and add up those ballots.",
)


def _bags() -> list[dict[str, Any]]:
    rng = np.random.default_rng(1)
    return [
        {
            "predictions": rng.integers(0, 9, (M, N)).astype(float),
            "in_bag": rng.multinomial(N, np.ones(N) / N, M),
            "t": rng.integers(0, 9, N).astype(float),
        }
        for M, N in [(2, 4), (3, 6), (12, 5)]
    ]


def _oob_error(predictions: Floats, in_bag: Indices, t: Floats) -> float:
    judges = (in_bag == 0).sum(axis=0)
    totals = (predictions * (in_bag == 0)).sum(axis=0)
    judged = judges > 0
    return np.mean((totals[judged] / judges[judged] - t[judged]) ** 2)


def _unjudged_as_zero(predictions: Floats, in_bag: Indices, t: Floats) -> float:
    means = (predictions * (in_bag == 0)).sum(axis=0) / (in_bag == 0).sum(axis=0)
    return np.mean((np.nan_to_num(means) - t) ** 2)


oob_error = Function(
    answer=_oob_error,
    cases=_bags,
    mistakes={
        lambda *case: np.sqrt(_oob_error(*case)): "Do not take the square root.",
        lambda p, b, t: _oob_error(p, b == 0, t): "A tree may judge the rows whose count is zero.",
        _unjudged_as_zero: "A row that every tree saw has no prediction. Leave it out.",
        lambda p, _, t: np.mean((p.mean(axis=0) - t) ** 2): "That lets every tree judge every row.",
        lambda p, b, t: np.mean(((p - t) ** 2)[b == 0]): "Average the predictions for a row "
        "first, and square afterwards. You have the error of a single tree.",
    },
    usual_mistake="Average each row over its judges, and leave out the rows that have none.",
    hints=[
        "`in_bag == 0` says which trees may judge which rows.",
        "Sum the allowed predictions down each column, and divide by how many there are.",
    ],
    worked="Count each row's judges, average their predictions, and score the rows that have any.",
)


def _worlds() -> list[dict[str, Any]]:
    rng = np.random.default_rng(2)
    return [
        {"predictions": rng.normal(1, 2, (W, N)).round(1), "truth": rng.normal(size=N).round(1)}
        for W, N in [(2, 3), (4, 2), (6, 5)]
    ]


def _bias_and_variance(predictions: Floats, truth: Floats) -> tuple[float, float]:
    typical = predictions.mean(axis=0)
    return np.mean((typical - truth) ** 2), np.mean((predictions - typical) ** 2)


decomposition = Function(
    answer=_bias_and_variance,
    cases=_worlds,
    mistakes={
        lambda p, f: (np.mean((p.mean(axis=0) - f) ** 2), p.var(axis=0, ddof=1).mean()): (
            "Divide by the number of training sets, not by one less."
        ),
        lambda p, f: (np.mean(p - f) ** 2, p.var(axis=0).mean()): "Square the bias at each point "
        "before averaging, or too high here will cancel too low there.",
        lambda p, f: (np.mean((p.mean(axis=0) - f) ** 2), p.var()): "The variance is across "
        "training sets at one point, and only then averaged over the points.",
    },
    usual_mistake="The two should add up to np.mean((predictions - truth) ** 2).",
    hints=[r"$\bar y$ is `predictions.mean(axis=0)`.", "The variance does not involve the truth."],
    worked="These are the first two terms of (2), averaged over the points.",
)


def _shuffles() -> list[dict[str, Any]]:
    rng = np.random.default_rng(4)
    tables = [rng.normal(size=(N, 3)).round(1) for N in (6, 9)]
    return [
        {"predict": _rule, "X": X, "t": _rule(X), "order": rng.permutation(len(X))} for X in tables
    ]


def _rule(X: Floats) -> Indices:
    """class 1 where the first two columns add up to more than 0"""
    return (X[:, 0] + X[:, 1] > 0).astype(int)


def _permutation_importance(predict: Any, X: Floats, t: Indices, order: Indices) -> list[float]:
    falls = []
    for d in range(X.shape[1]):
        shuffled = X.copy()
        shuffled[:, d] = X[order, d]
        falls.append(np.mean(predict(X) == t) - np.mean(predict(shuffled) == t))
    return falls


def _never_restored(predict: Any, X: Floats, t: Indices, order: Indices) -> list[float]:
    spoilt = [np.where(np.arange(X.shape[1]) <= d, X[order], X) for d in range(X.shape[1])]
    return [np.mean(predict(X) == t) - np.mean(predict(each) == t) for each in spoilt]


shuffling = Function(
    answer=_permutation_importance,
    cases=_shuffles,
    mistakes={
        _never_restored: "Each column must be put back before the next is shuffled.",
        lambda *case: -np.array(_permutation_importance(*case)): "The sign is wrong: a useful "
        "feature has a positive importance.",
    },
    usual_mistake="Shuffle one column of a copy of X, and leave t as it is.",
    hints=["Work on `X.copy()`, afresh for each column.", "`shuffled[:, d] = X[order, d]`"],
    worked="The rule never reads the last column, so its importance is exactly zero.",
)


def _calm_forest() -> Any:
    return RandomForestRegressor(60, max_features=3, min_samples_leaf=10, random_state=0)


def _snails() -> tuple[Any, Any]:
    table = datasets.abalone()
    return table.drop(columns=["sex", "rings"]), table["rings"]


abalone = Challenge(
    answer=_calm_forest,
    given="4,177 snails and 7 measurements",
    data=_snails,
    family=(RandomForestRegressor, library.RandomForestRegressor),
    goal=0.54,
    usual_mistake="Shallow trees underfit, and averaging them cannot help.",
    hints=[
        "The counts are noisy, and full trees all copy the same noise: ρ is high.",
        "Raise `min_samples_leaf`, and lower `max_features`.",
    ],
    worked="Larger leaves average the noise within each tree. The seven measurements all say much "
    "the same, so a node loses little by seeing only three.",
)
