"""Bagging and random forests, with the parameters and attributes of scikit-learn's."""

import copy
import os
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, ClassVar, Self

import joblib
import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from numpy.typing import NDArray
from sklearn.base import (
    ClassifierMixin,
    RegressorMixin,
)
from sklearn.metrics import r2_score

from mlbook.arrays import Floats, Indices, Table
from mlbook.ensemble import bagging, forest
from mlbook.ensemble.members import (
    Copies,
    Ensemble,
    check_classifier,
    shares_of,
    with_progress,
)
from mlbook.tree import DecisionTreeClassifier, DecisionTreeRegressor
from mlbook.tree.structure import Tree
from mlbook.validation import (
    check_choice,
    check_flag,
    check_integer,
    check_labels,
    check_targets,
    check_weights,
    count_of,
    draw_seed,
    with_class_weight,
)

ROWS_PER_TASK = 16_384
TREE_PARAMETERS = (
    "criterion",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "max_features",
    "max_leaf_nodes",
    "ccp_alpha",
)


@dataclass(eq=False, repr=False)
class Bagged(Ensemble):
    """What bagging and forests share."""

    _: KW_ONLY
    max_samples: float | None = None
    oob_score: bool = False
    n_jobs: int | None = None
    random_state: Any = None
    verbose: int = 0

    def _predictions(self, members: list[Any], X: Table) -> Iterator[Floats]:
        raise NotImplementedError

    def _start_fit(self, X: Table) -> Table:
        X = super()._start_fit(X)
        check_flag("oob_score", self.oob_score)
        if self.n_jobs is not None:
            check_integer("n_jobs", self.n_jobs, at_least=-1024)
        return X

    def _sample_size(self, N: int) -> int:
        wanted = N if self.max_samples is None else self.max_samples
        return max(1, int(count_of("max_samples", wanted, N, least=1)))

    def _finish(self, pairs: list[tuple[Any, Indices]], X: Table, t: NDArray[Any]) -> Self:
        members = [member for member, _ in pairs]
        in_bag: Any = np.array([counts for _, counts in pairs], np.int32)
        if self.oob_score:
            self._score_out_of_bag(bagging.out_of_bag(self._predictions(members, X), in_bag), t)
        self.estimators_, self.in_bag_ = members, in_bag
        return self

    def _score_out_of_bag(self, outputs: Floats, t: NDArray[Any]) -> None:
        classes = getattr(self, "classes_", None)
        judged = ~np.isnan(outputs[:, 0])
        if judged.sum() < 2:
            raise ValueError("Too few rows were left out of any sample to give an oob_score.")
        if not judged.all():
            warnings.warn(
                f"{np.sum(~judged)} of {len(t)} rows were in every sample, so oob_score_ leaves "
                "them out, and their out-of-bag predictions are NaN. Raise n_estimators.",
                stacklevel=4,
            )
        if classes is None:
            self.oob_prediction_ = outputs[:, 0]
            self.oob_score_ = float(r2_score(t[judged], outputs[judged, 0]))
        else:
            self.oob_decision_function_ = outputs
            self.oob_score_ = float(np.mean(classes[outputs[judged].argmax(axis=1)] == t[judged]))

    @property
    def estimators_samples_(self) -> list[Indices]:
        """The rows that each member drew, in order, with repeats."""
        return [np.repeat(np.arange(len(counts)), counts) for counts in self.in_bag_]


@dataclass(eq=False, repr=False)
class BaggingClassifier(ClassifierMixin, Bagged):
    """Copies of `estimator`, which is a full tree by default, each fitted to a bootstrap sample."""

    estimator: Any = None
    n_estimators: int = 10

    def _template(self) -> Any:
        return DecisionTreeClassifier() if self.estimator is None else self.estimator

    def _predictions(self, members: list[Any], X: Table) -> Iterator[Floats]:
        return (shares_of(member, X, self.classes_) for member in members)

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        check_classifier(self._template())
        X = self._start_fit(X)
        t = check_labels(y, np.shape(X)[0])
        self.classes_, w = np.unique(t), check_weights(sample_weight, len(t))
        recipe = Copies(self, X, t).resampled, w, self._sample_size(len(t))
        seed, M = draw_seed(self.random_state), self.n_estimators
        prefer = "threads" if self._of_trees else None  # threads need no copy of the data
        in_parallel = Parallel(self.n_jobs, prefer=prefer, return_as="generator")
        pairs = in_parallel(delayed(bagging.fit_member)(*recipe, seed, m) for m in range(M))
        return self._finish(list(with_progress(pairs, M, self.verbose)), X, t)

    def predict_proba(self, X: Table) -> Floats:
        """The mean of the members' probabilities; of their votes, if they have none."""
        return bagging.average(self._predictions(self._members(), self._check_X(X)))

    def predict(self, X: Table) -> NDArray[Any]:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]


