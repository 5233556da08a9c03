"""The rounds of gradient boosting, for any loss."""

import copy
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split

from mlbook.arrays import Floats, Table
from mlbook.ensemble.members import SEEDS, Copies, Ensemble, draw_seed, with_progress
from mlbook.ensemble.steps import gradient_step, newton_step
from mlbook.tree import DecisionTreeRegressor
from mlbook.tree.descent import Grove
from mlbook.validation import check_integer, check_number

TREE_PARAMETERS = ("max_depth", "min_samples_leaf", "max_features", "max_leaf_nodes")


class Booster(Ensemble):
    _loss: Any

    def __init__(
        self,
        *,
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        subsample: float = 1.0,
        min_samples_leaf: float = 1,
        max_depth: int | None = 3,
        max_features: float | str | None = None,
        max_leaf_nodes: int | None = None,
        reg_lambda: float | None = None,
        validation_fraction: float = 0.1,
        n_iter_no_change: int | None = None,
        tol: float = 1e-4,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.subsample = subsample
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.reg_lambda = reg_lambda
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.tol = tol
        self.random_state = random_state
        self.verbose = verbose

    def _template(self) -> DecisionTreeRegressor:
        return DecisionTreeRegressor(**{name: getattr(self, name) for name in TREE_PARAMETERS})

    def _check_parameters(self) -> None:
        check_number("learning_rate", self.learning_rate, above=0)
        check_number("subsample", self.subsample, above=0)
        check_number("tol", self.tol, at_least=0)
        check_number("validation_fraction", self.validation_fraction, above=0)
        if self.subsample > 1 or self.validation_fraction >= 1:
            raise ValueError("subsample must be at most 1, and validation_fraction less than 1.")
        if self.reg_lambda is not None:
            check_number("reg_lambda", self.reg_lambda, at_least=0)
        if self.n_iter_no_change is not None:
            check_integer("n_iter_no_change", self.n_iter_no_change, at_least=1)

    def _boost(self, X: Floats, T: Floats, w: Floats, strata: Any, tol_unit: float) -> None:
        self._check_parameters()
        self._rate, held = float(self.learning_rate), None
        if self.n_iter_no_change is not None:
            X, X_held, T, T_held, w, w_held = train_test_split(
                X,
                T,
                w,
                test_size=self.validation_fraction,
                stratify=strata,
                random_state=self.random_state,
            )
            if not (w.any() and w_held.any()):
                raise ValueError("The split for early stopping left one side with no weight.")
            held = X_held, T_held, w_held
        self._start = self._loss.start(T, w)
        rounds: Any = islice(self._rounds(X, T, w), self.n_estimators)
        if held is not None:
            rounds = self._until_stale(rounds, *held, self.tol * tol_unit)
        trees, losses = zip(*with_progress(rounds, self.n_estimators, self.verbose), strict=True)
        self.train_score_, self.n_estimators_ = np.array(losses), len(trees)
        self.estimators_ = np.array(trees, dtype=object)  # (rounds, trees in a round)
        self._pack()

    def _rounds(self, X: Floats, T: Floats, w: Floats) -> Iterator[tuple[list[Any], float]]:
        """Each round's trees, and the training loss after it."""
        copies, rng = Copies(self, X, T[:, 0]), np.random.default_rng(draw_seed(self.random_state))

        def grow(targets: Floats, weight: Floats, penalty: float) -> DecisionTreeRegressor:
            column, seed = targets.reshape(-1, 1).copy(), int(rng.integers(SEEDS))
            examples = copies.examples._replace(targets=column, weight=weight)
            return copy.copy(copies.template)._grow(examples, seed, penalty=penalty)

        F, K, rows = np.tile(self._start, (len(X), 1)), T.shape[1], np.flatnonzero(w)
        while True:
            drawn = w
            if self.subsample < 1:
                chosen = rng.choice(rows, max(1, int(self.subsample * len(rows))), replace=False)
                drawn = w * np.bincount(chosen, minlength=len(w))
            r, h = self._loss.slopes(T, F)
            if np.abs(r).max() > 1e140:
                raise ValueError("The residuals have grown without bound. Lower learning_rate.")
            if K > 1:  # the K trees all push at once, so each library takes shorter steps
                h *= K / (K - 1) if self.reg_lambda is None else 2
            trees = [
                gradient_step(grow, X, r[:, k], h[:, k], drawn)
                if self.reg_lambda is None
                else newton_step(grow, r[:, k], h[:, k], drawn, float(self.reg_lambda))
                for k in range(K)
            ]
            F += self._move(trees, X)
            yield trees, self._loss.mean(T, F, drawn)

    def _until_stale(self, rounds: Any, X: Floats, T: Floats, w: Floats, tol: float) -> Any:
        """Stop at a round whose held-out loss beats none of the last `n_iter_no_change`."""
        F, recent = np.tile(self._start, (len(X), 1)), [np.inf] * (self.n_iter_no_change or 0)
        for trees, loss in rounds:
            yield trees, loss
            F += self._move(trees, X)
            recent.append(self._loss.mean(T, F, w))
            if recent[-1] + tol >= max(recent[:-1]):
                return
            del recent[0]

    def _move(self, trees: Any, X: Floats) -> Floats:
        steps = [member.tree_.value.take(member.tree_.apply(X)) for member in trees]
        return self._rate * np.column_stack(steps)

    def _pack(self) -> None:
        self._packed = self.estimators_
        self._groves = [Grove.of([each.tree_ for each in column]) for column in self._packed.T]

    def _scores(self, X: Table) -> Floats:
        X = self._check_X(X)
        if self._packed is not self.estimators_:  # someone has kept only the first few rounds
            self._pack()
        return self._start + self._rate * np.column_stack([each.sum(X) for each in self._groves])

    def _staged_scores(self, X: Table) -> Iterator[Floats]:
        X = self._check_X(X)
        F = self._start
        for trees in self.estimators_:
            F = F + self._move(trees, X)
            yield F

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of all the cost that the trees' questions remove."""
        total = np.sum([each.tree_.gains(self.n_features_in_) for each in self._members().flat], 0)
        return total / (total.sum() or 1)
