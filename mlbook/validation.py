"""Checks on what users pass to an estimator. scikit-learn does most of the checking."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_random_state, column_or_1d
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from mlbook.arrays import Floats, Table

SEEDS = 2**31 - 1


def check_number(
    name: str, value: Any, *, above: float = -math.inf, at_least: float = -math.inf
) -> None:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number; got {value!r}.")
    if float(value) <= above:
        raise ValueError(f"{name} must be greater than {above}; got {value}.")
    if float(value) < at_least:
        raise ValueError(f"{name} must be at least {at_least}; got {value}.")


def check_integer(name: str, value: Any, *, at_least: int) -> None:
    if not isinstance(value, Integral):
        raise ValueError(f"{name} must be a whole number; got {value!r}.")
    check_number(name, value, at_least=at_least)


def check_flag(name: str, value: Any) -> None:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def forget_fit(estimator: BaseEstimator) -> None:
    """Drop the fitted attributes, so that a fit that fails cannot leave a mixture of two."""
    for name in [name for name in vars(estimator) if name.endswith("_")]:
        delattr(estimator, name)


def unwrap(data: Any, name: str) -> Any:
    """The array inside a pandas object. Its NA and NaT would pass for values, so they stop here."""
    if not hasattr(data, "isna"):
        return data
    array = data.to_numpy()
    if array.dtype.kind not in "fiub" and np.asarray(data.isna()).any():
        raise ValueError(f"{name} contains NaN or another missing value.")
    return array


def count_of(name: str, value: Any, total: int, least: int) -> float:
    """A whole number is a count, and a decimal is a share of `total`."""
    if isinstance(value, Integral) and int(value) >= least:
        return int(value)
    if isinstance(value, Real) and not isinstance(value, Integral) and 0 < float(value) <= 1:
        return float(value) * total
    raise ValueError(
        f"{name} must be a whole number from {least}, or a share up to 1.0; got {value!r}."
    )


def draw_seed(random_state: Any) -> int:
    return int(check_random_state(random_state).randint(SEEDS))


def refuse_dates(frame: Any) -> None:
    """As numbers, dates would change with their unit; as categories, they would lose order."""
    dates = [name for name, dtype in frame.dtypes.items() if dtype.kind in "mM"]
    if dates:
        raise ValueError(f"The columns {dates} hold dates or times. Convert them to days, say.")


def check_features(
    estimator: BaseEstimator, X: Table, *, fitting: bool, sparse: bool, allow_nan: bool = False
) -> Table:
    """X as float64, with its columns noted when fitting and held against the note afterwards."""
    if isinstance(X, pd.DataFrame) and any(dtype.kind in "OmM" for dtype in X.dtypes):
        refuse_dates(X)
        if words := [name for name, values in X.items() if str in map(type, values.head(100))]:
            raise ValueError(
                f"The columns {words} hold strings. Code them, as with pd.get_dummies."
            )
    return validate_data(
        estimator,
        X,
        reset=fitting,
        dtype=np.float64,
        order="C",
        accept_sparse="csr" if sparse else False,
        ensure_all_finite="allow-nan" if allow_nan else True,
    )


def check_fitted_shape(estimator: BaseEstimator, name: str, shape: tuple[int, ...]) -> None:
    """A learner may set a fitted attribute by hand, and NumPy would broadcast a wrong shape."""
    if (found := np.shape(getattr(estimator, name))) != shape:
        raise ValueError(f"{name} must have the shape {shape}, but has the shape {found}.")


def check_outputs(y: Any) -> list[Any]:
    """The columns of a target that may have several."""
    if y is None or issparse(y):
        return [y]
    if hasattr(y, "columns") and hasattr(y, "isna") and y.size > 0:
        return [column for _, column in y.items()]  # each keeps its own dtype
    table = np.asarray(unwrap(y, "y"))
    return list(table.T) if table.ndim == 2 and table.shape[1] > 0 else [table]


def _check_column(name: str, values: Any, n_rows: int, dtype: type | None) -> NDArray[Any]:
    if values is None:
        raise ValueError(f"fit requires {name} to be passed, but the target {name} is None.")
    values = unwrap(values, name)
    values = check_array(values, ensure_2d=False, dtype=dtype, input_name=name)
    if values.ndim != 1:
        values = column_or_1d(values, warn=True, input_name=name)
    if len(values) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but {name} has {len(values)} values.")
    return np.asarray(values, dtype=dtype)


def check_targets(y: Any, n_rows: int) -> Floats:
    return _check_column("y", y, n_rows, np.float64)


def check_labels(y: Any, n_rows: int) -> NDArray[Any]:
    labels = _check_column("y", y, n_rows, None)
    if labels.dtype.kind == "O" and any(label is None for label in labels):
        raise ValueError("y contains None: every row needs a class.")
    if labels.dtype.kind not in "iubU":
        check_classification_targets(labels)
    return labels


def check_weights(sample_weight: Any, n_rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(n_rows)
    if isinstance(sample_weight, Real):
        sample_weight = np.full(n_rows, sample_weight)
    weights = _check_column("sample_weight", sample_weight, n_rows, np.float64)
    if weights.min() < 0:
        raise ValueError(f"sample_weight must not be negative; row {weights.argmin()} is.")
    if weights.max() > 1e100 or 0 < weights.max() < 1e-100:
        raise ValueError("sample_weight is too large or too small to square. Rescale it.")
    if not weights.any():
        raise ValueError("Every sample weight is zero, which leaves nothing to fit.")
    return weights


def with_class_weight(weight: Floats, class_weight: Any, labels: NDArray[Any]) -> Floats:
    """Each row's weight, times that of its class."""
    by_class = compute_sample_weight(class_weight, labels)
    check_number("Each class_weight", by_class.min(), at_least=0)
    return check_weights(weight * by_class, len(weight))
