"""Where the table is among a file's rows: under any title, and above any totals."""

import re
from collections import Counter
from itertools import islice

import pandas as pd

from mlbook.datasets.cells import Cell, Rows
from mlbook.datasets.values import is_number

TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|mean|average|合计|总计|合計|平均)[:：]?")


def _filled(row: list[Cell]) -> list[int]:
    return [i for i, cell in enumerate(row) if str(cell).strip()]


def find_header(rows: Rows) -> int:
    """The first row that is more than half as full as the fullest near the top. Titles are not."""
    counts = {number: len(_filled(row)) for number, row in islice(rows.items(), 100)}
    return next(number for number, count in counts.items() if 2 * count > max(counts.values()))


def _check_lengths(body: Rows, header: list[Cell]) -> None:
    """A separator too many or too few moves every later cell into the wrong column."""
    named = _filled(header)[-1] + 1
    for number, row in body.items():
        if len(row) < named or _filled(row[len(header) :]):
            raise ValueError(
                f"The header has {named} cells, but row {number} has {len(row)}: it starts with "
                f"{row[0]!r}. Mend it, or pass skip_rows=[{number}]. If the header or the "
                "separator was mistaken, pass header_row= or sep=."
            )


def _check_header(grid: pd.DataFrame, names: list[str], number: int) -> None:
    """Stop unless the row that was taken for the header plainly is one."""
    numbers = [name for name in names if is_number(name)]
    repeats = [name for name, i in zip(names, grid, strict=True) if (grid[i] == name).any()]
    if "" in names[1:]:  # programs often leave the first column, their row numbers, unnamed
        cause = f"gives no name to column {grid.columns[names.index('', 1)] + 1}"
    elif numbers or 2 * len(repeats) > len(names):
        cause = f"holds {(numbers or repeats)[0]!r}, which looks like a value"
    else:
        return
    raise ValueError(
        f"Row {number} should be the header, but it {cause}. Pass header_row={number} if it is the "
        "header, another number if the names are in another row, or header_row=0 if there are none."
    )


def _check_totals(grid: pd.DataFrame) -> None:
    for number, row in grid.tail(3).iterrows():
        name = row.index[_filled(row.tolist())[0]]
        if TOTAL.fullmatch(str(row[name]).strip().lower()) and (grid[name] == row[name]).sum() == 1:
            raise ValueError(
                f"Row {number} starts with {row[name]!r}, so it seems to sum up the other rows. "
                f"Pass skip_rows=[{number}], or reword that cell if the row is an example."
            )


def lay_out(rows: Rows, header_row: int | None) -> tuple[pd.DataFrame, list[str]]:
    """The cells under their column names, indexed by row number; and notes on what was left out."""
    if not rows:
        raise ValueError("The file has no rows.")
    start = find_header(rows) if header_row is None else header_row
    if start and start not in rows:
        raise ValueError(
            f"header_row={start} is empty, skipped or past the end. Rows count from 1."
        )
    body = {number: row for number, row in rows.items() if number > start}
    if not body:
        raise ValueError(f"There are no rows under the header, which is row {start}.")
    unnamed: list[Cell] = [f"column {i + 1}" for i in range(len(rows[min(rows)]))]
    header = rows[start] if start else unnamed
    _check_lengths(body, header)
    if again := [number for number, row in body.items() if row == header]:
        raise ValueError(
            f"Row {again[0]} repeats the header. Pass skip_rows={again}, or header_row=0 if the "
            "file has no header."
        )

    padded = [(row + [""] * len(header))[: len(header)] for row in body.values()]
    grid = pd.DataFrame(padded, index=list(body), dtype=object)
    names = [" ".join(str(cell).split()).lstrip("\ufeff") for cell in header]
    used = [i for i, name in enumerate(names) if name or _filled(grid[i].tolist())]
    grid, names = grid[used], [names[i] for i in used]
    if header_row is None:
        _check_header(grid, names, start)
    grid.columns = [name or f"Unnamed: {i}" for name, i in zip(names, used, strict=True)]
    if twice := [name for name, count in Counter(grid.columns).items() if count > 1]:
        raise ValueError(
            f"Row {start} names more than one column {twice[0]!r}. Rename one in the file, or pass "
            "header_row= if the names are in another row."
        )
    _check_totals(grid)
    if min(rows) < start:
        return grid, [f"Row {start} of the file is the header; what is above it was left out."]
    return grid, []
