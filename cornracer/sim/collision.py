"""Collision tests between a car's body and the walls, eight walls at once.

The body's corners and, seen from the car, the walls' ends move in straight lines between two
decisions. A touch is any of those paths meeting the other shape, so nothing is jumped over.
"""

import math
from typing import NamedTuple

from cornracer.base.inlining import inlined
from cornracer.base.simd import (
    Mask,
    Vector,
    absolute,
    broadcast,
    copysign,
    least,
    mask_bits,
    maximum,
    minimum,
    multiply_add,
)
from cornracer.base.simd_maths import clip
from cornracer.sim.state import Record


class Point(NamedTuple):
    """Eight points, in m."""

    x: Vector
    y: Vector


class Pose(NamedTuple):
    """One car's position in m, and the cosine and sine of its heading."""

    x: float
    y: float
    cos: float
    sin: float


class Sweep(NamedTuple):
    """A car's rectangular body as it moved from one decision to the next."""

    before: Pose
    after: Pose
    half_length: float
    half_width: float


@inlined
def sweep_of(batch: Record, slot: int, half_length: float, half_width: float) -> Sweep:
    """Return the latest move of the car in `slot`, with a body of this size in m."""
    before = Pose(
        batch.last_x[slot], batch.last_y[slot], batch.last_cos[slot], batch.last_sin[slot]
    )
    after = Pose(batch.x[slot], batch.y[slot], batch.cos[slot], batch.sin[slot])
    return Sweep(before, after, half_length, half_width)


@inlined
def _seen_from(pose: Pose, point: Point) -> Point:
    x, y = point.x - pose.x, point.y - pose.y
    return Point(x * pose.cos + y * pose.sin, y * pose.cos - x * pose.sin)


@inlined
def _meets_box(a: Point, b: Point, half_length: Vector, half_width: Vector) -> Mask:
    """Return where a segment meets a box round the origin, by the separating axis test."""
    span_x, span_y = absolute(b.x - a.x), absolute(b.y - a.y)
    cross = a.x * (b.y - a.y) - a.y * (b.x - a.x)
    return (
        (absolute(a.x + b.x) <= span_x + 2 * half_length)
        & (absolute(a.y + b.y) <= span_y + 2 * half_width)
        & (absolute(cross) <= span_y * half_length + span_x * half_width)
    )


@inlined
def _side(a: Point, b: Point, point: Point) -> Vector:
    return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x)


@inlined
def _corner_crosses(sweep: Sweep, ahead: float, left: float, a: Point, b: Point) -> Mask:
    """Return where a corner's path crosses the walls from `a` to `b`, in the car's frame."""
    was = sweep.before
    x, y = was.x - sweep.after.x, was.y - sweep.after.y
    x, y = x + ahead * was.cos - left * was.sin, y + ahead * was.sin + left * was.cos
    turned = Pose(0.0, 0.0, sweep.after.cos, sweep.after.sin)
    start, end = (
        _seen_from(turned, Point(broadcast(x), broadcast(y))),
        Point(broadcast(ahead), broadcast(left)),
    )
    straddles_wall = _side(a, b, start) * _side(a, b, end) < 0
    return straddles_wall & (_side(start, end, a) * _side(start, end, b) <= 0)


@inlined
def passes_close(sweep: Sweep, first: Point, second: Point) -> bool:
    """Return whether a box round the body's whole path meets any of eight walls."""
    before, after = sweep.before, sweep.after
    length, width = broadcast(sweep.half_length), broadcast(sweep.half_width)
    a, b = _seen_from(after, first), _seen_from(after, second)
    moved = _seen_from(after, Point(broadcast(before.x), broadcast(before.y)))
    turn = absolute(broadcast(before.cos * after.sin - before.sin * after.cos))
    room_x, room_y = absolute(moved.x) + turn * width, absolute(moved.y) + turn * length
    return mask_bits(_meets_box(a, b, length + room_x, width + room_y)) != 0


@inlined
def touches(sweep: Sweep, first: Point, second: Point) -> bool:
    """Return whether the moving body met any of eight walls, each from `first` to `second`."""
    before, length, width = sweep.before, broadcast(sweep.half_length), broadcast(sweep.half_width)
    a, b = _seen_from(sweep.after, first), _seen_from(sweep.after, second)
    hit = _meets_box(a, b, length, width)
    hit = hit | _meets_box(_seen_from(before, first), a, length, width)
    hit = hit | _meets_box(_seen_from(before, second), b, length, width)
    for corner in range(4):
        ahead = sweep.half_length if corner < 2 else -sweep.half_length
        left = sweep.half_width if corner % 2 else -sweep.half_width
        hit = hit | _corner_crosses(sweep, ahead, left, a, b)
    return mask_bits(hit) != 0


@inlined
def _squared_gap_to_box(point: Point, half_length: float, half_width: float) -> Vector:
    x, y = (
        maximum(absolute(point.x) - half_length, 0.0),
        maximum(absolute(point.y) - half_width, 0.0),
    )
    return multiply_add(x, x, y * y)


@inlined
def clearance(sweep: Sweep, first: Point, second: Point) -> float:
    """Return the gap, in m, from the body to the nearest of eight walls that it does not touch."""
    a, b = _seen_from(sweep.after, first), _seen_from(sweep.after, second)
    length, width = sweep.half_length, sweep.half_width
    # The nearest points include an end of the wall or a corner of the body.
    squared = minimum(_squared_gap_to_box(a, length, width), _squared_gap_to_box(b, length, width))
    span_x, span_y = b.x - a.x, b.y - a.y
    # Only the corner that reaches furthest towards the wall's line can be nearest to its middle.
    side = a.x * span_y - a.y * span_x
    x, y = copysign(length, side * span_y) - a.x, copysign(width, -side * span_x) - a.y
    along = (x * span_x + y * span_y) / maximum(span_x * span_x + span_y * span_y, 1e-20)
    share = clip(along, broadcast(0.0), broadcast(1.0))
    x, y = x - share * span_x, y - share * span_y
    return math.sqrt(least(minimum(squared, multiply_add(x, x, y * y))))
