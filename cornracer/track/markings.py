"""Paint on a road is still road: start bars, chequers, dashes, arrows and centre lines."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra

from cornracer.track.line import Array
from cornracer.track.medial import medial_axis, rough_width
from cornracer.track.road import polygons_of

THICKEST_BAR = 2.5  # road widths
_FACING = 0.75  # the least cosine between a dead end's direction and the way to its partner

IsGround = Callable[[shapely.Polygon], bool]


class DeadEnd(NamedTuple):
    place: Array
    radius: float
    direction: Array


def paved_over(
    pieces: list[shapely.Polygon], shows_ground: IsGround
) -> tuple[list[shapely.Polygon], list[shapely.Polygon]]:
    """The regions that pieces of one colour make without markings, and the bars between them."""
    pieces = [_without_paint(piece, shows_ground) for piece in pieces]
    whole = shapely.union_all(pieces)
    bridges = list(_bridges(_dead_ends(whole, rough_width(pieces[0])), whole))
    joined = polygons_of(shapely.union_all([whole, *bridges]))
    bars = [bridge.difference(whole) for bridge in bridges]
    return _lanes_joined([_without_paint(region, shows_ground) for region in joined]), bars


def _without_paint(region: shapely.Polygon, shows_ground: IsGround) -> shapely.Polygon:
    width = rough_width(region)
    holes = shapely.polygons(shapely.get_rings(region)[1:])
    longest = max(region.exterior.length / 8, 4 * width)

    def is_paint(hole: shapely.Polygon) -> bool:
        if hole.length > longest:
            return False
        thin = 2 * hole.area / hole.length < width / 7
        return thin or (hole.area < width**2 and not shows_ground(hole))

    return shapely.Polygon(region.exterior, [h.exterior for h in holes if not is_paint(h)])


def _dead_ends(road: shapely.Geometry, width: float) -> list[DeadEnd]:
    """Where the part of the medial axis that has walls on opposite sides stops."""
    axis = medial_axis(road.simplify(width / 40), width)
    rooms = axis.nodes[axis.links, 2]
    kept = (axis.gaps > 0.35 * width) & (axis.gaps > 1.6 * rooms.mean(axis=1)) & rooms.all(axis=1)
    graph = axis.graph(kept, axis.lengths())
    graph = graph + graph.T
    ends = []
    for tip in np.flatnonzero(np.bincount(axis.links[kept].ravel()) == 1)[:200]:
        along = dijkstra(graph, indices=tip, limit=1.5 * width)
        near = np.flatnonzero(np.isfinite(along))
        near = axis.nodes[near[np.argsort(along[near])]]
        last = near[np.argmax(near[:, 2] >= 0.97 * np.median(near[len(near) // 2 :, 2]))]
        outward = last[:2] - near[-1, :2]
        if np.hypot(*outward) > 0.3 * width:
            ends.append(DeadEnd(last[:2], last[2], outward / np.hypot(*outward)))
    return ends


def _bridges(ends: list[DeadEnd], road: shapely.Geometry) -> Iterator[shapely.Polygon]:
    """Road across the gap between each two dead ends that face each other, nearest first."""
    pairs = [
        (np.hypot(*(a.place - b.place)), i, j)
        for i, a in enumerate(ends)
        for j, b in enumerate(ends[:i])
        if _face_each_other(a, b)
    ]
    used: set[int] = set()
    for _, i, j in sorted(pairs):
        pair = ends[i], ends[j]
        if not used & {i, j} and not road.contains(shapely.LineString([e.place for e in pair])):
            used |= {i, j}
            discs = [shapely.Point(end.place).buffer(end.radius) for end in pair]
            yield shapely.GeometryCollection(discs).convex_hull


def _face_each_other(a: DeadEnd, b: DeadEnd) -> bool:
    way = b.place - a.place
    apart, width = np.hypot(*way), a.radius + b.radius
    if apart > (1 + THICKEST_BAR) * width or not 0.4 < a.radius / b.radius < 2.5:
        return False
    return min(a.direction @ way, -b.direction @ way) > _FACING * apart


def _lanes_joined(regions: list[shapely.Polygon]) -> list[shapely.Polygon]:
    """Two rings of like width with only a line between them are the lanes of one road."""
    regions = sorted(regions, key=lambda region: -shapely.Polygon(region.exterior).area)
    for i, outer in enumerate(regions):
        for inner in regions[i + 1 :]:
            if (road := _two_lanes(outer, inner)) is not None:
                return _lanes_joined([road, *(r for r in regions if r not in (outer, inner))])
    return regions


def _two_lanes(outer: shapely.Polygon, inner: shapely.Polygon) -> shapely.Polygon | None:
    if not (outer.interiors and inner.interiors and 0.6 < outer.area / inner.area < 2.5):
        return None
    line = shapely.Polygon(max(outer.interiors, key=lambda ring: ring.length))
    inside = shapely.Polygon(inner.exterior)
    if line.area - inside.area > 0.4 * inner.area or not line.contains(inside):
        return None
    return outer.union(line).difference(inside.difference(inner))
