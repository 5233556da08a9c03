"""A file's cells, before anything is known about what they mean."""

import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeAlias

from mlbook.messages import InputError

MAX_MEGABYTES = 100
MAX_CELLS = 5_000_000


@dataclass(frozen=True)
class Percent:
    """A number that a spreadsheet shows as a percentage. For 2%, `shown` is 2."""

    shown: float

    def __repr__(self) -> str:
        return f"{self.shown:.15g}%"


@dataclass(frozen=True)
class Formula:
    """A formula whose result is not stored in the file."""

    address: str


# A cell is text, or something that a spreadsheet stored in another way. An empty cell is "".
Cell: TypeAlias = str | float | Percent | Formula
# The rows that hold something, by the number that a spreadsheet shows beside them.
Rows: TypeAlias = dict[int, list[Cell]]


class Merge(NamedTuple):
    """Cells that were merged into one: their row numbers, and their places in a row."""

    rows: range
    places: range


@dataclass
class Contents:
    rows: Rows
    notes: list[str]
    sep: str | None = None  # only a text file has a separator
    merges: list[Merge] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)  # a sheet's column number for each place

    def column_number(self, place: int) -> int:
        return self.columns[place] if self.columns else place + 1


def filled(row: list[Cell]) -> list[int]:
    """The places in the row that hold something."""
    return [place for place, cell in enumerate(row) if not isinstance(cell, str) or cell.strip()]


def check_size(path: Path, n_bytes: int = 0, n_cells: int = 0) -> None:
    if n_bytes > MAX_MEGABYTES * 10**6 or n_cells > MAX_CELLS:
        size = f"{n_bytes / 10**6:,.0f} MB of data" if n_bytes else f"about {n_cells:,} cells"
        raise InputError(
            f"{path.name} holds {size}; the limit is {MAX_MEGABYTES} MB or {MAX_CELLS:,} cells. "
            "Save a sample of its rows."
        )


def tidy(text: str) -> str:
    """An accent can be stored in two ways that look alike; NFC picks one."""
    return unicodedata.normalize("NFC", text)
