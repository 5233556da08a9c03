"""From a file to rows of cells, before anything is known about what they mean."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

# A cell is text, or a number that a spreadsheet stored as one. An empty cell is "".
Cell: TypeAlias = str | float
# Rows that hold something, by the number that a spreadsheet shows beside them.
Rows: TypeAlias = dict[int, list[Cell]]

MAX_MEGABYTES = 100
MAX_CELLS = 5_000_000
SEPARATORS = "\t;,|"  # commas come late, since they also turn up inside numbers


def check_size(path: Path, n_bytes: int = 0, n_cells: int = 0) -> None:
    if n_bytes > MAX_MEGABYTES * 10**6 or n_cells > MAX_CELLS:
        size = f"{n_bytes / 10**6:,.0f} MB of data" if n_bytes else f"about {n_cells:,} cells"
        raise ValueError(
            f"{path.name} holds {size}; the limit is {MAX_MEGABYTES} MB or {MAX_CELLS:,} cells. "
            "Save a sample of its rows."
        )


def tidy(text: str) -> str:
    """An accent can be stored in two ways that look alike; NFC picks one."""
    return unicodedata.normalize("NFC", text)


def _is_filled(row: list[Any]) -> bool:
    return any(str(cell).strip() for cell in row)


def _find_separator(text: str) -> str | None:
    """The separator that cuts the most of the first rows into the same number of cells."""

    def agreement(sep: str) -> int:
        rows = csv.reader(io.StringIO(text[:100_000]), delimiter=sep, skipinitialspace=True)
        widths = Counter(len(row) for row in islice(rows, 100) if len(row) > 1)
        return max(widths.values(), default=0)

    best = max(SEPARATORS, key=agreement)
    return best if agreement(best) else None


def text_rows(path: Path, encoding: str, sep: str | None) -> tuple[Rows, str]:
    """The rows of a CSV or TSV file, and its separator."""
    advice = (
        "Pass encoding= with the one it was saved in, such as 'cp1252' (Western Windows), "
        "'gb18030' (Chinese) or 'utf-16', or save it again as CSV UTF-8."
    )
    try:
        text = tidy(path.read_text(encoding=encoding))
    except UnicodeError:
        raise ValueError(
            f"{path.name} is not {encoding.removesuffix('-sig').upper()} text. {advice}"
        ) from None
    if "\0" in text:
        raise ValueError(f"{path.name} holds NUL characters, which text does not. {advice}")
    if not text.strip():
        raise ValueError(f"{path.name} is empty.")
    if hint := re.match(r"sep=(.)(?=\n)", text):  # a line that is meant for Excel
        sep, text = sep or hint[1], text[hint.end() :]
    sep = sep or _find_separator(text)
    if sep is None:
        raise ValueError(
            f"{path.name} has no commas, semicolons or tabs between its cells. "
            "Pass sep= with the character that separates them."
        )
    check_size(path, n_cells=text.count(sep) + text.count("\n"))

    text = re.sub(f'" +(?=[{re.escape(sep)}\n])', '"', text)  # spaces after a closing quote
    # pandas would pad a short row with gaps, and hide that its cells have slipped a column.
    reader = csv.reader(io.StringIO(text), delimiter=sep, skipinitialspace=True, strict=True)
    rows: Rows = {}
    number = 0
    try:
        for number, row in enumerate(reader, start=1):
            if _is_filled(row):
                rows[number] = [*row]
    except csv.Error as error:
        raise ValueError(
            f"Row {number + 1} of {path.name} has a quotation mark that does not close at the end "
            f"of its cell ({error}). Mend it in the file."
        ) from None
    return rows, sep


def _stored(value: Any) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return value if value == value else "#N/A"  # pandas gives NaN for any error cell
    return tidy(str(value))


def sheet_rows(path: Path, sheet: str | None) -> Rows:
    """The rows of one sheet of an xlsx file."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, n_bytes=sum(part.file_size for part in archive.infolist()))
        book = pd.ExcelFile(path, engine="openpyxl")
    except (zipfile.BadZipFile, KeyError):
        raise ValueError(
            f"{path.name} is empty, damaged, locked by a password, or not really an xlsx file."
        ) from None
    with book:
        names = book.sheet_names
        if sheet is not None and sheet not in names:
            raise ValueError(f"{path.name} has no sheet {sheet!r}. Its sheets are {names}.")
        if sheet is None:
            # A sheet that is blank, or a single column of notes, cannot be the table.
            tops = {name: pd.read_excel(book, name, header=None, nrows=100) for name in names}
            tables = [name for name, top in tops.items() if top.notna().any().sum() > 1]
            if len(tables) > 1:
                raise ValueError(
                    f"{path.name} has tables on the sheets {tables}. "
                    f"Choose one, as with sheet={tables[0]!r}."
                )
            sheet = (tables or names)[0]
        grid = pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False)
    check_size(path, n_cells=grid.size)
    rows = enumerate(grid.to_numpy().tolist(), start=1)
    return {number: [*map(_stored, row)] for number, row in rows if _is_filled(row)}
