"""The shapes in a painted picture that could be its road, in pixels."""

import numpy as np
import shapely
from PIL import Image

from cornracer.track.line import Array
from cornracer.track.shapes.circuit import find_centre_path
from cornracer.track.shapes.colours import OTHER, segment_colours
from cornracer.track.shapes.markings import THICKEST_BAR, bridge, join_over_markings, without_paint
from cornracer.track.shapes.masks import (
    largest_parts,
    polygon_of,
    without_seams,
    without_small_holes,
)
from cornracer.track.shapes.medial import rough_width
from cornracer.track.shapes.regions import (
    RIVAL_SCORE,
    evenness,
    is_ground,
    is_loop,
    road_score,
    slenderness,
)

MOST_SURFACES, MOST_PIECES = 6, 40
SMALLEST_ROAD, SMALLEST_PIECE = 0.008, 0.0003  # of the picture
SMALLEST_SPAN = 0.3  # of its width or height
THINNEST_ROAD = 2.5  # pixels
SHARPEST_BLUR = 7  # a road's edge changes colour by at least this much in a pixel


class SegmentedPicture:
    """An RGBA picture divided by colour, in which roads are looked for. Units are pixels."""

    def __init__(self, picture: Image.Image) -> None:
        self.picture, self.size = picture, picture.size
        self._labels, self._gradient = segment_colours(picture)
        self._shares = np.bincount(self._labels.ravel(), minlength=OTHER + 1) / self._labels.size
        self._shares[OTHER] = 0
        self._bars: list[shapely.Polygon] = []

    def likely_roads(self) -> list[shapely.Polygon]:
        """Return the regions that are long, even bands with sharp edges."""
        found: list[tuple[int, shapely.Polygon]] = []
        for label in np.argsort(-self._shares)[:MOST_SURFACES]:
            best = max(
                (road_score(region, self.size) for region in self._no_infields(found)), default=0
            )
            # A region's score is at most its area, so the rarer colours need no tracing.
            if self._shares[label] < max(SMALLEST_ROAD, RIVAL_SCORE * best / self._labels.size):
                break
            found += [(label, r) for r in self._regions(label) if self._is_roadlike(r)]
        return self._no_infields(found, settled=True)

    def _no_infields(
        self, found: list[tuple[int, shapely.Polygon]], settled: bool = False
    ) -> list[shapely.Polygon]:
        """Return the regions without bands of ground that a loop is, or may yet be, round."""
        loops = [region for _, region in found if is_loop(region)]
        edge = np.r_[self._labels[[0, -1]].ravel(), self._labels[:, [0, -1]].ravel()]
        return [
            region
            for label, region in found
            if (is_loop(region) and not self._has_only_ponds(region, label))
            or label != np.bincount(edge).argmax()
            or (settled and not _is_inside(region, loops))
        ]

    def _has_only_ponds(self, region: shapely.Polygon, label: int) -> bool:
        """Return whether its holes are small and painted. Drawn edges have bare ground inside."""
        holes = shapely.point_on_surface(shapely.polygons(shapely.get_rings(region)[1:]))
        columns, rows = shapely.get_coordinates(holes).astype(int).T
        is_bare = (self._labels[rows, columns] == label).any()
        return not is_bare and region.area > 0.6 * shapely.Polygon(region.exterior).area

    def region_at(self, x: float, y: float) -> shapely.Polygon | None:
        """Return the road under a point, which may lie on a dash or a bar, or None."""
        if not (0 <= x < self.size[0] and 0 <= y < self.size[1]):
            return None
        row, column, reach = int(y), int(x), max(self.size) // 60 + 1
        around = self._labels[
            max(row - reach, 0) : row + reach, max(column - reach, 0) : column + reach
        ]
        nearby = np.argsort(-np.bincount(around.ravel()))[:2]
        for label in dict.fromkeys([self._labels[row, column], *nearby]):
            for region in self._regions(label) if self._shares[label] else []:
                if shapely.contains_xy(region, x, y) and self._may_be_pointed_at(region):
                    return region
        return None

    def _may_be_pointed_at(self, region: shapely.Polygon) -> bool:
        """Return whether it is long enough. The ground counts only if nothing else does."""
        return slenderness(region) > 5 and not (
            is_ground(region, self.size) and self.likely_roads()
        )

    def close_over_paint(self, region: shapely.Polygon) -> shapely.Polygon:
        """Return the region as a loop if only paint lies between its two ends, else unchanged."""
        if is_loop(region):
            return region
        width = rough_width(region)
        ends = find_centre_path(region, width / 3)[0][[0, -1]]
        gap = shapely.LineString(ends[:, :2]).difference(region)
        x, y = ends[0, :2].astype(int)
        if not 0 < gap.length < THICKEST_BAR * width:
            return region
        if self._shows_ground(gap, self._labels.item(y, x)):
            return region
        span = bridge(ends[:, :2], ends[:, 2])
        self._bars.append(span.difference(region))
        return without_paint(region.union(span), lambda _: False)

    def start_bar(self, road: shapely.Polygon) -> Array | None:
        """Return the middle (2,) of the largest bar across the road, or None."""
        bars = [bar for bar in self._bars if bar.intersection(road).area > 0.9 * bar.area > 0]
        return np.array(max(bars, key=lambda bar: bar.area).centroid.coords[0]) if bars else None

    def _regions(self, label: int) -> list[shapely.Polygon]:
        """Return the regions of one surface, with the markings on them filled."""
        smallest = max(SMALLEST_PIECE * self._labels.size, 12)
        parts = largest_parts(without_seams(self._labels == label), MOST_PIECES, smallest)
        pieces = [polygon_of(without_small_holes(part, smallest / 10), box) for part, box in parts]
        pieces = [p for p in pieces if rough_width(p) >= THINNEST_ROAD and self._has_sharp_edges(p)]
        ground = [piece for piece in pieces if is_ground(piece, self.size)]
        pieces = [piece for piece in pieces if piece not in ground]
        if not pieces:
            return ground
        regions, bars = join_over_markings(pieces, lambda hole: self._shows_ground(hole, label))
        self._bars += bars
        return ground + regions

    def _shows_ground(self, shape: shapely.Geometry, road: int) -> bool:
        """Return whether a hole or gap has the colour of the largest surface but the road's."""
        ground = next(label for label in np.argsort(-self._shares) if label != road)
        if not shape.area:
            probes = shapely.line_interpolate_point(shape, [0.25, 0.5, 0.75], normalized=True)
        else:
            probes = shape.representative_point()
        columns, rows = shapely.get_coordinates(probes).astype(int).T
        return bool((self._labels[rows, columns] == ground).all())

    def _is_roadlike(self, region: shapely.Polygon) -> bool:
        span = np.ptp(np.reshape(region.bounds, (2, 2)), axis=0) / self.size
        if region.area < SMALLEST_ROAD * self._labels.size or span.max() < SMALLEST_SPAN:
            return False
        frayed = region.simplify(rough_width(region) / 5).length < 0.65 * region.length
        if frayed or is_ground(region, self.size):
            return False
        if is_loop(region):
            return evenness(region) > 0.2
        return slenderness(region) > 7 and evenness(region) > 0.55

    def _has_sharp_edges(self, region: shapely.Polygon) -> bool:
        """Return whether its edges are sharp. A photograph's patches of colour fade out."""
        edge = shapely.get_coordinates(shapely.segmentize(region, 3))
        around = (edge[:, None] + [(0, 0), (1, 0), (0, 1), (1, 1)] - 0.5).astype(int)
        columns, rows = np.moveaxis(np.minimum(around, np.subtract(self.size, 1)), 2, 0)
        return bool(np.percentile(self._gradient[rows, columns].max(axis=1), 40) >= SHARPEST_BLUR)


def _is_inside(region: shapely.Polygon, loops: list[shapely.Polygon]) -> bool:
    """Return whether nearly all of it is in a loop. Outlines traced apart overlap a little."""
    hulls = [shapely.Polygon(loop.exterior) for loop in loops if loop is not region]
    return any(region.difference(hull).area < 0.01 * region.area for hull in hulls)
