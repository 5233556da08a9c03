"""Show a learner code: the package's as it really runs, and the line of their own that failed."""

import inspect
import textwrap
import traceback
from collections.abc import Callable
from typing import Any

from IPython.display import display


def source_of(*functions: Callable[..., Any]) -> str:
    """A Markdown code block with each function as it stands in its file."""
    sources = map(inspect.getsource, functions)
    return "```python\n" + "\n\n".join(map(textwrap.dedent, sources)) + "```"


def show_markdown(text: str, summary: str) -> None:
    display({"text/markdown": text, "text/plain": f"<{summary}>"}, raw=True)


def show_source(*functions: Callable[..., Any]) -> None:
    names = ", ".join(function.__name__ for function in functions)
    show_markdown(source_of(*functions), f"source of {names}")


def explain_error(error: BaseException, function: object) -> str:
    """The error, and the lines that it passed through in the cell that defines `function`."""
    cell = getattr(getattr(function, "__code__", None), "co_filename", None)
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == cell
    ]
    lines = [f"  line {frame.lineno}: {frame.line}" for frame in frames[-3:]]
    return "\n".join([f"{type(error).__name__}: {error}", *lines])
