"""From neighbours to predictions. Each array has a row for each query, and a column a neighbour."""

import numpy as np

from mlbook.arrays import Floats, Indices
from mlbook.compiling import njit


@njit(cache=True)
def vote(t: Indices, neighbours: Indices, weights: Floats, K: int) -> Floats:
    """Each class's share of the vote, where neighbour n votes for its own class, t[n]."""
    M, k = neighbours.shape
    shares = np.zeros((M, K))
    for m in range(M):
        total = 0.0
        for j in range(k):
            shares[m, t[neighbours[m, j]]] += weights[m, j]
            total += weights[m, j]
        for c in range(K):
            shares[m, c] /= total
    return shares


def average(t: Floats, neighbours: Indices, weights: Floats) -> Floats:
    """The weighted mean of the neighbours' targets."""
    return np.vecdot(weights, t[neighbours]) / weights.sum(axis=1)


@njit(cache=True, error_model="numpy")
def inverse_distance(distances: Floats) -> Floats:
    """Weights in proportion to 1 / distance. Neighbours at distance 0 share the whole vote."""
    weights = np.empty(distances.shape)
    for m in range(len(distances)):
        nearest = distances[m, 0]
        for j in range(distances.shape[1]):
            weights[m, j] = nearest / distances[m, j] if distances[m, j] > 0 else 1.0
    return weights
