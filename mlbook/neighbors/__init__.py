"""Nearest neighbours (chapter 6).

`searching` has the distance and the two ways to find neighbours, which `kd_tree` and `brute`
prepare and run. `voting` turns neighbours into predictions, and `estimators` joins the two.
"""

from mlbook.neighbors.estimators import KNeighborsClassifier, KNeighborsRegressor
from mlbook.neighbors.kd_tree import KDTree

__all__ = ["KDTree", "KNeighborsClassifier", "KNeighborsRegressor"]
