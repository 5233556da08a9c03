"""A table from the learner's own file."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from numbers import Integral
from os import PathLike
from pathlib import Path

import pandas as pd

from mlbook.datasets.cells import check_size
from mlbook.datasets.column import Column
from mlbook.datasets.finding import find_file
from mlbook.datasets.layout import lay_out
from mlbook.datasets.sheets import sheet_contents
from mlbook.datasets.text_files import text_contents
from mlbook.messages import InputError, check_names, listed, some

USUAL_DECIMAL = {",": ".", ";": ","}  # for each separator
OTHER_FORMATS = {".xls", ".xlsb", ".ods", ".numbers", ".json", ".parquet", ".pdf", ".zip", ".gz"}


@dataclass
class Reading:
    """What `read_table` did to the cells, so that a model can read two files in the same way."""

    from_file: bool = False
    decimal: str | None = None  # the mark that was passed, or that some cell needed
    missing: list[str] = field(default_factory=list)  # as passed
    units: dict[str, str] = field(default_factory=dict)  # by column: the unit that was removed
    marks: dict[str, list[str]] = field(default_factory=dict)  # by column: what became missing
    assumed_point: list[str] = field(default_factory=list)  # columns where 1.250 could be 1250

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Reading":
        return cls(**table.attrs.get("reading", {}))


def read_table(
    path: str | PathLike[str],
    *,
    encoding: str = "utf-8-sig",
    sep: str | None = None,
    decimal: str | None = None,
    quotes: bool | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    skip_rows: Iterable[int] = (),
    row_names: bool = False,
    missing: Iterable[str | float] = (),
    categories: Iterable[str] = (),
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file. Where it is ambiguous, the error names the argument to pass.

    encoding, sep: how a text file is stored, and the character between its cells.
    decimal: "." or ",".
    quotes: whether quotation marks can enclose separators and line breaks.
    sheet: the name of a sheet in an xlsx file.
    header_row, skip_rows: rows as a spreadsheet numbers them, from 1. `header_row=0` means none.
    row_names: whether each row starts with a name that the header has no cell for, as in R.
    missing: further cells to read as missing values, such as "unknown" or -999.
    categories: columns to keep as typed, even if they look like numbers.

    The table's `attrs["notes"]` lists what was left out or reinterpreted.
    """
    if not isinstance(path, str | PathLike):
        raise InputError(f"read_table takes the name of a file; got a {type(path).__name__}.")
    if not all(isinstance(number, Integral) for number in listed(skip_rows)):
        raise InputError(f"skip_rows takes row numbers, such as [5]; got {skip_rows!r}.")
    file = find_file(Path(path))
    if file.suffix.lower() in OTHER_FORMATS:
        raise InputError(f"{file.name} is not a CSV, TSV or xlsx file. Save it as one of those.")
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ','; got {decimal!r}.")
    if sep is not None and len(sep) != 1:
        raise InputError(f"sep must be one character; got {sep!r}.")
    check_size(file, n_bytes=file.stat().st_size)

    if file.suffix.lower() in (".xlsx", ".xlsm"):
        contents, row_names = sheet_contents(file, sheet), False
    else:
        contents = text_contents(file, encoding, sep, quotes)
    skipped, marks = listed(skip_rows), [str(cell) for cell in listed(missing)]
    grid, extra = lay_out(contents, header_row, skipped, row_names)
    typed = check_names("categories=", categories, grid, "column")

    columns = [Column(cells, marks, name in typed + extra) for name, cells in grid.items()]
    for column in columns:
        column.refuse_odd_cells(grid, marks, skipped, typed)
    reading = Reading(from_file=True, decimal=decimal, missing=marks)
    decimals = _decimal_marks(columns, contents.sep, reading)
    values = {column.name: column.read(decimals[column.name]) for column in columns}
    reading.units = {column.name: column.unit for column in columns if column.unit}
    reading.marks = {c.name: sorted(map(str, c.missing)) for c in columns if c.missing - {""}}

    table = pd.DataFrame(values).reset_index(drop=True)
    table.attrs["notes"] = contents.notes + _notes(columns, reading, typed)
    table.attrs["reading"] = asdict(reading)
    return table


def _decimal_marks(
    columns: list[Column], sep: str | None, reading: Reading
) -> dict[str, str | None]:
    """Each column's decimal mark: as passed, or by its own cells, or by the rest of the file."""
    if reading.decimal:
        return {column.name: reading.decimal for column in columns}
    own = [column.decimal_marks() for column in columns]
    in_file = set().union(*own)
    reading.decimal = min(in_file) if len(in_file) == 1 else None
    if sep in USUAL_DECIMAL:
        # A date such as 03.2024, or a list such as 1,3, must not decide how others are read.
        lent = reading.decimal if reading.decimal == USUAL_DECIMAL[sep] else None
    else:
        lent = reading.decimal
    marks: dict[str, str | None] = {}
    for column, found in zip(columns, own, strict=True):
        # With commas between the cells and none inside them, 1.250 is what it seems.
        plainly = not in_file and sep == "," and not any("," in str(n) for n in column.numbers)
        # If the column needs both marks, reading then names the first cell that has a comma.
        mark = marks[column.name] = "." if plainly or len(found) == 2 else min(found, default=lent)
        if mark == "." and not found and (cell := column.ambiguous()):
            reading.assumed_point.append(column.name)
            if sep != "," and "." in str(cell):
                column.notes.append(f"In {column.name!r}, {cell!r} was read with a decimal point.")
        if found == {","} and sep == ",":
            column.notes.append(
                f"In {column.name!r}, commas were read as decimal marks. If they separate several "
                f"answers, pass read_table categories=[{column.name!r}]."
            )
    return marks


def _notes(columns: list[Column], reading: Reading, typed: list[str]) -> list[str]:
    """One note for all the columns that were changed in the same way."""
    changed = defaultdict(list)
    for name, marks in reading.marks.items():
        for mark in filter(None, marks):
            changed[f"{mark!r} was read as a missing value"].append(name)
    for name, unit in reading.units.items():
        changed[f"the unit {unit!r} was removed from the numbers"].append(name)
    notes = [f"In {some(names, 30)}, {change}." for change, names in changed.items()]

    could_be_words = [
        column.name
        for column in columns
        if not column.numbers and not column.as_typed
        if any(mark.isalpha() for mark in {*map(str, column.missing)} - {*reading.missing})
    ]
    if could_be_words:
        notes.append(
            "If such a word is a real value, pass read_table "
            f"categories={[*typed, *could_be_words]}."
        )
    return notes + [note for column in columns for note in column.notes]
