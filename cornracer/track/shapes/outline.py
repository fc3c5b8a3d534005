"""Turning a road's outline into a track: its centre line, scale and start."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.model.car import F1TENTH, ROAD, Car
from cornracer.track.line import (
    Array,
    cross,
    distances_along,
    resample,
    smooth,
    wall_segments,
)
from cornracer.track.model import Track
from cornracer.track.shapes.circuit import find_centre_path
from cornracer.track.shapes.masks import is_simple_polygon
from cornracer.track.shapes.medial import rough_width
from cornracer.track.shapes.starts import started
from cornracer.track.stroke import POINTS_PER_WIDTH, SMALL_ROAD_M, check_size, check_values

CENTRE_SMOOTHING = 0.25  # road widths
TIGHTEST_FIT = 3.5  # car widths that scaling leaves at the narrowest place
MOST_ENLARGEMENT = 2.5  # of the usual road width, to get that
NARROWEST_GAP = 0.15  # of the typical width, where there is no true scale


@dataclass(frozen=True)
class Layout:
    """A road and its centre line, in any unit, before a start is chosen."""

    road: shapely.Polygon
    centre: Array
    widths: Array
    closed: bool

    @property
    def width(self) -> float:
        """The median width."""
        return float(np.median(self.widths))

    @property
    def looks_like_road(self) -> bool:
        """Whether the lap is of fairly even width, covers much of the shape and spans it."""
        narrow, wide = np.percentile(self.widths, (10, 90))
        covered = distances_along(self.centre)[-1] * self.widths.mean() / self.road.area
        span = np.ptp(self.centre, axis=0).max() / np.ptp(self.road.exterior.coords, axis=0).max()
        return bool(narrow > 0.3 * wide and covered > 0.4 and span > 0.5)

    def scale_for(self, car: Car) -> float:
        """Return the metres per unit that give the car its usual road, or more if it pinches."""
        usual = car.road_width / self.width
        enough = TIGHTEST_FIT * car.width / float(self.widths.min())
        return min(max(usual, enough), MOST_ENLARGEMENT * usual)


def lay_out(road: shapely.Polygon, tolerance: float, narrowest: float | None = None) -> Layout:
    """Return the road with its centre line. A loop runs anticlockwise.

    Walls may move by `tolerance`, and the line avoids gaps under `narrowest`. Both are in the
    road's units.
    """
    road = _simplified(road, tolerance)
    path, closed = find_centre_path(road, narrowest or NARROWEST_GAP * rough_width(road))
    length = distances_along(path)[-1]
    width = 2 * float(np.median(resample(path, max(length / 500, 1e-9), closed)[:, 2]))
    if length < 2 * width:
        raise CornRacerError("There is open space here, but no loop or corridor to race along.")
    spacing = width / POINTS_PER_WIDTH
    path = resample(_rounded(resample(path, spacing / 3, closed), closed), spacing, closed)
    centre = path[:, :2]
    if closed and cross(centre, np.roll(centre, -1, axis=0)).sum() < 0:
        centre = centre[::-1]  # anticlockwise, unless the file says otherwise
    return Layout(road, centre, 2 * _clearance(road, centre), closed)


def track_from_layout(
    layout: Layout, name: str, car: Car, scale: float = 1.0, start: Array | None = None
) -> Track:
    """Return the layout as a track, at `scale` metres per unit.

    `start` (2,) is in the layout's units. Without it a loop starts on its best straight.
    """
    track = Track(name, layout.centre, layout.widths, layout.closed, car, layout.road).scaled(scale)
    check_values(track.centre, np.array([track.width_m]))
    check_size(track.length_m, track.width_m, shortest=1.0)
    track = replace(track, widths=track.widths.clip(0.1, 500.0))
    return started(track, None if start is None else start * scale)


def fitted_track(
    layout: Layout, name: str, car: Car | None, width: float | None, start: Array | None = None
) -> tuple[Track, float]:
    """Return the track of a layout that has no true scale, and the metres per unit chosen.

    The road becomes `width` metres wide, or else is sized for the car.
    """
    scale = width / layout.width if width else layout.scale_for(car or ROAD)
    car = car or (F1TENTH if layout.width * scale < SMALL_ROAD_M else ROAD)
    return track_from_layout(layout, name, car, scale, start), scale


def _simplified(road: shapely.Polygon, tolerance: float) -> shapely.Polygon:
    """Return the road with as few wall segments as `tolerance` allows without walls touching."""
    for allowed in (tolerance, tolerance / 2, tolerance / 8):
        if is_simple_polygon(simpler := road.simplify(allowed)):
            return simpler
    opened = shapely.get_parts(shapely.make_valid(road).buffer(-tolerance / 8, join_style="mitre"))
    return max(opened, key=lambda part: part.area)


def _rounded(path: Array, closed: bool) -> Array:
    """Return the path (n, 2) smoothed by at most half its clearance, so it stays on the road."""
    shift = smooth(path[:, :2], CENTRE_SMOOTHING * 3 * POINTS_PER_WIDTH, closed) - path[:, :2]
    share = np.minimum(1, 0.5 * path[:, 2] / (np.hypot(*shift.T) + 1e-12))
    return smooth(path[:, :2] + shift * share[:, None], 1.0, closed)


def _clearance(road: shapely.Polygon, points: Array) -> Array:
    """Return the distance (n,) from each point to the nearest wall."""
    walls = shapely.STRtree(shapely.linestrings(wall_segments(road)))
    return walls.query_nearest(shapely.points(points), return_distance=True, all_matches=False)[1]
