"""A query's shortlist: `distances` and `rows`, k long, with the worst of them last.

It starts at infinite distances. Of rows at the same distance the earlier is better, so every search
gives one answer. A short list is kept in order. In a long one that would cost k moves for each
newcomer, so it is a heap until the search ends: counting places from the end, entry i is worse than
entries 2i + 1 and 2i + 2.
"""

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.compiling import compiled, inlined

LONG = 128  # entries


@inlined
def bits(distance: float) -> np.int64:
    """These rank as the distances do, and integers are quicker to compare."""
    return np.float64(distance).view(np.int64)


@inlined
def insert(distances: Floats, rows: Indices, place: int, distance: float, row: int) -> None:
    """Overwrite the shortlist's entry at `place`, and move the new one up past all it beats."""
    while place > 0 and distance <= distances[place - 1]:
        if distance == distances[place - 1] and row > rows[place - 1]:
            break
        distances[place], rows[place] = distances[place - 1], rows[place - 1]
        place -= 1
    distances[place], rows[place] = distance, row


@inlined
def offer(distances: Floats, rows: Indices, distance: float, row: int) -> None:
    """Put a row on the shortlist, if it beats the last one there."""
    place = len(rows) - 1
    if distance <= distances[place] and (distance < distances[place] or row < rows[place]):
        if len(rows) > LONG:
            _sink(distances, rows, 0, distance, row)
            return
        last = place
        while place >= 16 and distance < distances[place - 16]:  # stride up the list
            place -= 16
        for i in range(last - place):  # unsigned, so that the compiler moves them in bulk
            distances[np.uint64(last - i)] = distances[np.uint64(last - i - 1)]
        for i in range(last - place):
            rows[np.uint64(last - i)] = rows[np.uint64(last - i - 1)]
        insert(distances, rows, place, distance, row)


@compiled
def _sink(distances: Floats, rows: Indices, first: int, distance: float, row: int) -> None:
    """In the heap that runs from the end back to `first`, replace the worst entry."""
    place, child = len(rows) - 1, len(rows) - 2
    while child >= first:
        if child > first:  # the worse child, by arithmetic: the processor could not guess a branch
            a, b = np.uintp(child), np.uintp(child - 1)
            if bits(distances[a]) == bits(distances[b]):
                child -= int(rows[b] > rows[a])
            else:
                child -= int(bits(distances[b]) > bits(distances[a]))
        worse, its_row = distances[np.uintp(child)], rows[np.uintp(child)]
        if worse <= distance and (worse < distance or its_row < row):
            break
        distances[np.uintp(place)], rows[np.uintp(place)] = worse, its_row
        place, child = child, 2 * child - len(rows)
    distances[place], rows[place] = distance, row


@compiled
def put_in_order(distances: Floats, rows: Indices) -> None:
    """Nearest first, when the search has ended."""
    k = len(rows)
    if k > LONG:
        for i in range(k - 1):  # heapsort, which leaves the worst first
            distance, row = distances[i], rows[i]
            distances[i], rows[i] = distances[-1], rows[-1]
            _sink(distances, rows, i + 1, distance, row)
        for i in range(k // 2):
            distances[i], distances[k - 1 - i] = distances[k - 1 - i], distances[i]
            rows[i], rows[k - 1 - i] = rows[k - 1 - i], rows[i]
