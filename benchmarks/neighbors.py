"""Nearest neighbours against scikit-learn's. Run: python -m benchmarks.neighbors"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn import neighbors as peer

from benchmarks.timing import Table
from mlbook import neighbors

CLASSES, NUMBERS = "KNeighborsClassifier", "KNeighborsRegressor"
Case = tuple[str, str, dict[str, Any], Any, Any, Any]


def cloud(n: int, d: int, queries: int, classes: int = 3) -> tuple[Any, Any, Any]:
    rng = np.random.default_rng(0)
    return rng.normal(size=(n, d)), rng.integers(classes, size=n), rng.normal(size=(queries, d))


def cases() -> Iterator[Case]:
    yield "300 × 4, 300 queries", CLASSES, {}, *cloud(300, 4, 300)
    yield "100000 × 3, 10000 queries", NUMBERS, {}, *cloud(100_000, 3, 10_000)
    yield "20000 × 10, 100 classes, 500 queries", CLASSES, {}, *cloud(20_000, 10, 500, 100)
    yield "20000 × 50, 1000 queries", CLASSES, {}, *cloud(20_000, 50, 1000)
    yield "1000 × 2000, 500 queries", CLASSES, {}, *cloud(1000, 2000, 500)
    X, y, queries = cloud(20_000, 4, 2000)
    yield "20000 × 4, repeated values", CLASSES, {}, X.round(), y, queries.round()
    X, y, queries = cloud(20_000, 20, 1000)
    yield "20000 × 20, DataFrame", CLASSES, {}, pd.DataFrame(X), y, pd.DataFrame(queries)
    X, y = datasets.make_moons(200, noise=0.3, random_state=0)
    grid = np.stack(np.meshgrid(*np.linspace(X.min(0), X.max(0), 400).T), axis=-1).reshape(-1, 2)
    for k in (1, 15, 100):
        yield f"Grid of 400 × 400, k = {k}", CLASSES, {"n_neighbors": k}, X, y, grid
    yield (
        "Grid, k = 15, by distance",
        CLASSES,
        {"n_neighbors": 15, "weights": "distance"},
        X,
        y,
        grid,
    )
    yield "Grid, k = 5, p = 3", CLASSES, {"p": 3}, X, y, grid
    for p in (1, 1.5, np.inf):
        yield f"5000 × 30, 300 queries, p = {p}", CLASSES, {"p": p}, *cloud(5000, 30, 300)
    for n, d, k in ((8000, 90, 50), (300, 30, 200)):
        yield f"{n} × {d}, k = {k}, 1000 queries", CLASSES, {"n_neighbors": k}, *cloud(n, d, 1000)
    yield "20000 × 50, one query", CLASSES, {}, *cloud(20_000, 50, 1)
    yield "20000 × 3, k = 190, 300 queries", NUMBERS, {"n_neighbors": 190}, *cloud(20_000, 3, 300)


def run(table: Table, case: Case) -> None:
    title, name, parameters, X, y, queries = case
    ours, theirs = (getattr(module, name)(**parameters).fit(X, y) for module in (neighbors, peer))
    some = queries[:: 1 + len(queries) // 2000]
    # Among rows that are equally far the two choose differently; the distances are the same.
    alike = "repeated" in title or np.allclose(ours.predict(some), theirs.predict(some))
    if not (alike and np.allclose(ours.kneighbors(some)[0], theirs.kneighbors(some)[0])):
        raise SystemExit(f"{title}: the answers differ")
    table.fit_and_predict(title, ours, theirs, X, y, queries)


if __name__ == "__main__":
    table = Table("scikit-learn")
    for case in cases():
        run(table, case)
    table.finish()
