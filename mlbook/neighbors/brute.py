"""Brute force: every query against every row, a tile at a time.

For p = 2, one single-precision matrix product rules out most rows. It only screens: the distance
to each row that is left is measured directly, so the answer is exact however far the origin is.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from mlbook.arrays import Floats, Indices, read_only
from mlbook.compiling import compiled, njit
from mlbook.neighbors import shortlists
from mlbook.neighbors.ranking import put_in_order
from mlbook.neighbors.searching import scan, scan_screened

QUERIES, ROWS = 256, 8192  # a tile: large, since on a busy machine each product waits for threads
FEW = 8  # queries, for which screening costs more than it saves
LONG_ENOUGH = 8  # neighbours, for a guess at the last one's distance to save more than it costs


class BruteForce:
    def __init__(self, X: Floats, p: float) -> None:
        self.data, self.p = X, p

    def blocks(self, queries: Floats, k: int, in_order: bool = True) -> Iterator[shortlists.Block]:
        """Unless they must be `in_order`, long shortlists are left as heaps."""
        X, queries = read_only(self.data), read_only(queries)  # one type, so one compilation
        screened = self.p == 2 and len(queries) > FEW
        if screened:
            sample = X[:: max(1, len(X) // 15)]
            centre = np.sort(sample, axis=0)[len(sample) // 2]
            unit = float(np.abs(sample - centre).max()) or 1.0
            right = _lifted(X, centre, unit, False)
        size = max(1, min(QUERIES, 8 * shortlists.ENTRIES // k))
        tile = min(ROWS, 1 + 2**24 // X.shape[1]) if screened else max(1, 2**15 // X.shape[1])
        for first in range(0, len(queries), size):
            some = queries[first : first + size]
            block = np.full((len(some), k), np.inf), np.full((len(some), k), -1)
            if screened:
                left = _lifted(some, centre, unit, True)
            for at in range(0, len(X), tile):
                if screened:
                    with np.errstate(all="ignore"):
                        bounds = left @ right[at : at + tile].T
                    guesses = _guesses(bounds, k if at == 0 else 0)
                    scan_screened(X[at : at + tile], some, bounds, guesses, unit, block, at)
                else:
                    scan(X[at : at + tile], some, self.p, block, at)
            if in_order:
                _order_each(*block)
            yield shortlists.finished(*block)


def _guesses(bounds: NDArray[np.float32], k: int) -> NDArray[np.float32]:
    """For each query, a little more than its k-th least bound; or ∞, where that would not pay."""
    groups = min(max(4 * k, 256), bounds.shape[1])
    if not LONG_ENOUGH <= k < groups:
        return np.full(len(bounds), np.inf, np.float32)
    size = bounds.shape[1] // groups
    least = bounds[:, : size * groups].reshape(-1, size, groups).min(axis=1)
    return np.partition(least, k - 1, axis=1)[:, k - 1].copy()


@compiled
def _order_each(distances: Floats, rows: Indices) -> None:
    for m in range(len(rows)):
        put_in_order(distances[m], rows[m])


@njit(cache=True, fastmath={"reassoc"})
def _lifted(X: Floats, centre: Floats, unit: float, as_query: bool) -> NDArray[np.float32]:
    """(−2x, ‖x‖², 1) or (z, 1, ‖z‖²), whose product is ‖x − z‖², less all that rounding can add."""
    N, D = X.shape
    lifted = np.ones((N, D + 2), np.float32)
    factor = -2.0 if as_query else 1.0
    for n in range(N):
        square = 0.0
        for d in range(D):
            value = (X[n, d] - centre[d]) / unit
            lifted[n, d] = factor * value
            square += value * value
        safe = square * (1 - (D + 8) * 2.0**-22) - 1e-30
        lifted[n, D if as_query else D + 1] = safe if square < 1e30 else np.nan
    return lifted
