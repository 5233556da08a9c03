"""ID3 and C4.5 as estimators, which read a table of words and numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mlbook.arrays import Floats, Indices, Table
from mlbook.categories import as_frame, categories_of, encode, warn_of_measurements
from mlbook.tree import id3_c45
from mlbook.validation import check_integer, check_labels, check_number, forget_fit


@dataclass(eq=False, repr=False, kw_only=True)
class ID3Classifier(ClassifierMixin, BaseEstimator):
    """Asks the question of highest information gain, until each leaf is pure or out of questions.

    Every column is categories, numbers too. A row stops at a node that has no branch for its value,
    and takes that node's answer. `nodes_` holds the tree, with the root first.
    """

    max_depth: int | None = None

    IS_C45 = False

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
            if not self.IS_C45:
                warn_of_measurements(frame, "ID3", instead="C45Classifier")
        return encode(frame, self.categories_)

    def _grow(self, X: Floats, weights: Floats) -> list[id3_c45.Node]:
        numeric = [False] * X.shape[1]
        return id3_c45.grow(X, weights, numeric, id3_c45.highest_gain, 0, self.max_depth)

    def fit(self, X: Table, y: Any) -> Self:
        forget_fit(self)
        if self.max_depth is not None:
            check_integer("max_depth", self.max_depth, at_least=1)
        table = self._read(X, fitting=True)
        self.classes_, labels = np.unique(check_labels(y, len(table)), return_inverse=True)
        self.nodes_ = self._grow(table, np.eye(len(self.classes_))[labels])
        return self

    def visits(self, X: Table) -> Iterator[tuple[int, Indices, Floats]]:
        """For each node that is reached: its number, the rows, and the part of each that stops."""
        check_is_fitted(self, "nodes_")
        return id3_c45.descend(self.nodes_, self._read(X, fitting=False), shares=self.IS_C45)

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


@dataclass(eq=False, repr=False, kw_only=True)
class C45Classifier(ID3Classifier):
    """ID3 with gain ratio, thresholds on numbers, missing values and error-based pruning.

    A question needs two branches of at least `min_cases` rows. A lower `confidence` prunes more,
    and None not at all. A value with no branch at a node is treated as missing there.
    """

    min_cases: float = 2
    confidence: float | None = 0.25

    IS_C45 = True

    def _grow(self, X: Floats, weights: Floats) -> list[id3_c45.Node]:
        check_number("min_cases", self.min_cases, above=0)
        if self.confidence is not None:
            check_number("confidence", self.confidence, above=0)
            if self.confidence > 0.5:
                raise ValueError(f"confidence must be at most 0.5; got {self.confidence}.")
        numeric = [categories is None for categories in self.categories_]
        limits = self.min_cases, self.max_depth
        nodes = id3_c45.grow(X, weights, numeric, id3_c45.highest_ratio, *limits)
        return nodes if self.confidence is None else id3_c45.prune_by_error(nodes, self.confidence)
