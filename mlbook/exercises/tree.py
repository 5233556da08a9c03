"""Exercises for chapter 3."""

from typing import Any

import numpy as np
from sklearn import tree as library
from sklearn.datasets import load_diabetes
from sklearn.model_selection import GridSearchCV

from mlbook.arrays import Floats, Indices
from mlbook.exercises.kinds import ByHand, Challenge, Function
from mlbook.tree import DecisionTreeClassifier, DecisionTreeRegressor

windy = ByHand(
    answer=(0.048, 0.049),
    given="calm: 6 yes and 2 no; windy: 3 yes and 3 no",
    mistakes={
        (0.892, 0.906): "That is the entropy that is left. The gain is how much it has fallen.",
        (0.035, 0.035): "Weight each branch by its share of the days, and take logs to base 2.",
    },
    usual_mistake="The branches have entropies 0.811 and 1, and weights 8/14 and 6/14.",
    hints=[
        "Before the question, 9 yes and 5 no have an entropy of 0.940 bits.",
        "The split information is the entropy of the branch sizes, 8 and 6.",
    ],
    worked=r"The gain is $0.940 - \tfrac{8}{14}\,0.811 - \tfrac{6}{14}\,1 = 0.048$. "
    r"The sizes 8 and 6 have an entropy of $0.985$, so the ratio is $0.049$.",
)

weakest_link = ByHand(
    answer=0.12,
    given="100 rows; a node of [30, 30] has the leaves [24, 0], [6, 6] and [0, 24]",
    mistakes={
        0.08: "Cutting the branch turns three leaves into one, so it saves two.",
        0.2: "R is weighted by the share of all 100 rows, not of the node's 60.",
        0.24: "That is the rise in cost. Divide it by the number of leaves saved.",
    },
    usual_mistake="R is a node's Gini impurity times its share of all the rows.",
    hints=[
        r"As a leaf, the node would cost $R(t) = \tfrac{60}{100} \times 0.5$.",
        "Of the three leaves, only the middle one costs anything. Then use (8).",
    ],
    worked=r"$R(t) = 0.6 \times 0.5 = 0.3$, and the branch costs $0.12 \times 0.5 = 0.06$. "
    r"So $\alpha = (0.3 - 0.06)/(3 - 1) = 0.12$.",
)


def _gini(t: Any) -> float:
    shares = np.unique(t, return_counts=True)[1] / len(t)
    return float(1 - shares @ shares)


def _entropy(t: Any) -> float:
    shares = np.unique(t, return_counts=True)[1] / len(t)
    return float(-shares @ np.log2(shares))


def _gain(x: Any, t: Any) -> float:
    return _entropy(t) - sum(np.mean(x == v) * _entropy(t[x == v]) for v in np.unique(x))


information_gain = Function(
    answer=_gain,
    cases=lambda: [
        {"x": np.array(list(x)), "t": np.array(t)}
        for x, t in [
            ("aaabb", [0, 0, 1, 1, 1]),
            ("pqrpqrp", [7, 2, 5, 7, 7, 5, 2]),
            ("zz", ["no", "yes"]),
        ]
    ],
    mistakes={
        lambda x, t: _entropy(t) - np.mean([_entropy(t[x == v]) for v in np.unique(x)]): (
            "Weight each branch by its share of the rows."
        ),
        lambda x, t: _gain(x, t) * np.log(2): "For bits, use np.log2.",
        lambda x, t: _entropy(t) - _gain(x, t): "That is the entropy that is left, not its fall.",
    },
    usual_mistake="A class that is absent from a branch must add nothing, and not NaN.",
    hints=[
        "Write `entropy(labels)` first. `np.unique(labels, return_counts=True)` has no zero counts.",
        "`t[x == v]` is one branch, and `np.mean(x == v)` is its share of the rows.",
    ],
    worked="This is (2). For `_entropy`, turn the counts from `np.unique` into shares `p`, and "
    "return `-p @ np.log2(p)`.",
)


def _cuts(x: Floats) -> Floats:
    values = np.unique(x)
    return (values[:-1] + values[1:]) / 2


def _threshold(x: Floats, t: Indices) -> float:
    def cost(cut: float) -> float:
        return sum(side.sum() * _gini(t[side]) for side in (x <= cut, x > cut))

    values = np.unique(x)  # sorted, and each once
    return min((values[:-1] + values[1:]) / 2, key=cost)


threshold = Function(
    answer=_threshold,
    cases=lambda: [
        {"x": np.array(x, float), "t": np.array(t)}
        for x, t in [
            ([4, 1, 7, 2], [1, 0, 1, 0]),
            ([1, 2, 3, 4, 5, 6, 7, 8, 9], [1, 0, 0, 0, 0, 1, 1, 0, 1]),
            ([2, 2, 2, 2, 5, 5, 9, 1], [0, 0, 1, 1, 1, 1, 2, 0]),
        ]
    ],
    mistakes={
        lambda x, t: min(_cuts(x), key=lambda c: _gini(t[x <= c]) + _gini(t[x > c])): (
            "Weight each side's impurity by its size, or a tiny pure side will win."
        ),
        lambda x, t: x[x <= _threshold(x, t)].max(): "Give the midpoint between the two values.",
    },
    usual_mistake="x is not sorted, and no threshold can fall between two equal values.",
    hints=[
        "The candidates are the midpoints of `np.unique(x)`.",
        "Score each by (5), with the `cost` function of section 4. It need not be fast.",
    ],
    worked="This tries every candidate from scratch, which takes $N^2$ steps where the scan takes "
    "$N$. `_gini` is equation (3).",
)


