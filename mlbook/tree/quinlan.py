"""ID3 and C4.5: trees with one branch for each category."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mlbook.arrays import Floats, Indices, Table
from mlbook.tree.columns import as_frame, categories_of, encode
from mlbook.tree.growth import ROUNDING, between
from mlbook.tree.information import gain, pessimistic_errors, split_information
from mlbook.validation import check_integer, check_labels, check_number


class Question(NamedTuple):
    feature: int
    threshold: float | None  # None for categories; else branch 0 is ≤, and branch 1 is >
    gain: float
    ratio: float

    def answers(self, X: Floats, rows: Indices) -> Floats:
        """The branch that each row takes, or NaN."""
        x = X[rows, self.feature]
        return x if self.threshold is None else np.where(np.isnan(x), x, x > self.threshold)


@dataclass
class Node:
    counts: Floats  # the weight of each class
    question: Question | None = None
    children: dict[int, int] = field(default_factory=dict)  # a node's number, for each branch


def ask(
    feature: int, x: Floats, weights: Floats, numeric: bool, min_cases: float
) -> Question | None:
    """The question about one feature, if any is allowed. weights[n, k] is row n's in class k."""
    known = ~np.isnan(x)
    missing, order = weights[~known].sum(), np.argsort(x)[: known.sum()]
    x, running = x[order], weights[order].cumsum(axis=0)
    ends = np.flatnonzero(x[:-1] < x[1:])
    if len(ends) == 0:
        return None
    threshold, penalty = None, 0.0
    if numeric:
        cuts = np.stack([running[ends], (running[-1] - running[ends]).clip(0)], axis=1)
        gains = np.where(cuts.sum(axis=2).min(axis=1) >= min_cases, gain(cuts), -np.inf)
        best = np.argmax(gains >= gains.max() - ROUNDING)
        branches, threshold = cuts[best], between(x[ends[best]], x[ends[best] + 1])
        # Naming one of many thresholds costs bits too. Without this, numbers would win unfairly.
        penalty = np.log2(len(ends)) / weights.sum()
    else:
        branches = np.diff(running[[*ends, -1]], axis=0, prepend=0)
    if np.count_nonzero(branches.sum(axis=1) >= min_cases) < 2:
        return None
    bits = float(gain(branches, missing) - penalty)
    return Question(feature, threshold, bits, bits / float(split_information(branches, missing)))


def first_best(questions: list[Question], measure: str) -> Question | None:
    top = max((getattr(question, measure) for question in questions), default=0)
    return next((q for q in questions if getattr(q, measure) >= top - ROUNDING), None)


