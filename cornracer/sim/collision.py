"""Whether a car's body touched a wall since the last decision, eight walls at once.

The body's corners and, seen from the car, the walls' ends move in straight lines between two
decisions. A touch is any of those paths meeting the other shape, so nothing is jumped over.
"""

from typing import NamedTuple

from cornracer.sim.jit import inlined
from cornracer.sim.lanes import Lanes, Mask, magnitude, spread, true_lanes
from cornracer.sim.state import Record


class Point(NamedTuple):
    x: Lanes
    y: Lanes


class Pose(NamedTuple):
    x: float
    y: float
    cos: float
    sin: float


class Sweep(NamedTuple):
    before: Pose
    after: Pose
    half_length: float
    half_width: float


@inlined
def sweep_of(pack: Record, lane: int, half_length: float, half_width: float) -> Sweep:
    before = Pose(pack.was_x[lane], pack.was_y[lane], pack.was_cos[lane], pack.was_sin[lane])
    after = Pose(pack.x[lane], pack.y[lane], pack.cos[lane], pack.sin[lane])
    return Sweep(before, after, half_length, half_width)


@inlined
def _seen_from(pose: Pose, point: Point) -> Point:
    x, y = point.x - pose.x, point.y - pose.y
    return Point(x * pose.cos + y * pose.sin, y * pose.cos - x * pose.sin)


@inlined
def _meets_box(a: Point, b: Point, half_length: Lanes, half_width: Lanes) -> Mask:
    """The separating axis test of a segment and a box round the origin."""
    span_x, span_y = magnitude(b.x - a.x), magnitude(b.y - a.y)
    cross = a.x * (b.y - a.y) - a.y * (b.x - a.x)
    return (
        (magnitude(a.x + b.x) <= span_x + 2 * half_length)
        & (magnitude(a.y + b.y) <= span_y + 2 * half_width)
        & (magnitude(cross) <= span_y * half_length + span_x * half_width)
    )


@inlined
def _side(a: Point, b: Point, point: Point) -> Lanes:
    return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x)


@inlined
def _corner_crosses(sweep: Sweep, ahead: float, left: float, a: Point, b: Point) -> Mask:
    """`a` and `b` are as the car sees them now."""
    was = sweep.before
    x, y = was.x - sweep.after.x, was.y - sweep.after.y
    x, y = x + ahead * was.cos - left * was.sin, y + ahead * was.sin + left * was.cos
    turned = Pose(0.0, 0.0, sweep.after.cos, sweep.after.sin)
    start, end = _seen_from(turned, Point(spread(x), spread(y))), Point(spread(ahead), spread(left))
    straddles_wall = _side(a, b, start) * _side(a, b, end) < 0
    return straddles_wall & (_side(start, end, a) * _side(start, end, b) <= 0)


@inlined
def passes_close(sweep: Sweep, first: Point, second: Point) -> bool:
    """Whether a box round the body's whole path meets any of eight walls. Few steps do."""
    before, after = sweep.before, sweep.after
    length, width = spread(sweep.half_length), spread(sweep.half_width)
    a, b = _seen_from(after, first), _seen_from(after, second)
    moved = _seen_from(after, Point(spread(before.x), spread(before.y)))
    turn = magnitude(spread(before.cos * after.sin - before.sin * after.cos))
    room_x, room_y = magnitude(moved.x) + turn * width, magnitude(moved.y) + turn * length
    return true_lanes(_meets_box(a, b, length + room_x, width + room_y)) != 0


@inlined
def touches(sweep: Sweep, first: Point, second: Point) -> bool:
    """Whether the moving body met any of eight walls, each from `first` to `second`."""
    before, length, width = sweep.before, spread(sweep.half_length), spread(sweep.half_width)
    a, b = _seen_from(sweep.after, first), _seen_from(sweep.after, second)
    hit = _meets_box(a, b, length, width)
    hit = hit | _meets_box(_seen_from(before, first), a, length, width)
    hit = hit | _meets_box(_seen_from(before, second), b, length, width)
    for corner in range(4):
        ahead = sweep.half_length if corner < 2 else -sweep.half_length
        left = sweep.half_width if corner % 2 else -sweep.half_width
        hit = hit | _corner_crosses(sweep, ahead, left, a, b)
    return true_lanes(hit) != 0
