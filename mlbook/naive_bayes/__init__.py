"""Naive Bayes (chapter 8).

`bayes` turns a prior and a likelihood into a posterior. `gaussian` has the likelihood for
measurements, and `discrete` those for counts and for yes or no, from the sums in `counting`.
"""

from mlbook.naive_bayes.discrete import BernoulliNB, MultinomialNB
from mlbook.naive_bayes.gaussian import GaussianNB

__all__ = ["BernoulliNB", "GaussianNB", "MultinomialNB"]
