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

from cornracer.errors import CornRacerError
from cornracer.track.line import (
    Array,
    cross,
    distances_along,
    left_normals,
    segments,
    traced,
    wall_segments,
)

Flags = NDArray[np.bool_]

GATE_SPACING = 1.5  # road widths
LONGEST_GATE = 2.5  # road widths; a longer one runs down a side road
GATE_REACH = 10.0  # road widths to look for a wall
LOBE_SHARE = 1 / 3  # of the infield's area; a drawn lobe this large is no mere island


@dataclass(frozen=True)
class Gates:
    """The last gate is the finish line, which on a loop is the start line too."""

    ends: Array  # (n, 2, 2): the right end, then the left
    points: NDArray[np.int64]  # (n,) indices into the traced centre line
    patience_m: Array  # (n,) the longest honest drive to each gate from the one before


def place_gates(
    road: shapely.Polygon, centre: Array, widths: Array, closed: bool, drawn: bool
) -> Gates:
    path, width = traced(centre, closed), float(np.median(widths))
    infields, islands = _sort_holes(road, path, drawn)
    if closed and not infields:
        raise CornRacerError("That loop is too tight to drive round. Make it bigger or narrower.")
    along = distances_along(path)
    stride = max(round(min(GATE_SPACING * width / along[-1], 1 / 8) * len(path)), 1)
    points = np.append(np.arange(stride, len(path) - 1 - stride // 2, stride), len(path) - 1)
    normals = traced(left_normals(centre, closed), closed)[points]
    reach = GATE_REACH * float(widths.max())
    paved = shapely.Polygon(road.exterior, [hole.exterior for hole in infields])
    ends, walled = _chords(paved, path[points], normals, reach)

    usable = walled & _crossed_one_way(ends, path)
    lengths = np.hypot(*(ends[:, 1] - ends[:, 0]).T)
    short = lengths <= LONGEST_GATE * np.maximum(traced(widths, closed)[points], width)
    if (usable & short).sum() >= 3:
        usable &= short
    kept = _without_tangles(ends, usable)
    legs = np.diff(along[points[kept]], prepend=0.0)
    detours = np.where(np.diff(kept, prepend=-1) > 1, sum(hole.length for hole in islands), 0)
    spans = lengths[kept] + np.roll(lengths[kept], 1)
    return Gates(ends[kept], points[kept], 1.5 * legs + spans + detours)


def _sort_holes(
    road: shapely.Polygon, path: Array, drawn: bool
) -> tuple[list[shapely.Polygon], list[shapely.Polygon]]:
    """The holes that a lap must go round, and the islands."""
    holes = [shapely.Polygon(ring) for ring in road.interiors]
    tree = shapely.STRtree([hole.representative_point() for hole in holes])
    required: set[int] = set()
    for face in shapely.get_parts(shapely.polygonize([shapely.node(shapely.LineString(path))])):
        inside = tree.query(face, "contains").tolist()
        largest = max((holes[i].area for i in inside), default=0.0)
        required.update(
            i for i in inside if holes[i].area >= largest * (LOBE_SHARE if drawn else 1)
        )
    return [holes[i] for i in sorted(required)], [
        hole for i, hole in enumerate(holes) if i not in required
    ]


def _chords(road: shapely.Polygon, at: Array, normals: Array, reach: float) -> tuple[Array, Flags]:
    """Lines across the road through each point, and whether both ends met a wall."""
    walls = wall_segments(road)
    probes = shapely.linestrings(np.stack([at - reach * normals, at + reach * normals], axis=1))
    probe, wall = shapely.STRtree(shapely.linestrings(walls)).query(probes, "intersects")
    span = walls[wall, 1] - walls[wall, 0]
    with np.errstate(divide="ignore", invalid="ignore"):
        offset = cross(walls[wall, 0] - at[probe], span) / cross(normals[probe], span)
    right, left = np.full(len(at), -reach), np.full(len(at), reach)
    np.maximum.at(right, probe[offset < 0], offset[offset < 0])
    np.minimum.at(left, probe[offset > 0], offset[offset > 0])
    ends = at[:, None] + np.stack([right, left], axis=1)[..., None] * normals[:, None]
    on_road = shapely.contains_xy(road, *at.T)
    return ends, on_road & (right > -reach) & (left < reach)


def _crossed_one_way(ends: Array, path: Array) -> Flags:
    steps = segments(path)
    tree = shapely.STRtree(shapely.linestrings(steps))
    gate, step = tree.query(shapely.linestrings(ends), "intersects")
    backwards = cross(steps[step, 1] - steps[step, 0], ends[gate, 1] - ends[gate, 0]) <= 0
    return np.bincount(gate[backwards], minlength=len(ends)) == 0


def _without_tangles(ends: Array, usable: Flags) -> list[int]:
    """Gates that cross each other could be met out of order. The finish line always stays."""
    lines, kept = shapely.linestrings(ends), list[int]()
    for gate in np.flatnonzero(usable[:-1] & ~shapely.intersects(lines[:-1], lines[-1])):
        if not shapely.intersects(lines[gate], lines[kept[-3:]]).any():
            kept.append(int(gate))
    return [*kept, len(ends) - 1]
