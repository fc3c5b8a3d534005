"""The geometry of two rectangles: the gap between them, and when and where they touch.

A wall is a rectangle with no width. Everything here is in float64 and in metres.
"""

import math
from typing import NamedTuple

import numpy as np

from cornracer.base.inlining import inlined
from cornracer.sim.collision import Sweep

NEVER = 2.0  # a share of a move that lies beyond its end


class Box(NamedTuple):
    """A rectangle: its centre, the direction of its length, and half its size."""

    x: float
    y: float
    cos: float
    sin: float
    half_length: float
    half_width: float


class Gap(NamedTuple):
    """How far two boxes are apart along the unit vector (x, y), from the first to the second."""

    metres: float  # negative where they overlap
    x: float
    y: float


@inlined
def _extent(box: Box, x: float, y: float) -> float:
    """Return how far a box reaches from its centre in the direction (x, y)."""
    along, across = x * box.cos + y * box.sin, y * box.cos - x * box.sin
    return box.half_length * abs(along) + box.half_width * abs(across)


@inlined
def gap_between(a: Box, b: Box) -> Gap:
    """Return the widest gap along a side of either box: the separating axis test."""
    widest = Gap(-math.inf, 1.0, 0.0)
    for x, y in ((a.cos, a.sin), (-a.sin, a.cos), (b.cos, b.sin), (-b.sin, b.cos)):
        apart = (b.x - a.x) * x + (b.y - a.y) * y
        metres, sign = abs(apart) - _extent(a, x, y) - _extent(b, x, y), math.copysign(1.0, apart)
        if metres > widest.metres:
            widest = Gap(metres, sign * x, sign * y)
    return widest


@inlined
def box_at(sweep: Sweep, share: float) -> Box:
    """Return a moving body at this share of its move, from 0 to 1."""
    was, now, rest = sweep.before, sweep.after, 1.0 - share
    x, y = was.x * rest + now.x * share, was.y * rest + now.y * share
    cos, sin = was.cos * rest + now.cos * share, was.sin * rest + now.sin * share
    scale = 1 / math.sqrt(cos * cos + sin * sin)
    return Box(x, y, cos * scale, sin * scale, sweep.half_length, sweep.half_width)


@inlined
def _swing(sweep: Sweep) -> float:
    """Return the fastest that turning moves a corner, in metres per whole move."""
    was, now = sweep.before, sweep.after
    apart = (now.cos - was.cos) ** 2 + (now.sin - was.sin) ** 2
    together = max((now.cos + was.cos) ** 2 + (now.sin + was.sin) ** 2, 1e-2)
    return 2 * math.sqrt(apart / together * (sweep.half_length**2 + sweep.half_width**2))


@inlined
def first_touch(a: Sweep, b: Sweep, within: float) -> tuple[float, Gap]:
    """Return the share of their moves at which two bodies come `within` metres, and the gap then.

    The share is above 1 if they never do. This is conservative advancement: time goes forward by
    as much as the gap cannot close in, so no touch is jumped over at any speed.
    """
    closing_x = np.float64(a.after.x - a.before.x) - (b.after.x - b.before.x)
    closing_y = np.float64(a.after.y - a.before.y) - (b.after.y - b.before.y)
    share, swing, gap = 0.0, _swing(a) + _swing(b), Gap(0.0, 1.0, 0.0)
    while share <= 1:
        gap = gap_between(box_at(a, share), box_at(b, share))
        if gap.metres <= within:
            return share, gap
        closing = closing_x * gap.x + closing_y * gap.y + swing
        share += (gap.metres - within / 2) / max(closing, 1e-12)
    return NEVER, gap


@inlined
def _leading_stretch(box: Box, x: float, y: float, depth: float) -> tuple[float, float]:
    """Return the ends of the part of a box's outline that leads towards (x, y) by `depth`.

    They are measured to the left of that direction, from the origin.
    """
    along, across = x * box.cos + y * box.sin, y * box.cos - x * box.sin
    ahead, left = math.copysign(box.half_length, along), math.copysign(box.half_width, across)
    corner = box.y * x - box.x * y - ahead * across + left * along
    if abs(along) < abs(across):  # a long side leads
        span, drop = 2 * ahead * across, 2 * ahead * along
    else:
        span, drop = -2 * left * along, 2 * left * across
    end = corner + span * depth / max(drop, depth)
    return min(corner, end), max(corner, end)


@inlined
def contact_point(a: Box, b: Box, gap: Gap, depth: float) -> tuple[float, float]:
    """Return where two boxes touch. Sides that are parallel to within `depth` touch midway."""
    a_low, a_high = _leading_stretch(a, gap.x, gap.y, depth)
    b_high, b_low = _leading_stretch(b, -gap.x, -gap.y, depth)
    b_low, b_high = -b_low, -b_high
    left = (max(a_low, b_low) + min(a_high, b_high)) / 2
    low, high = (a_low, a_high) if a_high - a_low > b_high - b_low else (b_low, b_high)
    left = min(max(left, low), high)
    ahead = a.x * gap.x + a.y * gap.y + _extent(a, gap.x, gap.y) + gap.metres / 2
    return ahead * gap.x - left * gap.y, ahead * gap.y + left * gap.x
