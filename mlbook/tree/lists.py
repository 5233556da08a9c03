"""Keep a list of rows for each feature, sorted by that feature, as a tree divides them."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mlbook.arrays import Flags, Floats
from mlbook.compiling import njit

Rows: TypeAlias = NDArray[np.uint32]  # unsigned, so that indexing need not allow for negatives

NEARBY = 2**14  # rows, which fit in the processor's cache


class Data(NamedTuple):
    """The training rows, as `growth` describes them."""

    columns: Floats  # (D, N): X transposed
    order: Rows  # (D, N): the row numbers, sorted by each feature
    slot: Rows  # (N, outputs)
    targets: Floats  # (N, outputs)
    amount: Floats  # (N, outputs)
    weight: Floats  # (N,)
    criterion: int
    penalty: float


@njit(cache=True, inline="always")
def partition(
    order: Rows, columns: Floats, start: int, end: int, goes_left: Flags, spare: Rows
) -> int:
    """Put each feature's left rows before its right ones, still sorted. Returns where they meet."""
    middle = np.uintp(0)
    for d in range(len(order)):
        rows = order[d, start:end]
        if d > 0 and columns[d, rows[0]] == columns[d, rows[-1]]:
            continue  # constant from here down, so no node will scan it
        middle = waiting = np.uintp(0)
        for n in rows:  # both writes always happen, which spares a wild branch
            is_left = np.uintp(goes_left[n])
            rows[middle] = spare[waiting] = n
            middle, waiting = middle + is_left, waiting + np.uintp(1) - is_left
        for i in range(waiting):
            rows[middle + np.uintp(i)] = spare[i]
    return start + int(np.intp(middle))


@njit(cache=True, inline="always")
def sieve(rows: Rows, wanted: Flags, room: Rows) -> Rows:
    """The wanted rows, in order, written into `room`, which needs one place to spare."""
    place = np.uintp(0)
    for n in rows:
        room[place] = n
        place += np.uintp(wanted[n])
    return room[:place]


def bring_near(order: Rows, data: Data) -> Data:
    """A copy of one node's rows, side by side and numbered afresh, given its part of each list."""
    rows, features = order[0].astype(np.intp), np.arange(len(order))
    new = np.empty(len(data.weight), np.uint32)
    new[rows] = numbers = np.arange(len(rows))
    lists = new.take(order)
    # `partition` has left the list of a constant feature out of date, and any order will do.
    lists[data.columns[features, order[:, 0]] == data.columns[features, order[:, -1]]] = numbers
    slot, targets = data.slot.take(rows, axis=0), data.targets.take(rows, axis=0)
    columns, weight = data.columns.take(rows, axis=1), data.weight[rows]
    return Data(columns, lists, slot, targets, targets.copy(), weight, data.criterion, data.penalty)
