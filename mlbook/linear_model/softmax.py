"""More than two classes: the loss and its Hessian. The gradient is still Xᵀ(y − t).

Now w is D × K, and a, y and t are N × K, with one 1 in each row of t. `weight` is a column.
"""

import numpy as np

from mlbook.arrays import Floats


def softmax(a: Floats) -> Floats:
    """exp(aₖ) / Σ exp(aⱼ), the probability of each class."""
    powers = np.exp(a - a.max(axis=1, keepdims=True))  # the shift cancels, and stops overflow
    return powers / powers.sum(axis=1, keepdims=True)


def cross_entropy(a: Floats, y: Floats, t: Floats, weight: Floats) -> float:
    """−Σ t ln y. A tiny y rounds to 0, so its logarithm is found from that of the largest."""
    log_y = np.log(y.max(axis=1)) + ((t * a).sum(axis=1) - a.max(axis=1))
    return -(weight[:, 0] * log_y).sum()


def hessian(X: Floats, y: Floats, weight: Floats) -> Floats:
    """Block (k, j) is XᵀRX, where R holds yₖ(1 − yₖ) if j is k, and −yₖyⱼ if not."""
    (N, D), K = X.shape, y.shape[1]
    Z = ((np.sqrt(weight) * y).T[:, None, :] * X.T).reshape(K * D, N)
    H = -(Z @ Z.T)
    for k in range(K):
        R = weight[:, 0] * y[:, k] * (1 - y[:, k])
        H[k * D : (k + 1) * D, k * D : (k + 1) * D] = (X.T * R) @ X
    return H


def times_R(y: Floats, weight: Floats, change: Floats) -> Floats:
    """How the weighted errors y − t respond to a small change in the scores."""
    response = y * change
    response -= y * response.sum(axis=1, keepdims=True)
    response *= weight
    return response


def least_penalised(w: Floats, l1: Floats, l2: Floats) -> Floats:
    """Adding one number to a feature's K weights changes no y. Add the one that costs least."""
    K, shift = w.shape[1], w.mean(axis=1, keepdims=True)
    if l1.any() and l2.any():  # the best shift is at a kink, or where the slope between two is 0
        level = shift + (l1.max() / l2.max()) * np.linspace(-1, 1, K + 1)
        shift = np.where(l1 > 0, np.sort(np.hstack([w, level]))[:, K : K + 1], shift)
    elif l1.any():  # any median will do, so keep the zeros that there are
        middle = np.sort(w)[:, [(K - 1) // 2, K // 2]]
        nearest = np.where(abs(middle[:, :1]) <= abs(middle[:, 1:]), middle[:, :1], middle[:, 1:])
        shift = np.where(l1 > 0, nearest, shift)
    return w - shift