def _errors(t: Floats) -> Floats:
    sizes, sums = np.arange(1, len(t)), np.cumsum(t)[:-1]
    return t @ t - sums**2 / sizes - (t.sum() - sums) ** 2 / (len(t) - sizes)


running_sums = Function(
    answer=_errors,
    cases=lambda: [{"t": np.array(t, float)} for t in ([1, 3, 8, 12], [5, 2], [2, -1, 0, 4, 4, 9])],
    mistakes={
        lambda t: _errors(t) / len(t): "Give the sum of the squared errors, not their mean.",
        lambda t: t @ t - _errors(t): "That is the score. The error is Σ t² less the score.",
        lambda t: np.array([t[:k].var() + t[k:].var() for k in range(1, len(t))]): (
            "A variance is a mean: multiply each side's by its size."
        ),
    },
    usual_mistake="Entry 0 has one row on the left, and the last entry has one row on the right.",
    hints=[
        "`np.cumsum(t)[:-1]` is the left side's sum $S$ for every cut.",
        r"By (6), the error of both sides is $\sum t^2 - S_L^2/N_L - S_R^2/N_R$.",
    ],
    worked="The sum of squares is the same for every cut, so only the running sum is needed.",
)


def _leaf(x: Floats, left: Indices, right: Indices, feature: Indices, threshold: Floats) -> int:
    node = 0
    while left[node] != -1:
        node = left[node] if x[feature[node]] <= threshold[node] else right[node]
    return node


def _walks() -> list[dict[str, Any]]:
    corners = [[0, 0], [0, 4], [4, 0], [4, 4], [8, 4]]
    tree = DecisionTreeClassifier().fit(corners, [0, 1, 2, 3, 4]).tree_
    arrays = {"left": tree.children_left, "right": tree.children_right}
    rest = {"feature": tree.feature, "threshold": tree.threshold}
    return [{"x": np.array(x), **arrays, **rest} for x in [*corners, [2, 2], [6, 9]]]


walk = Function(
    answer=_leaf,
    cases=_walks,
    mistakes={
        lambda x, *tree: _leaf(x + 1e-9, *tree): "A value equal to the threshold goes left.",
        lambda x, left, right, *rest: _leaf(x, right, left, *rest): "Left is for x ≤ threshold.",
    },
    usual_mistake="Return the leaf's own number, not the −1 that marks it as a leaf.",
    hints=[
        "Start at node 0, and loop while the node has a left child.",
        "The node's question is `x[feature[node]] <= threshold[node]`.",
    ],
    worked="Prediction is this loop and one look-up, which is why trees predict so quickly.",
)


def _disagreement(predictions: Any) -> float:
    M = len(predictions)
    differ = predictions[:, None] != predictions[None, :]  # models × models × points
    return differ.mean(axis=2).sum() / (M * (M - 1))


disagreement = Function(
    answer=_disagreement,
    cases=lambda: [
        {"predictions": np.random.default_rng(M).integers(0, K, (M, 5))}
        for M, K in [(2, 2), (3, 3), (6, 4)]
    ],
    mistakes={
        lambda p: np.mean(p[:, None] != p[None, :]): "Do not pair a model with itself.",
        lambda p: np.mean(p[1:] != p[:-1]): "Use every pair of models, not only neighbours.",
        lambda p: 1 - _disagreement(p): "That is the agreement.",
    },
    usual_mistake="Each row is a model. The formula 2p(1 − p) is for two classes only.",
    hints=[
        "`itertools.combinations(predictions, 2)` gives each pair of rows once.",
        "For one pair, the answer is `np.mean(a != b)`.",
    ],
    worked="A model never differs from itself, so summing over all ordered pairs and dividing by "
    "$M(M - 1)$ gives the mean over the pairs of different models.",
)


def _pruned_tree() -> Any:
    return GridSearchCV(DecisionTreeRegressor(), {"min_samples_leaf": [10, 20, 40]})


diabetes = Challenge(
    answer=_pruned_tree,
    given="442 patients, 10 measurements, and a score of their disease a year later",
    data=lambda: load_diabetes(return_X_y=True),
    family=(DecisionTreeRegressor, library.DecisionTreeRegressor),
    goal=0.33,
    usual_mistake="A very small tree underfits. The best here have about 8 to 20 leaves.",
    hints=[
        "The targets are noisy, so each leaf must average many of them.",
        "Try `min_samples_leaf`, or let `GridSearchCV` choose it.",
    ],
    worked="Leaves of about 20 patients average most of the noise away. Even so, the tree falls "
    "well short of a straight line's 0.48: this target is smooth, and steps suit it badly.",
)
