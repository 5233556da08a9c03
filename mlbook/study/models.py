"""The line-up: each classifier of the course, the settings to try, and the size it can bear."""

import math
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier

from mlbook.ensemble import AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier
from mlbook.linear_model import LogisticRegression
from mlbook.naive_bayes import GaussianNB
from mlbook.neighbors import KNeighborsClassifier
from mlbook.svm import SVC
from mlbook.tree import DecisionTreeClassifier

BASELINE = "majority baseline"


@dataclass(frozen=True)
class Candidate:
    """A model and its grid. Of settings that tie the first wins, so the simplest comes first."""

    estimator: BaseEstimator
    grid: dict[str, list[Any]] = field(default_factory=dict)
    max_rows: float = math.inf


def line_up(
    n_rows: int = 1000, width: int = 10, n_classes: int = 2, random_state: int = 0
) -> dict[str, Candidate]:
    """The candidates for a table of this size. `width` counts columns after one-hot encoding."""
    seed: dict[str, Any] = {"random_state": random_state}
    trees_a_round = n_classes if n_classes > 2 else 1
    return {
        BASELINE: Candidate(DummyClassifier(strategy="most_frequent")),
        # A one-hot column can be constant within a class, and then needs plenty of smoothing.
        "naive Bayes": Candidate(GaussianNB(), {"var_smoothing": [3, 1, 0.1, 1e-3]}),
        "logistic regression": Candidate(LogisticRegression(max_iter=1000), {"C": [0.1, 1, 10]}),
        "nearest neighbours": Candidate(
            KNeighborsClassifier(),
            # An inner fold may train on little more than a fifth of a very small table.
            {"n_neighbors": [k for k in (15, 5, 1) if k == 1 or 5 * k <= n_rows]},
            max_rows=100_000,
        ),
        "SVM": Candidate(SVC(), {"C": [0.1, 1, 10]}, max_rows=10_000),
        "decision tree": Candidate(DecisionTreeClassifier(**seed), {"max_depth": [3, 6, 12, None]}),
        "random forest": Candidate(RandomForestClassifier(**seed)),
        "AdaBoost": Candidate(AdaBoostClassifier(n_estimators=100, **seed)),
        "gradient boosting": Candidate(
            GradientBoostingClassifier(**seed), max_rows=5_000_000 // (width * trees_a_round)
        ),
    }
