"""The cells of an xlsx file."""

import re
import warnings
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from mlbook.datasets.cells import Cell, Contents, Formula, Merge, Percent, check_size, tidy
from mlbook.messages import InputError, check_names, counted, some

# What zipfile, the XML parser and openpyxl raise for a damaged file.
DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, SyntaxError, LookupError, TypeError, ValueError)


class SheetParser(WorkSheetParser):
    """Gives only the cells that hold something.

    openpyxl's public readers make every cell up to the last one, which can be 17 billion cells.
    Its parser does not, but it is not public, so pyproject.toml limits openpyxl's version.
    """

    def __init__(self, sheet: Any) -> None:
        book = sheet.parent
        formats = (book._date_formats, book._timedelta_formats)
        super().__init__(sheet._get_source(), sheet._shared_strings, True, book.epoch, *formats)
        self.sheet = sheet
        self.formula_results: set[Any] = set()
        self.shows_percent = cache(self._shows_percent)

    def filled_rows(self) -> Iterator[tuple[int, dict[int, Cell]]]:
        """Each row's number, and its cells by column number."""
        with self.source:
            for number, cells in self.parse():
                if row := {column: cell for column, cell in cells if str(cell).strip()}:
                    yield number, row

    def parse_cell(self, element: Any) -> tuple[int, Cell]:
        cell = super().parse_cell(element)
        column, value = cell["column"], cell["value"]
        if element.find(FORMULA_TAG) is not None:
            if value is None and cell["data_type"] != "str":  # "str" marks an empty text result
                return column, Formula(f"{get_column_letter(column)}{cell['row']}")
            self.formula_results.add(value)
        if isinstance(value, bool):
            return column, str(value).upper()
        if isinstance(value, int | float):
            if self.shows_percent(cell["style_id"]):
                return column, Percent(float(f"{100 * value:.15g}"))
            return column, value
        return column, "" if value is None else tidy(str(value))

    def _shows_percent(self, style: int) -> bool:
        pattern = ReadOnlyCell(self.sheet, 1, 1, None, style_id=style).number_format
        return "%" in re.sub(r'"[^"]*"|\\.', "", pattern)  # a quoted % does not multiply by 100


def sheet_contents(path: Path, sheet: str | None) -> Contents:
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, n_bytes=sum(part.file_size for part in archive.infolist()))
        # openpyxl warns about features that it could not write back, but we only read.
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),
            closing(openpyxl.load_workbook(path, read_only=True)) as book,
        ):
            parser = SheetParser(_choose_sheet(book, sheet, path))
            found = dict(parser.filled_rows())
    except InputError:
        raise
    except DAMAGE as error:
        raise InputError(
            f"{path.name} is empty, damaged, locked by a password, or not really an xlsx file "
            f"({error}). Open it in a spreadsheet program, and save it again as xlsx."
        ) from None

    numbers, columns = sorted(found), sorted(set().union(*found.values()))
    check_size(path, n_cells=len(numbers) * len(columns))
    rows = {number: [found[number].get(column, "") for column in columns] for number in numbers}
    merges = []
    for area in parser.merged_cells.mergeCell if parser.merged_cells else []:
        if area.min_col in found.get(area.min_row, {}):
            places = range(bisect_left(columns, area.min_col), bisect_right(columns, area.max_col))
            merges.append(Merge(range(area.min_row, area.max_row + 1), places))
    return Contents(rows, _notes(parser, numbers, columns), merges=merges, columns=columns)


def _choose_sheet(book: Any, name: str | None, path: Path) -> Any:
    if name is not None:
        check_names("sheet=", [name], [sheet.title for sheet in book.worksheets], "sheet")
        return book[name]
    widths = {}
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            top = islice(SheetParser(sheet).filled_rows(), 100)
            widths[sheet.title] = len(set().union(*(row for _, row in top)))
    # A single column is probably notes, unless there is nothing else.
    tables = [name for name in widths if widths[name] > 1] or [n for n in widths if widths[n]]
    if not tables:
        raise InputError(f"{path.name} has nothing on its visible sheets.")
    if len(tables) > 1:
        raise InputError(
            f"{path.name} has tables on the sheets {tables}. "
            f"Choose one, as with sheet={tables[0]!r}."
        )
    return book[tables[0]]


def _notes(parser: SheetParser, numbers: list[int], columns: list[int]) -> list[str]:
    """Things that were read, but that the user may not see when they open the sheet."""

    def is_hidden(attributes: dict[str, str]) -> bool:
        return attributes.get("hidden") in ("1", "true")

    notes = []
    if hidden := [n for n in numbers if is_hidden(parser.row_dimensions.get(str(n), {}))]:
        notes.append(
            f"The sheet hides {counted(len(hidden), 'row')}: {some(hidden)}. Hidden rows are "
            "read too. To leave them out, list them in read_table's skip_rows=."
        )
    spans = [
        range(int(each["min"]), int(each["max"]) + 1)
        for each in parser.column_dimensions.values()
        if is_hidden(each)
    ]
    if letters := [get_column_letter(c) for c in columns if any(c in span for span in spans)]:
        notes.append(f"The sheet hides the columns {some(letters)}. Hidden columns are read too.")
    if parser.formula_results == {0}:  # some programs store 0 for a formula that they cannot run
        notes.append(
            "Every formula in the sheet has the result 0. If that is wrong, recalculate the "
            "sheet in a spreadsheet program, and save it again."
        )
    return notes
