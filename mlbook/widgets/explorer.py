"""Turn a function that draws into controls with a live picture."""

import html
import inspect
import io
import types
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache, partial
from typing import Any

import graphviz
import ipywidgets
from IPython import get_ipython
from PIL import Image
from threadpoolctl import ThreadpoolController
from traitlets import Unicode

from mlbook.plots.figures import PIXELS_PER_INCH, SHARPNESS, show_picture
from mlbook.plots.graphs import render
from mlbook.source import explain_error
from mlbook.widgets.canvas import Canvas
from mlbook.widgets.controls import Control
from mlbook.widgets.interrupts import run_interruptibly

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"

PAGE_WIDTH = 920  # pixels: the output area on a laptop

STALE = "The picture is the last one that could be drawn."
INTERRUPTED = (
    "You interrupted it, and your variables are safe. Move the control back, or give the code less"
    " to do at this value: fewer points, say, or a max_iter."
)

_open: dict[tuple[str | None, str], "Explorer"] = {}


def explore(
    *, panels: int = 1, size: tuple[float, float] | None = None, **controls: Control
) -> Callable[[Callable[..., object]], "Explorer"]:
    """Show the decorated function's picture, and draw it again whenever a control moves.

    The function takes the axes (a list of them, for several panels) and one argument for each
    control. Its docstring describes the picture to those who cannot see it. If it returns a
    Graphviz graph, that is shown beside the picture.
    """

    if isinstance(panels, partial) or isinstance(size, partial):
        raise TypeError(
            "`panels` and `size` belong to explore itself: give the control another name."
        )

    def show(draw: Callable[..., object]) -> Explorer:
        explorer = Explorer(draw, controls, Canvas(panels, size))
        place = (_current_cell(), draw.__name__)
        if place in _open:  # the cell has been run again
            _open[place].close()
        _open[place] = explorer
        explorer.show()
        return explorer

    return show


def open_explorers() -> list["Explorer"]:
    return list(_open.values())


class Picture(ipywidgets.Image):
    """An image with no `alt` is named by its `title`, which is what `tooltip` sets."""

    # The browser sets the title only on finding an empty description, which Image lacks.
    description = Unicode("").tag(sync=True)


