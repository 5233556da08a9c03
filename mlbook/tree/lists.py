"""Keep a list of rows for each feature, sorted by that feature, as a tree divides them."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mlbook.arrays import Flags, Floats
from mlbook.compiling import LEAN, njit

Rows: TypeAlias = NDArray[np.uint32]  # unsigned, so that indexing need not allow for negatives

NEARBY = 2**14  # rows, which fit in the processor's cache


class Data(NamedTuple):
    """The training rows, as `growth` describes them."""

    columns: Floats  # (D, N): X transposed
    order: Rows  # (D, N): the row numbers, sorted by each feature
    slot: Rows  # (N, outputs)
    amount: Floats  # (N, outputs)
    weight: Floats  # (N,)
    criterion: int
    penalty: float


@njit(**LEAN)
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


@njit(cache=True, inline="always")
def room_like(data: Data, N: int) -> Data:
    columns, shape = np.empty((len(data.columns), N)), (N, data.slot.shape[1])
    slot, amount, weight = np.empty(shape, np.uint32), np.empty(shape), np.empty(N)
    return Data(columns, data.order, slot, amount, weight, data.criterion, data.penalty)


@njit(**LEAN)
def bring_near(
    order: Rows,
    start: int,
    end: int,
    far: Data,
    far_targets: Floats,
    near: Data,
    near_targets: Floats,
    new: Rows,
) -> None:
    """Copy the rows order[:, start:end] side by side, and give the lists their `new` numbers."""
    first = order[0, start:end]
    for place, n in enumerate(first):
        new[n], near.weight[place] = place, far.weight[n]
        for o in range(far.slot.shape[1]):
            near.slot[place, o], near.amount[place, o] = far.slot[n, o], far.amount[n, o]
            near_targets[place, o] = far_targets[n, o]
    for d in range(len(order) - 1, -1, -1):  # the first list is needed until last
        rows, x = order[d, start:end], far.columns[d]
        constant = x[rows[0]] == x[rows[-1]]  # then `partition` has left this list out of date
        for place in range(len(rows)):
            near.columns[d, place] = x[first[place]]
            rows[place] = place if constant else new[rows[place]]
