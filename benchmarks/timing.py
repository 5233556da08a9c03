"""Time two ways of doing one thing."""

import statistics
import time
from collections.abc import Callable
from typing import Any

SECONDS_PER_ROW = 1.0


class Table:
    """Prints a row for each case, and then the geometric mean of the ratios."""

    def __init__(self, peer: str) -> None:
        self.ratios: list[float] = []
        print(f"\n| Case | mlbook, ms | {peer}, ms | Ratio |\n|---|--:|--:|--:|")

    def compare(self, case: str, ours: Callable[[], object], peer: Callable[[], object]) -> None:
        """Print the median time of each. They take turns, so that a busy moment slows both."""
        times: tuple[list[float], list[float]] = ([], [])
        deadline = time.perf_counter() + SECONDS_PER_ROW
        while len(times[0]) < 3 or time.perf_counter() < deadline:
            for function, record in zip((ours, peer), times, strict=True):
                start = time.perf_counter()
                function()
                record.append(1000 * (time.perf_counter() - start))
        mine, theirs = map(statistics.median, times)
        self.ratios.append(theirs / mine)
        print(
            f"| {case} | {_rounded(mine)} | {_rounded(theirs)} | {theirs / mine:.1f}× |", flush=True
        )

    def fit_and_predict(self, case: str, ours: Any, peer: Any, X: Any, y: Any, X_new: Any) -> None:
        self.compare(
            case, lambda: ours.fit(X, y).predict(X_new), lambda: peer.fit(X, y).predict(X_new)
        )

    def finish(self) -> None:
        print(f"| **Geometric mean** | | | **{statistics.geometric_mean(self.ratios):.1f}×** |")


def _rounded(milliseconds: float) -> str:
    return f"{float(f'{milliseconds:.3g}'):g}"
