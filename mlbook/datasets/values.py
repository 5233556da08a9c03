"""What the cells of a column mean: numbers, words or gaps."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from mlbook.datasets.cells import Cell

GAP = re.compile(r"|NA|N/A|n/a|NaN|nan|NULL|null|\?|#(N/A|NAME\?|[A-Z/0]+!)")
# Among words, these could be real answers.
GAP_AMONG_NUMBERS = re.compile(r"[-–—.]+|na|n/a|n\.a\.|nan|null|none|missing", re.IGNORECASE)
UNIT = re.compile(
    r"([$€£¥]?) ?([-+]?[\d.,' ]*\d) ?([%$€£¥元℃]|°[CF]?|(?<= )[^\W\d]|[^\W\d]{2,}|)",
)
# Full-width characters, no-break spaces and true minus signs, to their ASCII twins.
TWINS = {code + 0xFEE0: code for code in range(33, 127)} | str.maketrans("\xa0\u202f−’", "  -'")


def _pattern(point: str, thousands: str) -> re.Pattern[str]:
    # India groups all but the last three digits in twos: 1,23,456.
    whole = rf"\d+|[1-9]\d{{0,2}}({thousands}\d{{2,3}})*{thousands}\d{{3}}"
    return re.compile(rf"[-+]?(({whole})({point}\d*)?|{point}\d+)([eE][-+]?\d+)?")


THOUSANDS = {".": "[, ']", ",": "[. ']"}
NUMBER = {mark: _pattern(re.escape(mark), thousands) for mark, thousands in THOUSANDS.items()}


def _plain(text: str) -> str:
    return text if text.isascii() else text.translate(TWINS)


def to_number(cell: Cell, decimal: str) -> float | None:
    if not isinstance(cell, str):
        return cell
    text = _plain(cell)
    if not NUMBER[decimal].fullmatch(text):
        return None
    return float(re.sub(THOUSANDS[decimal], "", text).replace(",", "."))


def is_number(cell: Cell) -> bool:
    return to_number(cell, ".") is not None or to_number(cell, ",") is not None


def _is_amount(text: str) -> bool:
    return bool(UNIT.fullmatch(_plain(text))) and not re.fullmatch(r"\d+([-./])\d+\1\d+", text)


def _code(numbers: Collection[Cell]) -> str | None:
    """A cell that shows these to be codes: padded with zeros, or longer than a float can hold."""
    texts = [str(number) for number in numbers]
    if not all(text.isdigit() for text in texts):
        return None
    padded = min(map(len, texts), default=0) > 1
    return next((text for text in texts if (padded and text[0] == "0") or len(text) > 16), None)


class Column:
    """One column's cells. Each distinct cell is looked at once, however often it occurs."""

    def __init__(self, cells: pd.Series, missing: Collection[str], categories: bool) -> None:
        self.name = cells.name
        self.notes: list[str] = []
        self.cells = cells.map(lambda c: c.strip() if isinstance(c, str) else c).astype(object)
        self.distinct = self.cells.unique().tolist()
        self.categories = categories
        self.numbers: dict[Cell, Cell] = {}  # from a cell to the number in it; empty for words

        self.missing = {to_number(cell, ".") for cell in missing}  # so that -999 covers -999.0
        self.gaps = {cell for cell in self.distinct if cell == "" or str(cell) in missing}
        if not categories:
            self.gaps |= {cell for cell in self.distinct if GAP.fullmatch(str(cell))}
            self._find_numbers()
        if marks := sorted(map(str, self.gaps - {""})):
            self.notes.append(f"In {self.name!r}, {', '.join(map(repr, marks))} was read as a gap.")
            if not self.numbers and not categories and any(map(str.isalpha, marks)):
                self.notes.append(f"If it is a value, pass read_table categories=[{self.name!r}].")
        if not self.numbers and cells[self.cells != ""].nunique() > len({*self.distinct} - {""}):
            self.notes.append(f"In {self.name!r}, values that differ in outer spaces were merged.")

    def where(self, cell: Cell) -> str:
        return f"{cell!r} in row {(self.cells == cell).idxmax()}"

    def _find_numbers(self) -> None:
        soft = {cell for cell in self.distinct if GAP_AMONG_NUMBERS.fullmatch(str(cell))}
        filled = [cell for cell in self.distinct if cell not in self.gaps and cell not in soft]
        numbers = {cell: cell for cell in filled if is_number(cell)} or self._without_unit(filled)
        words = [cell for cell in filled if cell not in numbers]
        if code := _code(numbers):
            self.categories = True
            self.notes.append(f"{self.name!r} was kept as text, for it holds codes like {code!r}.")
        elif numbers and not words:
            self.numbers = numbers
            self.gaps |= soft
        elif len(numbers) > len(words) or (
            self.cells.isin(list(numbers)).sum() > self.cells.isin(words).sum()
        ):
            raise ValueError(
                f"The column {self.name!r} holds numbers, but also {self.where(words[0])}. Mend "
                f"that cell, or pass missing={words[:5]} to read a gap there, "
                f"skip_rows=[{(self.cells == words[0]).idxmax()}] to drop the row, or "
                f"categories=[{self.name!r}] if these numbers are only labels."
            )
        elif amounts := [cell for cell in filled if _is_amount(str(cell))]:
            self.notes.append(f"{self.name!r} was read as text, though it holds {amounts[0]!r}.")

    def _without_unit(self, filled: list[Cell]) -> dict[Cell, Cell]:
        """The numbers in cells that all have the same unit, such as 39.1 mm or $5."""
        numbers: dict[Cell, Cell] = {}
        units = set()
        for cell in filled:
            match = UNIT.fullmatch(_plain(str(cell)))
            if not match or not is_number(match[2]):
                return {}
            numbers[cell] = match[2]
            units.add(match[1] + match[3])
        if len(units) != 1:
            return {}
        self.notes.append(f"{self.name!r} was read as numbers, without the unit {units.pop()!r}.")
        return numbers

    def decimal_marks(self) -> set[str]:
        """The marks that some cell insists on: 12,5 needs the comma, while 1,250 suits either."""
        typed = [number for number in self.numbers.values() if isinstance(number, str)]
        return {
            mark
            for mark, other in (".,", ",.")
            if not all(NUMBER[other].fullmatch(_plain(number)) for number in typed)
        }

    def read(self, decimal: str | None) -> pd.Series:
        """The column's values. With no `decimal`, both marks must give the same numbers."""
        if not self.numbers:
            words = self.cells.map(lambda cell: np.nan if cell in self.gaps else str(cell))
            return words.astype("category") if self.categories else words
        values = {}
        for cell, number in self.numbers.items():
            values[cell] = to_number(number, decimal or ".")
            if values[cell] is None:
                raise ValueError(
                    f"The column {self.name!r} holds {self.where(cell)}, which is no number when "
                    f"the decimal mark is {decimal!r}. Mend that cell, or change decimal=."
                )
            if decimal is None and values[cell] != to_number(number, ","):
                raise ValueError(
                    f"The column {self.name!r} holds {self.where(cell)}, which is "
                    f"{values[cell]:g} with a decimal point and {to_number(number, ','):g} with a "
                    "decimal comma. Pass decimal='.' or decimal=','."
                )
        other = "." if decimal == "," else ","
        typed = (cell for cell in self.numbers if isinstance(cell, str))
        if grouped := next((cell for cell in typed if other in cell), None):
            self.notes.append(f"In {self.name!r}, {grouped!r} was read as {values[grouped]:.15g}.")
        column = pd.Series([values.get(cell) for cell in self.cells], self.cells.index, np.float64)
        column = column.mask(column.isin(self.missing - {None}))
        whole = ((column == column.round()) & (column.abs() < 2**63)).all()
        return column.astype(np.int64) if whole else column
