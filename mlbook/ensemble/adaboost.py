"""AdaBoost, in the form called SAMME, which takes any number of classes."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import has_fit_parameter

from mlbook.arrays import Flags, Floats, Table
from mlbook.ensemble.members import (
    SEEDS,
    Copies,
    Ensemble,
    check_classifier,
    mean_importances,
    vote_of,
    with_progress,
)
from mlbook.tree import DecisionTreeClassifier
from mlbook.validation import check_labels, check_number, check_weights

LIGHTEST = np.finfo(float).eps  # a row that sank to no weight could never be noticed again


def rounds(
    fit: Callable[[Floats], tuple[Any, Flags]], w: Floats, K: int, rate: float
) -> Iterator[tuple[Any, float, float]]:
    """Each learner, with its error and its say α. `fit(w)` gives a learner and its mistakes."""
    counted, total_say = w > 0, 0.0
    while True:
        w = counted * np.maximum(w / w.sum(), LIGHTEST)
        learner, wrong = fit(w)
        error = w @ wrong / w.sum()
        if error == 0:  # α would be infinite; outvoting all the others has the same effect
            yield learner, error, total_say + 1
        if error == 0 or error > 1 - 1 / K - 1e-12:  # nothing is left to learn, or nothing learnt
            return
        alpha = rate * (np.log((1 - error) / error) + np.log(K - 1))
        yield learner, error, alpha
        total_say += alpha
        w = np.where(wrong, w, w * np.exp(-alpha))


class AdaBoostClassifier(ClassifierMixin, Ensemble):
    """A weighted vote of copies of `estimator`, which is a tree of one question by default."""

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.verbose = verbose

    def _template(self) -> Any:
        return DecisionTreeClassifier(max_depth=1) if self.estimator is None else self.estimator

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        if not has_fit_parameter(check_classifier(self._template()), "sample_weight"):
            raise ValueError(f"AdaBoost weights rows, but {self.estimator} has no sample_weight.")
        check_number("learning_rate", self.learning_rate, above=0)
        X = self._start_fit(X)
        t = check_labels(y, np.shape(X)[0])
        self.classes_, truth = np.unique(t, return_inverse=True)
        self.n_classes_ = len(self.classes_)
        copies, rng = Copies(self, X, t), check_random_state(self.random_state)

        def fit(w: Floats) -> tuple[Any, Flags]:
            learner = copies.weighted(w, int(rng.randint(SEEDS)))
            return learner, vote_of(learner, X, self.classes_) != truth

        w = check_weights(sample_weight, len(t))
        boosted = islice(rounds(fit, w, self.n_classes_, self.learning_rate), self.n_estimators)
        results = list(with_progress(boosted, self.n_estimators, self.verbose))
        if not results:
            raise ValueError(
                "The first learner does no better than chance, so there is nothing to boost. "
                "Pass a stronger estimator, such as a deeper tree."
            )
        learners, errors, alphas = zip(*results, strict=True)
        self.estimator_errors_, self.estimator_weights_ = np.array(errors), np.array(alphas)
        self.estimators_ = list(learners)
        return self

    def _tallies(self, X: Table) -> Iterator[Floats]:
        """After each round, the say that each class has won. One array is updated in place."""
        X = self._check_X(X)
        tally, ballots = np.zeros((np.shape(X)[0], self.n_classes_)), np.eye(self.n_classes_)
        for learner, alpha in zip(self.estimators_, self.estimator_weights_, strict=True):
            tally += (alpha * ballots).take(vote_of(learner, X, self.classes_), axis=0)
            yield tally

    def _scores(self, tally: Floats) -> Floats:
        """scikit-learn's scale: 1 for a class with every vote, and −1/(K − 1) for one with none."""
        return (self.n_classes_ * tally / tally[0].sum() - 1) / max(self.n_classes_ - 1, 1)

    def _decision(self, tally: Floats) -> Floats:
        scores = self._scores(tally)
        return scores[:, 1] - scores[:, 0] if self.n_classes_ == 2 else scores

    def decision_function(self, X: Table) -> Floats:
        *_, tally = self._tallies(X)
        return self._decision(tally)

    def predict_proba(self, X: Table) -> Floats:
        """As scikit-learn's: good for ranking, but huddled near 1/K."""
        *_, tally = self._tallies(X)
        scores = self._scores(tally)
        return softmax(scores / max(self.n_classes_ - 1, 1), axis=1)

    def predict(self, X: Table) -> NDArray[Any]:
        *_, tally = self._tallies(X)
        return self.classes_[tally.argmax(axis=1)]

    def staged_decision_function(self, X: Table) -> Iterator[Floats]:
        return map(self._decision, self._tallies(X))

    def staged_predict(self, X: Table) -> Iterator[NDArray[Any]]:
        return (self.classes_[tally.argmax(axis=1)] for tally in self._tallies(X))

    @property
    def feature_importances_(self) -> Floats:
        return mean_importances(self._members(), self.estimator_weights_)
