"""Forests and boosting against scikit-learn's. Run: python -m benchmarks.ensemble"""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from sklearn import datasets
from sklearn import ensemble as peer
from sklearn.model_selection import train_test_split

from benchmarks.timing import Table
from mlbook import ensemble

FOREST, BOOSTED = "RandomForestClassifier", "GradientBoostingClassifier"


def cases() -> Iterator[tuple[str, str, dict[str, Any], Any, Any]]:
    """Half of each table is fitted, and the other half predicted."""
    for n, d, trees in ((300, 4, 100), (20_000, 20, 20)):
        shape, few = f"{n} × {d}, {trees} trees", {"n_estimators": trees}
        X, y = datasets.make_classification(
            2 * n, d, n_informative=d // 2, flip_y=0.05, random_state=1
        )
        yield f"Forest, {shape}", FOREST, few, X, y
        yield f"Forest, {shape}, 2 threads", FOREST, few | {"n_jobs": 2}, X, y
        yield f"Forest, {shape}, DataFrame", FOREST, few, pd.DataFrame(X).add_prefix("x"), y
        yield f"Bagging, {shape}", "BaggingClassifier", few, X, y
        yield f"AdaBoost, {shape}", "AdaBoostClassifier", few, X, y
        yield f"Gradient boosting, {shape}", BOOSTED, few, X, y
        X, y = datasets.make_regression(2 * n, d, n_informative=d // 2, noise=10, random_state=1)
        yield f"Regression forest, {shape}", "RandomForestRegressor", few, X, y
        yield f"Boosted regression, {shape}", "GradientBoostingRegressor", few, X, y
    X, y = datasets.load_digits(return_X_y=True)
    yield "Forest, digits, 100 trees", FOREST, {}, X, y
    yield "Gradient boosting, digits, 20 rounds", BOOSTED, {"n_estimators": 20}, X, y
    X, y = datasets.make_classification(1000, 2000, class_sep=2, random_state=1)
    yield "Forest, 500 × 2000, 100 trees", FOREST, {}, X, y


def run(table: Table, case: str, name: str, parameters: dict[str, Any], X: Any, y: Any) -> None:
    X, X_new, y, y_new = train_test_split(X, y, test_size=0.5, random_state=0)
    ours, theirs = (
        getattr(module, name)(**parameters, random_state=0).fit(X, y) for module in (ensemble, peer)
    )
    # The two draw different samples, so they can agree only as two seeds would.
    if abs(ours.score(X_new, y_new) - theirs.score(X_new, y_new)) > 0.025:
        raise SystemExit(f"{case}: the answers differ")
    table.fit_and_predict(case, ours, theirs, X, y, X_new)


if __name__ == "__main__":
    table = Table("scikit-learn")
    for arguments in cases():
        run(table, *arguments)
    table.finish()
