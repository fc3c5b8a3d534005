"""The rules and their geometry, in integers so that rounding never decides a crash."""

from typing import Any, Literal

import numpy as np

Pair = tuple[int, int]
Segment = tuple[Pair, Pair]
Pairs = Any  # an x and a y, each a number or an array; they broadcast together
OpponentName = Literal["random", "wall", "perfect"]

REST = (0, 0)
MAX_CHANGE = 2  # of each component of the velocity in one turn
FINISH_REACH = 1


def _square(reach: int) -> list[Pair]:
    """Return all integer pairs with components up to ±`reach`, the shortest first."""
    span = range(-reach, reach + 1)
    return sorted(((x, y) for x in span for y in span), key=lambda p: p[0] ** 2 + p[1] ** 2)


CHANGES = _square(MAX_CHANGE)
ERRORS = _square(1)


def plus(a: Pair, b: Pair) -> Pair:
    """Return the sum of two pairs."""
    return a[0] + b[0], a[1] + b[1]


def touches(p: Pairs, q: Pairs, a: Pairs, b: Pairs) -> Any:
    """Return whether the segments pq and ab share a point. Either may be a single point."""
    across = _overlap(p[0], q[0], a[0], b[0]) & _overlap(p[1], q[1], a[1], b[1])
    return across & _straddles(p, q, a, b) & _straddles(a, b, p, q)


def _overlap(p: Any, q: Any, a: Any, b: Any) -> Any:
    return (np.minimum(p, q) <= np.maximum(a, b)) & (np.minimum(a, b) <= np.maximum(p, q))


def _straddles(p: Pairs, q: Pairs, a: Pairs, b: Pairs) -> Any:
    """Whether a and b are not both strictly on one side of the line pq."""
    dx, dy = q[0] - p[0], q[1] - p[1]
    first, second = (np.sign(dx * (y - p[1]) - dy * (x - p[0])) for x, y in (a, b))
    return first * second <= 0


def squared_distance(p: Pairs, a: Pairs, b: Pairs) -> Any:
    """Return the squared distance from p to the segment ab.

    It takes a single division of integers, so it is exact whenever the result is an integer.
    """
    dx, dy, x, y = (np.int64(n) for n in (b[0] - a[0], b[1] - a[1], p[0] - a[0], p[1] - a[1]))
    along, length = x * dx + y * dy, dx * dx + dy * dy
    to_ends = np.minimum(x * x + y * y, (x - dx) ** 2 + (y - dy) ** 2)
    beside = (along > 0) & (along < length)
    return np.where(beside, (x * dy - y * dx) ** 2 / np.maximum(length, 1), to_ends)
