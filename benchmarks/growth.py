"""Time and memory at ten times the size. Run: python -m benchmarks.growth"""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn import datasets

from mlbook import ensemble, hmm, linear_model, naive_bayes, neighbors, svm, tree

Work = Callable[[Any, Any], object]


def fit_and_predict(model: Any, X: Any, y: Any) -> None:
    model.fit(X, y).predict(X)


def cases() -> Iterator[tuple[str, str, int, int, Work]]:
    """A name, the work that the algorithm needs, the smaller number of rows, and the columns."""
    models: list[tuple[str, str, int, int, Any]] = [
        ("SVC", "N²", 3000, 20, svm.SVC()),
        ("Tree", "N log N", 20_000, 20, tree.DecisionTreeClassifier()),
        ("Forest, 10 trees", "N log N", 20_000, 20, ensemble.RandomForestClassifier(10)),
        (
            "Boosting, 20 trees",
            "N log N",
            20_000,
            20,
            ensemble.GradientBoostingClassifier(n_estimators=20),
        ),
        ("Neighbours, k-d tree", "N log N", 20_000, 4, neighbors.KNeighborsClassifier()),
        ("Neighbours, brute force", "N²", 3000, 20, neighbors.KNeighborsClassifier()),
        ("Logistic regression", "N", 50_000, 20, linear_model.LogisticRegression()),
        ("Gaussian naive Bayes", "N", 50_000, 20, naive_bayes.GaussianNB()),
    ]
    for name, needs, N, D, model in models:
        yield name, needs, N, D, partial(fit_and_predict, model)
    chain = hmm.GaussianHMM(3, n_iter=10, n_init=1, tol=-np.inf, random_state=0)
    yield "Gaussian HMM, 3 states", "N", 100_000, 4, lambda X, _: chain.fit(X).predict(X)


def measure(work: Work, N: int, D: int) -> tuple[float, float]:
    """The best of three times in seconds, and the peak memory in MB."""
    X, y = datasets.make_classification(N, D, n_informative=D // 2, flip_y=0.05, random_state=1)
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work(X, y)
        times.append(time.perf_counter() - start)
    tracemalloc.start()
    work(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak / 1e6


if __name__ == "__main__":
    print("\n| Model | Needs | Rows | Time, s | at 10× | Growth | Memory, MB | at 10× | Growth |")
    print("|---|---|" + "--:|" * 7)
    for name, needs, N, D, work in cases():
        cells = [
            f"{small:.3g} | {large:.3g} | {large / small:.0f}×"
            for small, large in zip(measure(work, N, D), measure(work, 10 * N, D), strict=True)
        ]
        print(f"| {name} | {needs} | {N} × {D} | {' | '.join(cells)} |", flush=True)
