"""Bagging: fit each model to a random sample of the rows, and average what they predict."""

import os
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.metrics import r2_score

from mlbook.arrays import Floats, Indices, Table
from mlbook.ensemble.members import (
    SEEDS,
    Copies,
    Ensemble,
    check_classifier,
    draw_seed,
    output_of,
    rows_of,
    with_progress,
)
from mlbook.tree import DecisionTreeClassifier
from mlbook.tree.limits import count_of
from mlbook.validation import check_flag, check_integer, check_labels, check_weights

ROWS_PER_TASK = 16_384


def bootstrap(rng: np.random.Generator, N: int, size: int, chances: Floats | None) -> Indices:
    """How many times each of N rows comes up in `size` draws with replacement."""
    return np.bincount(rng.choice(N, size, p=chances), minlength=N)


def fit_member(copies: Copies, draw: Callable[..., Indices], seed: int, m: int) -> tuple[Any, Any]:
    """Member m, with its sample. Its luck depends on `seed` and m, and on no other member."""
    rng = np.random.default_rng([seed, m])
    counts = draw(rng)
    return copies.resampled(counts, int(rng.integers(SEEDS))), counts


def average(members: Sequence[Any], X: Table, classes: NDArray[Any] | None) -> Floats:
    total = output_of(members[0], X, classes)
    for member in members[1:]:
        total += output_of(member, X, classes)
    return total / len(members)


def out_of_bag(members: Sequence[Any], in_bag: Indices, X: Table, classes: Any) -> Floats:
    """Each row's mean output from the members that never saw it; NaN if they all did."""
    total = np.zeros((in_bag.shape[1], 1 if classes is None else len(classes)))
    for member, counts in zip(members, in_bag, strict=True):
        unseen = np.flatnonzero(counts == 0)
        if len(unseen):
            total[unseen] += output_of(member, rows_of(X, unseen), classes)
    judges = np.sum(in_bag == 0, axis=0)
    return total / np.where(judges > 0, judges, np.nan)[:, None]


class Bagged(Ensemble):
    """What bagging and forests share."""

    max_samples: float | None
    oob_score: bool
    n_jobs: int | None
    _seed: int
    random_state: Any
    verbose: int

    def _sampler(self, weight: Floats) -> Callable[..., Indices]:
        N, size = len(weight), len(weight)
        if self.max_samples is not None:
            size = max(1, int(count_of("max_samples", self.max_samples, N, least=1)))
        chances = None if (weight == weight[0]).all() else weight / weight.sum()
        return lambda rng: bootstrap(rng, N, size, chances)

    def _fit_members(
        self, copies: Copies, draw: Callable[..., Indices], numbers: range
    ) -> tuple[list[Any], Indices]:
        check_flag("oob_score", self.oob_score)
        if self.n_jobs is not None:
            check_integer("n_jobs", self.n_jobs, at_least=-1024)
        tasks = (delayed(fit_member)(copies, draw, self._seed, m) for m in numbers)
        # Our trees let go of Python's lock, so threads serve, and need no copy of the data.
        pool = Parallel(
            self.n_jobs, prefer="threads" if self._of_trees else None, return_as="generator"
        )
        members, in_bag = [], []
        for member, counts in with_progress(pool(tasks), len(numbers), self.verbose):
            members.append(member)
            in_bag.append(counts.astype(np.int32))
        return members, np.array(in_bag)

    def _finish(self, members: list[Any], in_bag: Indices, X: Table, t: NDArray[Any]) -> Self:
        if self.oob_score:
            self._score_out_of_bag(members, in_bag, X, t)
        self.estimators_, self.in_bag_ = members, in_bag
        return self

    def _score_out_of_bag(self, members: Any, in_bag: Indices, X: Table, t: NDArray[Any]) -> None:
        classes = getattr(self, "classes_", None)
        outputs = out_of_bag(members, in_bag, X, classes)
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

    def _average(self, X: Table) -> Floats:
        X, classes = self._check_X(X), getattr(self, "classes_", None)
        if not self._of_trees or len(X) < 1000:
            return average(self.estimators_, X, classes)
        # Sharing out the rows, and not the trees, keeps the sums the same for any n_jobs.
        threads = min(effective_n_jobs(self.n_jobs), os.cpu_count() or 1)  # not a cluster's count
        parts = np.array_split(X, max(threads, len(X) // ROWS_PER_TASK))
        task = partial(average, self.estimators_, classes=classes)
        # joblib looks for results every 10 ms, which is longer than most predictions take.
        with ThreadPoolExecutor(threads) as pool:
            return np.vstack(list((pool.map if threads > 1 else map)(task, parts)))

    @property
    def estimators_samples_(self) -> list[Indices]:
        """The rows that each member drew, in order, with repeats."""
        return [np.repeat(np.arange(len(counts)), counts) for counts in self.in_bag_]


class BaggedClasses(ClassifierMixin, Bagged):
    classes_: NDArray[Any]

    def predict_proba(self, X: Table) -> Floats:
        """The mean of the members' probabilities; of their votes, if they have none."""
        return self._average(X)

    def predict(self, X: Table) -> NDArray[Any]:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]


class BaggingClassifier(BaggedClasses):
    """Copies of `estimator`, which is a full tree by default, each fitted to a bootstrap sample."""

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 10,
        *,
        max_samples: float | None = None,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.max_samples = max_samples
        self.oob_score = oob_score
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _template(self) -> Any:
        return DecisionTreeClassifier() if self.estimator is None else self.estimator

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        check_classifier(self._template())
        X = self._start_fit(X)
        t = check_labels(y, np.shape(X)[0])
        self.classes_, self._seed = np.unique(t), draw_seed(self.random_state)
        draw = self._sampler(check_weights(sample_weight, len(t)))
        members, in_bag = self._fit_members(Copies(self, X, t), draw, range(self.n_estimators))
        return self._finish(members, in_bag, X, t)
