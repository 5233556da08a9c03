"""Make a figure in the course's style, and put it in a notebook."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from IPython.display import display
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from mlbook.plots.fonts import one_warning_for_missing_letters
from mlbook.plots.style import STYLE

PIXELS_PER_INCH = 96  # on the page
SHARPNESS = 1.5  # pixels drawn for each pixel on the page

# A kernel can run code in several threads, and matplotlib's settings are global.
_drawing = threading.RLock()


@contextmanager
def course_style() -> Iterator[None]:
    with _drawing, matplotlib.rc_context(STYLE):
        yield


def new_figure(panels: int, size: tuple[float, float] | None = None) -> tuple[Figure, Any]:
    """A figure with up to four panels in a row; and the panel, or the list of several."""
    size = size or ((7.0, 4.0) if panels == 1 else (9.0, 3.8 if panels == 2 else 3.6))
    fig = Figure(size, dpi=PIXELS_PER_INCH * SHARPNESS, layout="constrained")
    FigureCanvasAgg(fig)
    rows = -(-panels // 4)
    axes = [fig.add_subplot(rows, -(-panels // rows), k + 1) for k in range(panels)]
    return fig, axes[0] if panels == 1 else axes


def legend_entries(fig: Figure) -> dict[str, Artist]:
    """Each label once, from the panels that have no legend of their own."""
    entries: dict[str, Artist] = {}
    for ax in fig.axes:
        if ax.get_legend() is None:
            for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
                entries.setdefault(label, handle)
    return entries


def add_legend(fig: Figure) -> None:
    """One legend under the panels, where it can hide nothing, in as few rows as will fit."""
    fig.legends.clear()
    entries = legend_entries(fig)
    for rows in range(1, len(entries) + 1):
        fig.legends.clear()
        columns = -(-len(entries) // rows)
        legend = fig.legend(entries.values(), entries, loc="outside lower center", ncols=columns)
        if legend.get_window_extent().width < fig.bbox.width:
            return


def pixels(fig: Figure) -> Image.Image:
    """What was last drawn on the figure's canvas."""
    assert isinstance(fig.canvas, FigureCanvasAgg)
    size = fig.canvas.get_width_height()
    return Image.frombuffer("RGBX", size, fig.canvas.buffer_rgba(), "raw", "RGBX", 0, 1)


def show_picture(
    picture: Image.Image, description: str, extra: dict[str, Any] | None = None
) -> None:
    """Display a PNG, with `description` as its alternative text and any `extra` MIME types."""
    png = io.BytesIO()
    # A palette makes the file a third of the size, and a chapter small enough to open quickly.
    palette = picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    palette.save(png, "png")
    display(
        {"image/png": png.getvalue(), "text/plain": description, **(extra or {})},
        metadata={"image/png": {"width": round(picture.width / SHARPNESS), "alt": description}},
        raw=True,
    )


@contextmanager
def figure(
    description: str, panels: int = 1, size: tuple[float, float] | None = None
) -> Iterator[Any]:
    """Draw inside the `with` block; the figure shows when it ends. `size` is in inches.

    with figure("The training and the test set.", panels=2) as (left, right): ...
    """
    with course_style(), one_warning_for_missing_letters():
        fig, axes = new_figure(panels, size)
        yield axes
        add_legend(fig)
        fig.canvas.draw()
        show_picture(pixels(fig), description)
