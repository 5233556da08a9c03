"""Labelled points in the plane, and the regions that a classifier gives to each class."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from contourpy import ContourGenerator, contour_generator
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from mlbook.arrays import Floats, Table
from mlbook.plots.style import INK, as_text, class_colour, class_marker, tint

GRID = 200  # points along each side of the picture
REGION_TINT = 0.22


def plane(ax: Axes, X: Table) -> Floats:
    """Label the axes and fit them round X, unless that has been done. Returns X as an array."""
    names = [as_text(name) for name in getattr(X, "columns", ["x₁", "x₂"])]
    X = np.asarray(X, dtype=float)
    if X.ndim != 2 or X.shape[1] != 2:
        raise ValueError(f"Only two features can be drawn, but X has shape {X.shape}.")
    low, high = np.nanmin(X, axis=0), np.nanmax(X, axis=0)
    pad = np.where(high > low, 0.08 * (high - low), 1.0)
    if ax.get_autoscalex_on():
        ax.set_xlim(low[0] - pad[0], high[0] + pad[0])
    if ax.get_autoscaley_on():
        ax.set_ylim(low[1] - pad[1], high[1] + pad[1])
    ax.set_xlabel(ax.get_xlabel() or names[0])
    ax.set_ylabel(ax.get_ylabel() or names[1])
    return X


def class_name(label: Any, names: Mapping[Any, str] | None) -> str:
    if names is not None:
        return as_text(names[label])
    if isinstance(label, str):
        return as_text(label)
    return f"t = {label}".replace("-", "−")


def points(
    ax: Axes, X: Table, t: Any, names: Mapping[Any, str] | None = None, classes: Any = None
) -> None:
    """Each class in its own colour and marker. `names` maps a label to its name in the legend.

    `classes` lists all the labels, so that each keeps its colour when t lacks some.
    """
    X, t = plane(ax, X), np.asarray(t)
    for k, label in enumerate(np.unique(t) if classes is None else classes):
        if label not in t:
            continue
        ax.plot(
            *X[t == label].T,
            class_marker(k),
            color=class_colour(k),
            markersize=6.5 if len(X) <= 60 else 5,
            markeredgecolor="white",
            markeredgewidth=0.5,
            label=class_name(label, names),
            zorder=3,
        )


def rings(ax: Axes, X: Floats, label: str, size: float = 10) -> None:
    style: dict[str, Any] = {"markersize": size, "markeredgewidth": 0.8, "fillstyle": "none"}
    ax.plot(*X.T, "o", color=INK, label=label, zorder=4, **style)


def grid(ax: Axes, size: int = GRID) -> tuple[Floats, Floats]:
    return np.linspace(*ax.get_xlim(), size), np.linspace(*ax.get_ylim(), size)


def grid_rows(xs: Floats, ys: Floats) -> Floats:
    return np.column_stack([np.tile(xs, len(ys)), np.repeat(ys, len(xs))])


class Surface:
    """Contours of z[y, x]. They look like `ax.contour`'s, and cost a slider far less."""

    def __init__(self, ax: Axes, xs: Floats, ys: Floats, z: Floats) -> None:
        self.ax = ax
        self.contours: ContourGenerator = contour_generator(
            xs, ys, z, line_type="ChunkCombinedCode", fill_type="ChunkCombinedCode"
        )

    def fill(self, low: float, high: float, colour: str) -> None:
        self._add(self.contours.filled(low, high), facecolor=colour, linewidth=0, zorder=0)

    def outline(self, level: float, **style: Any) -> None:
        self._add(self.contours.lines(level), fill=False, edgecolor=INK, zorder=2, **style)

    def _add(self, traced: Any, **style: Any) -> None:
        (vertices,), (codes,) = traced
        if vertices is not None:
            self.ax.add_artist(PathPatch(Path(vertices, codes), **style))


def regions(ax: Axes, model: Any, X: Table, t: Any, names: Mapping[Any, str] | None = None) -> None:
    """Shade the plane by the class that `model` predicts, under the points."""
    points(ax, X, t, names, model.classes_)
    xs, ys = grid(ax, 2 * GRID)  # finer, since labels cannot be interpolated as scores can
    predicted = model.predict(like(X, grid_rows(xs, ys))).reshape(len(ys), len(xs))
    for k, label in enumerate(model.classes_):
        surface = Surface(ax, xs, ys, (predicted == label).astype(float))
        surface.fill(0.5, 2, tint(class_colour(k), REGION_TINT))
        surface.outline(0.5, linewidth=0.8)


def like(X: Table, rows: Floats) -> Table:
    """`rows` under X's column names, if it has any: a model fitted with names asks for them."""
    return type(X)(rows, columns=X.columns) if hasattr(X, "columns") else rows
