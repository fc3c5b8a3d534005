"""The reader of SVG drawings: a line along the road, its two edges or a filled band."""

from pathlib import Path

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.model.car import ROAD
from cornracer.track.line import Array, distances_along
from cornracer.track.model import Track
from cornracer.track.readers.lines import separate_width
from cornracer.track.readers.reading import Original, Reading, ReadOptions, UnclearRoad, read_xml
from cornracer.track.readers.svg_areas import road_area
from cornracer.track.readers.svg_lines import (
    MOST_LINES,
    THIN_LINE_WIDTHS,
    Line,
    is_bolder,
    lines_of,
    without_boxes,
)
from cornracer.track.readers.svg_shapes import parse_shapes
from cornracer.track.shapes.outline import Layout, fitted_track, lay_out
from cornracer.track.shapes.starts import started
from cornracer.track.stroke import SURVEY_SMOOTHING, track_from_line

MAX_SVG_BYTES = 10_000_000
RIVAL_LENGTH = 0.8  # of the longest line's length; a second line this long makes the choice a guess
FEWEST_WIDTHS, MOST_WIDTHS = 12, 600  # the track's length over its width
_UNITS = "the drawing's units"


def read(path: Path, options: ReadOptions) -> Reading:
    """Return the track in an SVG file, scaled to the car."""
    shapes, page = parse_shapes(read_xml(path, MAX_SVG_BYTES))
    drawn = lines_of(shapes, page.box) if shapes else []
    lines = without_boxes(drawn, page.box)
    if not lines:
        raise CornRacerError(
            "It has no path or shape that could be a road. Embedded and linked pictures are not "
            "read."
        )
    upright = np.array([1, -page.zoom[1] / page.zoom[0]])  # SVG's y points down
    outlines = tuple(shapely.get_coordinates(line.path) for line in drawn)
    original = Original(np.diag([*upright, 1.0]), outlines, pickable=len(drawn) > 1)
    lines = [line for line in lines if line.length > lines[0].length / 10][:MOST_LINES]
    if options.road_at is None:
        main, road = _likeliest_road(lines, original)
    else:
        main, road = _road_at(shapely.Point(options.road_at), lines, drawn, original)
    if road is None:
        centre = shapely.get_coordinates(main.path) * upright
        track, scale = _track_along(centre, main.stroke_width, path.stem, options)
    else:
        layout = _layout(shapely.transform(road, lambda xy: xy * upright))
        track, scale = fitted_track(layout, path.stem, options.car, options.width)
    note = f"A drawing has no scale, so one unit became {scale:.3g} m."
    return Reading(track, original.scaled(scale), (note,))


def _likeliest_road(lines: list[Line], original: Original) -> tuple[Line, shapely.Polygon | None]:
    """Return the longest line, and the road if that line is an edge. Refuse a close choice."""
    main = lines[0]
    road = road_area(main, lines)
    rivals = [
        line
        for line in lines[1:]
        if line.length > (0.25 if is_bolder(line, main) else RIVAL_LENGTH) * main.length
    ]
    if road is not None:  # its other edge, its kerbs and its centre line are no rivals
        surroundings = road.convex_hull.buffer(road.area / road.length)
        rivals = [line for line in rivals if not surroundings.covers(line.path)]
    if rivals:
        raise UnclearRoad("More than one line could be the road.", _UNITS, original)
    return main, road


def _road_at(
    point: shapely.Point, lines: list[Line], drawn: list[Line], original: Original
) -> tuple[Line, shapely.Polygon | None]:
    """Return the line nearest a point, and the road if that line is an edge."""
    # Even a rectangle is the road if the point is on its stroke.
    hit = [box for box in drawn[:MOST_LINES] if box.path.dwithin(point, box.stroke_width / 2)]
    main = min(lines + hit, key=lambda line: line.path.distance(point))
    if not main.path.envelope.dwithin(point, main.length / FEWEST_WIDTHS):
        raise UnclearRoad("There is no road at that point.", _UNITS, original)
    return main, road_area(main, lines)


def _layout(road: shapely.Polygon) -> Layout:
    """Return the way along a road. Refuse a circuit that a gap has made into a sprint."""
    layout = lay_out(road, np.ptp(road.exterior.coords, axis=0).max() / 2000)
    if not layout.closed:
        first, last = layout.centre[[0, -1]]
        between = shapely.LineString([first, last])
        if between.length < 6 * layout.width and len(shapely.get_parts(between & road)) > 2:
            raise CornRacerError(
                "The road has a gap where it passes under itself, too wide to bridge. Join it up."
            )
    return layout


def _track_along(
    centre: Array, stroke_width: float, name: str, options: ReadOptions
) -> tuple[Track, float]:
    """Return the track along `centre` (n, 2), and the metres in one of the drawing's units.

    The road is as wide as the stroke, if that is a road's width and keeps its stretches apart.
    """
    length = distances_along(centre)[-1]
    drawn = min(max(stroke_width, length / THIN_LINE_WIDTHS), length / FEWEST_WIDTHS)
    width = options.width or (options.car or ROAD).road_width
    scale = width / separate_width(centre, length / MOST_WIDTHS, drawn)
    track = track_from_line(
        centre * scale, name, width=width, car=options.car, smoothing=SURVEY_SMOOTHING
    )
    return started(track) if track.closed else track, scale
