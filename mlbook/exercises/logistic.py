"""Exercises for chapter 7."""

from typing import Any

import numpy as np
from sklearn import linear_model as library
from sklearn.datasets import make_moons
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from mlbook.arrays import Floats, Indices
from mlbook.exercises.kinds import ByHand, Challenge, Function
from mlbook.linear_model import LogisticRegression

reading = ByHand(
    answer=(0.269, 6, 1.649),
    given="w = 0.5 and b = −3",
    mistakes={
        (0.731, 6, 1.649): "That is the chance of failing. The sigmoid has exp(−a) in it.",
        (0.269, 6, 0.5): "The weight is what is added to the logarithm of the odds.",
    },
    usual_mistake="At four hours the score is −1.",
    hints=["The probability is one half where the score is zero.", r"By (2), the odds are $e^a$."],
    worked=r"$\sigma(-1) = 0.269$. The score is zero at $x = 6$. One more hour adds 0.5 to $a$, "
    r"and so multiplies the odds by $e^{0.5} = 1.649$.",
)


def _problems() -> list[dict[str, Any]]:
    rng = np.random.default_rng(0)
    return [
        {"X": rng.normal(size=(N, D)).round(1), "t": np.arange(N) % 2, "rate": rate, "steps": steps}
        for N, D, rate, steps in [(3, 1, 0.5, 1), (4, 2, 0.5, 2), (8, 3, 0.1, 20)]
    ]


def _descend(X: Floats, t: Indices, rate: float, steps: int) -> Floats:
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        y = 1 / (1 + np.exp(-X @ w))
        w = w - rate * X.T @ (y - t)
    return w


descent = Function(
    answer=_descend,
    cases=_problems,
    mistakes={
        lambda X, t, rate, steps: _descend(
            X, t, -rate, steps
        ): "That goes uphill. Subtract the gradient.",
        lambda X, t, rate, steps: _descend(
            X, t, rate / len(X), steps
        ): "Our loss is a sum, not a mean.",
        lambda X, t, rate, steps: (
            steps * _descend(X, t, rate, 1)
        ): "Work out y afresh at each step.",
    },
    usual_mistake="y is the sigmoid of X @ w, and the gradient is X.T @ (y - t).",
    hints=["Start from `np.zeros(X.shape[1])`.", "One step is `w = w - rate * X.T @ (y - t)`."],
    worked="That is the whole of fitting a logistic regression, and of a neural network with one "
    "unit.",
)


def _precision_and_recall(t: Indices, y: Floats, threshold: float) -> tuple[float, float]:
    called = y > threshold
    hits = np.sum(called & (t == 1))
    return hits / called.sum(), hits / np.sum(t == 1)


two_rates = Function(
    answer=_precision_and_recall,
    cases=lambda: [
        {"t": np.array([0, 0, 1, 0, 1, 1, 0, 1]), "y": np.arange(1, 9) / 10, "threshold": threshold}
        for threshold in (0.2, 0.5, 0.7)
    ],
    mistakes={
        lambda *case: _precision_and_recall(*case)[::-1]: "The two are swapped.",
        lambda t, y, s: _precision_and_recall(
            t, y, s - 0.01
        ): "A row at the threshold is not above it.",
        lambda t, y, _: _precision_and_recall(t, y, 0.5): "Use the threshold that is given.",
    },
    usual_mistake="Both have the same top: the rows that are called 1 and are 1.",
    hints=[
        "`y > threshold` says which rows are called 1.",
        "Precision divides by the number called 1.",
    ],
    worked="They differ only in the divisor: the alarms raised, or the cases that there were to "
    "find.",
)

shrinking = ByHand(
    answer=(2, 0, 1.5, -0.3),
    given="z = 3 and z = −0.6, with λ = 1",
    mistakes={
        (2, 0.4, 1.5, -0.3): "Soft-thresholding stops at zero, and never crosses it.",
        (2, -1.6, 1.5, -0.3): "The penalty moves a weight towards zero, whatever its sign.",
    },
    usual_mistake="L1 subtracts λ from the size, and L2 divides by 1 + λ.",
    hints=["Use (8).", r"For L1, is $|z|$ more than $\lambda$?"],
    worked="L1 gives 2 and 0, and L2 gives 1.5 and −0.3. L1 is the harsher on the small weight, "
    "and L2 on the large one.",
)


def _cubic() -> Any:
    return make_pipeline(PolynomialFeatures(3), LogisticRegression(C=100))


moons = Challenge(
    answer=_cubic,
    given="400 points on two moons",
    data=lambda: make_moons(400, noise=0.2, random_state=0),
    family=(LogisticRegression, library.LogisticRegression),
    goal=0.915,
    usual_mistake="The boundary must bend twice: a line cannot bend, and squares bend it only "
    "once.",
    hints=[
        "Give the model new features, in a pipeline.",
        "A parabola bends once, and a cubic twice.",
    ],
    worked="The model is still linear in its weights, but now has products of up to three "
    "coordinates to weigh. A weak penalty lets it use them.",
)
