"""Support vector machines (chapter 1).

Read `smo` first: it is the algorithm. `dual` states the problem that it solves, and `classifier`
and `regressor` pose theirs in that form. The rest saves it work: `rows` computes only the kernel
values that it asks for, `shrinking` spares it the settled points, and `solver` feeds it large
problems a piece at a time. `duels` is for more than two classes.
"""

from mlbook.svm.classifier import SVC
from mlbook.svm.regressor import SVR

__all__ = ["SVC", "SVR"]
