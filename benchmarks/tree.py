"""CART against scikit-learn's. Run: python -m benchmarks.tree"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn import tree as peer

from benchmarks.timing import Table
from mlbook import tree

CLASSES, NUMBERS = "DecisionTreeClassifier", "DecisionTreeRegressor"


def cases() -> Iterator[tuple[str, str, dict[str, Any], Any, Any]]:
    for n, d in ((300, 4), (50_000, 20)):
        X, y = datasets.make_classification(n, d, n_informative=d // 2, flip_y=0.05, random_state=1)
        yield f"Gini, {n} × {d}", CLASSES, {}, X, y
        yield f"Entropy, {n} × {d}", CLASSES, {"criterion": "entropy"}, X, y
        yield f"Gini, {n} × {d}, depth 4", CLASSES, {"max_depth": 4}, X, y
        yield f"Gini, {n} × {d}, DataFrame", CLASSES, {}, pd.DataFrame(X).add_prefix("x"), y
        X, y = datasets.make_regression(n, d, n_informative=d // 2, noise=10, random_state=1)
        yield f"Regression, {n} × {d}", NUMBERS, {}, X, y
    X, y = datasets.load_digits(return_X_y=True)
    yield "Gini, digits: 10 classes, repeated values", CLASSES, {}, X, y
    yield "Entropy, digits", CLASSES, {"criterion": "entropy"}, X, y
    for n in (1200, 20_000):
        X, y = datasets.make_regression(n, 3, noise=20, random_state=1)
        yield f"Regression, {n} × 3, repeated values", NUMBERS, {}, (2 * X).round(), y
    X, y = datasets.make_blobs(20_000, 30, centers=2, random_state=1)
    yield "Gini, 20000 × 30, one question", CLASSES, {}, X, y
    X, y = datasets.make_classification(500, 2000, random_state=1)
    yield "Gini, 500 × 2000", CLASSES, {}, X, y


def run(table: Table, case: str, name: str, parameters: dict[str, Any], X: Any, y: Any) -> None:
    ours, theirs = (getattr(module, name)(**parameters).fit(X, y) for module in (tree, peer))
    # Small nodes tie, and the two break ties differently; so compare the fit and the tree's size.
    alike = np.isclose(ours.get_n_leaves(), theirs.get_n_leaves(), rtol=0.1)
    if not (alike and np.allclose(ours.predict(X), theirs.predict(X), atol=1e-3)):
        raise SystemExit(f"{case}: the answers differ")
    table.fit_and_predict(case, ours, theirs, X, y, X)


if __name__ == "__main__":
    table = Table("scikit-learn")
    for arguments in cases():
        run(table, *arguments)
    table.finish()
