"""Notes and tables as HTML, in which a learner's names stay text."""

from html import escape

import pandas as pd


def as_html(notes: list[str], table: pd.DataFrame | None = None) -> str:
    items = "".join(f"<li>{escape(note)}</li>" for note in notes)
    grid = "" if table is None else table.to_html(border=0)
    # Without these classes, Jupyter would read the text between two $ signs as mathematics.
    return f'<div class="mathjax_ignore tex2jax_ignore"><ul>{items}</ul>{grid}</div>'
