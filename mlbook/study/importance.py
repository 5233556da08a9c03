"""Permutation importance: how much worse a model scores when one column is shuffled."""

from collections import defaultdict
from typing import Any

import numpy as np

from mlbook.study.encoding import sources
from mlbook.study.fitting import Fold
from mlbook.study.scoring import Scorer


def falls_in_score(
    model: Any, fold: Fold, scorer: Scorer, n_repeats: int, rng: np.random.Generator
) -> dict[str, float]:
    """For each of the table's columns, the mean fall in the score on the fold's held-out rows."""
    # The one-hot columns of a category move together, so each row keeps exactly one category.
    places = defaultdict(list)
    for place, (name, _) in enumerate(sources(fold.encoder)):
        places[name].append(place)

    X, t = fold.X_test.copy(), fold.t_test
    before, falls = scorer(model, X, t), {}
    for name, columns in places.items():
        original, scores = X[:, columns], []
        for _ in range(n_repeats):
            X[:, columns] = rng.permutation(original)
            scores.append(before - scorer(model, X, t))
        X[:, columns] = original
        falls[name] = float(np.mean(scores))
    return falls
