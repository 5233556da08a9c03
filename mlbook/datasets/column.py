"""What a column of cells means: numbers or text."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mlbook.datasets.cells import Cell
from mlbook.datasets.values import (
    NUMBER,
    are_labels,
    is_missing,
    is_number,
    plain,
    split_unit,
    to_number,
)
from mlbook.messages import InputError, counted


class Column:
    """One column's cells. Each distinct cell is looked at once, however often it occurs."""

    def __init__(self, cells: pd.Series, missing: Collection[str], as_typed: bool) -> None:
        self.name = cells.name
        self.notes: list[str] = []
        self.cells = cells.map(lambda c: c.strip() if isinstance(c, str) else c).astype(object)
        self.distinct = self.cells.unique().tolist()
        self.as_typed = as_typed
        self.numbers: dict[Cell, Cell] = {}  # from a cell to the number in it; empty for text
        self.unit = ""
        self.odd: list[Cell] = []  # the cells that keep a column of numbers from being read
        self.missing_numbers = {to_number(cell, ".") for cell in missing}  # -999 covers -999.0
        self.missing = {cell for cell in self.distinct if cell == "" or str(cell) in missing}
        if not as_typed:
            self.missing |= {cell for cell in self.distinct if is_missing(cell)}
            self._find_numbers()
        if not self.numbers and cells[self.cells != ""].nunique() > len({*self.distinct} - {""}):
            self.notes.append(f"In {self.name!r}, values that differ in outer spaces were merged.")

    def _find_numbers(self) -> None:
        absent = {cell for cell in self.distinct if is_missing(cell, among_numbers=True)}
        present = [
            cell for cell in self.distinct if cell not in self.missing and cell not in absent
        ]
        amounts = {cell: parts for cell in present if (parts := split_unit(cell))}
        units = {unit for _, unit in amounts.values()}
        # Bare numbers decide if there are any. Otherwise all the cells must share one unit.
        unit = units.pop() if len(units) == 1 else ""
        numbers = {cell: number for cell, (number, its) in amounts.items() if its == unit}
        others = [cell for cell in present if cell not in numbers]
        if not unit and (code := _code(numbers)):
            self.as_typed = True
            self.notes.append(f"{self.name!r} was kept as text: it holds codes such as {code!r}.")
        elif numbers and not others:
            self.numbers, self.unit = numbers, unit
            self.missing |= absent
        elif self._outnumber(numbers, others) and not are_labels(self._texts(present)):
            self.odd = others
        elif amounts:
            self.notes.append(
                f"{self.name!r} was read as text, though it holds {str(next(iter(amounts)))!r}."
            )

    def _outnumber(self, these: Collection[Cell], those: Collection[Cell]) -> bool:
        return len(these) > len(those) or len(self.rows_of(these)) > len(self.rows_of(those))

    def _texts(self, cells: Collection[Cell]) -> list[str]:
        return [str(cell) for cell in self.cells[self.rows_of(cells)]]

    def rows_of(self, cells: Collection[Cell]) -> list[int]:
        return self.cells.index[self.cells.isin(list(cells))].tolist()

    def _where(self, cell: Cell) -> str:
        return f"{cell!r} in row {self.rows_of([cell])[0]}"

    def refuse_odd_cells(
        self, grid: pd.DataFrame, missing: list[str], skipped: list[int], typed: list[str]
    ) -> None:
        """Stop at text among numbers. The remedies keep the arguments that were already given."""
        if not self.odd:
            return
        rows, words = self.rows_of(self.odd), [str(cell) for cell in self.odd]
        remedies = {
            "missing": f"If that means a missing value, pass missing={[*missing, *words]}.",
            "correct": "If it is a typing error or a unit, correct it in the file.",
            "labels": f"If the numbers are only labels, pass categories={[*typed, self.name]}.",
            "skip": f"If the row is not an example, pass skip_rows={sorted([*skipped, *rows])}.",
        }
        is_scale = len(self.distinct) <= 10 and not any("." in str(c) for c in self.distinct)
        at_an_end = rows in (grid.index[: len(rows)].tolist(), grid.index[-len(rows) :].tolist())
        if len(words) > 10:  # too many to list
            order = ["labels", "correct"]
        elif at_an_end and not any(map(is_number, grid.loc[rows[0]])):  # more header, or footnotes
            order = ["skip", "missing", "correct"]
        elif any(map(str.isdigit, words[0])):
            order = ["labels", "correct"] if is_scale else ["correct", "labels", "missing"]
        else:
            order = ["missing", "correct", "labels"]
        count = f" It has text in {counted(len(rows), 'row')}." if len(rows) > 1 else ""
        raise InputError(
            f"The column {self.name!r} holds numbers, but also {self._where(self.odd[0])}.{count} "
            + " ".join(remedies[name] for name in order)
        )

    def decimal_marks(self) -> set[str]:
        """The marks that some cell insists on: 12,5 needs the comma, while 1,250 suits either."""
        typed = [plain(number) for number in self.numbers.values() if isinstance(number, str)]
        return {
            mark for mark, other in (".,", ",.") if not all(map(NUMBER[other].fullmatch, typed))
        }

    def ambiguous(self) -> Cell | None:
        """A cell that is one number with a decimal point, and another with a decimal comma."""
        for cell, number in self.numbers.items():
            if to_number(number, ".") != to_number(number, ","):
                return cell
        return None

    def read(self, decimal: str | None) -> pd.Series:
        """The column's values. With no `decimal`, both marks must give the same numbers."""
        if not self.numbers:
            words = self.cells.map(lambda cell: np.nan if cell in self.missing else str(cell))
            return words.astype("category") if self.as_typed else words
        if decimal is None and (cell := self.ambiguous()):
            point, comma = (to_number(self.numbers[cell], mark) for mark in ".,")
            raise InputError(
                f"The column {self.name!r} holds {self._where(cell)}, which is {point:g} with a "
                f"decimal point and {comma:g} with a decimal comma. "
                "Pass decimal='.' or decimal=','."
            )
        values = {cell: to_number(number, decimal or ".") for cell, number in self.numbers.items()}
        if wrong := [cell for cell, value in values.items() if value is None]:
            raise InputError(
                f"The column {self.name!r} holds {self._where(wrong[0])}, which is not a number "
                f"when the decimal mark is {decimal!r}. Correct that cell, or change decimal=. "
                f"If the column holds dates or labels, pass categories=[{self.name!r}]."
            )
        other = "." if decimal == "," else ","
        typed = (cell for cell in self.numbers if isinstance(cell, str))
        if grouped := next((cell for cell in typed if other in cell), None):
            self.notes.append(f"In {self.name!r}, {grouped!r} was read as {values[grouped]:.15g}.")
        self.missing |= {cell for cell, value in values.items() if value in self.missing_numbers}
        numbers = [None if cell in self.missing else values[cell] for cell in self.cells]
        column = pd.Series(numbers, self.cells.index, np.float64)
        whole = ((column == column.round()) & (column.abs() < 2**63)).all()
        return column.astype(np.int64) if whole else column


def _code(numbers: Collection[Cell]) -> str | None:
    """A cell that shows these to be codes: padded with zeros, or longer than a float can hold."""
    texts = [str(number) for number in numbers]
    if not all(text.isdigit() for text in texts):
        return None
    padded = min(map(len, texts), default=0) > 1
    codes = (text for text in texts if (padded and text[0] == "0") or float(text) >= 2**53)
    return next(codes, None)
