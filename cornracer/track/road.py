"""The road's polygon from its centre line and widths."""

import numpy as np
import shapely

from cornracer.track.line import Array, as_path, left_normals

# Walls may stray this share of the road's width from the ideal curve; fewer walls scan faster.
WALL_TOLERANCE = 1 / 200
_STRIP_POINTS = 24


def polygons_of(shape: shapely.Geometry) -> list[shapely.Polygon]:
    """Return the polygons in `shape`, leaving out its points, lines and empty parts."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return [part for part in parts if isinstance(part, shapely.Polygon) and not part.is_empty]


def road_polygon(centre: Array, widths: Array, closed: bool) -> shapely.Polygon:
    """Return the road along `centre` (n, 2) whose widths are `widths` (n,), all in metres."""
    narrowest, typical = float(widths.min()), float(np.median(widths))
    road = shapely.LineString(as_path(centre, closed)).buffer(narrowest / 2, quad_segs=8)
    if widths.max() > narrowest * (1 + WALL_TOLERANCE):
        ends = [] if closed else [shapely.Point(centre[i]).buffer(widths[i] / 2) for i in (0, -1)]
        road = shapely.union_all([road, *ends, *_strips(centre, widths, closed)])
    road = max(polygons_of(road), key=lambda part: part.area)
    islands = [ring for ring in road.interiors if shapely.Polygon(ring).area > (typical / 16) ** 2]
    return shapely.Polygon(road.exterior, islands).simplify(typical * WALL_TOLERANCE)


def _strips(centre: Array, widths: Array, closed: bool) -> list[shapely.Polygon]:
    """Return the road in long pieces, or single steps where a tight bend folds its inner edge."""
    offset = left_normals(centre, closed) * widths[:, None] / 2
    left, right = as_path(centre + offset, closed), as_path(centre - offset, closed)
    pieces = []
    for first in range(0, len(left) - 1, _STRIP_POINTS):
        a, b = left[first : first + _STRIP_POINTS + 1], right[first : first + _STRIP_POINTS + 1]
        strip = shapely.Polygon(np.concatenate([a, b[::-1]]))
        if strip.is_valid:
            pieces.append(strip)
        else:
            steps = shapely.multipoints(np.stack([a[:-1], a[1:], b[:-1], b[1:]], axis=1))
            pieces.extend(shapely.convex_hull(steps))
    return pieces
