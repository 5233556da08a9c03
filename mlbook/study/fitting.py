"""Tuning one candidate on training rows: the inner loop of nested cross-validation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid, StratifiedKFold

from mlbook.arrays import Floats
from mlbook.study.models import Candidate

INNER_FOLDS = 3
PLENTY = 10_000  # with more rows than this, one inner fold ranks the settings well enough


def tune_and_fit(
    candidate: Candidate, X: Floats, t: NDArray[Any], random_state: int
) -> tuple[Any, dict[str, Any]]:
    """The model fitted on all of X with the settings that did best, and those settings.

    This is GridSearchCV, without a cost for each fit that would outweigh the fits on small tables.
    """

    def fit(settings: dict[str, Any], rows: Any) -> Any:
        return clone(candidate.estimator).set_params(**settings).fit(X[rows], t[rows])

    grid = list(ParameterGrid(candidate.grid))
    best = grid[0]
    if len(grid) > 1:
        n_splits = min(INNER_FOLDS, np.unique(t, return_counts=True)[1].min())
        splits = list(
            StratifiedKFold(n_splits, shuffle=True, random_state=random_state).split(X, t)
        )
        splits = splits[:1] if len(t) > PLENTY else splits

        def accuracy(settings: dict[str, Any]) -> float:
            hits = [fit(settings, train).predict(X[test]) == t[test] for train, test in splits]
            return float(np.mean([hit.mean() for hit in hits]))

        best = max(grid, key=accuracy)
    return fit(best, slice(None)), best
