"""Numba options that several algorithms share."""

from typing import Any

from numba import njit

# For loops that allocate nothing, and would spend much of their time counting references to arrays.
LEAN: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
compiled, inlined = njit(**LEAN), njit(**LEAN, forceinline=True)
# LEAN, for a function that only compiled code calls. It compiles sooner without a way in.
INNER: dict[str, Any] = {**LEAN, "no_cpython_wrapper": True}
# Lets a sum be added up in any order, so that the processor can take several terms at once.
ANY_ORDER = {"reassoc", "contract"}
