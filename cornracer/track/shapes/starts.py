"""Where a race starts when the file does not say, or says only roughly."""

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.model.car import CARS
from cornracer.track.line import Array, left_normals, tangents
from cornracer.track.model import Track
from cornracer.track.stroke import POINTS_PER_WIDTH

LONGEST_RUN_UP = 12  # road widths of straight; more makes no better start


def started(track: Track, wanted: Array | None = None) -> Track:
    """From the nearest place to `wanted` where the car can set off, or on the best straight."""
    if not track.closed and wanted is not None:
        first, last = np.hypot(*(track.centre[[0, -1]] - wanted).T)
        track = track.reversed() if last < first else track
    if not track.closed:
        merit = -track.along
    elif wanted is None:
        merit = _straight_ahead(track) + 2 * LONGEST_RUN_UP * _between_walls(track)
    else:
        merit = -np.hypot(*(track.centre - wanted).T)
    for point in np.argsort(-merit, kind="stable"):
        if _can_set_off(track, int(point)):
            return track.started_at(*track.centre[point])
    raise CornRacerError(f"The {track.car} car has no room to start anywhere on this road.")


def _can_set_off(track: Track, point: int) -> bool:
    car, place, heading = CARS[track.car], track.centre[point], track.headings[point]
    if track.widths[point] < 2 * car.radius:
        return False
    ahead = place + 2 * car.length * np.array([np.cos(heading), np.sin(heading)])
    return track.tarmac.contains(shapely.LineString([place, ahead]).buffer(car.width))


def _straight_ahead(track: Track) -> Array:
    """Road widths of straight before each point, if a little lies behind it too."""
    ahead = tangents(track.centre, closed=True)
    straight, run = np.ones(len(ahead), bool), np.zeros(len(ahead))
    for step in range(-POINTS_PER_WIDTH, LONGEST_RUN_UP * POINTS_PER_WIDTH):
        straight &= (np.roll(ahead, -step, axis=0) * ahead).sum(axis=1) > 0.97
        run += straight
    return run / POINTS_PER_WIDTH


def _between_walls(track: Track) -> Array:
    """1 where a start line would reach from the outer wall to the infield, not down a side road."""
    across = left_normals(track.centre, closed=True) * track.widths[:, None] * 0.7
    lines = shapely.linestrings(np.stack([track.centre - across, track.centre + across], axis=1))
    outer = track.tarmac.exterior
    inner = max(track.tarmac.interiors, key=lambda ring: ring.length, default=outer)
    shapely.prepare([outer, inner])
    return 1.0 * (shapely.intersects(outer, lines) & shapely.intersects(inner, lines))
