"""What one cell means: a number, perhaps with a unit; a missing value; or text."""

import re

from mlbook.datasets.cells import Cell, Percent

MISSING = re.compile(r"|NA|N/A|n/a|NaN|nan|NULL|null|\?|#(N/A|NAME\?|[A-Z/0]+!)")
# Among words, these could be real answers.
MISSING_AMONG_NUMBERS = re.compile(r"[-–—.]+|na|n/a|n\.a\.|nan|null|none|missing", re.IGNORECASE)
CURRENCIES = "$€£¥元"
UNIT = rf"[%℃{CURRENCIES}]|°[CF]?|(?!(?:st|nd|rd|th|²|³)$)[^\W\d]+"  # 1st is a label
WITH_UNIT = re.compile(rf"([$€£¥]?) ?([-+]?[\d.,' ]*\d) ?({UNIT}|)")
# Full-width characters, no-break spaces and true minus signs, to their ASCII twins.
TWINS = {code + 0xFEE0: code for code in range(33, 127)} | str.maketrans("\xa0\u202f−’￥", "  -'¥")


def _pattern(point: str, thousands: str) -> re.Pattern[str]:
    # India groups all but the last three digits in twos: 1,23,456.
    whole = rf"\d+|[1-9]\d{{0,2}}({thousands}\d{{2,3}})*{thousands}\d{{3}}"
    return re.compile(rf"[-+]?(({whole})({point}\d*)?|{point}\d+)([eE][-+]?\d+)?")


THOUSANDS = {".": "[, ']", ",": "[. ']"}
NUMBER = {mark: _pattern(re.escape(mark), thousands) for mark, thousands in THOUSANDS.items()}


def plain(text: str) -> str:
    return text if text.isascii() else text.translate(TWINS)


def to_number(cell: Cell, decimal: str) -> float | None:
    """The cell's number when `decimal` is the decimal mark, or None if it is not one."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, int | float) else None
    text = plain(cell)
    if not NUMBER[decimal].fullmatch(text):
        return None
    return float(re.sub(THOUSANDS[decimal], "", text).replace(",", "."))


def is_number(cell: Cell) -> bool:
    if not isinstance(cell, str):
        return isinstance(cell, int | float)
    text = plain(cell)
    return bool(NUMBER["."].fullmatch(text) or NUMBER[","].fullmatch(text))


def split_unit(cell: Cell) -> tuple[Cell, str] | None:
    """("39.1", "mm") for "39.1 mm", and ("5", "") for "5". None if the cell is neither kind."""
    if isinstance(cell, Percent):
        return cell.shown, "%"
    if is_number(cell):
        return cell, ""
    match = WITH_UNIT.fullmatch(re.sub("^-([$€£¥])", r"\1-", plain(str(cell))))  # -$5 is $-5
    return (match[2], match[1] + match[3]) if match and is_number(match[2]) else None


def is_missing(cell: Cell, among_numbers: bool = False) -> bool:
    return isinstance(cell, str) and bool(
        MISSING.fullmatch(cell) or (among_numbers and MISSING_AMONG_NUMBERS.fullmatch(cell))
    )


def is_measurement(text: str) -> bool:
    """Whether this is a number with a sign or a short word beside it, such as <5 or 12 kg."""
    return bool(re.fullmatch(r"[^\w\s]{0,2} ?[\d.,' ]*\d ?\D{0,5}", plain(text)))


def are_labels(cells: list[str]) -> bool:
    """Whether whole numbers and other cells are labels alike, as in 2, 3, 4, 5more.

    Typing errors are rare, so the other cells must be at least a tenth of all, and hold digits.
    """
    wholes = {cell for cell in cells if re.fullmatch("[0-9]+", cell)}
    others = [cell for cell in cells if cell not in wholes]
    labels = [cell for cell in others if re.search("[0-9]", cell) and not is_number(cell)]
    short_scale = len(set(cells)) <= 10 and all(len(whole) <= 2 for whole in wholes)
    if not short_scale:
        labels = [cell for cell in labels if not is_measurement(cell)]
    return 10 * len(labels) >= len(cells) and 2 * len(labels) > len(others)
