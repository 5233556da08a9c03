"""Exercises for chapter 6."""

from typing import Any

import numpy as np
from sklearn import neighbors as library
from sklearn.datasets import load_wine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlbook.arrays import Floats, Indices
from mlbook.exercises.kinds import ByHand, Challenge, Function
from mlbook.neighbors import KNeighborsClassifier

three_distances = ByHand(
    answer=(11, 7, 6),
    given="the points (1, 5, 2) and (3, 2, 8)",
    mistakes={
        (5, 7, 6): "For p = 1, drop the sign of each difference before adding.",
        (11, 49, 6): "For p = 2, finish with a square root.",
    },
    usual_mistake="The three differences are 2, 3 and 6 in size.",
    hints=[
        "Subtract feature by feature, and ignore the signs.",
        "Add; use Pythagoras; take the largest.",
    ],
    worked=r"$2 + 3 + 6 = 11$, $\sqrt{4 + 9 + 36} = 7$, and the largest is 6. The distance never "
    "grows as $p$ does.",
)

weighted_mean = ByHand(
    answer=(30, 20),
    given="the targets 10, 20 and 60, at the distances 1, 2 and 4",
    mistakes={
        (30, 35): "Divide by the sum of the weights.",
        (30, 35 / 3): "Divide by the sum of the weights, not by k.",
        (30, 290 / 7): "Nearer neighbours count for more: the weight is 1 / distance.",
    },
    usual_mistake="The weights are 1, 0.5 and 0.25.",
    hints=["Multiply each target by 1 / distance.", "The weights add up to 1.75."],
    worked=r"The plain mean is 30. The weighted one is $(10 + 10 + 15)/1.75 = 20$.",
)


def _queries() -> list[dict[str, Any]]:
    rng = np.random.default_rng(5)
    return [
        {
            "X": rng.integers(0, 50, (N, D)) / 5,
            "t": rng.choice(classes, N),
            "x": rng.integers(0, 50, D) / 5,
            "k": k,
        }
        for N, D, classes, k in [
            (5, 2, [0, 1], 1),
            *[(9, 2, [0, 1], 3)] * 4,
            *[(14, 3, [0, 1, 2], 5)] * 6,
        ]
    ] + [{"X": np.array([[3.0, 3], [0, 5]]), "t": np.array([0, 1]), "x": np.zeros(2), "k": 1}]


def _predict(X: Floats, t: Indices, x: Floats, k: int) -> int:
    distances = np.sqrt(((X - x) ** 2).sum(axis=1))
    nearest = np.argsort(distances)[:k]
    return int(np.bincount(t[nearest]).argmax())


whole_method = Function(
    answer=_predict,
    cases=_queries,
    mistakes={
        lambda X, t, x, k: np.bincount(t[np.argsort(abs(X - x).sum(axis=1))[:k]]).argmax(): (
            "Manhattan distance would give that. Square the differences, and sum along axis 1."
        ),
        lambda X, t, x, k: _predict(
            X, t, x, 1
        ): "That is the class of the one nearest row. Let k of "
        "them vote, and check that you took the smallest distances.",
    },
    usual_mistake="Take the k smallest distances, then the commonest class; of tied ones, the "
    "lowest.",
    hints=[
        "`X - x` subtracts the query from every row, and `np.argsort` lists rows from nearest to "
        "farthest.",
        "`np.bincount(classes)` counts the votes, and `.argmax()` finds the winner.",
    ],
    worked="Measure, sort and count. The square root could be left out, as it keeps the order.",
)


def _box_distance(x: Floats, lower: Floats, upper: Floats) -> float:
    nearest = np.clip(x, lower, upper)
    return float(np.linalg.norm(x - nearest))


box = Function(
    answer=_box_distance,
    cases=lambda: [
        {"x": np.array(x), "lower": np.zeros(len(x)), "upper": np.array([4.0, 2.0, 1.0][: len(x)])}
        for x in ([7.0, 6.0], [1.0, 5.0], [1.0, 1.5], [-2.0, 1.0, 3.0])
    ],
    mistakes={
        lambda x, lower, upper: np.linalg.norm(x - (lower + upper) / 2): "That is the distance to "
        "the centre. Part of the box is nearer.",
        lambda x, lower, upper: np.linalg.norm(
            np.minimum(abs(x - lower), abs(x - upper))
        ): "That is the nearest corner, but the nearest point may be along a side.",
    },
    usual_mistake="A feature in which x is already between the ends adds nothing.",
    hints=[
        "Find the nearest point of the box, one feature at a time.",
        "`np.clip` does just that.",
    ],
    worked="Each feature can be moved into its range separately, since each has its own term "
    "in (1).",
)


def _scaled_neighbours() -> Any:
    return make_pipeline(StandardScaler(), KNeighborsClassifier(15))


wine = Challenge(
    answer=_scaled_neighbours,
    given="178 wines and 13 measurements",
    data=lambda: load_wine(return_X_y=True),
    family=(KNeighborsClassifier, library.KNeighborsClassifier),
    goal=0.95,
    usual_mistake="One feature is in the hundreds and thousands, and drowns the others.",
    hints=[
        "Look at `load_wine().data.std(axis=0)`.",
        "Put a `StandardScaler` first, in a pipeline.",
    ],
    worked="Once the features are on one scale, almost any moderate $k$ will do.",
)
