"""Names and labels: matching them, and listing them in a message."""

import difflib
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any


def some(items: Iterable[Any], limit: int = 10) -> str:
    shown = [repr(item) for item in items]
    more = f" and {len(shown) - limit:,} more" if len(shown) > limit else ""
    return ", ".join(shown[:limit]) + more


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}" + "s" * (n != 1)


def gist(name: Any) -> str:
    """What is left without case, spacing, character width and a closing full stop."""
    return "".join(unicodedata.normalize("NFKC", str(name)).casefold().split()).rstrip(".")


def lookalikes(labels: Iterable[Any]) -> list[list[Any]]:
    """Groups of distinct labels that are probably one label, typed in several ways."""
    groups = defaultdict(list)
    for label in labels:
        groups[gist(label)].append(label)
    return [group for group in groups.values() if len(group) > 1]


def check_names(argument: str, names: Any, known: Iterable[Hashable], noun: str) -> list[Any]:
    """`names` as a list, if all are known. A single name may come without its list."""
    names, known = [names] if isinstance(names, str | int) else list(names), list(known)
    for name in names:
        if name not in known:
            by_gist = {gist(other): other for other in known}
            close = difflib.get_close_matches(gist(name), by_gist, n=1)
            guess = f" Did you mean {by_gist[close[0]]!r}?" if close else ""
            raise ValueError(
                f"{argument} names {name!r}, but there is no such {noun}.{guess} "
                f"The {noun}s are {some(known, 30)}."
            )
    return names
