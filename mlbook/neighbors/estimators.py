"""k nearest neighbours for classes and for numbers, with scikit-learn's parameters."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from mlbook.arrays import Floats, Indices, Table
from mlbook.neighbors import shortlists
from mlbook.neighbors.brute import BruteForce
from mlbook.neighbors.kd_tree import KDTree
from mlbook.neighbors.voting import average, inverse_distance, vote
from mlbook.validation import (
    check_choice,
    check_features,
    check_integer,
    check_labels,
    check_targets,
)

WEIGHTS = ("uniform", "distance")


class _KNeighbors(BaseEstimator):
    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        weights: str = "uniform",
        algorithm: str = "auto",
        leaf_size: int = 30,
        p: float = 2,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.algorithm = algorithm
        self.leaf_size = leaf_size
        self.p = p

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_finder")

    def _begin_fit(self, X: Table) -> Floats:
        for name in ("_finder", "_t", "classes_", "tree_", "n_samples_fit_"):
            self.__dict__.pop(name, None)  # a fit that fails must not leave half a model
        check_integer("n_neighbors", self.n_neighbors, at_least=1)
        check_integer("leaf_size", self.leaf_size, at_least=1)
        check_choice("weights", self.weights, WEIGHTS)
        check_choice("algorithm", self.algorithm, ("auto", "kd_tree", "brute"))
        shortlists.check_p(self.p)
        return check_features(self, X, fitting=True, sparse=False)

    def _remember(self, X: Floats) -> Self:
        N, D = X.shape
        # A tree skips little until it has rows enough to split on every feature. Brute force is
        # at its best for p = 2.
        tree_pays = D <= 15 and (D <= 5 or self.p != 2 or 2 ** (D + 5) <= N)
        use_tree = tree_pays if self.algorithm == "auto" else self.algorithm == "kd_tree"
        self.tree_ = KDTree(X, self.leaf_size, p=self.p) if use_tree else None
        self.n_samples_fit_ = N
        self._finder = self.tree_ or BruteForce(X, float(self.p))
        return self

    def _blocks(self, X: Table, k: int, in_order: bool = True) -> Iterator[shortlists.Block]:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        k = shortlists.check_k("n_neighbors", k, self.n_samples_fit_ - (X is None))
        if X is None:
            return shortlists.without_self(self._finder.blocks(self._finder.data, k + 1))
        X = check_features(self, X, fitting=False, sparse=False)
        if isinstance(self._finder, BruteForce):
            return self._finder.blocks(X, k, in_order)
        return self._finder.blocks(X, k)

    def _voters(self, X: Table, in_order: bool = True) -> Iterator[tuple[Indices, Floats]]:
        """The neighbours and their weights, in blocks, so that memory does not grow with k."""
        check_choice("weights", self.weights, WEIGHTS)
        ones: Floats = np.ones((0, 0))
        for distances, rows in self._blocks(X, self.n_neighbors, in_order):
            if self.weights == "distance":
                yield rows, inverse_distance(distances)
            else:
                ones = ones if ones.shape == rows.shape else np.ones(rows.shape)
                yield rows, ones

    def kneighbors(
        self, X: Table = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The distances to each row's neighbours, and their rows, nearest first.

        Without X, those of each training row, which is not its own neighbour.
        """
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        return shortlists.joined(self._blocks(X, k), return_distance)


class KNeighborsClassifier(ClassifierMixin, _KNeighbors):
    """The k nearest rows vote. Of rows equally far, the earlier is nearer; a tied vote goes to
    the class that is first in `classes_`."""

    def fit(self, X: Table, y: Any) -> Self:
        X = self._begin_fit(X)
        labels = check_labels(y, len(X))
        self.classes_ = np.unique(labels)
        self._t = self.classes_.searchsorted(labels)
        return self._remember(X)

    def _shares(self, X: Table) -> Iterator[Floats]:
        # A count is the same in any order, but a sum of floats is not.
        for neighbours, weights in self._voters(X, in_order=self.weights != "uniform"):
            K = len(self.classes_)
            size = max(1, 8 * shortlists.ENTRIES // K)
            for at in range(0, len(neighbours), size):
                yield vote(self._t, neighbours[at : at + size], weights[at : at + size], K)

    def predict_proba(self, X: Table) -> Floats:
        return np.concatenate(list(self._shares(X)))

    def predict(self, X: Table) -> NDArray[Any]:
        winners = np.concatenate([shares.argmax(axis=1) for shares in self._shares(X)])
        return self.classes_[winners]


class KNeighborsRegressor(RegressorMixin, _KNeighbors):
    """The mean target of the k nearest rows. Of rows equally far, the earlier is nearer."""

    def fit(self, X: Table, y: Any) -> Self:
        X = self._begin_fit(X)
        t = check_targets(y, len(X))
        if np.abs(t).max() > 1e290:
            raise ValueError("y holds numbers too large to add up. Scale it.")
        self._t = t.copy()
        return self._remember(X)

    def predict(self, X: Table) -> Floats:
        return np.concatenate([average(self._t, *voters) for voters in self._voters(X)])
