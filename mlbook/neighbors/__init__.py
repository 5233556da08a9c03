"""Nearest neighbours (chapter 6).

`searching` finds the neighbours, by brute force or in a k-d tree, and `knn` has their vote.
"""

from mlbook.neighbors.estimators import KDTree, KNeighborsClassifier, KNeighborsRegressor

__all__ = ["KDTree", "KNeighborsClassifier", "KNeighborsRegressor"]
