"""Support vector machines (chapter 1).

Read `smo` first: it is the algorithm. `dual` states the problem that it solves, `solver` feeds it
large problems a piece at a time, and `classifier` and `regressor` pose their problems to it.
`duels` is for more than two classes.
"""

from mlbook.svm.classifier import SVC
from mlbook.svm.regressor import SVR

__all__ = ["SVC", "SVR"]
