"""The gates: lines across the road that a car must cross in order to complete a lap.

A lap must go round the infield and each lobe of a figure eight. Any other hole in the road is an
island, which may be passed on either side. With the islands filled in, a line from wall to wall
that the centre line crosses in one direction only cannot be avoided. Where lanes overlap there is
no such line, so a car may take the shortcut.
"""

from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.base.errors import CornRacerError
from cornracer.track.gate_lines import GateLines
from cornracer.track.line import (
    Array,
    Flags,
    as_path,
    distances_along,
    enclosed_faces,
    left_normals,
)

GATE_SPACING = 1.5  # road widths
FINISH_SLANTS = np.radians(np.outer(np.arange(5, 50, 5), (1, -1)).ravel())  # the least first
MAX_SHORTCUT_POINTS = 1000  # points of the centre line
LOBE_SHARE = 1 / 3  # of the infield's area; a drawn lobe this large is not an island


@dataclass(frozen=True)
class Gates:
    """A track's gates in driving order. The last is the finish line, on a loop also the start."""

    ends: Array  # (n, 2, 2): the right end, then the left
    points: NDArray[np.int64]  # (n,) indices into the centre line's path
    max_leg_m: Array  # (n,) a car that drives further from one gate to the next is lost
    has_clean_finish: bool  # whether the finish line passes the checks that other gates must


def place_gates(
    road: shapely.Polygon, centre: Array, widths: Array, closed: bool, drawn: bool
) -> Gates:
    """Return the gates of `road`, spread along its `centre` line (n, 2) of `widths` (n,), in m.

    `drawn` says that the road was made from its centre line, and not read from a map or picture.
    """
    path, width = as_path(centre, closed), float(np.median(widths))
    joins = _joins(path, widths) if drawn and not closed else []
    infields, islands = _sort_holes(road, shapely.MultiLineString([path, *joins]), drawn)
    if closed and not infields:
        raise CornRacerError("That loop is too tight to drive round. Make it bigger or narrower.")
    along = distances_along(path)
    stride = max(round(min(GATE_SPACING * width / along[-1], 1 / 8) * len(path)), 1)
    points = np.append(np.arange(stride, len(path) - 1 - stride // 2, stride), len(path) - 1)
    normals = as_path(left_normals(centre, closed), closed)[points]
    paved = shapely.Polygon(road.exterior, [hole.exterior for hole in infields])
    lines = GateLines(paved, islands, path, as_path(widths, closed), width, closed, drawn)
    if not drawn:
        normals[-1] = _finish_normal(lines, normals[-1])
    room = lines.room(points, normals)

    usable, short = lines.is_unavoidable(points, normals, room), lines.is_short(points, room)
    if (usable & short).sum() >= 3:
        usable &= short
    ends = lines.ends(points, normals, room)
    kept = _without_crossing_gates(ends, usable)
    if not (drawn and usable[-1]):
        # The finish line has to stay, but no other stretch may end the lap by crossing it.
        room[-1:] = lines.within_own_stretch(points[-1:], normals[-1:], room[-1:])
        ends = lines.ends(points, normals, room)
        # A drawing's start is moved to its first gate, which must not depend on this.
        kept = kept if drawn else _without_crossing_gates(ends, usable)
    lengths = np.hypot(*(ends[:, 1] - ends[:, 0]).T)
    legs = np.diff(along[points[kept]], prepend=0.0)
    detours = np.where(np.diff(kept, prepend=-1) > 1, sum(hole.length for hole in islands), 0)
    spans = lengths[kept] + np.roll(lengths[kept], 1)
    return Gates(ends[kept], points[kept], 1.5 * legs + spans + detours, bool(usable[-1]))


def _finish_normal(lines: GateLines, square: Array) -> Array:
    """Return the direction of the finish line: `square`, or the least slant that makes it a gate.

    A square line may just miss the tip of a thin wall, or pass through a gap in it.
    """
    for slants in (np.zeros(1), FINISH_SLANTS):
        turned = complex(*square) * np.exp(1j * slants)
        normals = np.column_stack([turned.real, turned.imag])
        points = np.full(len(slants), len(lines.path) - 1)
        room = lines.room(points, normals)
        good = lines.is_unavoidable(points, normals, room)
        good &= lines.is_in_own_stretch(points, normals, room)
        if good.any():
            return normals[good.argmax()]
    return square


def _joins(path: Array, widths: Array) -> list[Array]:
    """Return lines from a sprint's ends to any road that they run into, which closes a lobe."""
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
    """Return the holes that a lap must go round, and the islands."""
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


def _without_crossing_gates(ends: Array, usable: Flags) -> list[int]:
    """Return the indices of usable gates that do not cross each other, and of the finish line.

    Gates that cross could be met out of order.
    """
    lines, kept = shapely.linestrings(ends), list[int]()
    for gate in np.flatnonzero(usable[:-1] & ~shapely.intersects(lines[:-1], lines[-1])):
        if not shapely.intersects(lines[gate], lines[kept[-3:]]).any():
            kept.append(int(gate))
    return [*kept, len(ends) - 1]


def with_shortcuts(road: shapely.Polygon, path: Array, gates: Gates, width: float) -> Array:
    """Return `path` (n, 2) with its points moved onto any shortcut between overlapping lanes."""
    progress_line, along = path.copy(), distances_along(path)
    for first, last in zip(np.r_[0, gates.points[:-1]], gates.points, strict=True):
        is_whole_loop = (path[first] == path[last]).all()  # which would be cut to a point
        if along[last] - along[first] < 4 * width or is_whole_loop:
            continue
        free = road.intersection(shapely.LineString(path[first : last + 1]).buffer(2 * width))
        free = free.buffer(-width / 8, quad_segs=2)
        shapely.prepare(free)
        while first < last:
            ahead = np.arange(first + 1, min(last, first + MAX_SHORTCUT_POINTS) + 1)
            savings = along[ahead] - along[first] - np.hypot(*(path[ahead] - path[first]).T)
            ahead = ahead[savings > width]
            sights = np.stack(np.broadcast_arrays(path[first], path[ahead]), axis=1)
            furthest = ahead[shapely.covers(free, shapely.linestrings(sights))].max(initial=first)
            progress_line[first : furthest + 1] = np.linspace(
                path[first], path[furthest], furthest - first + 1
            )
            first = max(furthest, first + 3)
    return progress_line
