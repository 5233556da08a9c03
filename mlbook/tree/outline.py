"""Any of our trees, or scikit-learn's, in words: what printing and drawing both start from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from mlbook.arrays import Floats, Table
from mlbook.tree.information import entropy
from mlbook.tree.model_tree import ModelTreeRegressor


class Branch(NamedTuple):
    answer: str  # as on an arrow: "yes"
    condition: str  # as in a rule: "length ≤ 2.45"
    child: int


class Description(NamedTuple):
    question: str
    branches: list[Branch]
    size: float
    impurity: str
    counts: Floats | None  # the weight of each class, for a classifier of one output
    prediction: str


class Outline:
    def __init__(
        self,
        model: Any,
        feature_names: Sequence[Any] | None = None,
        class_names: Sequence[Any] | None = None,
    ) -> None:
        check_is_fitted(model)
        if not hasattr(model, "tree_") and not hasattr(model, "nodes_"):
            raise TypeError(f"{type(model).__name__} is not a tree. From a pipeline, pass [-1].")
        self.model = model
        unnamed = [f"x[{d}]" for d in range(model.n_features_in_)]
        self.features = _names(
            "feature_names", feature_names, getattr(model, "feature_names_in_", unnamed)
        )
        classes = getattr(model, "classes_", None)
        several = isinstance(classes, list)
        self.classes = (
            [] if classes is None or several else _names("class_names", class_names, classes)
        )

    def describe(self, t: int) -> Description:
        return self._binary(t) if hasattr(self.model, "tree_") else self._multiway(t)

    def visited_by(self, row: Table) -> set[int]:
        """The nodes that one row passes through: given as a list, a Series or a one-row table."""
        frame = (
            row
            if isinstance(row, pd.DataFrame)
            else pd.DataFrame([row] if np.ndim(row) == 1 else row)
        )
        if len(frame) != 1:
            raise ValueError(f"A path is for one row; got {len(frame)}.")
        if not hasattr(self.model, "feature_names_in_"):
            frame = frame.to_numpy()
        elif isinstance(frame.columns, pd.RangeIndex):
            frame = frame.set_axis(self.model.feature_names_in_, axis=1)
        if hasattr(self.model, "tree_"):
            return set(self.model.decision_path(frame).indices)
        return {number for number, _, _ in self.model.visits(frame)}

    def _binary(self, t: int) -> Description:
        tree, branches, question = self.model.tree_, [], ""
        if tree.children_left[t] >= 0:
            name, cut = self.features[tree.feature[t]], tree.threshold[t]
            question, otherwise = _comparisons(name, cut)
            if tree.feature[t] in getattr(self.model, "_with_gaps", ()) and cut < np.inf:
                question += " or missing" if tree.missing_go_to_left[t] else ""
                otherwise += "" if tree.missing_go_to_left[t] else " or missing"
            branches = [
                Branch("yes", question, tree.children_left[t]),
                Branch("no", otherwise, tree.children_right[t]),
            ]
        value, counts = tree.value[t], None
        if self.classes:
            counts = value[0] * tree.weighted_n_node_samples[t]
            prediction = self.classes[counts.argmax()]
        elif hasattr(self.model, "classes_"):
            prediction = ", ".join(
                str(names[v.argmax()]) for names, v in zip(self.model.classes_, value, strict=True)
            )
        elif isinstance(self.model, ModelTreeRegressor):
            terms = zip(self.model.coef_[t], self.features, strict=True)
            prediction = f"{self.model.intercept_[t]:.3g}" + "".join(
                f" {'−' if w < 0 else '+'} {abs(w):.3g} × {name}" for w, name in terms
            )
        else:
            prediction = ", ".join(number(mean, 4) for mean in value[:, 0])
        measure = getattr(self.model, "criterion", "squared_error").replace("_", " ")
        impurity = f"{measure} {abs(tree.impurity[t]):.3g}"
        return Description(question, branches, tree.n_node_samples[t], impurity, counts, prediction)

    def _multiway(self, t: int) -> Description:
        node, branches, question = self.model.nodes_[t], [], ""
        if node.question is not None:
            question = name = self.features[node.question.feature]
            categories = self.model.categories_[node.question.feature]
            if categories is None:
                question, otherwise = _comparisons(name, node.question.threshold)
                branches = [
                    Branch("yes", question, node.children[0]),
                    Branch("no", otherwise, node.children[1]),
                ]
            else:
                branches = [
                    Branch(str(categories[v]), f"{name} = {categories[v]}", child)
                    for v, child in node.children.items()
                ]
        impurity, prediction = (
            f"entropy {entropy(node.counts):.3g}",
            self.classes[node.counts.argmax()],
        )
        return Description(question, branches, node.counts.sum(), impurity, node.counts, prediction)


def export_text(
    model: Any,
    feature_names: Sequence[Any] | None = None,
    class_names: Sequence[Any] | None = None,
    max_depth: int = 10,
) -> str:
    """The tree as rules, one for each leaf. A rule cut short at `max_depth` says so."""
    outline, rules = Outline(model, feature_names, class_names), []
    waiting: list[tuple[int, list[str]]] = [(0, [])]
    while waiting:
        t, conditions = waiting.pop()
        node = outline.describe(t)
        if node.branches and len(conditions) < max_depth:
            waiting += [(b.child, [*conditions, b.condition]) for b in reversed(node.branches)]
        else:
            start = f"if {' and '.join(conditions)}" if conditions else "always"
            more = "; deeper questions not shown" if node.branches else ""
            rules.append(f"{start}: {node.prediction}  ({rows(node.size)}{more})")
    return "\n".join(rules)


def number(value: float, digits: int) -> str:
    """At least `digits` significant figures, and all of those before the decimal point."""
    return (
        f"{value:.{digits}g}"
        if abs(value) < 10 ** (digits - 1) or abs(value) > 1e15
        else f"{value:.0f}"
    )


def rows(size: float) -> str:
    return f"{number(size, 3)} row{'' if size == 1 else 's'}"


def _comparisons(name: str, threshold: float) -> tuple[str, str]:
    if threshold == np.inf:
        return f"{name} is known", f"{name} is missing"
    # Few digits where they say nearly all, as 2.45 does; but 1700000015.5 must keep its half.
    whole = len(f"{abs(threshold):.0f}")
    text = f"{threshold:.{min(max(5, whole + 3), 17)}g}"
    return f"{name} ≤ {text}", f"{name} > {text}"


def _names(what: str, given: Sequence[Any] | None, default: Sequence[Any]) -> list[str]:
    if given is not None and len(given) != len(default):
        raise ValueError(f"{what} has {len(given)} names, but the tree needs {len(default)}.")
    return [str(name) for name in (default if given is None else given)]