class Explorer:
    """`controls` maps names to widgets; `error` is what the latest move raised, if anything."""

    def __init__(
        self, draw: Callable[..., object], controls: dict[str, Control], canvas: Canvas
    ) -> None:
        for name, control in controls.items():
            if not isinstance(control, partial):
                raise TypeError(
                    f"{name} needs slider(), log_slider() or choice(); got {control!r}."
                )
        self.name = draw.__name__
        self.description = inspect.getdoc(draw) or self.name
        self.error: BaseException | None = None
        self._draw, self._canvas = _with_frozen_globals(draw), canvas

        self.controls = {name: make(description=name) for name, make in controls.items()}
        for control in self.controls.values():
            control.style.description_width = "initial"
            control.layout.margin = "2px 18px 2px 2px"
            control.observe(lambda _: run_interruptibly(self._redraw), "value")
        self.picture = Picture(format="jpeg", tooltip=self.description)
        self.message = ipywidgets.HTML()
        row = ipywidgets.Box(list(self.controls.values()), layout={"flex_flow": "row wrap"})
        self.graph = Picture(
            format="svg+xml",
            tooltip=f"The graph beside the picture. {self.description}",
            layout={"object_fit": "scale-down"},
        )
        self._pictures = ipywidgets.HBox([self.picture], layout={"align_items": "flex-start"})
        self.view = ipywidgets.VBox([row, self._pictures, self.message])
        self._drawn: object = None

    def show(self) -> None:
        """Draw the first picture. An error here is the cell's own, with a full traceback."""
        still = self._paint()
        self.picture.layout.width = f"{round(still.width / SHARPNESS)}px"
        self.picture.layout.max_width = "100%"
        # With its shape fixed, the picture holds its place on the page while a new one decodes.
        self.picture.width, self.picture.height = still.size
        self.picture.layout.height = "auto"
        if isinstance(self._drawn, graphviz.Digraph):
            still = self._add_graph(still, self._drawn)
        view = {"model_id": self.view.model_id, "version_major": 2, "version_minor": 0}
        show_picture(still, self.description, {WIDGET_VIEW: view})

    def _add_graph(self, still: Image.Image, graph: graphviz.Digraph) -> Image.Image:
        """Give the graph a box of fixed size, and return the still picture with it alongside."""
        width, height = max(round(PAGE_WIDTH * SHARPNESS) - still.width, 400), still.height
        self.graph.layout.width = f"{round(width / SHARPNESS)}px"
        self.graph.layout.height = f"{round(height / SHARPNESS)}px"
        self._pictures.children = (self.picture, self.graph)
        drawn = Image.open(io.BytesIO(render(graph, "png", dpi=PIXELS_PER_INCH * SHARPNESS)))
        drawn.thumbnail((width, height), Image.Resampling.LANCZOS)
        both = Image.new("RGB", (still.width + width, height), "white")
        both.paste(still)
        both.paste(drawn, (still.width + (width - drawn.width) // 2, (height - drawn.height) // 2))
        return both

    def close(self) -> None:
        _close(self.view)
        _close(self.graph)

    def _paint(self) -> Image.Image:
        values = {name: control.value for name, control in self.controls.items()}
        self._printed = io.StringIO()

        def draw(axes: Any) -> None:
            self._drawn = self._draw(axes, **values)

        with (
            # More BLAS threads would only take the processor from the browser.
            _thread_pools().limit(limits=1, user_api="blas"),
            warnings.catch_warnings(record=True) as warned,
            redirect_stdout(self._printed),
        ):
            picture = self._canvas.paint(draw)
        jpeg = io.BytesIO()
        picture.save(jpeg, "jpeg", quality=90, subsampling=0)  # far quicker to encode than PNG
        if isinstance(self._drawn, graphviz.Digraph):
            self.graph.value = render(self._drawn)
        self.picture.value = jpeg.getvalue()
        notes = dict.fromkeys(f"{each.category.__name__}: {each.message}\n" for each in warned)
        self._say("".join(notes))
        return picture

    def _redraw(self) -> None:
        # ipywidgets would send the error to a log that nobody has open.
        try:
            self._paint()
            self.error = None
        except (Exception, KeyboardInterrupt) as error:
            self.error = error
            lines = [explain_error(error, self._draw), STALE]
            if isinstance(error, KeyboardInterrupt):
                lines.append(INTERRUPTED)
            self._say("\n".join(lines), colour="var(--jp-error-color1, #c00)")

    def _say(self, text: str, colour: str = "inherit") -> None:
        text = self._printed.getvalue() + text
        style = f"color: {colour}; white-space: pre-wrap; word-break: normal; "
        style += "line-height: 1.3; margin: 0"
        self.message.value = f'<pre style="{style}">{html.escape(text)}</pre>' if text else ""


def _with_frozen_globals(function: Any) -> Any:
    """A copy that keeps the notebook's names as they are now, whatever later cells bind to them."""
    # Holding earlier explorers, which hold their own copies, would keep every one of them alive.
    names = {k: v for k, v in function.__globals__.items() if not isinstance(v, Explorer)}
    copy = types.FunctionType(
        function.__code__, names, None, function.__defaults__, function.__closure__
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _close(widget: Any) -> None:
    """Close a widget with its layout, style and children, which ipywidgets would keep alive."""
    parts = [getattr(widget, "layout", None), getattr(widget, "style", None)]
    for part in [*getattr(widget, "children", ()), *filter(None, parts)]:
        _close(part)
    widget.close()


def _current_cell() -> str | None:
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel.get_parent().get("metadata", {}).get("cellId") if kernel else None


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
