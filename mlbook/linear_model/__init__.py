"""Logistic regression (chapter 7).

`logistic` and `softmax` have the loss and its derivatives, for two classes and for more. `newton`
minimises it, by steps that `steps` finds, or `lasso_steps` and `lasso` under an L1 penalty.
`design` prepares the table, `problem` holds the objective, and `estimator` has the class.
"""

from mlbook.linear_model.estimator import LogisticRegression

__all__ = ["LogisticRegression"]