class ID3Classifier(ClassifierMixin, BaseEstimator):
    """Asks the question of highest information gain, until each leaf is pure or out of questions.

    Every column is categories, numbers too. A row stops at a node that has no branch for its value,
    and takes that node's answer. `nodes_` holds the tree, with the root first.
    """

    IS_C45 = False
    min_cases: float = 0

    def __init__(self, *, max_depth: int | None = None) -> None:
        self.max_depth = max_depth

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = True
        tags.input_tags.allow_nan = self.IS_C45
        return tags

    def _read(self, X: Table, *, fitting: bool) -> Floats:
        frame = as_frame(self, X, fitting=fitting)
        if not self.IS_C45 and (gaps := frame.columns[frame.isna().any()].tolist()):
            raise ValueError(
                f"ID3 takes no missing values, but {gaps} hold NaN. Use C45Classifier."
            )
        if fitting:
            columns = (column for _, column in frame.items())
            self.categories_ = [
                categories_of(each, numbers_too=not self.IS_C45) for each in columns
            ]
        return encode(frame, self.categories_)

    def _choose(self, questions: list[Question]) -> Question | None:
        return first_best(questions, "gain")

    def _shares(self, node: Node) -> dict[int, float]:
        """How a row with no branch of its own is shared among the branches."""
        return {}

    def fit(self, X: Table, y: Any) -> Self:
        self.__dict__.pop("nodes_", None)
        if self.max_depth is not None:
            check_integer("max_depth", self.max_depth, at_least=1)
        table = self._read(X, fitting=True)
        self.classes_, labels = np.unique(check_labels(y, len(table)), return_inverse=True)
        self.nodes_ = self._grow(table, np.eye(len(self.classes_))[labels])
        return self

    def _grow(self, X: Floats, all_weights: Floats) -> list[Node]:
        nodes = [Node(all_weights.sum(axis=0))]
        waiting = [(nodes[0], np.arange(len(X)), all_weights, 0)]
        while waiting:
            node, rows, weights, depth = waiting.pop()
            if np.count_nonzero(node.counts) == 1 or depth == self.max_depth:
                continue
            kinds = enumerate(self.categories_)
            asked = (ask(d, X[rows, d], weights, c is None, self.min_cases) for d, c in kinds)
            node.question = self._choose([question for question in asked if question])
            if node.question is None:
                continue
            answers = node.question.answers(X, rows)
            missing = np.isnan(answers)
            for branch in np.unique(answers[~missing]):
                # A row with no value goes down every branch, in proportion to the branch's size.
                share = weights[answers == branch].sum() / weights[~missing].sum()
                goes = missing | (answers == branch)
                parts = weights[goes] * np.where(missing[goes], share, 1)[:, None]
                node.children[int(branch)] = len(nodes)
                nodes.append(Node(parts.sum(axis=0)))
                waiting.append((nodes[-1], rows[goes], parts, depth + 1))
        return nodes

    def visits(self, X: Table) -> Iterator[tuple[int, Indices, Floats]]:
        """For each node that is reached: its number, the rows, and the part of each that stops."""
        check_is_fitted(self, "nodes_")
        table = self._read(X, fitting=False)
        waiting = [(0, np.arange(len(table)), np.ones(len(table)))]
        while waiting:
            number, rows, parts = waiting.pop()
            node, staying = self.nodes_[number], parts.copy()
            if node.question is not None:
                answers, shares = node.question.answers(table, rows), self._shares(node)
                lost = ~np.isin(answers, list(node.children))
                staying *= lost & (not shares)
                for branch, child in node.children.items():
                    onward = parts * np.where(lost, shares.get(branch, 0), answers == branch)
                    if onward.any():
                        waiting.append((child, rows[onward > 0], onward[onward > 0]))
            yield number, rows, staying

    def predict_proba(self, X: Table) -> Floats:
        visits = list(self.visits(X))
        probabilities = np.zeros((len(visits[0][1]), len(self.classes_)))
        for number, rows, parts in visits:
            counts = self.nodes_[number].counts
            probabilities[rows] += np.outer(parts, counts / counts.sum())
        return probabilities

    def predict(self, X: Table) -> NDArray[Any]:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def get_n_leaves(self) -> int:
        check_is_fitted(self, "nodes_")
        return sum(not node.children for node in self.nodes_)


class C45Classifier(ID3Classifier):
    """ID3 with gain ratio, thresholds on numbers, missing values and error-based pruning.

    A question needs two branches of at least `min_cases` rows. A lower `confidence` prunes more,
    and None not at all. A value with no branch at a node is treated as missing there.
    """

    IS_C45 = True

    def __init__(
        self, *, max_depth: int | None = None, min_cases: float = 2, confidence: float | None = 0.25
    ) -> None:
        super().__init__(max_depth=max_depth)
        self.min_cases = min_cases
        self.confidence = confidence

    def _choose(self, questions: list[Question]) -> Question | None:
        # A lopsided question has a tiny divisor, so only those of average gain or more compete.
        useful = [question for question in questions if question.gain > -ROUNDING]
        average = sum(question.gain for question in useful) / max(len(useful), 1)
        return first_best([q for q in useful if q.gain >= average - ROUNDING], "ratio")

    def _shares(self, node: Node) -> dict[int, float]:
        sizes = {branch: self.nodes_[child].counts.sum() for branch, child in node.children.items()}
        return {branch: size / node.counts.sum() for branch, size in sizes.items()}

    def _grow(self, X: Floats, all_weights: Floats) -> list[Node]:
        check_number("min_cases", self.min_cases, above=0)
        if self.confidence is None:
            return super()._grow(X, all_weights)
        check_number("confidence", self.confidence, above=0)
        if self.confidence > 0.5:
            raise ValueError(f"confidence must be at most 0.5; got {self.confidence}.")
        return prune_by_error(super()._grow(X, all_weights), self.confidence)


def prune_by_error(nodes: list[Node], confidence: float) -> list[Node]:
    """From the bottom up, make a node a leaf if it should err no more than its branches."""
    errors = [pessimistic_errors(node.counts, confidence) for node in nodes]
    for number, node in reversed(list(enumerate(nodes))):  # children come after their parents
        below = sum(errors[child] for child in node.children.values())
        if node.children and below < errors[number]:
            errors[number] = below
        else:
            node.question, node.children = None, {}
    kept = [nodes[0]]
    for node in kept:  # it grows as we go
        for branch, child in node.children.items():
            node.children[branch] = len(kept)
            kept.append(nodes[child])
    return kept
