"""Marks the functions that are compiled into kernels, without importing numba.

Numba takes a third of a second to import, so the modules that only describe compiled code do
without it. `sim/jit.py` hands the marked functions to numba.
"""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

UNREGISTERED: list[Callable[..., Any]] = []


def inlined(function: F) -> F:
    """Mark a function to be compiled into the kernels that call it."""
    UNREGISTERED.append(function)
    return function
