"""SVC and SVR against scikit-learn's. Run: python -m benchmarks.svm"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn import svm as peer
from sklearn.preprocessing import scale

from benchmarks.timing import Table
from mlbook import svm

PAIRS = {"decision_function_shape": "ovo"}  # scores that a near-tie in a vote cannot upset


def cases() -> Iterator[tuple[str, str, dict[str, Any], Any, Any]]:
    for n in (300, 5000):
        X, y = datasets.make_moons(n, noise=0.3, random_state=1)
        yield f"SVC, {n} × 2", "SVC", {}, X, y
        yield f"SVC, {n} × 2, C = 100", "SVC", {"C": 100}, X, y
        X, y = datasets.make_classification(n, 40, n_informative=10, random_state=1)
        X = scale(X)
        yield f"SVC, {n} × 40", "SVC", {}, X, y
        yield f"SVC, {n} × 40, C = 100", "SVC", {"C": 100}, X, y
        yield f"SVC, {n} × 40, linear", "SVC", {"kernel": "linear"}, X, y
        yield f"SVC, {n} × 40, cubic", "SVC", {"kernel": "poly"}, X, y
        yield f"SVC, {n} × 40, DataFrame", "SVC", {}, pd.DataFrame(X).add_prefix("x"), pd.Series(y)
        X, y = datasets.make_friedman1(n, noise=1, random_state=1)
        yield f"SVR, {n} × 10", "SVR", {}, scale(X), scale(y)
    X, y = datasets.make_classification(2000, 500, n_informative=30, random_state=1)
    yield "SVC, 2000 × 500", "SVC", {}, scale(X), y
    X, y = datasets.load_digits(return_X_y=True)
    yield "SVC, digits, 10 classes", "SVC", PAIRS, X, y
    yield "SVC, digits, linear", "SVC", {"kernel": "linear", **PAIRS}, X, y
    X, y = datasets.load_iris(return_X_y=True)
    yield "SVC, iris, 3 classes", "SVC", PAIRS, X, y
    for n, classes in ((600, 2), (5000, 2), (1500, 20), (6000, 10)):
        X, y = datasets.make_blobs(n, 10, centers=classes, cluster_std=4, random_state=1)
        yield f"SVC, {n} × 10, {classes} easy classes", "SVC", PAIRS, X, y
    X, y = datasets.load_breast_cancer(return_X_y=True)
    yield "SVC, breast cancer, linear", "SVC", {"kernel": "linear"}, scale(X), y
    X, y = datasets.make_moons(1000, noise=0.3, random_state=1)
    yield "SVC, 1000 × 2", "SVC", {}, X, y
    X, y = datasets.make_classification(2000, 20, n_informative=10, random_state=1)
    one_peak = {"kernel": "sigmoid", "gamma": 0.01, "coef0": -1}
    yield "SVC, 2000 × 20, sigmoid", "SVC", one_peak, scale(X), y
    X, y = datasets.make_blobs(2500, 8, centers=2, cluster_std=9, random_state=2)
    yield "SVC, 2500 × 8, much overlap, C = 100", "SVC", {"C": 100}, scale(X), y
    X, y = datasets.make_regression(1000, 30, noise=20, random_state=1)
    yield "SVR, 1000 × 30", "SVR", {}, scale(X), scale(y)
    X, y = datasets.make_classification(20_000, 20, n_informative=10, random_state=1)
    yield "SVC, 20000 × 20", "SVC", {}, scale(X), y


def run(table: Table, case: str, name: str, parameters: dict[str, Any], X: Any, y: Any) -> None:
    ours, theirs = (getattr(module, name)(**parameters).fit(X, y) for module in (svm, peer))
    method = "decision_function" if name == "SVC" else "predict"
    # Both stop within tol = 0.001 of the optimum, at different places. Near-ties may flip a vote.
    close = np.abs(getattr(ours, method)(X) - getattr(theirs, method)(X)) < 0.05
    if close.mean() < 0.999:
        raise SystemExit(f"{case}: the answers differ")
    table.fit_and_predict(case, ours, theirs, X, y, X)


if __name__ == "__main__":
    table = Table("scikit-learn")
    for arguments in cases():
        run(table, *arguments)
    table.finish()
