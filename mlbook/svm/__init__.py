"""Support vector machines (chapter 1).

Read `smo` first: it is the algorithm. `working_set` runs it on a large problem, a part at a time.
"""

from mlbook.svm.estimators import SVC, SVR

__all__ = ["SVC", "SVR"]
