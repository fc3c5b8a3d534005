"""An SVG outline: one line along the road, or its two edges. It is scaled to the car."""

from pathlib import Path

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.model.car import CARS
from cornracer.track.line import Array, distances_along
from cornracer.track.model import Track
from cornracer.track.readers.lines import joined, separate_width
from cornracer.track.readers.reading import Original, Reading, ReadOptions, UnclearRoad, read_xml
from cornracer.track.readers.svg_shapes import Stroke, strokes_in
from cornracer.track.shapes.starts import started
from cornracer.track.stroke import SURVEY_SMOOTHING, track_from_line

MAX_SVG_BYTES = 10_000_000
JOINING_GAP = 0.01  # of the drawing's size
RIVAL = 0.8  # of the longest line's length
FEWEST_WIDTHS, PEN_LINE_WIDTHS, MOST_WIDTHS = 12, 200, 600  # the track's length over its width
_UP = np.array([1, -1])  # SVG's y points down


def read(path: Path, options: ReadOptions) -> Reading:
    strokes = _distinct(strokes_in(read_xml(path, MAX_SVG_BYTES)))
    if not strokes:
        raise CornRacerError("It has no path or shape. Embedded and linked pictures are not read.")
    size = np.ptp(np.concatenate([stroke.points for stroke in strokes]), axis=0).max()
    lines = joined([stroke.points for stroke in strokes], JOINING_GAP * size)
    original = Original(np.diag([1.0, -1.0, 1.0]), tuple(lines), pickable=len(lines) > 1)
    line, road = _chosen(lines, options, original)
    if road is None:
        track, scale = _along(line * _UP, _pen_width(line, strokes), path.stem, options)
    else:
        from cornracer.track.shapes.outline import fitted_track, lay_out

        layout = lay_out(shapely.transform(road, lambda xy: xy * _UP), size / 2000)
        track, scale = fitted_track(layout, path.stem, options.car, options.width)
    note = f"A drawing has no scale, so one unit became {scale:.3g} m."
    return Reading(track, original.scaled(scale), (note,))


def _distinct(strokes: list[Stroke]) -> list[Stroke]:
    """A road is often one path drawn several times, for its kerbs, tarmac and dashes."""
    widest = {s.points.round(2).tobytes(): s for s in sorted(strokes, key=lambda s: s.width)}
    return [widest[key] for key in dict.fromkeys(s.points.round(2).tobytes() for s in strokes)]


def _chosen(
    lines: list[Array], options: ReadOptions, original: Original
) -> tuple[Array, shapely.Polygon | None]:
    """The road's line, and the road itself if that line is one of its two edges."""
    shapes = [shapely.LineString(line) for line in lines]
    shapes = [shape for shape in shapes if not _is_frame(shape, shapes)]
    shapes = [shape for shape in shapes if shape.length > shapes[0].length / 10][:20]
    main = shapes[0]
    if options.road_at is not None:
        main = min(shapes, key=shapely.Point(options.road_at).distance)
    road = _between_edges(main, shapes)
    rivals = [s for s in shapes if s is not main and s.length > RIVAL * main.length]
    apart = [s for s in rivals if road is None or not road.envelope.covers(s)]
    if apart and options.road_at is None:
        raise UnclearRoad("More than one line could be the road.", "the drawing's units", original)
    return shapely.get_coordinates(main), road


def _is_frame(shape: shapely.LineString, shapes: list[shapely.LineString]) -> bool:
    """A rectangle round a drawing that is not its inner edge."""
    box = shape.envelope
    if not box.area or shape.hausdorff_distance(box.boundary) >= 1e-6 * box.length:
        return False
    inside = [s for s in shapes if s is not shape and box.covers(s) and s.length > box.length / 4]
    return any(s.convex_hull.area < 0.95 * s.envelope.area for s in inside)


def _between_edges(
    main: shapely.LineString, shapes: list[shapely.LineString]
) -> shapely.Polygon | None:
    """The band between `main` and the loops beside it, if that is long and thin like a road."""
    loops = [s for s in shapes if _ends_meet(s)]
    areas = [shapely.make_valid(shapely.Polygon(loop.coords), method="structure") for loop in loops]
    around = [area for area in areas if area.buffer(main.length * 1e-6).covers(main)]
    if not around:
        return None
    outer = max(around, key=lambda area: area.area)
    holes = [area for area in areas if area is not outer and outer.contains_properly(area)]
    holes = [hole for hole in holes if not any(_hugs(other, hole) for other in holes)]
    road = outer.difference(shapely.union_all(holes))
    is_band = sum(hole.length for hole in holes) > 0.4 * outer.length
    return road if is_band and isinstance(road, shapely.Polygon) else None


def _hugs(inner: shapely.Geometry, outer: shapely.Geometry) -> bool:
    """It runs just inside the other, as the second edge of a kerb does."""
    return outer.contains_properly(inner) and inner.length > 0.8 * outer.length


def _ends_meet(line: shapely.LineString) -> bool:
    points = shapely.get_coordinates(line)
    return len(points) > 3 and np.hypot(*(points[0] - points[-1])) < JOINING_GAP * line.length


def _pen_width(line: Array, strokes: list[Stroke]) -> float:
    return max(s.width for s in strokes if (line == s.points[len(s.points) // 2]).all(axis=1).any())


def _along(line: Array, pen: float, name: str, options: ReadOptions) -> tuple[Track, float]:
    """As wide as the pen, if that is a road's width and keeps neighbouring stretches apart."""
    length = distances_along(line)[-1]
    drawn = min(max(pen, length / PEN_LINE_WIDTHS), length / FEWEST_WIDTHS)
    width = options.width or CARS[options.car or "road"].road_width
    scale = width / separate_width(line, length / MOST_WIDTHS, drawn)
    track = track_from_line(
        line * scale, name, width=width, car=options.car, smoothing=SURVEY_SMOOTHING
    )
    return started(track) if track.closed else track, scale
