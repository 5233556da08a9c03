"""Naive Bayes against scikit-learn's. Run: python -m benchmarks.naive_bayes"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn import naive_bayes as peer

from benchmarks.timing import Table
from mlbook import naive_bayes


def documents(n: int, words: int, classes: int) -> tuple[Any, Any]:
    """Sparse counts of 80 words a row: a few words are common, and each class has favourites."""
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=n)
    drawn = (words ** rng.random((n, 80))).astype(np.int32)
    drawn[:, :4] = (drawn[:, :4] + 37 * y[:, None]) % words
    rows = np.repeat(np.arange(n, dtype=np.int32), 80)
    return csr_array((np.ones(drawn.size), (rows, drawn.ravel())), (n, words)), y


def cases() -> Iterator[tuple[str, str, Any, Any]]:
    rng = np.random.default_rng(0)
    for n, d, k in ((300, 4, 3), (100_000, 20, 2), (500, 5000, 3), (10_000, 50, 100)):
        y = rng.integers(k, size=n)
        yield f"Gaussian, {n} × {d}, {k} classes", "GaussianNB", rng.normal(size=(n, d)), y
    X, y = rng.poisson(1, (50_000, 20)), rng.integers(3, size=50_000)
    yield "Gaussian, 50000 × 20, repeated values, DataFrame", "GaussianNB", pd.DataFrame(X), y
    for n in (300, 50_000):
        X, y = rng.integers(5, size=(n, 10)), rng.integers(3, size=n)
        yield f"Categorical, {n} × 10, 3 classes", "CategoricalNB", X, y
    for name in ("Multinomial", "Bernoulli"):
        for n, d, k in ((300, 20, 2), (20_000, 200, 5)):
            X, y = rng.poisson(0.5, (n, d)), rng.integers(k, size=n)
            yield f"{name}, {n} × {d}, {k} classes", f"{name}NB", X, y
        floats, y = rng.poisson(0.5, (100_000, 30)) * 1.0, rng.integers(2, size=100_000)
        yield f"{name}, 100000 × 30 floats, 2 classes", f"{name}NB", floats, y
        for n, d, k in ((300, 2000, 2), (20_000, 50_000, 2), (20_000, 50_000, 20)):
            yield f"{name}, sparse {n} × {d}, {k} classes", f"{name}NB", *documents(n, d, k)


def run(table: Table, case: str, name: str, X: Any, y: Any) -> None:
    ours, theirs = (getattr(module, name)().fit(X, y) for module in (naive_bayes, peer))
    if not np.allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6):
        raise SystemExit(f"{case}: the answers differ")
    table.fit_and_predict(case, ours, theirs, X, y, X)


if __name__ == "__main__":
    table = Table("scikit-learn")
    for arguments in cases():
        run(table, *arguments)
    table.finish()
