"""A fitted tree or linear model as a table, in the names and units of the learner's own table."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer

from mlbook.messages import InputError
from mlbook.study.encoding import sources
from mlbook.tree import ModelTreeRegressor

INTERCEPT, PREDICTION, ROWS = "(intercept)", "(prediction)", "(rows)"


class Answer(NamedTuple):
    """One step on the way to a leaf: whether a feature was at most the threshold."""

    feature: int
    threshold: float
    at_most: bool


def is_tree(model: Any) -> bool:
    return hasattr(model, "get_n_leaves")


def explain(encoder: ColumnTransformer, model: Any) -> pd.DataFrame:
    if is_tree(model):
        return _leaves(encoder, model)
    if hasattr(model, "coef_") and np.size(model.intercept_) in _widths(model):
        return _weights(encoder, model)
    raise InputError(
        f"{type(model).__name__} is not a tree or a linear model, so it has no short description. "
        "Use result.importances() to see which columns matter to it. Or refit 'decision tree', "
        "'logistic regression' or 'least squares', and explain that."
    )


def _widths(model: Any) -> tuple[int, ...]:
    """The numbers of weight vectors that we can name: one in all, or one for each class."""
    return 1, len(getattr(model, "classes_", [0]))


def _weights(encoder: ColumnTransformer, model: Any) -> pd.DataFrame:
    """A weight on (x - mean) / scale is a weight on x, divided by the scale."""
    w, b = np.atleast_2d(model.coef_).astype(float), np.atleast_1d(model.intercept_)
    _, steps, numbers = encoder.transformers_[0]
    if numbers:
        w[:, : len(numbers)] /= steps[-1].scale_
        b = b - w[:, : len(numbers)] @ steps[-1].mean_
    classes = getattr(model, "classes_", None)
    headings = ["weight"] if classes is None else [f"weight for {c}" for c in classes[-len(w) :]]
    return pd.DataFrame(
        np.column_stack([b, w]).T, [INTERCEPT, *encoder.get_feature_names_out()], headings
    )


def _leaves(encoder: ColumnTransformer, model: Any) -> pd.DataFrame:
    """A row for each leaf, with the values that lead to it under each column's name."""
    tree, origins = model.tree_, sources(encoder)
    conditions, outcomes = [], []
    for leaf, answers in _paths(tree):
        by_column = defaultdict(list)
        for answer in answers:
            name, category = origins[answer.feature]
            by_column[name].append((category, answer))
        conditions.append({name: _condition(steps) for name, steps in by_column.items()})
        outcomes.append({**_prediction(model, leaf), ROWS: tree.n_node_samples[leaf]})
    table = pd.concat([pd.DataFrame(conditions).fillna(""), pd.DataFrame(outcomes)], axis=1)
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="leaf"))


def _paths(tree: Any) -> Iterator[tuple[int, list[Answer]]]:
    waiting: list[tuple[int, list[Answer]]] = [(0, [])]
    while waiting:
        node, answers = waiting.pop()
        if tree.children_left[node] < 0:
            yield node, answers
            continue
        question = tree.feature[node], tree.threshold[node]
        waiting.append((tree.children_right[node], [*answers, Answer(*question, False)]))
        waiting.append((tree.children_left[node], [*answers, Answer(*question, True)]))


def _condition(steps: list[tuple[str | None, Answer]]) -> str:
    """All the answers about one column, as a range of numbers or as categories."""
    if steps[0][0] is not None:  # a one-hot column is above its threshold for its own category
        found = [str(category) for category, answer in steps if not answer.at_most]
        return found[0] if found else "not " + ", not ".join(str(c) for c, _ in steps)
    above = [answer.threshold for _, answer in steps if not answer.at_most]
    at_most = [answer.threshold for _, answer in steps if answer.at_most]
    parts = [f"> {max(above):.12g}"] if above else []
    return " and ".join(parts + ([f"≤ {min(at_most):.12g}"] if at_most else []))


def _prediction(model: Any, leaf: int) -> dict[str, Any]:
    if isinstance(model, ModelTreeRegressor):
        weights = zip(model.feature_names_in_, model.coef_[leaf], strict=True)
        return {INTERCEPT: model.intercept_[leaf]} | {f"weight of {name}": w for name, w in weights}
    value = model.tree_.value[leaf, 0]
    return {PREDICTION: model.classes_[value.argmax()] if hasattr(model, "classes_") else value[0]}
