"""SIMD vectors for compiled code: eight float32 values that one instruction works on together.

A `Vector` takes + - * / and the comparisons < <= >, with another vector or with a plain number.
Each of its eight *slots* holds a car, a ray or a wall, and never affects its neighbours.

This module only declares the functions. `sim/simd_codegen.py` gives numba their machine code, so
they cannot be called from plain Python. An index counts through the flattened array.
"""

from typing import Any, TypeAlias

WIDTH = 8  # slots in a vector

Vector: TypeAlias = Any
IntVector: TypeAlias = Any  # eight int32 values; they take + - != & | ~
Mask: TypeAlias = IntVector  # what a comparison gives: -1 where it is true, 0 where it is false


def broadcast(number: float) -> Vector:
    """Return a vector with `number` in every slot."""


def int_zeros() -> IntVector:
    """Return eight integer zeros."""


def sqrt(a: Vector) -> Vector:
    """Return the square root of each slot."""


def absolute(a: Vector) -> Vector:
    """Return the absolute value of each slot."""


def rint(a: Vector) -> Vector:
    """Return each slot rounded to the nearest whole number."""


def copysign(size: Vector, sign: Vector) -> Vector:
    """Return the absolute value of `size` with the sign of `sign`."""


def multiply_add(a: Vector, b: Vector, c: Vector) -> Vector:
    """Return a * b + c."""


def maximum(a: Vector, b: Vector) -> Vector:
    """Return the larger value in each slot, and `b` where either is NaN."""


def minimum(a: Vector, b: Vector) -> Vector:
    """Return the smaller value in each slot, and `b` where either is NaN."""


def least(a: Vector) -> Any:
    """Return the smallest of the eight values, as a plain number."""


def where(mask: Mask, a: Vector, b: Vector) -> Vector:
    """Return `a` where the mask is true, and `b` elsewhere."""


def masked(mask: Mask, a: Vector) -> Vector:
    """Return `a` where the mask is true, and 0 elsewhere."""


def shift_in(before: Vector, after: Vector) -> Vector:
    """Return the last slot of `before`, followed by the first seven of `after`."""


def shift_out(before: Vector, after: Vector) -> Vector:
    """Return the last seven slots of `before`, followed by the first of `after`."""


def mask_bits(mask: Mask) -> Any:
    """Return an integer whose bit i is set where slot i of the mask is true."""


def load(array: Any, at: Any) -> Vector:
    """Return eight neighbouring values of a float32 or int32 array, from index `at` on."""


def transpose(table: Any, at: Any, stride: Any, out: Any, out_at: Any) -> None:
    """Copy eight columns of a float32 table of eight rows into `out`, as one vector each.

    The first column is at index `at`, and the rows lie `stride` apart.
    """


def store(array: Any, at: Any, values: Vector) -> None:
    """Write eight values into an array, from index `at` on."""


def prefetch(array: Any, at: Any) -> None:
    """Start bringing the memory at index `at` into the processor's cache."""


def fetch_and_increment(counter: Any, at: Any) -> Any:
    """Add one to an int64 that threads share, and return what it was before."""
