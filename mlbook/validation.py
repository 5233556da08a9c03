"""Checks on what users pass to an estimator.

scikit-learn does the checking. Its checks take longer than a whole fit on 300 rows, so an array
that is plainly in order goes past them.
"""

import math
from collections.abc import Collection, Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils import assert_all_finite, check_array, column_or_1d
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from mlbook.arrays import Floats, Table

PIECE = 2**18  # entries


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


def is_plain(array: Any, ndim: int, kinds: str) -> bool:
    """Whether this is a non-empty NumPy array of one of the dtype `kinds`, with no NaN or inf."""
    return (
        type(array) is np.ndarray
        and array.ndim == ndim
        and array.size > 0
        and array.dtype.kind in kinds
        and (array.dtype.kind != "f" or all_finite(array))
    )


def all_finite(array: Floats) -> bool:
    # A sum is the quickest way to read a large array, though it can also overflow.
    if array.size > 10_000 and math.isfinite(np.einsum("ij"[: array.ndim] + "->", array)):
        return True
    return bool(np.isfinite(array).all())


def refuse_dates(frame: Any) -> None:
    """As numbers, dates would change with their unit; as categories, they would lose order."""
    dates = [name for name, dtype in frame.dtypes.items() if dtype.kind in "mM"]
    if dates:
        raise ValueError(f"The columns {dates} hold dates or times. Convert them to days, say.")


def _check_columns(estimator: BaseEstimator, X: Table, fitting: bool) -> None:
    names = None
    if hasattr(X, "columns"):  # only text counts as a name, and pandas' NA cannot be compared
        names = [name for name in X.columns.tolist() if isinstance(name, str)]
    known = list(estimator.feature_names_in_) if hasattr(estimator, "feature_names_in_") else None
    if fitting and names is None and known is None:
        estimator.n_features_in_ = X.shape[1]
    elif fitting or names != known or X.shape[1] != estimator.n_features_in_:
        validate_data(estimator, X, reset=fitting, skip_check_array=True)


def check_features(
    estimator: BaseEstimator, X: Table, *, fitting: bool, sparse: bool, allow_nan: bool = False
) -> Table:
    """X as float64, with its columns noted when fitting and held against the note afterwards."""
    values = X.to_numpy() if hasattr(X, "isna") and allow_nan else unwrap(X, "X")
    plain_sparse = sparse and getattr(X, "format", None) == "csr" and issparse(X) and X.ndim == 2
    plain_sparse = plain_sparse and is_plain(X.data, 1, "fiub")
    if plain_sparse or is_plain(values, 2, "fiub"):
        _check_columns(estimator, X, fitting)
        if plain_sparse:
            return X.astype(np.float64, copy=False)
        return np.ascontiguousarray(values, dtype=np.float64)
    if hasattr(X, "columns") and hasattr(X, "isna"):
        refuse_dates(X)
        words = [
            name for name, column in X.items() if any(isinstance(v, str) for v in column.head(100))
        ]
        if words:
            raise ValueError(
                f"The columns {words} hold strings. Code them, as with pd.get_dummies."
            )
    forms = {
        "accept_sparse": sparse and "csr",
        "ensure_all_finite": "allow-nan" if allow_nan else True,
    }
    return validate_data(estimator, X, reset=fitting, dtype=np.float64, order="C", **forms)


def checked_pieces(
    estimator: BaseEstimator, X: Table, *, sparse: bool, allow_nan: bool = False
) -> Iterator[Table]:
    """`check_features` for predicting, a few rows at a time if X is large.

    Each piece is converted and checked while it is in the processor's cache, and must be used
    before the next one overwrites it.
    """
    large = (type(X) is np.ndarray or hasattr(X, "iloc")) and X.ndim == 2 and X.size > PIECE
    if not large or (values := np.asarray(X)).dtype.kind not in "fiub":
        yield check_features(estimator, X, fitting=False, sparse=sparse, allow_nan=allow_nan)
        return
    _check_columns(estimator, X, fitting=False)
    size = max(PIECE // X.shape[1], 64)
    room = np.empty((size, X.shape[1]))
    for start in range(0, len(X), size):
        piece = values[start : start + size]
        if piece.dtype != np.float64 or not piece.flags.c_contiguous:
            room[: len(piece)] = piece
            piece = room[: len(piece)]
        if values.dtype.kind == "f" and not all_finite(piece):
            name = type(estimator).__name__
            assert_all_finite(piece, allow_nan=allow_nan, estimator_name=name, input_name="X")
        yield piece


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
    if not is_plain(values, 1, "fiub" if dtype else "fiubU"):
        values = check_array(values, ensure_2d=False, dtype=dtype, input_name=name)
        values = column_or_1d(values, warn=True, input_name=name)
    if len(values) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but {name} has {len(values)} values.")
    return np.asarray(values, dtype=dtype)


def check_targets(y: Any, n_rows: int) -> Floats:
    return _check_column("y", y, n_rows, np.float64)


def check_labels(y: Any, n_rows: int) -> NDArray[Any]:
    y = unwrap(y, "y")
    if is_plain(y, 1, "O") and len(y) == n_rows and set(map(type, y)) == {str}:
        return y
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
