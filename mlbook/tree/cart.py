"""CART for classes and for numbers, with the parameters and attributes of scikit-learn's trees."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin, clone
from sklearn.utils import Bunch, Tags, check_random_state

from mlbook.arrays import Floats, Indices, Table
from mlbook.tree import growth
from mlbook.tree.binary import BinaryTree
from mlbook.tree.examples import Examples
from mlbook.tree.limits import limits_of
from mlbook.tree.pruning import prune, weakest_links
from mlbook.validation import (
    check_choice,
    check_labels,
    check_number,
    check_outputs,
    check_targets,
    check_weights,
    with_class_weight,
)


class CART(MultiOutputMixin, BinaryTree):
    CRITERIA: ClassVar[dict[str, int]]

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float = 0.0,
    ) -> None:
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.random_state = random_state
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.ccp_alpha = ccp_alpha

    @abstractmethod
    def _prepare(self, X: Table, y: Any, sample_weight: Any) -> Examples:
        """Check and sort the data. An ensemble does this once for all its trees."""

    def _examples(
        self, X: Floats, slot: Indices, targets: Floats, weight: Floats, width: int
    ) -> Examples:
        check_choice("criterion", self.criterion, self.CRITERIA)
        check_number("ccp_alpha", self.ccp_alpha, at_least=0)
        examples = Examples.sorted(X, slot, targets, weight, width)
        self.n_outputs_, self._with_gaps = slot.shape[1], examples.features_with_gaps()
        return examples

    def _grow(
        self, examples: Examples, seed: int | None, shuffle: bool = False, penalty: float = 0.0
    ) -> Self:
        """`shuffle` gives ties to a random feature even when all the features are tried."""
        D, N = examples.columns.shape
        limits = limits_of(self, N, D, self.n_outputs_, examples.weight.sum())
        limits = limits._replace(draws_features=True) if shuffle else limits
        if seed is None and limits.draws_features:
            seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        tree = examples.grow(self.CRITERIA[self.criterion], limits, seed or 0, penalty)
        self.max_features_ = limits.max_features
        self.tree_ = prune(tree, self.ccp_alpha) if self.ccp_alpha else tree
        return self

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        return self._grow(self._prepare(X, y, sample_weight), seed=None)

    def cost_complexity_pruning_path(self, X: Table, y: Any, sample_weight: Any = None) -> Bunch:
        """The α at which each branch is cut, and the total cost of the leaves after that cut."""
        tree = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight).tree_
        _, alphas, costs = weakest_links(tree.children_right, tree.cost)
        return Bunch(ccp_alphas=alphas, impurities=costs)


class DecisionTreeRegressor(RegressorMixin, CART):
    """Each leaf predicts the mean target of its training rows."""

    CRITERIA: ClassVar = {"squared_error": growth.SQUARED_ERROR}

    def _prepare(self, X: Table, y: Any, sample_weight: Any) -> Examples:
        X = self._check_X(X, fitting=True)
        targets = np.column_stack([check_targets(column, len(X)) for column in check_outputs(y)])
        if np.abs(targets).max() > 1e140:
            raise ValueError("y holds numbers too large to square. Scale it.")
        slot = np.tile(np.arange(targets.shape[1]), (len(X), 1))
        return self._examples(X, slot, targets, check_weights(sample_weight, len(X)), width=1)

    def predict(self, X: Table) -> Floats:
        means = self._fitted_tree().value[self.apply(X), :, 0]
        return means[:, 0] if self.n_outputs_ == 1 else means


class DecisionTreeClassifier(ClassifierMixin, CART):
    """Each leaf predicts the class with most weight among its rows; of tied ones, the first."""

    CRITERIA: ClassVar = {"gini": growth.GINI, "entropy": growth.ENTROPY}

    def __init__(
        self,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
    ) -> None:
        super().__init__(
            criterion=criterion,
            max_depth=max_depth,
            min_samples_split=min_samples_split,
            min_samples_leaf=min_samples_leaf,
            min_weight_fraction_leaf=min_weight_fraction_leaf,
            max_features=max_features,
            random_state=random_state,
            max_leaf_nodes=max_leaf_nodes,
            min_impurity_decrease=min_impurity_decrease,
            ccp_alpha=ccp_alpha,
        )
        self.class_weight = class_weight

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _prepare(self, X: Table, y: Any, sample_weight: Any) -> Examples:
        X = self._check_X(X, fitting=True)
        outputs = [check_labels(column, len(X)) for column in check_outputs(y)]
        self._classes = [np.unique(labels) for labels in outputs]
        sizes = [len(classes) for classes in self._classes]
        self.classes_: Any = self._classes[0] if len(outputs) == 1 else self._classes
        self.n_classes_: Any = sizes[0] if len(outputs) == 1 else np.array(sizes)

        weight = check_weights(sample_weight, len(X))
        if self.class_weight is not None:
            weight = with_class_weight(weight, self.class_weight, np.column_stack(outputs))
        slot = np.empty((len(X), len(outputs)), np.intp)
        for o, labels in enumerate(outputs):
            slot[:, o] = o * max(sizes) + self._classes[o].searchsorted(labels)
        return self._examples(X, slot, np.ones(slot.shape), weight, width=max(sizes))

    def predict_proba(self, X: Table) -> Any:
        """The share of each class in each row's leaf; for several outputs, a list of tables."""
        leaves = self.apply(X)
        shares = [
            self.tree_.value[leaves, o, : len(names)] for o, names in enumerate(self._classes)
        ]
        return shares[0] if self.n_outputs_ == 1 else shares

    def predict(self, X: Table) -> NDArray[Any]:
        winners = self._fitted_tree().value.argmax(axis=2).take(self.apply(X), axis=0)
        labels = [names[winners[:, o]] for o, names in enumerate(self._classes)]
        return labels[0] if self.n_outputs_ == 1 else np.column_stack(labels)
