"""Exercises for chapter 8."""

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.exercises.kinds import ByHand, Function

two_tests = ByHand(
    answer=(0.25, 0.845),
    given="a prior of 2%, and a test that is positive for 98% of the ill and 6% of the well",
    mistakes={
        (0.25, 0.4375): "Use the first posterior as the prior for the second test.",
        (0.25, 0.5): "Use the first posterior as the prior for the second test.",
        (0.0196, 0.0192): "Divide by the total over both classes.",
    },
    usual_mistake="After one test, the two products are 0.02 × 0.98 and 0.98 × 0.06.",
    hints=[
        "Work out the top of (1) for both classes.",
        "By (2), a second test is one more factor in each.",
    ],
    worked=r"One test: $0.0196/(0.0196 + 0.0588) = 0.25$. Two: $0.0192/(0.0192 + 0.00353) = "
    r"0.845$. "
    "If whatever fooled the first test would also fool the second, the truth is nearer 0.25.",
)


def _word_shares(X: Floats, t: Indices, alpha: float) -> Floats:
    counts = np.array([X[t == k].sum(axis=0) for k in range(t.max() + 1)]) + alpha
    return counts / counts.sum(axis=1, keepdims=True)


def _unadjusted(X: Floats, t: Indices, alpha: float) -> Floats:
    counts = np.eye(t.max() + 1)[t].T @ X
    return (counts + alpha) / (counts.sum(axis=1, keepdims=True) + alpha)


word_shares = Function(
    answer=_word_shares,
    cases=lambda: [
        {"X": np.random.default_rng(N).poisson(1, (N, D)), "t": np.arange(N) % K, "alpha": alpha}
        for N, D, K, alpha in [(3, 3, 2, 1), (5, 4, 2, 0.5), (7, 5, 3, 0.1)]
    ],
    mistakes={
        _unadjusted: "α is added for every word, so the divisor grows by αD.",
        lambda X, t, _: _word_shares(X, t, 0): "Add α to every count.",
    },
    usual_mistake="Each row of the answer must add up to 1.",
    hints=[
        "`X[t == k].sum(axis=0)` counts the words of class `k`.",
        "Add α, and then divide by the row's sum.",
    ],
    worked="This is (5). Adding α before summing puts the right amount into the divisor by itself.",
)


def _posterior(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max())
    return powers / powers.sum()


safe_posterior = Function(
    answer=_posterior,
    cases=lambda: [
        {"scores": np.array(logs)}
        for logs in ([-1.0, -2.0], [-1000.0, -1001.0, -1003.0], [-3000.0, -900.0])
    ],
    mistakes={lambda logs: logs / logs.sum(): "These are logarithms: undo that before dividing."},
    usual_mistake="exp(−1000) is 0 to a computer, and 0 / 0 is NaN. Subtract the largest first.",
    hints=[
        "Multiplying the top and bottom of (1) by one number changes nothing.",
        "Subtract `scores.max()`.",
    ],
    worked="After the shift, the largest term is $e^0 = 1$, so the sum can be neither zero nor "
    "infinite.",
)


absent_words = ByHand(
    answer=0.4,
    given="equal priors; “free” and “win” are in 60% and 90% of spam, and 10% each of other mail",
    mistakes={
        6 / 7: "That ignores the absence of “win”, which is strong evidence too.",
        0.06: "Divide by the total over both classes.",
    },
    usual_mistake="An absent word contributes 1 − θ.",
    hints=[r"For spam, the product is $0.6 \times (1 - 0.9)$.", "The equal priors cancel."],
    worked=r"Spam has $0.6 \times 0.1 = 0.06$, and other mail $0.1 \times 0.9 = 0.09$. So the "
    "posterior is $0.06/0.15 = 0.4$: the missing word outweighs the one that is there.",
)
