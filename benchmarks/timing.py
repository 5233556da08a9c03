"""Time two ways of doing one thing."""

import statistics
import time
from collections.abc import Callable
from typing import Any

SECONDS_PER_ROW = 1.0


def compare(case: str, call: str, ours: Callable[[], object], peer: Callable[[], object]) -> None:
    """Print the median time of each. They take turns, so that a busy moment slows both."""
    times: tuple[list[float], list[float]] = ([], [])
    deadline = time.perf_counter() + SECONDS_PER_ROW
    while len(times[0]) < 3 or time.perf_counter() < deadline:
        for function, record in zip((ours, peer), times, strict=True):
            start = time.perf_counter()
            function()
            record.append(1000 * (time.perf_counter() - start))
    mine, theirs = map(statistics.median, times)
    print(
        f"| {case} | {call} | {_rounded(mine)} | {_rounded(theirs)} | {theirs / mine:.1f}× |",
        flush=True,
    )


def fit_and_predict(case: str, ours: Any, peer: Any, X: Any, y: Any, X_new: Any) -> None:
    compare(case, "fit", lambda: ours.fit(X, y), lambda: peer.fit(X, y))
    compare(case, "predict", lambda: ours.predict(X_new), lambda: peer.predict(X_new))


def print_header(peer: str) -> None:
    print(f"\n| Case | Call | mlbook, ms | {peer}, ms | Ratio |\n|---|---|--:|--:|--:|")


def _rounded(milliseconds: float) -> str:
    return f"{float(f'{milliseconds:.3g}'):g}"
