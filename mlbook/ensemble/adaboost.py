"""AdaBoost, in the form called SAMME, which takes any number K of classes.

Equation numbers are those of chapter 5, section 2. SAMME's α is twice the chapter's.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from mlbook.arrays import Flags, Floats, Indices, Weights
from mlbook.shapes import check_shapes

LIGHTEST = np.finfo(float).eps  # a row whose weight fell to 0 could never be noticed again


@check_shapes(w="N")
def rounds(
    fit: Callable[[Floats], tuple[Any, Flags]], w: Weights, K: int, rate: float = 1.0
) -> Iterator[tuple[Any, float, float]]:
    """Each learner, with its error ε and its α. `fit(w)` gives a learner and its wrong rows."""
    in_use, total_alpha = w > 0, 0.0
    while True:
        w = in_use * np.maximum(w / w.sum(), LIGHTEST)
        learner, wrong = fit(w)  # step 1
        error = w @ wrong / w.sum()  # step 2
        if error == 0:  # α would be infinite; outvoting all the others has the same effect
            yield learner, error, total_alpha + 1
            return
        if error > 1 - 1 / K - 1e-12:  # no better than a guess
            return
        alpha = rate * (np.log((1 - error) / error) + np.log(K - 1))  # step 3, by (4)
        yield learner, error, alpha
        total_alpha += alpha
        w = np.where(wrong, w, w * np.exp(-alpha))  # step 4


def running_votes(answers: Iterable[Indices], alphas: Floats, K: int) -> Iterator[Floats]:
    """(1), after each round: the total α of the learners that chose each class, for each row."""
    votes: Any = 0.0
    for classes, alpha in zip(answers, alphas, strict=True):
        votes = votes + (alpha * np.eye(K)).take(classes, axis=0)
        yield votes
