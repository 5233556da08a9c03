"""Which row holds the column names, and what the names are."""

from collections import Counter
from itertools import islice
from statistics import median_high

import pandas as pd

from mlbook.datasets.cells import Contents, filled
from mlbook.datasets.values import is_number
from mlbook.messages import InputError


def find_header(contents: Contents) -> int:
    """The first row that is more than half as full as a typical row. A title is less full."""
    counts = {number: len(filled(row)) for number, row in islice(contents.rows.items(), 100)}
    typical = median_high([count for count in counts.values() if count > 1] or [1])
    number = next(number for number, count in counts.items() if 2 * count > typical)
    while number + 1 in contents.rows and _continues_below(contents, number):
        number += 1
    return number


def _continues_below(contents: Contents, number: int) -> bool:
    """Whether merged cells show that the next row belongs to the header too."""
    below = contents.rows[number + 1]
    merges = [merge for merge in contents.merges if number in merge.rows]
    if not merges or any(is_number(cell) for cell in below):
        return False
    if any(number + 1 in merge.rows for merge in merges):
        return True
    later = [row for n, row in islice(contents.rows.items(), 100) if n > number + 1]
    if any(row[place] == below[place] for row in later for place in filled(below)):
        return False  # a value can occur again in its column, but a name does not
    return any(len(set(merge.places) & set(filled(below))) > 1 for merge in merges)


def column_names(contents: Contents, number: int) -> list[str]:
    """The names in that row. A name that repeats gets the merged heading above it as a prefix."""
    names = [_as_name(cell) for cell in contents.rows[number]]
    counts = Counter(names)
    for merge in contents.merges:
        if merge.rows[-1] == number - 1 and merge.rows[0] in contents.rows:
            heading = _as_name(contents.rows[merge.rows[0]][merge.places[0]])
            for place in merge.places:
                if names[place] and counts[names[place]] > 1:
                    names[place] = f"{heading} {names[place]}"
    return names


def _as_name(cell: object) -> str:
    return " ".join(str(cell).split()).lstrip("\ufeff")


def check_header(grid: pd.DataFrame, names: list[str], number: int, contents: Contents) -> None:
    """Stop unless the row that was taken for the header plainly is one."""
    numbers = [name for name in names if is_number(name)]
    repeats = [
        name for name, place in zip(names, grid, strict=True) if name in {*grid[place]} - {""}
    ]
    last_named = max(k for k, name in enumerate(names) if name)
    unnamed = [
        place
        for k, place in enumerate(grid)
        # Programs often leave their first column, the row numbers, without a name. And a few
        # cells to the right of the table are remarks, or text that has spilled over.
        if k > 0 and not names[k]
        if k < last_named or 2 * len(filled(grid[place].tolist())) > len(grid)
    ]
    if unnamed:
        cause = f"gives no name to column {contents.column_number(unnamed[0])}"
    elif numbers or 2 * len(repeats) >= len(filled([*names])):
        cause = f"holds {(numbers or repeats)[0]!r}, which looks like a value"
    else:
        return
    remedies = [
        f"Pass header_row={min(grid.index)} if the names are in the next row.",
        "Pass header_row=0 if the file has no names.",
        f"Pass header_row={number} if this row is the header.",
    ]
    below = grid.iloc[0].tolist()
    merged = any(number in merge.rows for merge in contents.merges)  # a heading over years, say
    if not merged and (len(filled(below)) < len(below) or any(map(is_number, below))):
        del remedies[0]
    if unnamed and not numbers:
        del remedies[-2]
    raise InputError(f"Row {number} should be the header, but it {cause}. {' '.join(remedies)}")
