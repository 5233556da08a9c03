"""Exercises for the start page."""

from typing import Any

import numpy as np

from mlbook.exercises.kinds import ByHand, Function


def _accuracy(t: Any, predicted: Any) -> float:
    return float(np.mean(predicted == t))


accuracy = Function(
    answer=_accuracy,
    cases=lambda: [
        {"t": np.array([1, 0, 1, 1]), "predicted": np.array([1, 0, 0, 1])},
        {"t": np.array([2, 0, 1, 2, 1]), "predicted": np.array([0, 0, 2, 2, 0])},
        {"t": np.array([-1, 1]), "predicted": np.array([-1, 1])},
    ],
    mistakes={
        lambda t, predicted: np.sum(predicted == t): "That is a count. Divide it by len(t).",
        lambda t, predicted: np.mean(predicted != t): "That is the share of wrong predictions.",
        lambda t, predicted: 100 * np.mean(predicted == t): "Give a share, not a percentage.",
    },
    usual_mistake="Compare the arrays entry by entry, with ==. There may be more than two classes.",
    hints=[
        "`predicted == t` is an array of `True` and `False`.",
        "NumPy counts `True` as 1 and `False` as 0. What is the mean of such an array?",
    ],
    worked="The mean of an array of `True` and `False` is the share that are `True`.",
)

folds = ByHand(
    answer=(15, 160),
    given="200 rows, 5 folds, 3 candidate degrees",
    mistakes={
        (15, 40): "40 rows make up the fold that is held out. The model is fitted to the others.",
        (5, 160): "Each of the three candidates needs its own round of five fits.",
        (15, 200): "Each fit leaves one fold out, so that it can be scored on it.",
    },
    usual_mistake="Each candidate is fitted once for each fold, on all the other folds.",
    hints=["How many rows are in one fold?", "For one candidate, each fold is held out once."],
    worked="A fold has $200/5 = 40$ rows, so each fit sees the other 160. Each of 3 candidates is "
    "fitted 5 times, which makes 15 fits.",
)
