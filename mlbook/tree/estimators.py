"""CART for classes and for numbers, with the parameters and attributes of scikit-learn's trees."""

import copy
import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin, clone
from sklearn.utils import Bunch, Tags
from sklearn.utils.validation import check_is_fitted

from mlbook.arrays import Floats, Indices, Table
from mlbook.tree import cart, pruning
from mlbook.tree.structure import LEAF, Tree
from mlbook.validation import (
    check_choice,
    check_features,
    check_integer,
    check_labels,
    check_number,
    check_outputs,
    check_targets,
    check_weights,
    count_of,
    draw_seed,
    forget_fit,
    with_class_weight,
)

MOST_CELLS = 10**8  # rows × classes: `cart` holds a few tables of that size


class BinaryTree(BaseEstimator):
    """What can be asked of any fitted estimator that holds a `tree_`."""

    ALLOWS_NAN = True
    tree_: Tree

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.ALLOWS_NAN
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "tree_")

    def _fitted_tree(self) -> Tree:
        if not hasattr(self, "tree_"):
            check_is_fitted(self)
        return self.tree_

    def _check_X(self, X: Table, *, fitting: bool) -> Floats:
        if fitting:
            forget_fit(self)
        else:
            self._fitted_tree()
        return check_features(self, X, fitting=fitting, sparse=False, allow_nan=self.ALLOWS_NAN)

    def apply(self, X: Table) -> Indices:
        """The number of the leaf that each row reaches."""
        return self._fitted_tree().apply(self._check_X(X, fitting=False))

    def decision_path(self, X: Table) -> csr_array:
        """A matrix with a 1 for each row and each node that the row passes through."""
        nodes, parents = self.apply(X), self.tree_.parents
        rows, shape, visits = np.arange(len(nodes)), (len(nodes), len(parents)), []
        while len(rows):  # climb from the leaves to the root
            visits.append((rows, nodes))
            rows, nodes = rows[nodes > 0], parents[nodes[nodes > 0]]
        rows, nodes = np.hstack(visits)
        return csr_array((np.ones(len(rows), int), (rows, nodes)), shape)

    def get_depth(self) -> int:
        return self._fitted_tree().max_depth

    def get_n_leaves(self) -> int:
        return self._fitted_tree().n_leaves

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the fall in cost that all the questions bring."""
        gains = self._fitted_tree().gain_by_feature()
        return gains / (gains.sum() or 1)


@dataclass(eq=False, repr=False, kw_only=True)
class CART(MultiOutputMixin, BinaryTree):
    criterion: str = "squared_error"
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    max_features: float | str | None = None
    random_state: Any = None
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    ccp_alpha: float = 0.0

    CRITERIA: ClassVar[tuple[str, ...]]

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        data, w = self._prepare(X, y, sample_weight)
        draws = self.max_features_ < self.n_features_in_
        rng = np.random.default_rng(draw_seed(self.random_state)) if draws else None
        self.tree_ = self._finished(cart.grow(data, w, self._rules(w.sum()), rng))
        return self

    def cost_complexity_pruning_path(self, X: Table, y: Any, sample_weight: Any = None) -> Bunch:
        """The α at which each branch is cut, and the total cost of the leaves after that cut."""
        tree = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight).tree_
        uncut = (LEAF, 0.0, tree.cost[tree.children_left == LEAF].sum())
        _, alphas, costs = np.transpose([uncut, *pruning.weakest_links(tree)])
        return Bunch(ccp_alphas=alphas, impurities=costs)

    def _read_targets(self, columns: list[Any], w: Floats) -> tuple[Floats, Floats]:
        """The T and w that `cart` takes."""
        raise NotImplementedError

    def _prepare(self, X: Table, y: Any, sample_weight: Any) -> tuple[cart.Data, Floats]:
        """Check and sort the data. An ensemble does this once for all its trees."""
        X, columns = self._check_X(X, fitting=True), check_outputs(y)
        T, w = self._read_targets(columns, check_weights(sample_weight, len(X)))
        self.n_outputs_ = len(columns)
        self._with_gaps = np.flatnonzero(np.isnan(X).any(axis=0))
        self._check_parameters(*X.shape)
        return cart.sort_rows(X, T), w

    def _check_parameters(self, N: int, D: int) -> None:
        check_choice("criterion", self.criterion, self.CRITERIA)
        for name, least in (("max_depth", 1), ("max_leaf_nodes", 2)):
            if getattr(self, name) is not None:
                check_integer(name, getattr(self, name), at_least=least)
        for name in ("ccp_alpha", "min_impurity_decrease", "min_weight_fraction_leaf"):
            check_number(name, getattr(self, name), at_least=0)
        if self.min_weight_fraction_leaf > 0.5:
            raise ValueError("min_weight_fraction_leaf cannot be over 0.5: a split has two sides.")
        self._leaf = math.ceil(count_of("min_samples_leaf", self.min_samples_leaf, N, least=1))
        self._split = math.ceil(count_of("min_samples_split", self.min_samples_split, N, least=2))

        wanted = D if self.max_features is None else self.max_features
        if isinstance(wanted, str):
            check_choice("max_features", wanted, ("sqrt", "log2"))
            wanted = max(1, int(math.sqrt(D) if wanted == "sqrt" else math.log2(D)))
        self.max_features_ = max(1, int(count_of("max_features", wanted, D, least=1)))

    def _rules(self, total_weight: float) -> cart.Rules:
        unlimited = cart.NO_LIMITS.max_depth
        deepest_leaf = (self.max_leaf_nodes or unlimited) - 1
        least_weight = self.min_weight_fraction_leaf * total_weight
        return cart.Rules(
            entropy=self.criterion == "entropy",
            max_depth=int(min(self.max_depth or unlimited, deepest_leaf)),
            max_features=self.max_features_,
            min_rows_split=max(self._split, 2 * self._leaf),
            min_rows_leaf=self._leaf,
            min_weight_leaf=float(least_weight * (1 - cart.ROUNDING)),  # exactly that is allowed
            min_gain=float(self.min_impurity_decrease * total_weight * self.n_outputs_),
        )

    def _finished(self, tree: Tree) -> Tree:
        if self.n_outputs_ > 1:
            value = tree.value.reshape(tree.node_count, self.n_outputs_, -1)
            tree = replace(tree, value=value, impurity=tree.impurity / self.n_outputs_)
        if self.max_leaf_nodes is not None:
            tree = pruning.best_first(tree, self.max_leaf_nodes)
        return pruning.prune(tree, self.ccp_alpha) if self.ccp_alpha else tree

    def _holding(self, tree: Tree) -> Self:
        """A member of an ensemble: a copy of this prepared estimator, which holds `tree`."""
        member = copy.copy(self)
        member.tree_ = tree
        return member


class DecisionTreeRegressor(RegressorMixin, CART):
    """Each leaf predicts the mean target of its training rows."""

    CRITERIA = ("squared_error",)

    def _read_targets(self, columns: list[Any], w: Floats) -> tuple[Floats, Floats]:
        T = np.column_stack([check_targets(column, len(w)) for column in columns])
        if np.abs(T).max() > 1e140:
            raise ValueError("y holds numbers too large to square. Scale it.")
        return T, w

    def predict(self, X: Table) -> Floats:
        means = self._fitted_tree().value[:, :, 0].take(self.apply(X), axis=0)
        return means[:, 0] if self.n_outputs_ == 1 else means


@dataclass(eq=False, repr=False, kw_only=True)
class DecisionTreeClassifier(ClassifierMixin, CART):
    """Each leaf predicts the class with most weight among its rows; of tied ones, the first."""

    criterion: str = "gini"
    class_weight: Any = None

    CRITERIA = ("gini", "entropy")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _read_targets(self, columns: list[Any], w: Floats) -> tuple[Floats, Floats]:
        outputs = [check_labels(column, len(w)) for column in columns]
        self._classes = [np.unique(labels) for labels in outputs]
        sizes = [len(classes) for classes in self._classes]
        self.classes_: Any = self._classes[0] if len(outputs) == 1 else self._classes
        self.n_classes_: Any = sizes[0] if len(outputs) == 1 else np.array(sizes)
        if self.class_weight is not None:
            w = with_class_weight(w, self.class_weight, np.column_stack(outputs))
        if len(w) * max(sizes) > MOST_CELLS:
            raise ValueError(
                f"y has {max(sizes):,} classes in {len(w):,} rows, which is too many. "
                "If it is a number to predict, use a regressor."
            )

        T = np.zeros((len(w), len(outputs), max(sizes)))
        for o, labels in enumerate(outputs):
            T[np.arange(len(w)), o, self._classes[o].searchsorted(labels)] = 1
        return T.reshape(len(w), -1), w

    def predict_proba(self, X: Table) -> Any:
        """The share of each class in each row's leaf; for several outputs, a list of tables."""
        values = self._fitted_tree().value.take(self.apply(X), axis=0)
        shares = [values[:, o, : len(classes)] for o, classes in enumerate(self._classes)]
        return shares[0] if self.n_outputs_ == 1 else shares

    def predict(self, X: Table) -> NDArray[Any]:
        winners = self._fitted_tree().value.argmax(axis=2).take(self.apply(X), axis=0)
        labels = [classes[winners[:, o]] for o, classes in enumerate(self._classes)]
        return labels[0] if self.n_outputs_ == 1 else np.column_stack(labels)
