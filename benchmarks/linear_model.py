"""Logistic regression against scikit-learn's. Run: python -m benchmarks.linear_model

Both run at their default `tol`, and ours must reach an objective at least as low. scikit-learn
uses its default solver, lbfgs, unless the case names another.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn import linear_model as peer
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import scale

from benchmarks.naive_bayes import documents
from benchmarks.timing import Table
from mlbook.linear_model import LogisticRegression


def problem(n: int, d: int, classes: int = 2) -> tuple[Any, Any]:
    return datasets.make_classification(
        n, d, n_informative=min(d // 2, 30), n_classes=classes, flip_y=0.05, random_state=1
    )


def cases() -> Iterator[tuple[str, dict[str, Any], str, Any, Any]]:
    for n, d, k in (
        (300, 4, 2),
        (500, 120, 2),
        (100_000, 20, 2),
        (20_000, 200, 2),
        (500, 5000, 2),
        (5000, 50, 30),
    ):
        yield f"{n} × {d}, {k} classes", {}, "lbfgs", *problem(n, d, k)
    X, y = datasets.make_blobs(10_000, 120, centers=5, cluster_std=14, random_state=1)
    yield "10000 × 120, 5 classes far apart", {}, "lbfgs", scale(X), y
    X, y = problem(50_000, 20)
    yield "50000 × 20, DataFrame", {}, "lbfgs", pd.DataFrame(X), y
    for case, load in (
        ("Iris", datasets.load_iris),
        ("Breast cancer, unscaled", datasets.load_breast_cancer),
        ("Digits, unscaled: repeated values", datasets.load_digits),
    ):
        X, y = load(return_X_y=True)
        yield case, {}, "lbfgs", X, y
    for n, d, k in ((10_000, 20_000, 2), (3000, 5000, 10)):
        yield f"Sparse {n} × {d}, {k} classes", {}, "lbfgs", *documents(n, d, k)
    yield "L1, 300 × 20, saga", {"l1_ratio": 1}, "saga", *problem(300, 20)
    yield (
        "Elastic net, 5000 × 50, 5 classes, saga",
        {"l1_ratio": 0.5},
        "saga",
        *problem(5000, 50, 5),
    )
    lasso = {"l1_ratio": 1, "C": 0.1, "fit_intercept": False}  # liblinear penalises an intercept
    yield "L1, 20000 × 50, liblinear", lasso, "liblinear", *problem(20_000, 50)
    yield "L1, 500 × 2000, liblinear", lasso, "liblinear", *problem(500, 2000)
    yield "L1, sparse 10000 × 20000, liblinear", lasso, "liblinear", *documents(10_000, 20_000, 2)


def objective(model: Any, X: Any, y: Any) -> float:
    loss = -np.log(model.predict_proba(X)[np.arange(len(y)), y]).sum()
    w, ratio = model.coef_, model.l1_ratio
    return float(model.C * loss + ratio * np.abs(w).sum() + (1 - ratio) * (w**2).sum() / 2)


def run(table: Table, case: str, parameters: dict[str, Any], solver: str, X: Any, y: Any) -> None:
    ours = LogisticRegression(**parameters).fit(X, y)
    theirs = peer.LogisticRegression(solver=solver, random_state=0, **parameters).fit(X, y)
    unfinished = theirs.n_iter_.max() >= theirs.max_iter
    alike = unfinished or np.mean(ours.predict(X) == theirs.predict(X)) > 0.99
    if not (alike and objective(ours, X, y) <= objective(theirs, X, y) * (1 + 1e-5)):
        raise SystemExit(f"{case}: the answers differ")
    if unfinished:
        case += " (scikit-learn does not converge)"
    table.fit_and_predict(case, ours, theirs, X, y, X)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn")
    table = Table("scikit-learn")
    for arguments in cases():
        run(table, *arguments)
    table.finish()
