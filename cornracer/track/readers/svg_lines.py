"""The long lines of an SVG, among which its road is looked for. Units are the drawing's."""

from dataclasses import dataclass

import numpy as np
import shapely

from cornracer.track.line import Array
from cornracer.track.readers.lines import joined
from cornracer.track.readers.svg_shapes import Shape
from cornracer.track.stroke import CLOSING_GAP

JOINING_GAP = 0.01  # of the drawing's size
THIN_LINE_WIDTHS = 200  # a line longer than this many of its stroke's widths shows no road's width
MOST_LINES = 20


@dataclass(frozen=True, eq=False)
class Line:
    """A subpath, or several that meet end to end."""

    path: shapely.LineString
    shape: Shape  # that it is part of; of several, the one with the widest stroke

    @property
    def length(self) -> float:
        """The length along the line."""
        return self.path.length

    @property
    def stroke_width(self) -> float:
        """The width of its stroke, or 0 if it is only the outline of a fill."""
        return self.shape.stroke_width

    @property
    def is_wide(self) -> bool:
        """Whether the stroke is wide enough to be a road by itself."""
        return self.stroke_width * THIN_LINE_WIDTHS >= self.length

    @property
    def is_closed(self) -> bool:
        """Whether its ends meet."""
        points = shapely.get_coordinates(self.path)
        return len(points) > 3 and np.hypot(*(points[0] - points[-1])) < JOINING_GAP * self.length

    @property
    def is_box(self) -> bool:
        """Whether it is an upright rectangle, with corners that are square or a little rounded."""
        box = self.path.envelope
        fills_box = self.is_closed and self.path.convex_hull.area > 0.97 * box.area
        return fills_box and self.length < 1.01 * box.length


def lines_of(shapes: list[Shape], page: shapely.Polygon | None) -> list[Line]:
    """Return the lines that touch the page, longest first. If none does, return them all."""
    # A road is often one path drawn several times, for its kerbs, tarmac and dashes.
    pieces: dict[bytes, tuple[Array, Shape]] = {}
    size = np.ptp(np.concatenate([p for shape in shapes for p in shape.subpaths]), axis=0).max()
    for shape in shapes:
        for points in shape.subpaths:
            key = (points / size).round(5).tobytes()
            if key not in pieces or shape.stroke_width > pieces[key][1].stroke_width:
                pieces[key] = points, shape
    closed = [piece for piece in pieces.values() if (piece[0][0] == piece[0][-1]).all()]
    others = [piece for piece in pieces.values() if (piece[0][0] != piece[0][-1]).any()]
    if page is not None:  # or a stray shape far off the page would widen the gaps that are joined
        size = min(size, page.length / 2)
    lines = [Line(shapely.LineString(p), s) for p, s in closed + _joined_up(others, size)]
    lines = [line for line in lines if page is None or page.intersects(line.path)] or lines
    return sorted(lines, key=lambda line: -line.length)


def without_boxes(lines: list[Line], page: shapely.Polygon | None) -> list[Line]:
    """Return the lines that are not a frame, a backdrop or the box of a legend, longest first."""
    is_box = {line: line.is_box for line in lines}
    others = [line for line in lines if not is_box[line]][:MOST_LINES]
    boxes = [line for line in lines if is_box[line] and not _is_backdrop(line, page)][:MOST_LINES]
    kept = others + [box for box in boxes if not _is_scenery(box, others, boxes)]
    return sorted(kept, key=lambda line: -line.length)


def _is_backdrop(box: Line, page: shapely.Polygon | None) -> bool:
    """Return whether a rectangle only fills the page with colour."""
    if page is None or box.stroke_width:
        return False
    return box.path.envelope.intersection(page).area > 0.98 * page.area


def _is_scenery(box: Line, others: list[Line], boxes: list[Line]) -> bool:
    """Return whether another line has a better claim than this rectangle to be the road."""
    is_paired = any(_are_edges(box, other) or _are_edges(other, box) for other in boxes + others)
    if not box.stroke_width and not is_paired:
        return True  # a panel or a marking
    if any(is_bolder(line, box) and line.length > box.length / 10 for line in others + boxes):
        return True
    return any(
        line.length > box.length / (2 if is_paired else 4)
        and not is_bolder(box, line)
        and not line.path.convex_hull.covers(box.path)  # the box may be that line's inner edge
        for line in others
    )


def _are_edges(outer: Line, inner: Line) -> bool:
    """Return whether one convex loop lies close inside another, as a road's two edges would."""
    hull = inner.path.convex_hull
    is_convex = inner.is_closed and inner.length < 1.001 * hull.length
    is_inside = outer.path.convex_hull.contains_properly(hull)
    return is_convex and is_inside and inner.length > 0.6 * outer.length


def is_bolder(one: Line, other: Line) -> bool:
    """Return whether `one` is stroked like a road, and much wider than `other`."""
    return one.is_wide and one.stroke_width > 3 * other.stroke_width


def _joined_up(pieces: list[tuple[Array, Shape]], size: float) -> list[tuple[Array, Shape]]:
    """Return open pieces chained end to end, each chain with the widest shape in it."""
    if not pieces:
        return []
    # Pieces of one wide stroke are joined across a larger gap, such as the one left for a bridge.
    chains = []
    for width in dict.fromkeys(shape.stroke_width for _, shape in pieces):
        alike = [points for points, shape in pieces if shape.stroke_width == width]
        chains += joined(alike, float(np.clip(CLOSING_GAP * width, JOINING_GAP * size, size / 10)))
    by_width = sorted(pieces, key=lambda piece: piece[1].stroke_width)
    shape_at = {(points[0] + points[1]).tobytes(): shape for points, shape in by_width}

    def widest(chain: Array) -> Shape:
        """A piece is known by its first segment, whichever way round the chain has it."""
        found = (shape_at.get(key.tobytes()) for key in chain[:-1] + chain[1:])
        return max(filter(None, found), key=lambda shape: shape.stroke_width)

    return [(chain, widest(chain)) for chain in joined(chains, JOINING_GAP * size)]
