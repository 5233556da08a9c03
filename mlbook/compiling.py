"""Numba's `njit` with a cache that notices every change, and the options that algorithms share."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def njit(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit`. Its cache watches only a function's own file, not those of what it calls.

    So the name that a function is cached under carries a fingerprint of those files.
    """

    def compile_lazily(function: Function) -> Function:
        function.__qualname__ += "_" + _fingerprint(Path(function.__code__.co_filename).parent)
        dispatcher: Any = numba.njit(**options)(function)  # noqa: TID251
        return dispatcher

    return compile_lazily


@cache
def _fingerprint(folder: Path) -> str:
    """Of the code that a function may call: its own folder's, and the package's top level."""
    files = [file for place in (folder, Path(__file__).parent) for file in place.glob("*.py")]
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(files)))).hexdigest()[:8]


# For loops that allocate nothing, and would spend much of their time counting references to arrays.
LEAN: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
compiled, inlined = njit(**LEAN), njit(**LEAN, forceinline=True)
# Lets a sum be added up in any order, so that the processor can take several terms at once.
ANY_ORDER = {"reassoc", "contract"}
