"""A table from the learner's own file."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from mlbook.datasets.cells import check_size, sheet_rows, text_rows
from mlbook.datasets.layout import lay_out
from mlbook.datasets.values import Column

OTHER_FORMATS = {".xls", ".xlsb", ".ods", ".numbers", ".json", ".parquet", ".pdf", ".zip", ".gz"}


def _listed(items: Any) -> list[Any]:
    """One name alone is not a list of its letters."""
    return [items] if isinstance(items, str | int | float) else list(items)


def _decimal_marks(columns: list[Column], sep: str | None) -> list[str | None]:
    """Each column's decimal mark, by its own cells or else by the rest of the file."""
    own = [column.decimal_marks() for column in columns]
    in_file = set().union(*own)
    marks = []
    for column, found in zip(columns, own, strict=True):
        # With commas between the cells and none inside them, 1.250 is what it seems.
        plain = not in_file and sep == "," and not any("," in str(n) for n in column.numbers)
        if plain or len(found) == 2:  # with both, reading names the first cell that has a comma
            found = {"."}
        found = found or in_file
        marks.append(min(found) if len(found) == 1 else None)
    return marks


def read_table(
    path: str | PathLike[str],
    *,
    encoding: str = "utf-8-sig",
    sep: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    skip_rows: Iterable[int] = (),
    missing: Iterable[str | float] = (),
    categories: Iterable[str] = (),
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file. Where it is ambiguous, the error names the argument to pass.

    encoding, sep: how a text file is stored, and the character between its cells.
    decimal: "." or ",".
    sheet: the name of a sheet in an xlsx file.
    header_row, skip_rows: rows as a spreadsheet numbers them, from 1. `header_row=0` means none.
    missing: further cells to read as gaps, such as "unknown" or -999.
    categories: columns to keep as typed, even if they look like numbers.

    The table's `attrs["notes"]` lists what was left out or reinterpreted.
    """
    file = Path(path).expanduser()
    if not file.is_file():
        raise FileNotFoundError(
            f"There is no file '{path}' on this computer. A relative path starts from {Path.cwd()}."
        )
    if file.suffix.lower() in OTHER_FORMATS:
        raise ValueError(f"{file.name} is not a CSV, TSV or xlsx file. Save it as one of those.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ','; got {decimal!r}.")
    if sep is not None and len(sep) != 1:
        raise ValueError(f"sep must be one character; got {sep!r}.")
    check_size(file, n_bytes=file.stat().st_size)

    if file.suffix.lower() in (".xlsx", ".xlsm"):
        rows = sheet_rows(file, sheet)
    else:
        rows, sep = text_rows(file, encoding, sep)
    for number in _listed(skip_rows):
        rows.pop(number, None)
    grid, notes = lay_out(rows, header_row)

    categories, gaps = _listed(categories), [str(cell) for cell in _listed(missing)]
    if unknown := [name for name in categories if name not in grid]:
        raise ValueError(f"categories= names {unknown}, but the columns are {list(grid)}.")
    columns = [Column(cells, gaps, name in categories) for name, cells in grid.items()]
    marks = [decimal] * len(columns) if decimal else _decimal_marks(columns, sep)
    values = {column.name: column.read(mark) for column, mark in zip(columns, marks, strict=True)}
    table = pd.DataFrame(values).reset_index(drop=True)
    table.attrs["notes"] = notes + [note for column in columns for note in column.notes]
    return table
