"""Preparing one fold, and tuning a candidate on it: the inner loop of nested cross-validation."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import ParameterGrid

from mlbook.arrays import Floats
from mlbook.study.encoding import preprocessing
from mlbook.study.models import Candidate
from mlbook.study.preparation import Prepared
from mlbook.study.scoring import Scorer
from mlbook.study.splitting import Rows, Split


class Fold(NamedTuple):
    encoder: ColumnTransformer
    X_train: Floats
    t_train: NDArray[Any]
    X_test: Floats
    t_test: NDArray[Any]

    @classmethod
    def prepare(cls, data: Prepared, rows: Rows, split: Split) -> "Fold":
        """Medians, scales and categories come from the training rows alone."""
        train, test = map(rows.take, split)
        encoder = preprocessing(data.numbers, data.categories)
        X_train = encoder.fit_transform(train.X)
        return cls(encoder, X_train, train.t, encoder.transform(test.X), test.t)


def fit(candidate: Candidate, settings: dict[str, Any], X: Any, t: NDArray[Any]) -> Any:
    return clone(candidate.estimator).set_params(**settings).fit(X, t)


def tune(
    candidate: Candidate, X: Floats, t: NDArray[Any], splits: list[Split], scorer: Scorer
) -> dict[str, Any]:
    """The settings with the highest mean score on these splits.

    This is GridSearchCV, without a cost for each fit that would outweigh the fits on small tables.
    """

    def mean_score(settings: dict[str, Any]) -> float:
        scores = [
            scorer(fit(candidate, settings, X[train], t[train]), X[test], t[test])
            for train, test in splits
        ]
        return float(np.mean(scores))

    grid = list(ParameterGrid(candidate.grid))
    return max(grid, key=mean_score) if len(grid) > 1 and splits else grid[0]
