"""The cells of a CSV or TSV file."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

from mlbook.datasets.cells import Contents, Rows, check_size, filled, tidy
from mlbook.datasets.values import is_number
from mlbook.messages import InputError, counted

SEPARATORS = "\t;,|"  # commas come late, since they also turn up inside numbers
QUOTED = re.compile(r' *"((?:[^"]|"")*)" *')


class LoneQuoteError(InputError):
    """A quotation mark that is part of the text seems to open a quoted cell."""


def text_contents(path: Path, encoding: str, sep: str | None, quotes: bool | None) -> Contents:
    text = _decode(path, encoding)
    if hint := re.match(r"sep=(.)(?=\n)", text):  # a line that is meant for Excel
        sep, text = sep or hint[1], text[hint.end() :]
    sep = sep or _find_separator(text, path)
    check_size(path, n_cells=text.count(sep) + text.count("\n"))
    if quotes is False:
        return Contents(_plain_rows(text, sep), [], sep)
    try:
        rows = _quoted_rows(text, sep)
        return Contents(rows, _check_line_breaks(rows, sep, trusted=bool(quotes)), sep)
    except LoneQuoteError:
        if quotes or sep != "\t":
            raise
    # Text seldom holds a tab, so most programs write a TSV file without any quoting.
    note = "The file has lone quotation marks. They were kept as text, and each line is one row."
    return Contents(_plain_rows(text, sep), [note], sep)


def _decode(path: Path, encoding: str) -> str:
    advice = (
        "Save it again as CSV UTF-8, or pass the encoding that it was saved in: 'gb18030' if its "
        "text is Chinese, 'cp1252' if it is in a Western European language, or 'utf-16'. "
        "For example, pass encoding='gb18030', and check that the words look right."
    )
    try:
        text = tidy(path.read_text(encoding=encoding))
    except UnicodeError:
        name = encoding.removesuffix("-sig").upper()
        raise InputError(f"{path.name} is not {name} text. {advice}") from None
    except LookupError:
        raise InputError(f"There is no encoding called {encoding!r}. {advice}") from None
    if "\0" in text:
        raise InputError(f"{path.name} holds NUL characters, which text does not. {advice}")
    if not text.strip():
        raise InputError(f"{path.name} is empty.")
    return text


def _find_separator(text: str, path: Path) -> str:
    """The separator that cuts the most of the first rows into the same number of cells."""
    top = text[:100_000]

    def agreement(sep: str) -> int:
        quoting: Any = csv.QUOTE_NONE if sep == "\t" else csv.QUOTE_MINIMAL
        rows = csv.reader(io.StringIO(top), delimiter=sep, skipinitialspace=True, quoting=quoting)
        widths = Counter(len(row) for row in islice(rows, 100) if len(row) > 1)
        return max(widths.values(), default=0)

    best = max(SEPARATORS, key=agreement)
    if agreement(best):
        return best
    header, *lines = (line.strip(' "') for line in top.strip().split("\n")[:100])
    if re.fullmatch(r"\w+", header) or all(is_number(line) for line in lines if line):
        return ","  # a single column needs no separator
    raise InputError(
        f"{path.name} has no commas, semicolons or tabs between its cells. Pass sep= with the "
        "character that separates them, such as sep=' ' for a space, or sep=',' for one column."
    )


def _quoted_rows(text: str, sep: str) -> Rows:
    """The usual rule: quotation marks enclose a cell, which may hold separators and line breaks."""
    text = re.sub(f'" +(?=[{re.escape(sep)}\n])', '"', text)  # spaces after a closing quote
    # pandas would pad a short row with missing values, and hide that its cells have moved.
    reader = csv.reader(io.StringIO(text), delimiter=sep, skipinitialspace=True, strict=True)
    rows: Rows = {}
    number = 0
    try:
        for number, row in enumerate(reader, start=1):
            if any(map(str.strip, row)):
                rows[number] = [*row]
    except csv.Error as error:
        raise LoneQuoteError(
            f"Row {number + 1} has a quotation mark that does not close at the end of its cell "
            f"({error}). Pass quotes=False if the mark is part of the text, or correct the file."
        ) from None
    return rows


def _check_line_breaks(rows: Rows, sep: str, trusted: bool) -> list[str]:
    """A note on cells of several lines, since two lone quotation marks also make such a cell."""
    joined = {number: sep.join(map(str, row)) for number, row in rows.items()}
    broken = {number: text.split("\n") for number, text in joined.items() if "\n" in text}
    if not broken:
        return []
    first = min(broken)
    like_rows = all(
        line.count(sep) + 1 == len(rows[number])
        for number, lines in broken.items()
        for line in lines
        if line
    )
    if like_rows and not trusted:
        raise LoneQuoteError(
            f"A quoted cell in row {first} runs over {len(broken[first])} lines, and each line "
            "looks like a whole row. Pass quotes=False to read each line as a row, or "
            "quotes=True if it really is one cell."
        )
    return [
        f"Quoted cells of several lines: {counted(len(broken), 'row')}, the first being row "
        f"{first}. If each line is a row, pass read_table quotes=False."
    ]


def _plain_rows(text: str, sep: str) -> Rows:
    """Each line is a row, and each separator ends a cell, whatever quotation marks there are."""
    rows: Rows = {}
    for number, line in enumerate(text.split("\n"), start=1):
        rows[number] = [_unquoted(cell) for cell in line.split(sep)]
    return {number: row for number, row in rows.items() if filled(row)}


def _unquoted(cell: str) -> str:
    match = QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell
