"""What all ensembles share: checks, and fitting copies of one model to the same rows."""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, _safe_indexing, get_tags, indexable
from sklearn.utils.validation import validate_data
from tqdm import tqdm

from mlbook.arrays import Floats, Indices, Item, Table
from mlbook.tree import DecisionTreeClassifier, DecisionTreeRegressor, cart
from mlbook.tree.structure import Tree
from mlbook.validation import SEEDS, check_features, check_integer, forget_fit


def rows_of(X: Table, rows: Indices) -> Table:
    return X.take(rows, axis=0) if isinstance(X, np.ndarray) else _safe_indexing(X, rows)


def is_our_tree(model: Any) -> bool:
    return type(model) in (DecisionTreeClassifier, DecisionTreeRegressor)


def with_progress(items: Iterable[Item], total: int, verbose: object) -> Iterable[Item]:
    return tqdm(items, total=total, unit="model", file=sys.stdout) if verbose else items


class Ensemble(BaseEstimator):
    """Checks X for its members. Our trees get floats; any other model gets X as it came."""

    n_estimators: int
    estimators_: Any

    def _template(self) -> Any:
        """The unfitted model that each member is a copy of."""
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags, theirs = super().__sklearn_tags__(), get_tags(self._template()).input_tags
        tags.input_tags.allow_nan, tags.input_tags.sparse = theirs.allow_nan, theirs.sparse
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimators_")

    def _members(self) -> Any:
        if not hasattr(self, "estimators_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self.estimators_

    def _start_fit(self, X: Table) -> Table:
        forget_fit(self)
        check_integer("n_estimators", self.n_estimators, at_least=1)
        self._of_trees = is_our_tree(self._template())
        return self._check_X(X, fitting=True)

    def _check_X(self, X: Table, *, fitting: bool = False) -> Table:
        if not fitting:
            self._members()
        if self._of_trees:
            return check_features(self, X, fitting=fitting, sparse=False, allow_nan=True)
        if get_tags(self._template()).input_tags.pairwise:
            raise ValueError("A member cannot take a precomputed kernel: pass it the features.")
        return as_given(self, X, fitting=fitting)


def as_given(estimator: BaseEstimator, X: Table, *, fitting: bool) -> Table:
    """X with its columns noted or checked, but not converted: a pipeline may want its strings."""
    (X,) = indexable(X)
    if np.ndim(X) == 2:
        validate_data(estimator, X, reset=fitting, skip_check_array=True)
    return X


class Copies:
    """Fits copies of an ensemble's template. For our trees, the rows are sorted only once."""

    def __init__(self, ensemble: Ensemble, X: Table, t: NDArray[Any]) -> None:
        self.template, self.X, self.t = clone(ensemble._template()), X, t
        if is_our_tree(self.template):
            self.data, self.class_weights = self.template._prepare(X, t, None)
            if hasattr(ensemble, "feature_names_in_"):
                self.template.feature_names_in_ = ensemble.feature_names_in_

    def weighted(self, w: Floats, rng: np.random.Generator) -> Any:
        if not is_our_tree(self.template):
            return self._seeded(rng).fit(self.X, self.t, sample_weight=w)
        return self._tree(w, rng if self.template.max_features_ < self.X.shape[1] else None)

    def resampled(self, counts: Indices, rng: np.random.Generator) -> Any:
        """A copy fitted to `counts[n]` repeats of row n. To a tree, a repeat is just a weight."""
        if is_our_tree(self.template):
            # Small nodes often tie, so the features are shuffled even if all of them are tried.
            return self._tree(counts, rng)
        rows = np.repeat(np.arange(len(counts)), counts)
        return self._seeded(rng).fit(rows_of(self.X, rows), self.t[rows])

    def member(self, tree: Tree) -> Any:
        return self.template._holding(self.template._finished(tree))

    def _tree(self, w: Any, rng: np.random.Generator | None) -> Any:
        w = w * self.class_weights
        return self.member(cart.grow(self.data, w, self.template._rules(w.sum()), rng))

    def _seeded(self, rng: np.random.Generator) -> Any:
        model = clone(self.template)
        names = [name for name in model.get_params() if name.endswith("random_state")]
        return model.set_params(**dict.fromkeys(names, int(rng.integers(SEEDS))))


def shares_of(member: Any, X: Table, classes: NDArray[Any]) -> Floats:
    """A member's probability for each of `classes`."""
    if is_our_tree(member):
        return member.tree_.predict(X)
    if not hasattr(member, "predict_proba"):
        return np.eye(len(classes))[vote_of(member, X, classes)]
    known = member.predict_proba(X)
    shares = np.zeros((len(known), len(classes)))  # its sample may have missed a class
    shares[:, classes.searchsorted(member.classes_)] = known
    return shares


def vote_of(member: Any, X: Table, classes: NDArray[Any]) -> Indices:
    """The place in `classes` of the class that a member predicts for each row."""
    if is_our_tree(member):
        return member.tree_.value[:, 0].argmax(axis=1).take(member.tree_.apply(X))
    return classes.searchsorted(member.predict(X))


def check_classifier(estimator: Any) -> Any:
    if not (isinstance(estimator, BaseEstimator) and is_classifier(estimator)):
        raise ValueError(f"estimator must be a classifier, such as SVC(); got {estimator!r}.")
    return estimator
