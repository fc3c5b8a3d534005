"""Making a road whole where start bars, chequers, dashes or centre lines are painted on it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra

from cornracer.track.line import Array
from cornracer.track.road import polygons_of
from cornracer.track.shapes.medial import medial_axis, rough_width
from cornracer.track.shapes.regions import evenness, slenderness

THICKEST_BAR = 2.0  # road widths
_FEWEST_DASHES = 6
_FACING = 0.75  # the least cosine between a dead end's direction and the way to its partner

IsGround = Callable[[shapely.Geometry], bool]


class DeadEnd(NamedTuple):
    """A place where a piece of road stops: its middle, half its width and the unit vector out."""

    place: Array
    radius: float
    direction: Array


def join_over_markings(
    pieces: list[shapely.Polygon], shows_ground: IsGround
) -> tuple[list[shapely.Polygon], list[shapely.Polygon]]:
    """Return the regions that pieces of one colour make without markings, and the bars between.

    `shows_ground` tells whether a hole or a gap has the ground's colour.
    """
    pieces = [without_paint(piece, shows_ground) for piece in pieces]
    whole = _lanes_joined(shapely.union_all(pieces), rough_width(pieces[0]))
    width = rough_width(max(polygons_of(whole), key=lambda part: part.area))
    joined, bars = bridge_gaps(whole, width, shows_ground)
    return [without_paint(region, shows_ground) for region in polygons_of(joined)], bars


def bridge_gaps(
    road: shapely.Geometry, width: float, shows_ground: IsGround
) -> tuple[shapely.Geometry, list[shapely.Polygon]]:
    """Return the road with its facing dead ends joined, and the area that each join added."""
    bridges = list(_bridges(_dead_ends(road, width), road, shows_ground))
    return shapely.union_all([road, *bridges]), [span.difference(road) for span in bridges]


def without_paint(region: shapely.Polygon, shows_ground: IsGround) -> shapely.Polygon:
    """Return the region with the holes that are markings filled. Islands stay."""
    width = rough_width(region)
    holes = shapely.polygons(shapely.get_rings(region)[1:])
    areas, edges = shapely.area(holes), shapely.length(holes)
    thickness = 2 * areas / edges
    is_paint = thickness < width / 7
    # A thicker dash differs from a small island only in being one of many.
    like_dash = (thickness < width / 4) & (edges > 8 * thickness) & (areas < width**2 / 2)
    is_paint |= like_dash & (like_dash.sum() >= _FEWEST_DASHES)
    small = ~is_paint & (areas < width**2)
    is_paint[small] = [not shows_ground(hole) for hole in holes[small]]
    is_paint &= edges <= max(region.exterior.length / 8, 4 * width)
    return shapely.Polygon(region.exterior, [hole.exterior for hole in holes[~is_paint]])


def _dead_ends(road: shapely.Geometry, width: float) -> list[DeadEnd]:
    """Return the places where the medial axis stops having walls on opposite sides."""
    axis = medial_axis(_without_slits(road.simplify(width / 40), width), width)
    rooms = axis.nodes[axis.links, 2]
    kept = (axis.gaps > 0.35 * width) & (axis.gaps > 1.6 * rooms.mean(axis=1)) & rooms.all(axis=1)
    graph = axis.graph(kept, axis.lengths())
    graph = graph + graph.T
    ends = []
    for tip in np.flatnonzero(np.bincount(axis.links[kept].ravel()) == 1)[:200]:
        along = dijkstra(graph, indices=tip, limit=1.5 * width)
        near = np.flatnonzero(np.isfinite(along))
        trail, along = axis.nodes[near[np.argsort(along[near])]], np.sort(along[near])
        if along[-1] > 0.3 * width:
            ends.append(_dead_end(trail, along))
    return ends


def _without_slits(road: shapely.Geometry, width: float) -> shapely.Geometry:
    """Return the road without the slits that dashes or chequers cut into its ends."""
    parts = np.array(polygons_of(_with_gaps_filled(road, width / 7).difference(road)), object)
    slits = parts[(shapely.length(parts) < 4 * width) & (shapely.area(parts) > width**2 / 200)]
    slits = shapely.buffer(slits, width / 50, quad_segs=1)
    # What touches the road on two separate sides is a wall or the bar itself.
    open_sides = shapely.line_merge(shapely.difference(shapely.boundary(slits), road))
    return shapely.union_all([road, *slits[shapely.get_num_geometries(open_sides) == 1]])


def _dead_end(trail: Array, along: Array) -> DeadEnd:
    """Return the last place on a trail of axis nodes that has the road's whole width."""
    roomiest = np.maximum.accumulate(trail[:, 2])
    onward = np.minimum(np.searchsorted(along, along + 0.7 * roomiest), len(along) - 1)
    last = np.argmax(trail[:, 2] >= 0.95 * roomiest[onward])
    behind = np.interp(along[last] + 1.5 * trail[last, 2], along, np.arange(len(along)))
    outward = trail[last if last < len(along) - 1 else 0, :2] - trail[int(np.ceil(behind)), :2]
    return DeadEnd(trail[last, :2], trail[last, 2], outward / (np.hypot(*outward) + 1e-9))


