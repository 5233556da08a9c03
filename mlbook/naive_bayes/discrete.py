"""Naive Bayes for counts (multinomial) and for yes or no (Bernoulli).

theta[k, d] is the probability of feature d in class k: a word, say, in one kind of message.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.utils import Tags

from mlbook.arrays import Floats, Indices, Table
from mlbook.naive_bayes.bayes import NaiveBayes, check_prior, log
from mlbook.naive_bayes.counting import feature_counts, summed
from mlbook.validation import all_finite, check_flag, check_number

FEW = 3  # classes, up to which a large or sparse X is multiplied faster by one at a time


def multinomial_estimates(counts: Floats, alpha: float) -> Floats:
    """θ: each word's share of all the words in a class, with α added to every count."""
    smoothed = counts + alpha
    smoothed[~smoothed.any(axis=1)] = 1  # no words at all: the limit as α falls to 0
    return smoothed / smoothed.sum(axis=1, keepdims=True)


def bernoulli_estimates(counts: Floats, class_count: Floats, alpha: float) -> tuple[Floats, Floats]:
    """θ and 1 − θ: the shares of a class's rows with and without each word, α added to both."""
    yes, no = counts + alpha, class_count[:, None] - counts + alpha
    total = class_count[:, None] + 2 * alpha
    empty = total[:, 0] == 0  # no rows at all: the limit as α falls to 0
    yes[empty], no[empty], total[empty] = 1, 1, 2
    return yes / total, no / total


def multinomial_log_likelihood(X: Table, log_theta: Floats) -> Floats:
    """Σ x_d ln θ_kd, leaving out the multinomial coefficient, which all classes share."""
    return X @ log_theta.T


def bernoulli_log_likelihood(X: Table, log_theta: Floats, log_rest: Floats) -> Floats:
    """Σ x_d ln θ_kd + (1 − x_d) ln(1 − θ_kd), arranged so that only the ones of X cost time."""
    return X @ (log_theta - log_rest).T + log_rest.sum(axis=1)


def _applied(log_likelihood: Callable[..., Floats], X: Table, *logs: Floats) -> Floats:
    if 1 < len(logs[0]) <= FEW and (issparse(X) or X.size > 50_000):
        by_class = zip(*(table[:, None] for table in logs), strict=True)
        return np.vstack([_applied(log_likelihood, X, *rows).T for rows in by_class]).T
    with np.errstate(invalid="ignore"):
        result = log_likelihood(X, *logs)
    if all_finite(result):
        return result
    # With α = 0 a term can be 0 × ln 0, which should be 0, and which floats make NaN. The formulas
    # are linear in the logarithms, so they can also count the zeros that a row really meets.
    zeros = [np.isinf(table) * 1.0 for table in logs]
    finite = [np.where(np.isinf(table), 0, table) for table in logs]
    return np.where(log_likelihood(X, *zeros) > 0, -np.inf, log_likelihood(X, *finite))


def _log_table(theta: Floats) -> Floats:
    """ln θ, laid out as the product with a sparse X will read it."""
    return log(theta) if len(theta) <= FEW else np.asfortranarray(log(theta))


class _Discrete(NaiveBayes):
    SPARSE = True
    IF_IMPOSSIBLE = "With alpha=0, a single zero count rules a class out: use alpha > 0."

    def __init__(
        self, *, alpha: float = 1.0, fit_prior: bool = True, class_prior: Any = None
    ) -> None:
        self.alpha = alpha
        self.fit_prior = fit_prior
        self.class_prior = class_prior

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.classifier_tags.poor_score = True
        return tags

    def _checked(self, X: Table) -> Table:
        raise NotImplementedError

    def _count(self, X: Table, t: Indices, weight: Floats, class_count: Floats) -> Floats:
        check_number("alpha", self.alpha, at_least=0)
        check_flag("fit_prior", self.fit_prior)
        K = len(class_count)
        prior = class_count / class_count.sum() if self.fit_prior else np.full(K, 1 / K)
        if self.class_prior is not None:
            prior = check_prior("class_prior", self.class_prior, K)
        counts = feature_counts(self._checked(X), t, weight, K)
        if max(counts.max(), self.alpha) > 1e290:
            raise ValueError("X or alpha holds numbers too large to add up. Scale them.")
        self.class_log_prior_, self.feature_count_ = log(prior), counts
        return counts


class MultinomialNB(_Discrete):
    """Each class draws its words from a bag of its own. X holds how often each was drawn."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags

    def _checked(self, X: Table) -> Table:
        if (X.data if issparse(X) else X).min(initial=0) < 0:
            raise ValueError("Negative values in data: MultinomialNB takes counts. Try GaussianNB.")
        return X

    def _estimate(self, X: Table, t: Indices, weight: Floats, class_count: Floats) -> None:
        counts = self._count(X, t, weight, class_count)
        self.feature_log_prob_ = _log_table(multinomial_estimates(counts, self.alpha))

    def _log_joint(self, X: Table) -> Floats:
        likelihood = _applied(multinomial_log_likelihood, self._checked(X), self.feature_log_prob_)
        likelihood += self.class_log_prior_
        return likelihood


class BernoulliNB(_Discrete):
    """Each class tosses a coin of its own for each feature. Values above `binarize` are heads."""

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        binarize: float | None = 0.0,
        fit_prior: bool = True,
        class_prior: Any = None,
    ) -> None:
        super().__init__(alpha=alpha, fit_prior=fit_prior, class_prior=class_prior)
        self.binarize = binarize

    def _checked(self, X: Table) -> Table:
        X = summed(X) if issparse(X) else X
        values = X.data if issparse(X) else X
        if self.binarize is None:
            if ((values != 0) & (values != 1)).any():
                raise ValueError("With binarize=None, X must hold only zeros and ones.")
            return X
        check_number("binarize", self.binarize, at_least=0 if issparse(X) else -np.inf)
        ones = (values > self.binarize).astype(np.float64)
        return csr_array((ones, X.indices, X.indptr), X.shape) if issparse(X) else ones

    def _estimate(self, X: Table, t: Indices, weight: Floats, class_count: Floats) -> None:
        counts = self._count(X, t, weight, class_count)
        theta, rest = bernoulli_estimates(counts, class_count, self.alpha)
        self.feature_log_prob_, self._log_rest_ = _log_table(theta), _log_table(rest)

    def _log_joint(self, X: Table) -> Floats:
        logs = self.feature_log_prob_, self._log_rest_
        return self.class_log_prior_ + _applied(bernoulli_log_likelihood, self._checked(X), *logs)
