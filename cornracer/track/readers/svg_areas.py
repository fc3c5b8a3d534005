"""A road that an SVG draws as an area: a filled band, or the space between two edges."""

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array, cross, enclosed_faces
from cornracer.track.readers.svg_lines import THIN_LINE_WIDTHS, Line, is_bolder
from cornracer.track.readers.svg_shapes import Shape
from cornracer.track.road import polygons_of
from cornracer.track.shapes.markings import bridge_gaps
from cornracer.track.shapes.medial import rough_width
from cornracer.track.shapes.regions import evenness, is_loop, slenderness

MOST_FACES = 1_000  # an outline that crosses itself more often is no road's


def road_area(main: Line, lines: list[Line]) -> shapely.Polygon | None:
    """Return the road that `main` is an edge of, or None if `main` runs along its middle."""
    if not main.is_closed:
        return None
    band = _filled_band(main, lines)
    if band is not None and not is_loop(band):
        return band
    between = _between_edges(main, lines)
    if between is None:
        return band
    # Filled rings here are the road itself, or else a pair of lines along its two edges.
    parts = [p for shape in dict.fromkeys(ln.shape for ln in lines) for p in _filled_parts(shape)]
    rings = [part for part in parts if _is_ring(part) and part.length > between.length / 2]
    rings = [ring for ring in rings if ring.intersects(between)]
    if not rings:
        return band or between
    widest = max(rings, key=rough_width)
    is_line = band is None and slenderness(widest) > THIN_LINE_WIDTHS
    is_one_edge = not all(widest.dwithin(ring, rough_width(widest)) for ring in rings)
    return between if is_line or is_one_edge else widest


def _filled_band(main: Line, lines: list[Line]) -> shapely.Polygon | None:
    """Return the long, thin fill that `main` outlines, joined to any other pieces of it."""
    parts = _filled_parts(main.shape)
    if not parts:
        return None
    band = max(parts, key=lambda part: part.area * part.dwithin(main.path, main.length * 1e-6))
    if not _is_band(band, main):
        return None
    if is_loop(band):
        return band
    width = rough_width(band)
    shapes = dict.fromkeys(line.shape for line in lines if line.shape is not main.shape)
    parts += [part for shape in shapes for part in _filled_parts(shape) if slenderness(part) > 3]
    pieces = [part for part in parts if 0.5 < rough_width(part) / width < 1.5]
    # Pieces that abut leave a hairline between them.
    whole = shapely.union_all(shapely.buffer(pieces, width / 20, join_style="mitre"))
    whole = whole.buffer(-width / 20, join_style="mitre")
    regions = polygons_of(bridge_gaps(whole, width, shows_ground=lambda _: False)[0])
    road = max(regions, key=lambda region: region.intersection(band).area)
    rest = [region for region in regions if region is not road and region.area > road.area / 10]
    if not is_loop(road) and any(region.dwithin(road, 5 * width) for region in rest):
        raise CornRacerError("The road is in pieces, with a gap too wide to bridge. Join them up.")
    return road


def _is_band(area: shapely.Polygon, outline: Line) -> bool:
    """Return whether a fill is a road, and not the infield of a circuit drawn by its outline."""
    if outline.stroke_width > rough_width(area) / 2:
        return False
    if is_loop(area):
        return _is_ring(area)
    is_road_itself = outline.is_wide and outline.stroke_width > rough_width(area) / 5
    return not is_road_itself and slenderness(area) > 10 and evenness(area) > 0.55


def _is_ring(area: shapely.Polygon) -> bool:
    """Return whether a fill is a loop of even width, and not a backdrop with the road cut out."""
    is_frame = area.convex_hull.area > 0.97 * area.envelope.area
    return is_loop(area) and evenness(area) > (0.7 if is_frame else 0.3) and slenderness(area) > 5


def _filled_parts(shape: Shape) -> list[shapely.Polygon]:
    """Return the connected areas that a shape's fill covers, by its fill rule."""
    if shape.fill_rule is None:
        return []
    rings = [np.concatenate([points, points[:1]]) for points in shape.subpaths]
    faces = enclosed_faces(shapely.MultiLineString(rings))
    if len(faces) > MOST_FACES:
        return []
    starts = np.concatenate([ring[:-1] for ring in rings])
    ends = np.concatenate([ring[1:] for ring in rings])
    inside = shapely.get_coordinates(shapely.point_on_surface(faces))
    windings = np.array([_winding_number(starts - point, ends - point) for point in inside], int)
    is_filled = windings % 2 == 1 if shape.fill_rule == "evenodd" else windings != 0
    return polygons_of(shapely.union_all(faces[is_filled]))


def _winding_number(starts: Array, ends: Array) -> int:
    """Return how many times the segments from `starts` to `ends` (n, 2) go round the origin."""
    turns = np.arctan2(cross(starts, ends), (starts * ends).sum(axis=1))
    return round(turns.sum() / (2 * np.pi))


def _between_edges(main: Line, lines: list[Line]) -> shapely.Polygon | None:
    """Return the band between `main` and the loops beside it, if they are drawn like its edges."""
    area_of = {line: _enclosed_area(line) for line in lines if line.is_closed}
    margin = main.length * 1e-3
    around = [line for line, area in area_of.items() if area.buffer(margin).covers(main.path)]
    around = [line for line in around if not is_bolder(main, line) or line is main]
    if not around:
        return None
    outer = max(around, key=lambda line: area_of[line].area)
    inner = [line for line, area in area_of.items() if area_of[outer].contains_properly(area)]
    inner = [a for a in inner if not any(_runs_just_inside(area_of[b], area_of[a]) for b in inner)]
    inner = [line for line in inner if not (is_bolder(line, outer) or is_bolder(outer, line))]
    if sum(line.length for line in inner) <= 0.4 * outer.length:
        return None
    road = area_of[outer].difference(shapely.union_all([area_of[line] for line in inner]))
    return road if isinstance(road, shapely.Polygon) else None


def _enclosed_area(loop: Line) -> shapely.Geometry:
    """Return the area inside a loop, without the tiny curls where it crosses itself."""
    area = shapely.make_valid(shapely.Polygon(loop.path.coords), method="structure")
    return shapely.union_all([part for part in polygons_of(area) if part.area > area.area / 1000])


def _runs_just_inside(inner: shapely.Geometry, outer: shapely.Geometry) -> bool:
    """Return whether one area's edge follows another's, as the second edge of a kerb does."""
    return outer.contains_properly(inner) and inner.length > 0.8 * outer.length
