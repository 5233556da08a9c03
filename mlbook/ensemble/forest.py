"""Random forests: bagged trees, each of whose nodes sees a random few of the features."""

import copy
from collections.abc import Callable
from typing import Any, ClassVar, Self

import joblib
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import RegressorMixin

from mlbook.arrays import Floats, Indices, Table
from mlbook.ensemble.bagging import Bagged, BaggedClasses
from mlbook.ensemble.members import Copies, draw_seed, mean_importances
from mlbook.tree import DecisionTreeClassifier, DecisionTreeRegressor
from mlbook.validation import (
    check_choice,
    check_flag,
    check_labels,
    check_targets,
    check_weights,
    with_class_weight,
)

MOST_PAIRS = 100_000_000
TREE_PARAMETERS = (
    "criterion",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "max_features",
    "max_leaf_nodes",
    "ccp_alpha",
)


class Forest(Bagged):
    TREE: ClassVar[type]

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_features: float | str | None = 1.0,
        max_leaf_nodes: int | None = None,
        bootstrap: bool = True,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        warm_start: bool = False,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.bootstrap = bootstrap
        self.oob_score = oob_score
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.warm_start = warm_start
        self.ccp_alpha = ccp_alpha
        self.max_samples = max_samples

    def _template(self) -> Any:
        return self.TREE(**{name: getattr(self, name) for name in TREE_PARAMETERS})

    def _read_targets(self, y: Any, weight: Floats) -> tuple[NDArray[Any], Floats]:
        return check_targets(y, len(weight)), weight

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        check_flag("warm_start", self.warm_start)
        if not (self.warm_start and hasattr(self, "estimators_")):
            return self._fit(X, y, sample_weight, earlier=None)
        # On a copy, so that an error or an interrupt leaves the trees that were there.
        self.__dict__ = copy.copy(self)._fit(X, y, sample_weight, earlier=self).__dict__
        return self

    def _fit(self, X: Table, y: Any, sample_weight: Any, earlier: "Forest | None") -> Self:
        X = self._start_fit(X)
        t, weight = self._read_targets(y, check_weights(sample_weight, len(X)))
        self._fingerprint: Any = joblib.hash((X, t.astype(str) if t.dtype == object else t))
        copies, draw = self._copies(X, t, weight)
        if earlier is None:
            self._seed = draw_seed(self.random_state)
            return self._finish(*self._fit_members(copies, draw, range(self.n_estimators)), X, t)
        if self._fingerprint != earlier._fingerprint:
            raise ValueError("warm_start needs the X and y of the last fit. Turn it off to refit.")
        kept = earlier.estimators_[: self.n_estimators]
        added, in_bag = self._fit_members(copies, draw, range(len(kept), self.n_estimators))
        return self._finish(kept + added, np.array([*earlier.in_bag_[: len(kept)], *in_bag]), X, t)

    def _copies(
        self, X: Floats, t: NDArray[Any], weight: Floats
    ) -> tuple[Copies, Callable[..., Indices]]:
        """With the bootstrap, a row's weight is its chance of being drawn."""
        check_flag("bootstrap", self.bootstrap)
        if self.bootstrap:
            return Copies(self, X, t), self._sampler(weight)
        if self.oob_score or self.max_samples is not None:
            raise ValueError("oob_score and max_samples need bootstrap=True.")
        return Copies(self, X, t, weight), lambda _: np.ones(len(t), np.intp)

    def apply(self, X: Table) -> Indices:
        """The leaf that each row reaches in each tree."""
        X = self._check_X(X)
        return np.column_stack([member.tree_.apply(X) for member in self.estimators_])

    def proximity(self, X: Table) -> Floats:
        """For each pair of rows, the share of the trees in which they reach the same leaf."""
        if len(X) ** 2 > MOST_PAIRS:
            raise ValueError(f"proximity takes at most 10,000 rows; got {len(X):,}. Pass a sample.")
        leaves = self.apply(X)
        (N, M), width = leaves.shape, leaves.max() + 1
        columns = (leaves + width * np.arange(M)).ravel()  # one for each leaf of each tree
        reaches = csr_array((np.ones(N * M), columns, np.arange(N + 1) * M))
        return (reaches @ reaches.T).toarray() / M

    @property
    def feature_importances_(self) -> Floats:
        return mean_importances(self._members())


class RandomForestRegressor(RegressorMixin, Forest):
    """Predicts the mean of its trees' predictions."""

    TREE: ClassVar = DecisionTreeRegressor

    def predict(self, X: Table) -> Floats:
        return self._average(X)[:, 0]


class RandomForestClassifier(BaggedClasses, Forest):
    """Predicts the class whose mean probability over the trees is highest."""

    TREE: ClassVar = DecisionTreeClassifier

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_features: float | str | None = "sqrt",
        max_leaf_nodes: int | None = None,
        bootstrap: bool = True,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        warm_start: bool = False,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
    ) -> None:
        super().__init__(
            n_estimators,
            criterion=criterion,
            max_depth=max_depth,
            min_samples_split=min_samples_split,
            min_samples_leaf=min_samples_leaf,
            max_features=max_features,
            max_leaf_nodes=max_leaf_nodes,
            bootstrap=bootstrap,
            oob_score=oob_score,
            n_jobs=n_jobs,
            random_state=random_state,
            verbose=verbose,
            warm_start=warm_start,
            ccp_alpha=ccp_alpha,
            max_samples=max_samples,
        )
        self.class_weight = class_weight

    def _read_targets(self, y: Any, weight: Floats) -> tuple[NDArray[Any], Floats]:
        t = check_labels(y, len(weight))
        self.classes_, k = np.unique(t, return_inverse=True)
        self.n_classes_ = len(self.classes_)
        if isinstance(self.class_weight, str):
            check_choice("class_weight", self.class_weight, ["balanced"])
        if self.class_weight == "balanced":  # in weight, as in scikit-learn's forests
            totals = np.bincount(k, weight)
            weight = weight / np.where(totals > 0, totals, 1)[k] * weight.sum() / len(totals)
        elif self.class_weight is not None:
            weight = with_class_weight(weight, self.class_weight, t)
        return t, weight
