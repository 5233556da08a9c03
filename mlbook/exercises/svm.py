"""Exercises for chapter 1."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn import svm as library
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import load_diabetes, load_wine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlbook.arrays import Floats
from mlbook.exercises.kinds import ByHand, Challenge, Function
from mlbook.svm import SVC, SVR


def _points(n: int, dimensions: int, seed: int) -> Floats:
    return np.random.default_rng(seed).integers(-4, 5, (n, dimensions)) / 2


def _labels(n: int) -> Floats:
    return np.resize([1.0, -1.0], n)


margin = ByHand(
    answer=1.2,
    given="w = (3, 4), b = −10; (2, 3) and (4, 2) have t = +1, and (0, 1) has t = −1",
    mistakes={
        6: "That is the smallest tₙy(xₙ). It becomes a distance when you divide by ‖w‖.",
        0.24: "You divided by ‖w‖² = 25. The distance needs ‖w‖ = 5.",
        0.2: "1/‖w‖ is the margin only in canonical form, where the smallest tₙy(xₙ) is 1.",
        -1.2: "Multiply by tₙ, so that a point on its own side has a positive distance.",
        1.6: "That is the nearest positive point. The negative one is nearer.",
        2.4: "The margin runs from the line to the nearest point: it is half of the street.",
    },
    usual_mistake="Work out tₙ(wᵀxₙ + b)/‖w‖ for each point, and take the smallest.",
    hints=[
        r"A point's distance is $t_n\,y(\mathbf x_n)/\|\mathbf w\|$: equation (1).",
        r"$\|\mathbf w\| = 5$, and $y(2, 3) = 6 + 12 - 10 = 8$.",
    ],
    worked=r"The scores are $8$, $10$ and $-6$. Times the labels, they are $8$, $10$ and $6$. "
    r"Divided by $\|\mathbf w\| = 5$, they are the distances $1.6$, $2$ and $1.2$, and the "
    r"margin is the smallest: $1.2$.",
)

two_points = ByHand(
    answer=(0.2, 0.6, 0.2, -1.6),
    given="x₁ = (4, 1) with t₁ = +1, and x₂ = (1, 0) with t₂ = −1",
    mistakes={
        (0.2, 0.6, 0.2, 1.6): "Only the sign of b is off: b = tₙ − wᵀxₙ.",
        (0.1, 0.3, 0.1, -0.3): "Either Σ aₙ = 2a lost its 2, or the second term lost its ½.",
        (0.1, 0.3, 0.1, -1.3): "Either Σ aₙ = 2a lost its 2, or the second term lost its ½.",
    },
    usual_mistake="Check your w and b: y(x₁) must come to +1, and y(x₂) to −1.",
    hints=[
        r"$\sum_n a_n t_n = 0$ makes the two multipliers equal. Call both $a$.",
        r"Then $\mathbf w = a(\mathbf x_1 - \mathbf x_2)$, and the dual is "
        r"$2a - \tfrac12\|\mathbf w\|^2$. Set its derivative to zero.",
    ],
    worked=r"The constraint gives $a_1 = a_2 = a$, so $\mathbf w = a(\mathbf x_1 - \mathbf x_2) "
    r"= a\,(3, 1)$ and $\tilde L = 2a - 5a^2$. Its derivative, $2 - 10a$, is zero at $a = 0.2$. "
    r"So $\mathbf w = (0.6, 0.2)$ and $b = t_1 - \mathbf w^\top\mathbf x_1 = 1 - 2.6 = -1.6$.",
)


def _primal(w: Floats, b: float, X: Floats, t: Floats, C: float) -> float:
    slack = np.maximum(0, 1 - t * (X @ w + b))
    return w @ w / 2 + C * slack.sum()


primal = Function(
    answer=_primal,
    cases=lambda: [
        {"w": _points(1, d, n)[0], "b": b, "X": _points(n, d, d), "t": _labels(n), "C": C}
        for n, d, b, C in [(4, 2, 0.5, 2.0), (5, 3, -1.0, 0.5), (7, 1, 0.25, 10.0)]
    ],
    mistakes={
        lambda w, b, X, t, C: w @ w / 2 + C * np.sum(1 - t * (X @ w + b)): (
            "Slack is never negative: a point far on its own side earns no reward."
        ),
        lambda w, b, X, t, C: _primal(w, b, X, t, C / len(t)): "Add the slacks; do not average.",
        lambda w, b, X, t, C: _primal(w, b, X, t, C) + w @ w / 2: "‖w‖² needs its factor of ½.",
        lambda w, b, X, t, C: _primal(w, b, X, t, 1): "The slacks are multiplied by C.",
        lambda w, b, X, t, C: _primal(w, b, X, t, C) - (w @ w - np.sqrt(w @ w)) / 2: (
            "The first term needs the square of the length: w @ w."
        ),
    },
    usual_mistake="The label multiplies the whole score, b included: t * (X @ w + b).",
    hints=[
        "`X @ w + b` gives every point's score at once.",
        "`np.maximum(0, v)` works entry by entry; `np.max` does not.",
    ],
    worked="The cheapest slack that meets a point's constraint is its hinge loss.",
)


def _bias(K: Floats, a: Floats, t: Floats, C: float) -> float:
    wanted = t - K @ (a * t)
    free = (a > 0) & (a < C)
    return wanted[free].mean()


def _bias_cases() -> list[dict[str, Any]]:
    cases = []
    for n, C, seed in [(8, 2.0, 1), (6, 0.5, 3), (12, 1.0, 2)]:
        X, t = _points(n, 2, seed), _labels(n)
        a = SVC(kernel="linear", C=C, tol=1e-12).fit(X, t).multipliers_.round(10)
        cases.append({"K": X @ X.T, "a": a, "t": t, "C": C})
    return cases


bias = Function(
    answer=_bias,
    cases=_bias_cases,
    mistakes={
        lambda K, a, t, C: _bias(K, a, t, np.inf): (
            "You included points with aₙ = C. They need not lie on the edge of the street."
        ),
        lambda K, a, t, C: np.mean(t - K @ (a * t)): "Average over the free support vectors only.",
        lambda K, a, t, C: np.mean((t - K @ (a * t))[a < C]): "Leave out those with aₙ = 0 too.",
        lambda K, a, t, C: np.mean((t - K @ a)[(a > 0) & (a < C)]): "The inner sum needs tₘ.",
        lambda K, a, t, C: -_bias(K, a, t, C): "The sign is reversed: b = tₙ − Σₘ aₘtₘKₙₘ.",
    },
    usual_mistake="Average over the free points, but let the inner sum run over all the points.",
    hints=[
        "`K @ (a * t)` is every point's score without the bias.",
        "`(a > 0) & (a < C)` picks out the points that lie exactly on the edge of the street.",
    ],
    worked=r"Only a free support vector is known to have $y(\mathbf x_n) = t_n$, so only those can "
    "be solved for $b$. Every support vector, free or not, still counts in the score.",
)


def _smo_step(K: Floats, a: Floats, t: Floats, C: float, i: int, j: int) -> Floats:
    c = t * a
    g = t - K @ c
    lower, upper = np.minimum(0, t * C), np.maximum(0, t * C)
    step = (g[i] - g[j]) / (K[i, i] + K[j, j] - 2 * K[i, j])
    step = min(step, upper[i] - c[i], c[j] - lower[j])  # room to go forwards
    step = max(step, lower[i] - c[i], c[j] - upper[j])  # room to go backwards
    c[i] += step
    c[j] -= step
    return t * c


def _smo_step_unclipped(K: Floats, a: Floats, t: Floats, C: float, i: int, j: int) -> Floats:
    g = t - K @ (t * a)
    direction = np.eye(len(a))[i] - np.eye(len(a))[j]
    return a + t * direction * (g @ direction) / (direction @ K @ direction)


def _smo_step_cases() -> list[dict[str, Any]]:
    X = np.array([[1.0, 1.0], [0.0, -1.0], [2.0, 0.0], [0.5, 1.0]])
    start, later = [0.0, 0.0, 0.0, 0.0], [0.9, 0.6, 0.1, 0.4]
    moves = [(start, 0, 1), (start, 0, 3), (start, 1, 0)]
    moves += [(later, i, j) for i in range(4) for j in range(4) if i != j]
    shared = {"t": _labels(4), "C": 1.0}
    return [{"K": X @ X.T, "a": np.array(a), **shared, "i": i, "j": j} for a, i, j in moves]


smo_step = Function(
    answer=_smo_step,
    cases=_smo_step_cases,
    mistakes={
        _smo_step_unclipped: "That is the top of the parabola, but it lies outside 0 ≤ aₙ ≤ C.",
        lambda K, a, t, C, i, j: _smo_step_unclipped(K, a, t, C, i, j).clip(0, C): (
            "Clipping each multiplier by itself breaks Σ aₙtₙ = 0. Shorten the step instead."
        ),
        lambda K, a, t, C, i, j: t * _smo_step(K, a, t, C, i, j): "That is c. Return a = t * c.",
    },
    usual_mistake="The best step may be negative, and then the other two walls limit it.",
    hints=[
        "Change to `c = t * a`, compute `g = t - K @ c`, take the step, and change back.",
        r"A negative $\lambda$ lowers $c_i$ and raises $c_j$, so it must be at least "
        r"$\text{lower}_i - c_i$ and at least $c_j - \text{upper}_j$.",
    ],
    worked=r"The dual along the pair's direction is a parabola in $\lambda$, and the box allows an "
    "interval of it. The best point of the interval is the one nearest to the top.",
)


def _features(X: Floats) -> Floats:
    x1, x2 = X.T
    root2 = np.sqrt(2)
    return np.column_stack([np.ones(len(X)), root2 * x1, root2 * x2, x1**2, root2 * x1 * x2, x2**2])


feature_map = Function(
    answer=_features,
    cases=lambda: [{"X": _points(n, 2, n)} for n in (2, 3, 9)],
    observe=lambda features: features @ features.T,
    observed="These are the inner products of the rows of features, not the features themselves.",
    mistakes={
        lambda X: _features(X) / np.sqrt([1, 2, 2, 1, 2, 1]): (
            "You have the right terms, but those that the square counts twice need a weight."
        ),
        lambda X: _features(X) * np.sqrt([1, 2, 2, 1, 2, 1]): (
            "A weight appears on both sides of the inner product, so a factor of 2 needs √2."
        ),
        lambda X: _features(X)[:, 1:]: "Every entry is 1 too small: add a constant feature.",
        lambda X: _features(X).T: "Your features are transposed: each point needs a row.",
    },
    usual_mistake="Each of the square's six terms needs a column, with an exact weight.",
    hints=[
        r"Multiply out $(1 + x_1x_1' + x_2x_2')^2$.",
        r"Write each term as something of $\mathbf x$ times the same thing of $\mathbf x'$: "
        r"for example, $2x_1x_1' = (\sqrt2x_1)(\sqrt2x_1')$.",
    ],
    worked="The square is "
    r"$1 + 2x_1x_1' + 2x_2x_2' + x_1^2x_1'^2 + 2x_1x_2x_1'x_2' + x_2^2x_2'^2$. "
    "Each term gives one feature. Any reordering or rotation of the six is right too.",
)


def _scores(X: Floats, supports: Floats, c: Floats, b: float, gamma: float) -> Floats:
    differences = X[:, None, :] - supports[None, :, :]  # new points × supports × features
    K = np.exp(-gamma * (differences**2).sum(axis=2))
    return K @ c + b


def _scores_cases() -> list[dict[str, Any]]:
    return [
        {
            "X": _points(m, d, m),
            "supports": _points(len(c), d, 9),
            "c": np.array(c),
            "b": b,
            "gamma": gamma,
        }
        for m, d, c, b, gamma in [
            (2, 2, [1.0, -0.25, -0.75], 0.5, 0.25),
            (4, 3, [2.0, -2.0], -1.0, 0.1),
            (3, 1, [-0.5, 1.5, -1.0], 0.2, 2.0),
        ]
    ]


scores = Function(
    answer=_scores,
    cases=_scores_cases,
    mistakes={
        lambda X, S, c, b, gamma: np.exp(-gamma * cdist(X, S)) @ c + b: "Square the distance.",
        lambda X, S, c, b, gamma: _scores(X, S, c, b, -gamma): "The exponent needs a minus sign.",
        lambda X, S, c, b, gamma: _scores(X, S, c, 0, gamma): "The bias is missing.",
        lambda X, S, c, b, gamma: np.sign(_scores(X, S, c, b, gamma)): "Give scores, not classes.",
    },
    usual_mistake="The coefficients include the labels, and b is added once, after the sum.",
    hints=[
        "First make the matrix of kernel values, with a row for each new point and a column for "
        "each support vector. Two nested loops will do.",
        "`X[:, None, :] - supports[None, :, :]` holds every difference of two rows. "
        "The sum in (14) is then `K @ c`.",
    ],
    worked="Broadcasting forms all the differences at once. These few lines are all that a trained "
    "SVM needs in order to predict.",
)


def _wine_model() -> Any:
    return make_pipeline(StandardScaler(), SVC())


wine = Challenge(
    answer=_wine_model,
    given="178 wines, 13 measurements, 3 cultivars",
    data=lambda: load_wine(return_X_y=True),
    family=(SVC, library.SVC),
    goal=0.97,
    usual_mistake="One column runs into the thousands, and it drowns the others in every distance.",
    hints=[
        "Look at `load_wine(as_frame=True).data.std()`.",
        "Put a step in front of the `SVC` with `make_pipeline`.",
    ],
    worked="Proline has a standard deviation of over 300, and several columns have one below 1. "
    "Once the columns are standardised, the default `C` and `gamma` are good enough.",
)


def _diabetes_model() -> Any:
    svr = make_pipeline(StandardScaler(), SVR(C=0.5, gamma=0.03))
    return TransformedTargetRegressor(svr, transformer=StandardScaler())


diabetes = Challenge(
    answer=_diabetes_model,
    given="442 patients, 10 measurements, and a score of their disease a year later",
    data=lambda: load_diabetes(return_X_y=True),
    family=(SVR, library.SVR),
    goal=0.42,
    usual_mistake="C and epsilon are in the units of the target, and this one runs from 25 to 346.",
    hints=[
        r"No coefficient can exceed $C$, and no RBF value exceeds 1. With $C = 1$, how far from "
        r"$b$ can a few dozen neighbours pull the prediction?",
        "Try `C` in powers of ten, or standardise the target with `TransformedTargetRegressor`.",
    ],
    worked="With `C=1` the curve cannot climb far enough to reach targets in the hundreds. "
    "Standardising the target puts `C` and `epsilon` on their usual scale. The data is noisy and "
    "nearly linear, so a smooth kernel helps a little more.",
)
