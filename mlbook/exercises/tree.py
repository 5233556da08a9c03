"""Exercises for chapter 3."""

from typing import Any

import numpy as np
from sklearn import tree as library
from sklearn.model_selection import GridSearchCV

from mlbook import datasets
from mlbook.arrays import Floats, Indices
from mlbook.exercises.kinds import ByHand, Challenge, Function
from mlbook.tree import DecisionTreeClassifier, DecisionTreeRegressor

three_ways = ByHand(
    answer=(0.446, 0.293),
    given="the groups [8, 0], [2, 2] and [2, 6]",
    mistakes={
        (0.446, 0.460): "The gain is right. Divide it by the entropy of the sizes 8, 4 and 8.",
        (0.367, 0.241): "Weight each group by its share of the rows.",
        (0.309, 0.293): "For bits, take logarithms to base 2.",
        (0.525, 0.345): "That is the entropy that is left. The gain is how much it has fallen.",
    },
    usual_mistake="The parent, [12, 8], has 0.971 bits, and the split information is 1.522 bits.",
    hints=[
        "The groups have the entropies 0, 1 and 0.811, and the parent is their total, [12, 8].",
        "The split information is the entropy of the shares 0.4, 0.2 and 0.4.",
    ],
    worked=r"The gain is $0.971 - 0.4 \times 0 - 0.2 \times 1 - 0.4 \times 0.811 = 0.446$. "
    r"The sizes have an entropy of $1.522$, so the ratio is $0.293$.",
)

weakest_link = ByHand(
    answer=0.12,
    given="100 rows; a node of [30, 30] has the leaves [24, 0], [6, 6] and [0, 24]",
    mistakes={
        0.08: "Cutting the subtree turns three leaves into one, so it saves two.",
        0.2: "R is weighted by the share of all 100 rows, not of the node's 60.",
        0.24: "That is the rise in cost. Divide it by the number of leaves saved.",
    },
    usual_mistake="R is a node's Gini impurity times its share of all the rows.",
    hints=[
        r"As a leaf, the node would cost $R(t) = \tfrac{60}{100} \times 0.5$.",
        "Of the three leaves, only the middle one costs anything. Then use (8).",
    ],
    worked=r"$R(t) = 0.6 \times 0.5 = 0.3$, and the subtree costs $0.12 \times 0.5 = 0.06$. "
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
        "Write `entropy(t)` first. `np.unique(t, return_counts=True)` has no zero counts.",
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
        lambda x, t: x[
            x <= _threshold(x, t)
        ].max(): "That is one of the values. Cut halfway between two different ones.",
    },
    usual_mistake="Return the threshold of least cost, and not the cost itself.",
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
    usual_mistake="Keep going until left[node] is −1, and then return node itself.",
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
    return GridSearchCV(DecisionTreeRegressor(), {"min_samples_leaf": [10, 30, 100]}, cv=3)


def _snails() -> tuple[Any, Any]:
    table = datasets.abalone()
    return table.drop(columns=["sex", "rings"]), table["rings"]


abalone = Challenge(
    answer=_pruned_tree,
    given="4,177 snails and 7 measurements",
    data=_snails,
    family=(DecisionTreeRegressor, library.DecisionTreeRegressor),
    goal=0.43,
    usual_mistake="A very small tree underfits. The best here have several dozen leaves.",
    hints=[
        "The counts are noisy, so each leaf must average many of them.",
        "Try `min_samples_leaf` over a wide range, or let `GridSearchCV` choose it.",
    ],
    worked="Leaves of a few dozen snails average most of the noise away, and leave room for enough "
    "steps to follow the trend.",
)
