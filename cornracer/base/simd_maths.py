"""Maths on SIMD vectors. Polynomials vectorise, and do not depend on the platform's library."""

import math

from cornracer.base.inlining import inlined
from cornracer.base.simd import (
    Vector,
    absolute,
    copysign,
    maximum,
    minimum,
    multiply_add,
    rint,
    where,
)


@inlined
def clip(value: Vector, low: Vector, high: Vector) -> Vector:
    """Return the value limited to the range from `low` to `high`."""
    return minimum(maximum(value, low), high)


@inlined
def wrap(angle: Vector) -> Vector:
    """Return the same direction as an angle within ±pi."""
    return angle - rint(angle * (1 / math.tau)) * math.tau


@inlined
def cos_sin(angle: Vector) -> tuple[Vector, Vector]:
    """Return the cosine and the sine, good to 3e-7, from the Taylor series of half the angle."""
    half = wrap(angle) * 0.5
    square = half * half
    sin = multiply_add(square, -1 / 39916800, 1 / 362880)
    sin = multiply_add(square, multiply_add(square, sin, -1 / 5040), 1 / 120)
    sin = multiply_add(square, multiply_add(square, sin, -1 / 6), 1.0) * half
    cos = multiply_add(square, multiply_add(square, 1 / 479001600, -1 / 3628800), 1 / 40320)
    cos = multiply_add(square, multiply_add(square, cos, -1 / 720), 1 / 24)
    cos = multiply_add(square, multiply_add(square, cos, -1 / 2), 1.0)
    return cos * cos - sin * sin, 2 * sin * cos


@inlined
def atan2(y: Vector, x: Vector) -> Vector:
    """Return the angle of the point (x, y), good to 1e-6 rad.

    The series is summed only within ±pi/8 of an axis or a diagonal, where it converges fast.
    """
    low, high = minimum(absolute(x), absolute(y)), maximum(absolute(x), absolute(y))
    diagonal = low > high * 0.41421356
    t = where(diagonal, low - high, low) / maximum(where(diagonal, low + high, high), 1e-30)
    square = t * t
    series = multiply_add(square, multiply_add(square, -1 / 11, 1 / 9), -1 / 7)
    series = multiply_add(square, multiply_add(square, series, 1 / 5), -1 / 3)
    angle = multiply_add(t * square, series, t) + where(diagonal, math.pi / 4, 0.0)
    angle = where(absolute(y) > absolute(x), math.pi / 2 - angle, angle)
    return copysign(where(x < 0, math.pi - angle, angle), y)
