"""The gates that every honest way round must cross, in order.

A lap must go round the infield and each lobe of a figure eight; any other hole in the road is an
island, passed on either side. With the islands paved over, a line from wall to wall that the centre
line crosses in one direction only cannot be avoided. Where lanes overlap there is no such line, so
the cut is free.
"""

from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.base.errors import CornRacerError
from cornracer.track.line import (
    Array,
    cross,
    distances_along,
    enclosed_faces,
    left_normals,
    room_across,
    segments,
    traced,
)

Flags = NDArray[np.bool_]

GATE_SPACING = 1.5  # road widths
LONGEST_GATE = 2.5  # road widths; a longer one runs down a side road
GATE_REACH = 10.0  # road widths to look for a wall
LONGEST_CUT = 1000  # points of the centre line
LOBE_SHARE = 1 / 3  # of the infield's area; a drawn lobe this large is no mere island


@dataclass(frozen=True)
class Gates:
    """The last gate is the finish line, which on a loop is the start line too."""

    ends: Array  # (n, 2, 2): the right end, then the left
    points: NDArray[np.int64]  # (n,) indices into the traced centre line
    patience_m: Array  # (n,) the longest honest drive to each gate from the one before
    fair_finish: bool  # whether the finish line is a gate like the others, not kept from need


def place_gates(
    road: shapely.Polygon, centre: Array, widths: Array, closed: bool, drawn: bool
) -> Gates:
    path, width = traced(centre, closed), float(np.median(widths))
    joins = _joins(path, widths) if drawn and not closed else []
    infields, islands = _sort_holes(road, shapely.MultiLineString([path, *joins]), drawn)
    if closed and not infields:
        raise CornRacerError("That loop is too tight to drive round. Make it bigger or narrower.")
    along = distances_along(path)
    stride = max(round(min(GATE_SPACING * width / along[-1], 1 / 8) * len(path)), 1)
    points = np.append(np.arange(stride, len(path) - 1 - stride // 2, stride), len(path) - 1)
    normals = traced(left_normals(centre, closed), closed)[points]
    reach = GATE_REACH * float(widths.max())
    paved = shapely.Polygon(road.exterior, [hole.exterior for hole in infields])
    room = room_across(paved, path[points], normals, reach)
    ends = path[points, None] + room[..., None] * normals[:, None]
    walled = shapely.contains_xy(paved, *path[points].T) & (abs(room) < reach).all(axis=1)

    usable = walled & _crossed_one_way(ends, path)
    lengths = np.hypot(*(ends[:, 1] - ends[:, 0]).T)
    short = lengths <= LONGEST_GATE * np.maximum(traced(widths, closed)[points], width)
    if (usable & short).sum() >= 3:
        usable &= short
    kept = _without_tangles(ends, usable)
    legs = np.diff(along[points[kept]], prepend=0.0)
    detours = np.where(np.diff(kept, prepend=-1) > 1, sum(hole.length for hole in islands), 0)
    spans = lengths[kept] + np.roll(lengths[kept], 1)
    return Gates(ends[kept], points[kept], 1.5 * legs + spans + detours, bool(usable[-1]))


def _joins(path: Array, widths: Array) -> list[Array]:
    """Lines from a sprint's ends to any road that they run into, as in a 6: that makes a lobe."""
    joins = []
    for line, sizes in ((path, widths), (path[::-1], widths[::-1])):
        apart = np.hypot(*(line - line[0]).T)
        touched = (apart < (sizes + sizes[0]) / 2) & (distances_along(line) > 3 * sizes[0])
        if touched.any():
            joins.append(line[[0, int(np.where(touched, apart, np.inf).argmin())]])
    return joins


def _sort_holes(
    road: shapely.Polygon, lines: shapely.MultiLineString, drawn: bool
) -> tuple[list[shapely.Polygon], list[shapely.Polygon]]:
    """The holes that a lap must go round, and the islands."""
    holes = [shapely.Polygon(ring) for ring in road.interiors]
    tree = shapely.STRtree([hole.representative_point() for hole in holes])
    required: set[int] = set()
    for face in enclosed_faces(lines):
        inside = tree.query(face, "contains").tolist()
        largest = max((holes[i].area for i in inside), default=0.0)
        required.update(
            i for i in inside if holes[i].area >= largest * (LOBE_SHARE if drawn else 1)
        )
    return [holes[i] for i in sorted(required)], [
        hole for i, hole in enumerate(holes) if i not in required
    ]


def _crossed_one_way(ends: Array, path: Array) -> Flags:
    steps = segments(path)
    tree = shapely.STRtree(shapely.linestrings(steps))
    # A line that doubles back at a gate only touches it, which rounding could hide.
    gate, step = tree.query(shapely.linestrings(ends), "dwithin", 1e-6)
    backwards = cross(steps[step, 1] - steps[step, 0], ends[gate, 1] - ends[gate, 0]) <= 0
    return np.bincount(gate[backwards], minlength=len(ends)) == 0


def _without_tangles(ends: Array, usable: Flags) -> list[int]:
    """Gates that cross each other could be met out of order. The finish line always stays."""
    lines, kept = shapely.linestrings(ends), list[int]()
    for gate in np.flatnonzero(usable[:-1] & ~shapely.intersects(lines[:-1], lines[-1])):
        if not shapely.intersects(lines[gate], lines[kept[-3:]]).any():
            kept.append(int(gate))
    return [*kept, len(ends) - 1]


def through_cuts(road: shapely.Polygon, path: Array, gates: Gates, width: float) -> Array:
    """The traced centre line, its points moved onto any cut that overlapping lanes leave open."""
    guide, along = path.copy(), distances_along(path)
    for first, last in zip(np.r_[0, gates.points[:-1]], gates.points, strict=True):
        is_whole_loop = (path[first] == path[last]).all()  # which would be cut to a point
        if along[last] - along[first] < 4 * width or is_whole_loop:
            continue
        free = road.intersection(shapely.LineString(path[first : last + 1]).buffer(2 * width))
        free = free.buffer(-width / 8, quad_segs=2)
        shapely.prepare(free)
        while first < last:
            ahead = np.arange(first + 1, min(last, first + LONGEST_CUT) + 1)
            savings = along[ahead] - along[first] - np.hypot(*(path[ahead] - path[first]).T)
            ahead = ahead[savings > width]
            sights = np.stack(np.broadcast_arrays(path[first], path[ahead]), axis=1)
            furthest = ahead[shapely.covers(free, shapely.linestrings(sights))].max(initial=first)
            guide[first : furthest + 1] = np.linspace(
                path[first], path[furthest], furthest - first + 1
            )
            first = max(furthest, first + 3)
    return guide
