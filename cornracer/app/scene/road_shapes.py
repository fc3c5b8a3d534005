"""A track as coloured shapes in metres: verge, tarmac, kerbs, markings and lines."""

import numpy as np
import shapely

from cornracer.app.core import theme
from cornracer.app.core.theme import Colour
from cornracer.track.line import Array, as_path, left_normals, points_at, resample, smooth, tangents
from cornracer.track.model import Track
from cornracer.track.road import polygons_of

# In road widths.
EDGE, KERB, VERGE, CLEARING = 0.03, 0.085, 0.2, 0.25
KERB_LENGTH = 0.2
KERB_RADIUS = 4.0  # tighter bends get kerbs
MOST_KERBS = 200_000  # along one wall

_PAINT = (226, 226, 216)
_DASH = (122, 120, 108)
_ARROW = (160, 160, 152)


class RoadShapes:
    """The polygons that a road is painted from: the `fills` in order, then the `quads`."""

    def __init__(self, track: Track, enlarged: int = 1) -> None:
        self.unit = min(track.width_m, 1.5 * enlarged * track.car.road_width)
        self.cleared = track.tarmac.buffer(CLEARING * self.unit, quad_segs=3)
        shapely.prepare([self.cleared, track.tarmac])
        self.fills, self.fill_colours = _nested_fills(track.tarmac, self.unit)
        self.tree = shapely.STRtree(self.fills)
        parts = [*_kerbs(track.tarmac, self.unit), *_markings(track, self.unit)]
        self.quads = np.concatenate([quads for quads, _ in parts])
        self.quad_colours = [colour for quads, colour in parts for _ in quads]
        self.quad_lows, self.quad_highs = self.quads.min(axis=1), self.quads.max(axis=1)
        self._tarmac, self._clearing = track.tarmac, (0.0, self.cleared)

    def clearing_for(self, row_m: float) -> shapely.Geometry:
        """Return the area in which plants `row_m` apart would hang over the road."""
        reach = max(CLEARING * self.unit, 0.55 * row_m + KERB * self.unit)
        if reach != self._clearing[0]:
            clearing = self._tarmac.simplify(reach / 10).buffer(reach, quad_segs=3)
            shapely.prepare(clearing)
            self._clearing = reach, clearing
        return self._clearing[1]


def _nested_fills(tarmac: shapely.Polygon, unit: float) -> tuple[np.ndarray, list[Colour]]:
    """Every ring with the colour just inside it. Largest first, they paint holes without masks."""
    bands = (
        (VERGE + 0.05, theme.mix(theme.SOIL, theme.VERGE, 0.4)),
        (VERGE - 0.04, theme.VERGE),
        (EDGE, _PAINT),
        (0.0, theme.mix(theme.TARMAC, theme.NIGHT, 0.35)),
        (-0.035, theme.TARMAC),
    )
    fills, outside = [], theme.SOIL
    for reach, colour in bands:
        for part in polygons_of(tarmac.buffer(reach * unit, quad_segs=4) if reach else tarmac):
            fills.append((shapely.Polygon(part.exterior), colour))
            fills.extend((shapely.Polygon(hole), outside) for hole in part.interiors)
        outside = colour
    fills.sort(key=lambda fill: -fill[0].area)
    return np.array([shape for shape, _ in fills]), [colour for _, colour in fills]


def _kerbs(tarmac: shapely.Polygon, unit: float) -> list[tuple[Array, Colour]]:
    """They stand outside the road, because touching its edge is a crash."""
    kerbs, step = [], KERB_LENGTH * unit
    for ring in shapely.get_rings(shapely.orient_polygons(tarmac)):
        if not 10 <= ring.length / step <= MOST_KERBS:
            continue
        edge = resample(shapely.get_coordinates(ring)[:-1], step, closed=True)
        ahead = tangents(smooth(edge, 2.5, closed=True), closed=True)
        turn = np.hypot(*(np.roll(ahead, -1, axis=0) - ahead).T)
        outer = edge - left_normals(edge, closed=True) * KERB * unit
        quads = np.stack([edge, np.roll(edge, -1, 0), np.roll(outer, -1, 0), outer], axis=1)
        clear = ~shapely.contains_xy(tarmac, *outer.T)
        wanted = (turn > KERB_LENGTH / KERB_RADIUS) & clear & np.roll(clear, -1)
        odd = np.arange(len(edge)) % 2 == 1
        kerbs += [(quads[wanted & odd], (214, 72, 40)), (quads[wanted & ~odd], theme.WHITE)]
    return kerbs


def _markings(track: Track, unit: float) -> list[tuple[Array, Colour]]:
    marks = [(_dashes(track, unit), _DASH)] if track.outline is None else []
    marks += _chequers(track, 0 if track.closed else -1, unit)
    if not track.closed:
        line = _box(0, -0.5, 0.04, 1) * (unit, track.widths[0])
        marks.append((_placed(line, track, 0)[None], _PAINT))
    barb = np.array([(0, 0.13), (0.07, 0.13), (0.2, 0), (0.13, 0)])
    arrow = np.stack([barb, barb * (1, -1)]) * unit
    for ahead in (0.45, 0.7):
        point = int(np.searchsorted(track.along[:-1], ahead * unit)) % len(track.centre)
        marks.append((_placed(arrow, track, point), _ARROW))
    return marks


def _dashes(track: Track, unit: float) -> Array:
    path = as_path(track.centre, track.closed)
    along = np.arange(1.4 * unit, track.length_m - unit / 2, 0.7 * unit)
    tails, heads = points_at(path, along), points_at(path, along + 0.25 * unit)
    side = (heads - tails)[:, ::-1] * (-0.045, 0.045)
    return np.stack([tails + side, heads + side, heads - side, tails - side], axis=1)


def _chequers(track: Track, point: int, unit: float) -> list[tuple[Array, Colour]]:
    width = min(float(track.widths[point]), 4 * unit)
    count = max(round(12 * width / unit), 2)
    side = width / count
    squares = [
        (_box((row - 1.5) * side, column * side - width / 2, side, side), (row + column) % 2)
        for row in range(3)
        for column in range(count)
    ]
    return [
        (_placed(np.array([box for box, odd in squares if odd == shade]), track, point), colour)
        for shade, colour in enumerate((theme.WHITE, (24, 24, 28)))
    ]


def _box(x: float, y: float, length: float, width: float) -> Array:
    return np.array([(x, y), (x + length, y), (x + length, y + width), (x, y + width)])


def _placed(shape: Array, track: Track, point: int) -> Array:
    """From forward and leftward of a point of the centre line to the track's own axes."""
    cos, sin = np.cos(track.headings[point]), np.sin(track.headings[point])
    return shape @ np.array([[cos, sin], [-sin, cos]]) + track.centre[point]
