"""Training rows, sorted once by each feature, from which any number of trees can be grown."""

from typing import Any, NamedTuple

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.tree.building import build
from mlbook.tree.growth import Limits
from mlbook.tree.lists import Data, Rows
from mlbook.tree.structure import Tree


class Examples(NamedTuple):
    columns: Floats  # (D, N): X transposed
    order: Rows  # (D, N): the row numbers, sorted by each feature
    slot: Rows  # (N, outputs), as `growth` describes
    targets: Floats  # (N, outputs): the numbers to predict, or ones for classes
    weight: Floats  # (N,)
    width: int  # slots for each output

    @classmethod
    def sorted(
        cls, X: Floats, slot: Indices, targets: Floats, weight: Floats, width: int
    ) -> "Examples":
        columns = X.T.copy()
        order = columns.argsort(axis=1).astype(np.uint32)
        return cls(columns, order, slot.astype(np.uint32), targets, weight, width)

    def features_with_gaps(self) -> Indices:
        largest = self.columns[np.arange(len(self.order)), self.order[:, -1]]  # NaN sorts last
        return np.flatnonzero(np.isnan(largest))

    def grow(self, criterion: int, limits: Limits, seed: int, penalty: float) -> Tree:
        # The grower is compiled for writable arrays, and a worker process gets read-only ones.
        arrays: Any = [array if array.flags.writeable else np.array(array) for array in self[:5]]
        columns, order, slot, targets, weight = arrays
        outputs = slot.shape[1]
        data = Data(columns, order, slot, targets, targets.copy(), weight, criterion, penalty)
        nodes, count = build(data, outputs * self.width, limits, seed)
        left, weights = nodes.left[:count], nodes.weight[:count]
        question = nodes.feature, nodes.threshold, nodes.missing_left
        impurity = nodes.cost[:count] / (outputs * weights)
        value = nodes.value.reshape(-1, outputs, self.width)
        return Tree(left, left + 1, *question, impurity, nodes.size, weights, value).tidied()
