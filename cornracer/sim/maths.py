"""Trigonometry on lanes. Polynomials vectorise and do not depend on the platform's library."""

import math

from cornracer.sim.jit import inlined
from cornracer.sim.lanes import (
    Lanes,
    larger,
    magnitude,
    multiply_add,
    nearest_whole,
    smaller,
    where,
    with_sign,
)


@inlined
def clip(value: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return smaller(larger(value, low), high)


@inlined
def wrap(angle: Lanes) -> Lanes:
    """The same direction within ±pi."""
    return angle - nearest_whole(angle * (1 / math.tau)) * math.tau


@inlined
def cos_sin(angle: Lanes) -> tuple[Lanes, Lanes]:
    """Taylor series of half the angle, doubled. Good to 3e-7."""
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
def atan2(y: Lanes, x: Lanes) -> Lanes:
    """Good to 1e-6 rad: the series is summed only within ±pi/8 of an axis or a diagonal."""
    low, high = smaller(magnitude(x), magnitude(y)), larger(magnitude(x), magnitude(y))
    diagonal = low > high * 0.41421356
    t = where(diagonal, low - high, low) / larger(where(diagonal, low + high, high), 1e-30)
    square = t * t
    series = multiply_add(square, multiply_add(square, -1 / 11, 1 / 9), -1 / 7)
    series = multiply_add(square, multiply_add(square, series, 1 / 5), -1 / 3)
    angle = multiply_add(t * square, series, t) + where(diagonal, math.pi / 4, 0.0)
    angle = where(magnitude(y) > magnitude(x), math.pi / 2 - angle, angle)
    return with_sign(where(x < 0, math.pi - angle, angle), y)
