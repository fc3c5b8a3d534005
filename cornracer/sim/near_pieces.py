"""Finds the segments of the centre line nearest a car, to measure progress at every step.

`progress.distance` tries each segment between two gates, in float64. Here vectors first rule out,
in float32, all but the one or two that may be the nearest. The result stays exactly the same.
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from cornracer.base.inlining import inlined
from cornracer.base.simd import WIDTH, Vector, broadcast, least, load, mask_bits, minimum, where
from cornracer.base.simd_maths import clip
from cornracer.sim.state import Course, Floats, Record


def pack_line(course: Course) -> Floats:
    """Return rows of x, y and metres along. The last point repeats for two more vectors."""
    return np.ascontiguousarray(np.pad(course.centre, ((0, 2 * WIDTH), (0, 0)), "edge").T)


@inlined
def _squared_gaps(line: Floats, at: int, end_m: float, x: float, y: float) -> Vector:
    """Return a point's squared gap to eight pieces of the line; infinite from `end_m` on."""
    stride = line.shape[1]
    from_x, from_y = load(line, at), load(line, stride + at)
    span_x, span_y = load(line, at + 1) - from_x, load(line, stride + at + 1) - from_y
    off_x, off_y = x - from_x, y - from_y
    share = (off_x * span_x + off_y * span_y) / (span_x * span_x + span_y * span_y + 1e-20)
    share = clip(share, broadcast(0.0), broadcast(1.0))
    off_x, off_y = off_x - share * span_x, off_y - share * span_y
    return where(load(line, 2 * stride + at) < end_m, off_x * off_x + off_y * off_y, math.inf)


@inlined
def near_pieces(line: Floats, gate: Record, x: float, y: float) -> tuple[int, int]:
    """Return the first and the end of the segments before a gate that may be nearest a point."""
    end_m, nearest, first, end = line[2, np.uintp(gate.last_point)], np.float32(np.inf), 0, 0
    for at in range(gate.first_point, gate.last_point, 2 * WIDTH):
        low = _squared_gaps(line, at, end_m, x, y)
        high = _squared_gaps(line, at + WIDTH, end_m, x, y)
        before, nearest = nearest, min(nearest, least(minimum(low, high)))
        limit = nearest * np.float32(1.0001) + np.float32(1e-7) * gate.leg_m**2  # covers rounding
        pieces = mask_bits(low < limit) | mask_bits(high < limit) << WIDTH
        if pieces:
            first = first if before < limit else at + trailing_zeros(pieces)
            end = at + 64 - leading_zeros(pieces)
    return first, end
