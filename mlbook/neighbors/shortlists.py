"""What both searches share: their checks, and the shortlists that they fill a block at a time."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.validation import check_integer, check_number

# For some consecutive queries, the distances to their neighbours and the neighbours' rows.
Block: TypeAlias = tuple[Floats, Indices]
ENTRIES = 2**15  # in a block of shortlists, so that it stays in the processor's cache


def check_p(p: Any) -> float:
    if not (isinstance(p, float | np.floating) and p == np.inf):
        check_number("p", p, above=0)
    return float(p)


def check_k(name: str, k: Any, n_rows: int) -> int:
    check_integer(name, k, at_least=1)
    if k > n_rows:
        raise ValueError(f"{name} is {k}, but there are only n_samples = {n_rows} rows to choose.")
    return int(k)


def finished(distances: Floats, rows: Indices) -> Block:
    if distances[:, -1].max() == np.inf:
        raise ValueError("A distance is too large for a float. Scale X, or use a larger p.")
    return distances, rows


def without_self(blocks: Iterable[Block]) -> Iterator[Block]:
    """From the k + 1 neighbours of each training row, the k that are not the row itself."""
    first = 0
    for distances, rows in blocks:
        others = rows != np.arange(first, first + len(rows))[:, None]
        others[others.all(axis=1), -1] = False  # earlier copies of the row crowded it out
        yield distances[others].reshape(len(rows), -1), rows[others].reshape(len(rows), -1)
        first += len(rows)


def joined(blocks: Iterable[Block], return_distance: bool) -> Any:
    if not return_distance:
        return np.concatenate([rows for _, rows in blocks])
    distances, rows = zip(*blocks, strict=True)
    return np.concatenate(distances), np.concatenate(rows)
