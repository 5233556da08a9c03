"""Where the table is among a file's rows: under any title, and above any totals."""

import math
import re
from bisect import bisect_left
from collections import Counter

import pandas as pd

from mlbook.datasets.cells import Cell, Contents, Formula, Rows, filled
from mlbook.datasets.header import check_header, column_names, find_header
from mlbook.datasets.values import is_number, to_number
from mlbook.messages import InputError, counted, some

# These words mark a total wherever they stand. The others can also be ordinary values.
SURE_TOTAL = "grandtotal|subtotal|gesamtsumme|[合总小][计計]"
TOTAL = re.compile(
    rf"({SURE_TOTAL}|totals?|sum|summe|(ins)?gesamt|mean|average|avg|mittelwert|总分|汇总|平均[分值]?)"
    r"(\(.*\))?[:：.]?"
)
LONGEST_LIST = 100  # row numbers in a message


def lay_out(
    contents: Contents, header_row: int | None, skip_rows: list[int], row_names: bool
) -> tuple[pd.DataFrame, list[str]]:
    """The cells under their column names, indexed by row number; and the unnamed extra columns."""
    rows = contents.rows
    _copy_merged_cells_down(contents)
    for number in skip_rows:
        rows.pop(number, None)
    if not rows:
        raise InputError("The file has no rows.")
    start = find_header(contents) if header_row is None else header_row
    if start and start not in rows:
        raise InputError(
            f"header_row={start!r} is empty, skipped or past the end. Rows count from 1."
        )
    body = {number: row for number, row in rows.items() if number > start}
    if len(body) > 1 and re.fullmatch(r"[-–—=\s]+", "".join(map(str, body[min(body)]))):
        contents.notes.append(f"Row {min(body)} holds only dashes, and was left out.")
        del body[min(body)]
    if not body:
        raise InputError(f"There are no rows under the header, which is row {start}.")
    if min(rows) < start:
        contents.notes.append(
            f"Row {start} of the file is the header; what is above it was left out."
        )
    if start:
        names = [""] * row_names + column_names(contents, start)
    else:
        names = [f"column {contents.column_number(k)}" for k in range(len(rows[min(rows)]))]
    _check_lengths(body, names, skip_rows)
    if again := [number for number, row in body.items() if row == rows.get(start)]:
        raise InputError(
            f"Row {again[0]} repeats the header. Pass {_skipping(again, skip_rows)}, or "
            "header_row=0 if the file has no header."
        )
    _copy_merged_cells_across(contents, body, names)

    padded = [(row + [""] * len(names))[: len(names)] for row in body.values()]
    grid = pd.DataFrame(padded, index=list(body), dtype=object)
    grid = grid[[place for place in grid if names[place] or filled(grid[place].tolist())]]
    extra = [place for place in grid if not any(names[place:])]
    if header_row is None:
        check_header(grid, [names[place] for place in grid], start, contents)
        _check_extra_cells(grid, extra, start, contents, skip_rows)
    labels = {k: names[k] or f"Unnamed: {contents.column_number(k) - 1}" for k in grid}
    if twice := [name for name, count in Counter(labels.values()).items() if count > 1]:
        raise InputError(
            f"Row {start} names more than one column {twice[0]!r}. Rename one in the file, or pass "
            "header_row= if the names are in another row."
        )
    grid = grid.rename(columns=labels)
    _check_totals(grid, skip_rows)
    if contents.sep is None:
        _check_formulas([rows.get(start, []), *body.values()])
    return grid, [labels[place] for place in extra if header_row is None]


def _skipping(numbers: list[int], already: list[int]) -> str:
    """The argument that leaves out these rows as well."""
    every = sorted({*numbers, *already})
    return f"skip_rows={every}" if len(every) <= LONGEST_LIST else "their numbers in skip_rows="


def _copy_merged_cells_down(contents: Contents) -> None:
    """A file keeps a merged cell's value in its top left corner only."""
    numbers, rows = list(contents.rows), contents.rows
    for merge in contents.merges:
        top, left = merge.rows.start, merge.places.start
        for number in numbers[bisect_left(numbers, top) : bisect_left(numbers, merge.rows.stop)]:
            rows[number][left] = rows[top][left]


def _copy_merged_cells_across(contents: Contents, body: Rows, names: list[str]) -> None:
    numbers, n_copied = list(body), 0
    for merge in contents.merges:
        first, stop = bisect_left(numbers, merge.rows.start), bisect_left(numbers, merge.rows.stop)
        # A row with nothing else in it is a remark, and not one value for every column.
        rows = [body[number] for number in numbers[first:stop] if len(filled(body[number])) > 1]
        named = [place for place in merge.places if names[place]]
        for row in rows:
            for place in named:
                row[place] = row[merge.places.start]
        n_copied += stop - first > 1 or len(rows) * len(named) > 1
    if n_copied:
        contents.notes.append(
            f"Merged cells: {n_copied:,}. Each one's value was given to every cell that it covers."
        )


