"""Where the states' means begin."""

import warnings

import numpy as np
from numpy.random import RandomState
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from mlbook.arrays import Floats

KMEANS_ROWS = 5000  # plenty to place a few centres


def centres(X: Floats, count: int, rng: RandomState, restart: bool) -> Floats:
    """k-means centres, by their first column. A restart must differ, so it takes random rows."""
    if len(X) < count:
        raise ValueError(f"X has {len(X)} rows, too few to place {count} means.")
    if len(X) > max(KMEANS_ROWS, count):
        X = X[rng.choice(len(X), max(KMEANS_ROWS, count), replace=False)]
    if restart:
        distinct = np.unique(X, axis=0)  # states that start alike are slow to part
        found = distinct[rng.choice(len(distinct), count, replace=len(distinct) < count)]
    else:
        spread = (X - X[0]).std(axis=0)
        spread[spread == 0] = 1
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # of fewer distinct rows than means
            kmeans = KMeans(count, n_init=3, random_state=rng).fit((X - X[0]) / spread)
        found = X[0] + spread * kmeans.cluster_centers_
    return found[np.argsort(found[:, 0], kind="stable")]
