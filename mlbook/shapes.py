"""The decorator that lets a learner call an algorithm's functions with lists or any arrays."""

import inspect
import operator
import traceback
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.extending import is_jitted, overload

from mlbook.arrays import Flags, Floats, Fractions, Indices, Logarithms, Probabilities, Weights

LARGEST = float(np.finfo(float).max)

Function = TypeVar("Function", bound=Callable[..., Any])


def check_shapes(
    also: Callable[..., None] | None = None, **shapes: str
) -> Callable[[Function], Function]:
    """Convert each argument to its annotated type, and check the shapes of those named here.

    In `check_shapes(pi="K", A="K, K")`, the letter K must be the same size in all three places.
    `also` is a further check, which gets the converted arguments.
    Calls from one compiled function to another are not checked, and so cost nothing.
    """

    def decorate(function: Any) -> Any:
        plain = getattr(function, "py_func", function)
        signature = inspect.signature(plain)
        names = list(signature.parameters)
        kinds = [
            CONVERTERS.get(parameter.annotation) for parameter in signature.parameters.values()
        ]
        converters = [(i, names[i], convert) for i, convert in enumerate(kinds) if convert]
        wanted, places = tuple(shapes.items()), [names.index(name) for name in shapes]

        @wraps(function, updated=())
        def checked(*args: Any, **kwargs: Any) -> Any:
            if kwargs or len(args) != len(names):
                bound = signature.bind(*args, **kwargs)
                bound.apply_defaults()
                args = bound.args
            given = list(args)
            for i, name, convert in converters:
                given[i] = convert(given[i], name)
            _check_sizes(wanted, tuple([given[i].shape for i in places]))
            try:
                if also:
                    also(*given)
                return function(*given)
            except IndexError as error:
                if error.__cause__:  # an inner function has explained it already
                    raise
                raise IndexError(
                    f"A number passed to {plain.__name__} is too large for an index. Rows, "
                    f"classes, states and symbols are all numbered from 0 ({error})."
                ) from error
            except SystemError as error:
                # This is how Numba reports an interrupt that comes while it builds the result.
                if "KeyboardInterrupt" in "".join(traceback.format_exception(error)):
                    raise KeyboardInterrupt from None
                raise

        if is_jitted(function):
            options: Any = {"boundscheck": True, "forceinline": True}
            overload(checked, jit_options=options, strict=False)(lambda *_: plain)
        return checked

    return cast(Callable[[Function], Function], decorate)


@lru_cache(maxsize=1024)  # an algorithm calls a function with the same shapes again and again
def _check_sizes(wanted: tuple[tuple[str, str], ...], found: tuple[tuple[int, ...], ...]) -> None:
    sizes: dict[str, int] = {}
    for (name, axes), shape in zip(wanted, found, strict=True):
        letters = axes.split(", ")
        if len(shape) != len(letters) or shape != tuple(map(sizes.setdefault, letters, shape)):
            known = ", ".join(
                f"{letter} = {sizes[letter]}" for letter in sizes if letter in letters
            )
            raise ValueError(
                f"{name} must have the shape ({', '.join(letters)}), but has the shape {shape}."
                + (f" Here {known}." if known else "")
            )
        if 0 in shape:
            raise ValueError(f"{name} is empty.")


def _as_array(value: Any, name: str, dtype: type) -> np.ndarray:
    """Contiguous and writeable, because Numba compiles again for any other kind of array."""
    try:
        array: np.ndarray = np.asarray(value, dtype, "C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of numbers. {error}") from None
    return array if array.flags.writeable else array.copy()


def _as_indices(value: Any, name: str) -> np.ndarray:
    array = _as_array(value, name, np.intp)
    if array.min(initial=0) < 0 or not (array is value or np.array_equal(array, value)):
        raise ValueError(f"{name} must hold whole numbers that count from 0: 0, 1, 2 and so on.")
    return array


def as_probabilities(value: Any, name: str) -> Floats:
    array = _as_array(value, name, np.float64)
    if array.ndim == 0 or array.size == 0:
        raise ValueError(f"{name} must be a list or a table of probabilities.")
    rows = array.reshape(-1, array.shape[-1])
    if (row := _first_bad_row(rows)) >= 0:
        if not np.isfinite(array).all():
            raise ValueError(f"{name} contains NaN or infinity.")
        if array.min() < 0:
            raise ValueError(f"{name} holds {array.min():g}, but a probability cannot be negative.")
        where = f"Row {row} of {name}" if array.ndim == 2 else name
        raise ValueError(f"{where} must add up to 1, but adds up to {rows[row].sum():g}.")
    return array


@njit(cache=True, boundscheck=True)
def _first_bad_row(rows: Floats) -> int:
    for j in range(len(rows)):
        total = 0.0
        for p in rows[j]:
            total += p if p >= 0 else np.nan
        if not abs(total - 1) <= 1e-5:
            return j
    return -1


def _within(low: float, high: float, rule: str) -> Callable[[Any, str], Floats]:
    def convert(value: Any, name: str) -> Floats:
        array = _as_array(value, name, np.float64)
        if _count_outside(array.ravel(), low, high):
            raise ValueError(f"{name} must {rule}.")
        return array

    return convert


@njit(cache=True, boundscheck=True)
def _count_outside(values: Floats, low: float, high: float) -> int:
    count = 0
    for i in range(len(values)):
        count += not (low <= values[i]) & (values[i] <= high)
    return count


def _as_index(value: Any, name: str) -> int:
    if not hasattr(value, "__index__") or value < 0:
        raise ValueError(f"{name} must be a whole number, at least 0; got {value!r}.")
    return operator.index(value)


def _as_number(value: Any, name: str) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be one number; got {value!r}.") from None


CONVERTERS: dict[Any, Callable[[Any, str], Any]] = {
    Floats: lambda value, name: _as_array(value, name, np.float64),
    Flags: lambda value, name: _as_array(value, name, np.bool_),
    Probabilities: as_probabilities,
    Fractions: _within(0.0, 1.0, "hold numbers from 0 to 1"),
    Weights: _within(0.0, LARGEST, "hold finite numbers that are not negative"),
    Logarithms: _within(-np.inf, LARGEST, "not contain NaN or +inf"),
    Indices: _as_indices,
    int: _as_index,
    float: _as_number,
}
