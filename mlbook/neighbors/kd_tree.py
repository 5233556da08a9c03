"""The k-d tree, with its nodes in view and a record of any one search."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_array

from mlbook.arrays import Floats, Indices, Table, read_only
from mlbook.neighbors import shortlists
from mlbook.neighbors.building import build
from mlbook.neighbors.searching import Notes, search_each
from mlbook.validation import check_integer, is_plain, unwrap

WORK = 2**27  # the most differences taken before Python can hear an interrupt


class Trace(NamedTuple):
    """One search: its answer, and what it cost."""

    distances: Floats
    rows: Indices
    leaves: Indices  # the nodes opened, in order
    n_distances: int  # to points; the search also measures one to each box that it considers


def _as_points(X: Table) -> Floats:
    X = unwrap(X, "X")
    if not is_plain(X, 2, "fiub"):
        X = check_array(X, dtype=np.float64, input_name="X")
    return np.ascontiguousarray(X, dtype=np.float64)


class KDTree:
    """Finds the nearest rows of X without measuring them all. `nodes` holds the tree's arrays."""

    def __init__(self, X: Table, leaf_size: int = 40, *, p: float = 2) -> None:
        check_integer("leaf_size", leaf_size, at_least=1)
        self.p = shortlists.check_p(p)
        self.nodes = build(_as_points(X), leaf_size)
        self.data = self.nodes.X

    def query(self, X: Table, k: int = 1, return_distance: bool = True) -> Any:
        """For each row of X, the distances to its k nearest and their rows, nearest first."""
        return shortlists.joined(self.blocks(*self._checked(X, k)), return_distance)

    def trace(self, x: Any, k: int = 1) -> Trace:
        """Search for the one point x, and tell which leaves that opened."""
        queries, k = self._checked(np.reshape(x, (1, -1)), k)
        notes = self._notes(k)
        (distances, rows), n_opened = self._search(queries, k, notes)
        leaves = notes.opened[:n_opened]
        sizes = self.nodes.stop[leaves] - self.nodes.start[leaves]
        return Trace(distances[0], rows[0], leaves, int(sizes.sum()))

    def cells(self, lower: Any, upper: Any) -> tuple[Floats, Floats]:
        """Two corners of each node's share of the box from `lower` to `upper`, for drawing."""
        lowers, uppers = (np.full(self.nodes.lower.shape, end, float) for end in (lower, upper))
        for node in np.flatnonzero(self.nodes.feature >= 0):
            left, right, d = 2 * node + 1, 2 * node + 2, self.nodes.feature[node]
            lowers[[left, right]], uppers[[left, right]] = lowers[node], uppers[node]
            cut = np.clip(self.nodes.threshold[node], lowers[node, d], uppers[node, d])
            uppers[left, d] = lowers[right, d] = cut
        return lowers, uppers

    def blocks(self, queries: Floats, k: int) -> Iterator[shortlists.Block]:
        """`query` for input that has been checked, a block of answers at a time."""
        notes = self._notes(k)
        size = max(1, min(shortlists.ENTRIES // k, WORK // self.data.size))
        for first in range(0, len(queries), size):
            yield self._search(queries[first : first + size], k, notes)[0]

    def _checked(self, X: Table, k: int) -> tuple[Floats, int]:
        queries, (N, D) = _as_points(X), self.data.shape
        if queries.shape[1] != D:
            raise ValueError(f"The query has {queries.shape[1]} features, but the tree has {D}.")
        return queries, shortlists.check_k("k", k, N)

    def _notes(self, k: int) -> Notes:
        N, D = self.data.shape
        longer = min(N, k + k // 8 + 5)
        return Notes(
            waiting=np.empty(64, np.intp),
            opened=np.empty(len(self.nodes.start), np.intp),
            corner=np.empty(D),
            distances=np.empty(longer),
            rows=np.arange(longer),
            before=np.arange(longer),
            listed=np.zeros(N, bool),
        )

    def _search(self, queries: Floats, k: int, notes: Notes) -> tuple[shortlists.Block, int]:
        block = np.empty((len(queries), k)), np.empty((len(queries), k), np.intp)
        n_opened = search_each(self.nodes, read_only(queries), self.p, block, notes)
        return shortlists.finished(*block), n_opened