def _check_lengths(body: Rows, names: list[str], skipped: list[int]) -> None:
    """A separator too many or too few moves every later cell into the wrong column."""
    named = max(place for place, name in enumerate(names) if name) + 1 if any(names) else 0
    wrong = [n for n, row in body.items() if len(row) < named or filled(row[len(names) :])]
    # If the last column is empty in a row, a separator too many shows only in the row's length.
    longer = [number for number, row in body.items() if len(row) > len(names)]
    wrong = wrong or (longer if 2 * len(longer) < len(body) else [])
    if not wrong:
        return
    first = body[wrong[0]]
    remedies = [
        f"Correct that in the file, or pass {_skipping(wrong, skipped)}.",
        "If the header or the separator was mistaken, pass header_row= or sep=.",
    ]
    if len(wrong) == len(body) > 1:
        remedies = [remedies[1]]
    one_longer = all(len(row) == len(names) + 1 for row in body.values())
    if one_longer and len({row[0] for row in body.values()}) == len(body):
        remedies.insert(0, "If each row starts with its name, as R writes it, pass row_names=True.")
    others = f" In all, {len(wrong):,} rows do not fit." if len(wrong) > 1 else ""
    raise InputError(
        f"The header has {named} cells, but row {wrong[0]} has {len(first)}: it starts with "
        f"{first[0]!r}.{others} {' '.join(remedies)}"
    )


def _check_extra_cells(
    grid: pd.DataFrame, extra: list[int], start: int, contents: Contents, skipped: list[int]
) -> None:
    """Report cells to the right of the last name. In a text file, a separator may be the cause."""
    numbers = sorted({int(grid.index[k]) for place in extra for k in filled(grid[place].tolist())})
    if not numbers:
        return
    found = (
        f"Row {start} is the header. Cells to the right of its last name: "
        f"{counted(len(numbers), 'row')} ({some(numbers)})."
    )
    if contents.sep is None:
        contents.notes.append(f"{found} They were kept, in columns called 'Unnamed: …'.")
    elif any(map(is_number, grid.drop(index=numbers).head(100).to_numpy().ravel())):
        raise InputError(
            f"{found} An extra {contents.sep!r} may have moved their numbers into the wrong "
            f"columns. Correct that in the file, or pass {_skipping(numbers, skipped)}. "
            f"If the extra cells are only remarks, pass header_row={start}."
        )
    else:
        contents.notes.append(
            f"{found} An extra {contents.sep!r} probably cut a text in two. The extra cells were "
            "kept, in columns called 'Unnamed: …'."
        )


def _check_totals(grid: pd.DataFrame, skipped: list[int]) -> None:
    totals: dict[int, Cell] = {}
    for number, row in grid.tail(3).iterrows():
        name = row.index[filled(row.tolist())[0]]
        label, alike = "".join(str(row[name]).lower().split()), grid.index[grid[name] == row[name]]
        if TOTAL.fullmatch(label) and (len(alike) == 1 or re.match(SURE_TOTAL, label)):
            totals |= dict.fromkeys(alike.tolist(), row[name])
        elif number == grid.index[-1] and _ends_with_sums(grid):
            totals[number] = row[name]
    if totals:
        raise InputError(
            f"Row {min(totals)} starts with {totals[min(totals)]!r}, and seems to sum up the "
            f"other rows. Pass {_skipping(list(totals), skipped)}, or, if the row is an example, "
            "move it to the middle of the table."
        )


def _ends_with_sums(grid: pd.DataFrame) -> bool:
    """Whether each number in the last row is the sum of those above it, whatever its label."""
    columns = [column for _, column in grid.items() if is_number(column.iloc[-1])]
    for column in columns:
        *above, last = (to_number(cell, ".") or 0 for cell in column)
        if sum(map(bool, above)) < 4 or not math.isclose(sum(above), last):
            return False
    return bool(columns)


def _check_formulas(rows: list[list[Cell]]) -> None:
    if cells := [cell.address for row in rows for cell in row if isinstance(cell, Formula)]:
        raise InputError(
            f"The file stores no result for {counted(len(cells), 'formula')}: {some(cells, 5)}. "
            "Open it in Excel or LibreOffice, which calculates the results, and save it again."
        )