@dataclass(eq=False, repr=False)
class Forest(Bagged):
    n_estimators: int = 100
    _: KW_ONLY
    criterion: str = "squared_error"
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    max_features: float | str | None = 1.0
    max_leaf_nodes: int | None = None
    bootstrap: bool = True
    warm_start: bool = False
    ccp_alpha: float = 0.0

    TREE: ClassVar[type]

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
        check_flag("bootstrap", self.bootstrap)
        if not self.bootstrap and (self.oob_score or self.max_samples is not None):
            raise ValueError("oob_score and max_samples need bootstrap=True.")
        t, w = self._read_targets(y, check_weights(sample_weight, len(X)))
        self._fingerprint: Any = joblib.hash((X, t.astype(str) if t.dtype == object else t))
        if earlier is None:
            self._seed, kept = draw_seed(self.random_state), []
        elif self._fingerprint == earlier._fingerprint:
            kept = list(zip(earlier.estimators_, earlier.in_bag_, strict=True))[: self.n_estimators]
        else:
            raise ValueError("warm_start needs the X and y of the last fit. Turn it off to refit.")

        copies, numbers = Copies(self, X, t), range(len(kept), self.n_estimators)
        size = self._sample_size(len(X)) if self.bootstrap else None
        rules = copies.template._rules(size or w.sum())
        grown = forest.grow_forest(copies.data, w, rules, size, numbers, self._seed, self.n_jobs)
        for tree, counts in with_progress(grown, len(numbers), self.verbose):
            kept.append((copies.member(tree), counts.astype(np.int32)))
        return self._finish(kept, X, t)

    def _trees(self) -> list[Tree]:
        return [member.tree_ for member in self._members()]

    def _predictions(self, members: list[Any], X: Table) -> Iterator[Floats]:
        return (member.tree_.predict(X) for member in members)

    def _average(self, X: Table) -> Floats:
        X, predict = self._check_X(X), partial(forest.predict, self._trees())
        # Sharing out the rows, and not the trees, keeps the sums the same for any n_jobs.
        threads = min(effective_n_jobs(self.n_jobs), os.cpu_count() or 1, 1 + len(X) // 1000)
        parts = np.array_split(X, max(threads, len(X) // ROWS_PER_TASK))
        # joblib looks for results every 10 ms, which is longer than most predictions take.
        with ThreadPoolExecutor(threads) as pool:
            return np.vstack(list((pool.map if threads > 1 else map)(predict, parts)))

    def apply(self, X: Table) -> Indices:
        """The leaf that each row reaches in each tree."""
        X = self._check_X(X)
        return np.column_stack([tree.apply(X) for tree in self._trees()])

    def proximity(self, X: Table) -> Floats:
        """For each pair of rows, the share of the trees in which they reach the same leaf."""
        if len(X) > 10_000:
            raise ValueError(f"proximity takes at most 10,000 rows; got {len(X):,}. Pass a sample.")
        return forest.proximity(self._trees(), self._check_X(X))

    @property
    def feature_importances_(self) -> Floats:
        return forest.importances(self._trees())


class RandomForestRegressor(RegressorMixin, Forest):
    """Predicts the mean of its trees' predictions."""

    TREE: ClassVar = DecisionTreeRegressor

    def predict(self, X: Table) -> Floats:
        return self._average(X)[:, 0]


@dataclass(eq=False, repr=False)
class RandomForestClassifier(ClassifierMixin, Forest):
    """Predicts the class whose mean probability over the trees is highest."""

    _: KW_ONLY
    criterion: str = "gini"
    max_features: float | str | None = "sqrt"
    class_weight: Any = None

    TREE: ClassVar = DecisionTreeClassifier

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

    def predict_proba(self, X: Table) -> Floats:
        return self._average(X)

    def predict(self, X: Table) -> NDArray[Any]:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]
