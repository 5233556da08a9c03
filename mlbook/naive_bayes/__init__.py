"""Naive Bayes (chapter 8). The algorithm is in `bayes`."""

from mlbook.naive_bayes.estimators import BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB

__all__ = ["BernoulliNB", "CategoricalNB", "GaussianNB", "MultinomialNB"]
