"""Logistic regression (chapter 7).

`logistic` and `softmax` have the loss and its derivatives, for two classes and for more. `newton`
minimises it, by steps that `steps` finds, or `lasso` when there is an L1 penalty. `design`
prepares the table, and `estimator` has the class.
"""

from mlbook.linear_model.estimator import LogisticRegression

__all__ = ["LogisticRegression"]