def _bridges(
    ends: list[DeadEnd], road: shapely.Geometry, shows_ground: IsGround
) -> Iterator[shapely.Polygon]:
    """Yield road across the gap between each two dead ends that face each other, nearest first."""
    pairs = [(a, b) for i, a in enumerate(ends) for b in ends[:i] if _could_meet(a, b)]
    used: list[DeadEnd] = []
    for pair in sorted(pairs, key=lambda pair: np.hypot(*(pair[0].place - pair[1].place))):
        if any(end is other for end in pair for other in used):
            continue
        gap = shapely.LineString([end.place for end in pair]).difference(road)
        if not gap.is_empty and _is_bar(*pair, gap, shows_ground):
            used += pair
            yield bridge(np.array([e.place for e in pair]), np.array([e.radius for e in pair]))


def _could_meet(a: DeadEnd, b: DeadEnd) -> bool:
    near = np.hypot(*(b.place - a.place)) < (1 + THICKEST_BAR) * (a.radius + b.radius)
    return near and 0.4 < a.radius / b.radius < 2.5


def _is_bar(a: DeadEnd, b: DeadEnd, gap: shapely.Geometry, shows_ground: IsGround) -> bool:
    """Return whether a gap is a painted bar. One of the ground's colour must be thin and square."""
    way = (b.place - a.place) / np.hypot(*(b.place - a.place))
    worse, better = sorted((a.direction @ way, -b.direction @ way))
    if shows_ground(gap):
        return worse > _FACING and gap.length < a.radius + b.radius
    return worse > 0.2 and (better > _FACING or gap.length < a.radius + b.radius)


def _lanes_joined(lanes: shapely.Geometry, width: float) -> shapely.Geometry:
    """Return the lanes joined over a centre line: a thin gap that is half of a band's edges."""
    plain = lanes.simplify(width / 20)
    parts = shapely.get_parts(plain)
    for band in polygons_of(_with_gaps_filled(plain, width / 4)):
        edges = shapely.length(parts[shapely.intersects(band, parts)]).sum()
        is_split = 0.4 * edges < band.length < 0.58 * edges
        if is_split and slenderness(band) > 8 and evenness(band) > 0.6:
            lanes = lanes.union(band)
    return lanes


def _with_gaps_filled(shape: shapely.Geometry, radius: float) -> shapely.Geometry:
    """Return the shape with gaps of up to twice `radius` filled."""
    return shape.buffer(radius, quad_segs=2).buffer(-radius, join_style="mitre")


def bridge(places: Array, radii: Array) -> shapely.Polygon:
    """Return the road that joins two discs, given their middles (2, 2) and radii (2,)."""
    return shapely.union_all(shapely.buffer(shapely.points(places), radii)).convex_hull
