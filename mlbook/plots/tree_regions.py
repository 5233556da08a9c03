"""What trees do to the plane: one question, boxes, staircases, and many boundaries at once."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from sklearn.base import is_classifier

from mlbook.arrays import Floats, Table
from mlbook.plots.classes import Surface, grid, grid_rows, like, points
from mlbook.plots.margins import line
from mlbook.plots.style import INK, leaf_colour


def tree_regions(
    ax: Axes, model: Any, X: Table, t: Any, names: Mapping[Any, str] | None = None
) -> None:
    """Each leaf of a classification tree on two features, in the colour of its Graphviz node."""
    if not (is_classifier(model) and hasattr(model, "tree_") and model.n_features_in_ == 2):
        raise ValueError("tree_regions needs a CART classifier fitted to two features.")
    model.apply(X[:1])  # refuses columns other than those of the fit
    points(ax, X, t, names, model.classes_)
    tree, corners, colours = model.tree_, [], []
    waiting = [(0, np.sort([ax.get_xlim(), ax.get_ylim()]))]
    while waiting:
        node, box = waiting.pop()
        if tree.children_left[node] < 0:
            corners.append(np.column_stack([box[0, [0, 1, 1, 0]], box[1, [0, 0, 1, 1]]]))
            colours.append(leaf_colour(tree.value[node, 0]))
            continue
        d, below, above = tree.feature[node], box.copy(), box.copy()
        below[d, 1] = above[d, 0] = np.clip(tree.threshold[node], *box[d])
        waiting += [(tree.children_left[node], below), (tree.children_right[node], above)]
    leaves = PolyCollection(corners, facecolors=colours, edgecolors=INK, linewidths=0.7, zorder=0)
    ax.add_collection(leaves, autolim=False)


def boundaries(ax: Axes, models: Sequence[Any], X: Table, t: Any) -> None:
    """The boundaries of several two-class models, faint, so that they darken where they agree."""
    points(ax, X, t)
    xs, ys = grid(ax)
    rows = like(X, grid_rows(xs, ys))
    for model in models:
        second = (model.predict(rows) == model.classes_[1]).reshape(len(ys), len(xs))
        Surface(ax, xs, ys, second.astype(float)).outline(0.5, linewidth=1, alpha=0.3)
    ax.plot([], [], color=INK, alpha=0.5, linewidth=1, label="one model's boundary")


def question(
    ax: Axes, X: Table, t: Any, feature: str, threshold: float, classes: Any = None
) -> None:
    """A threshold on one of a DataFrame's two columns."""
    points(ax, X, t, classes=classes)
    line(ax, np.eye(2)[list(X.columns).index(feature)], -threshold)


def staircase(ax: Axes, model: Any, X: Floats, t: Floats) -> None:
    """A regression tree on one feature, right across the axes, over its training points."""
    ax.set(xlabel="x", ylabel="t")
    ax.plot(X[:, 0], t, "o", markersize=3.5, alpha=0.6, label="training point")
    xs = np.linspace(*ax.get_xlim(), 1500)
    ax.set_xlim(xs[0], xs[-1])
    ax.plot(xs, model.predict(xs[:, None]), color=INK, linewidth=1.5, label="prediction")
