"""Logistic regression (chapter 7).

`logistic` has the loss and its derivatives, and `problem` adds the penalty. `newton` minimises
that, with the steps of `lasso` if the penalty has an L1 part.
"""

from mlbook.linear_model.estimator import LogisticRegression

__all__ = ["LogisticRegression"]
