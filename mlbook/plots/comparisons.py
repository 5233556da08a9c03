"""The results of comparing classifiers."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter
from sklearn.metrics import confusion_matrix

from mlbook.plots.style import BLUE, GREY, INK, as_text, class_colour, class_marker
from mlbook.plots.tables import heatmap

MOST_CLASSES = 12  # in a confusion matrix; beyond that the numbers would not fit
LONGEST_NAME = 24


def fold_scores(ax: Axes, scores: pd.DataFrame) -> None:
    """A row for each model, best first, with a dot for each fold and a bar at their mean."""
    scores = scores[scores.mean().round(9).sort_values(ascending=False, kind="stable").index]
    places = np.arange(scores.shape[1])
    staggered = places + np.linspace(-0.22, 0.22, len(scores))[:, None]  # so that ties show
    ax.plot(
        scores.to_numpy().ravel(),
        staggered.ravel(),
        "o",
        color=BLUE,
        markersize=3.5,
        label="one fold",
    )
    ax.plot(scores.mean(), places, "|", color=INK, markersize=15, markeredgewidth=2, label="mean")
    ax.set_yticks(places, [as_text(name) for name in scores])
    ax.set(ylim=(len(places) - 0.5, -0.5), xlabel="held-out accuracy")
    ax.grid(axis="y", color="0.92")


def time_against_accuracy(ax: Axes, seconds: pd.DataFrame, scores: pd.DataFrame) -> None:
    """Each model's mean accuracy, against its median time to tune, fit and predict one fold."""
    for k, name in enumerate(scores):
        look: dict[str, Any] = {"color": class_colour(k), "markersize": 9, "label": as_text(name)}
        hollow: dict[str, Any] = {
            "fillstyle": "none",
            "markeredgewidth": 2,
        }  # none can hide another
        ax.plot(
            1000 * seconds[name].median(), scores[name].mean(), class_marker(k), **look, **hollow
        )
    ax.set(xscale="log", xlabel="milliseconds for a fold", ylabel="held-out accuracy")
    quickest, slowest = np.log10(1000 * seconds[scores.columns].median().agg(["min", "max"]))
    ax.set_xlim(10 ** np.floor(quickest - 0.1), 10 ** np.ceil(slowest + 0.1))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(NullFormatter())


def confusion(ax: Axes, t: Any, predicted: Any) -> None:
    """How many rows of each class were given each label. Of many classes, the most confused."""
    names = np.unique(t)
    counts = confusion_matrix(t, predicted, labels=names)
    mistakes = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    shown = np.sort(np.argsort(-mistakes, kind="stable")[:MOST_CLASSES])
    ticks = [_shortened(str(name)) for name in names[shown]]
    across: list[Any] = ticks
    if sum(map(len, ticks)) > 32:  # too long to stand side by side
        across = list(range(1, len(ticks) + 1))
        ticks = [f"{tick} ({number})" for tick, number in zip(ticks, across, strict=True)]
    heatmap(ax, counts[np.ix_(shown, shown)], ticks, across, digits=0, floor=0, zeros=False)
    which = f" (the {len(shown)} most confused of {len(names)})" if len(shown) < len(names) else ""
    ax.set(xlabel="predicted" + which, ylabel="true class")


def _shortened(name: str) -> str:
    """Names that start alike often differ at the end, so the middle goes."""
    return name if len(name) <= LONGEST_NAME else f"{name[:14]}…{name[-9:]}"


def one_among_many(ax: Axes, scores: pd.DataFrame, row: int) -> None:
    """A row for each model, with all its scores faint and those of one row of the table marked."""
    places = np.arange(scores.shape[1])
    ax.plot(
        scores.to_numpy().ravel(),
        np.tile(places, len(scores)),
        "|",
        color=GREY,
        markersize=8,
        label="other splits",
    )
    ax.plot(scores.iloc[row].to_numpy(), places, "o", color=BLUE, markersize=7, label="this split")
    ax.set_yticks(places, [as_text(name) for name in scores])
    ax.set(ylim=(len(places) - 0.5, -0.5), xlabel="held-out accuracy")
