"""A font for Chinese names, which matplotlib's own font lacks."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from matplotlib.font_manager import FontEntry, fontManager, get_font

SMALLEST_CHINESE_FONT = 1_000_000  # bytes: smaller files are not worth opening
MISSING_LETTER = "missing from font"  # in matplotlib's warning


def chinese_font() -> list[str]:
    """The name of one installed font with simplified Chinese characters, if there is any."""

    def preference(font: FontEntry) -> tuple[bool, ...]:
        simplified = any(sign in font.name for sign in (" SC", " CN", " GB", "YaHei", "SimHei"))
        return font.weight not in (400, "normal"), not simplified, "Serif" in font.name

    for font in sorted(fontManager.ttflist, key=lambda font: (*preference(font), font.name)):
        with suppress(OSError, RuntimeError):  # matplotlib's list may name a font that is gone
            large = os.path.getsize(font.fname) > SMALLEST_CHINESE_FONT
            if large and "Last Resort" not in font.name and _has(font, "类"):
                return [font.name]
    return []


def _has(font: FontEntry, letter: str) -> bool:
    return get_font(font.fname).get_char_index(ord(letter)) != 0


@contextmanager
def one_warning_for_missing_letters() -> Iterator[None]:
    """matplotlib warns once for each letter, and does not say what to do."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", f".*{MISSING_LETTER}")
        yield
    others = [each for each in caught if MISSING_LETTER not in str(each.message)]
    for each in others:
        warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)
    if len(others) < len(caught):
        advice = (
            "Some letters show as boxes, because no font that matplotlib knows has them. For "
            "Chinese, install the font Noto Sans CJK, delete the folder that "
            "matplotlib.get_cachedir() names, and restart the kernel."
        )
        warnings.warn_explicit(advice, UserWarning, "figure", 0)
