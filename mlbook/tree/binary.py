"""What can be asked of any fitted estimator that holds a binary `tree_`."""

from itertools import chain

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mlbook.arrays import Floats, Indices, Table
from mlbook.tree.structure import Tree
from mlbook.validation import check_features, checked_pieces


class BinaryTree(BaseEstimator):
    ALLOWS_NAN = True
    tree_: Tree

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.ALLOWS_NAN
        return tags

    def _fitted_tree(self) -> Tree:
        if not hasattr(self, "tree_"):
            check_is_fitted(self)
        return self.tree_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "tree_")

    def _check_X(self, X: Table, *, fitting: bool) -> Floats:
        if fitting:
            self.__dict__.pop("tree_", None)  # a fit that fails must not leave half a model
        else:
            self._fitted_tree()
        return check_features(self, X, fitting=fitting, sparse=False, allow_nan=self.ALLOWS_NAN)

    def apply(self, X: Table) -> Indices:
        """The number of the leaf that each row reaches."""
        tree = self._fitted_tree()
        pieces = checked_pieces(self, X, sparse=False, allow_nan=self.ALLOWS_NAN)
        return np.concatenate([tree.apply(piece) for piece in pieces])

    def decision_path(self, X: Table) -> csr_array:
        """A matrix with a 1 for each row and each node that the row passes through."""
        leaves, right = self.apply(X), self.tree_.children_right
        paths = {leaf: [0] for leaf in np.unique(leaves)}
        for leaf, path in paths.items():
            while path[-1] != leaf:
                path.append(path[-1] + 1 if leaf < right[path[-1]] else right[path[-1]])
        nodes = list(chain.from_iterable(paths[leaf] for leaf in leaves))
        ends = np.cumsum([0, *(len(paths[leaf]) for leaf in leaves)])
        return csr_array((np.ones(len(nodes), int), nodes, ends), (len(leaves), len(right)))

    def get_depth(self) -> int:
        return self._fitted_tree().max_depth

    def get_n_leaves(self) -> int:
        return self._fitted_tree().n_leaves

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the fall in cost that all the questions bring."""
        gains = self._fitted_tree().gains(self.n_features_in_)
        return gains / (gains.sum() or 1)
