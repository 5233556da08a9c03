"""Messages about a learner's table: the error that shows without a traceback, and its wording."""

import difflib
import unicodedata
from collections.abc import Hashable, Iterable
from typing import Any


class InputError(ValueError):
    """A mistake in a file, a table or an argument. The message says how to correct it."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this instead of a traceback through code that is not at fault."""
        return [f"{type(self).__name__}: {self}"]


class NoSuchFileError(InputError, FileNotFoundError):
    """The path does not lead to a file."""


def some(items: Iterable[Any], limit: int = 10) -> str:
    shown = [repr(item) for item in items]
    more = f" and {len(shown) - limit:,} more" if len(shown) > limit else ""
    return ", ".join(shown[:limit]) + more


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}" + ("" if n == 1 else "s")


def simplified(name: Any) -> str:
    """The name without case, spaces, character width and a closing full stop."""
    return "".join(unicodedata.normalize("NFKC", str(name)).casefold().split()).rstrip(".")


def listed(items: Any) -> list[Any]:
    """A list, also from a single name or number. One name is not a list of its letters."""
    if items is None:
        return []
    return [items] if isinstance(items, str | int | float) else list(items)


def suggestion(name: Any, known: Iterable[Any]) -> str:
    """A question that offers the nearest known name, or "" if none is near."""
    by_spelling = {simplified(other): other for other in known}
    close = difflib.get_close_matches(simplified(name), by_spelling, n=1)
    return f" Did you mean {by_spelling[close[0]]!r}?" if close else ""


def check_names(argument: str, names: Any, known: Iterable[Hashable], noun: str) -> list[Any]:
    """`names` as a list, if all are known."""
    names, known = listed(names), list(known)
    for name in names:
        if name not in known:
            raise InputError(
                f"{argument} names {name!r}, but there is no such {noun}.{suggestion(name, known)} "
                f"The {noun}s are {some(known, 30)}."
            )
    return names
