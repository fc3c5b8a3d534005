"""The choice of a start where the file gives none, or gives it only roughly."""

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.track.line import Array, left_normals, tangents
from cornracer.track.model import Track
from cornracer.track.stroke import POINTS_PER_WIDTH

LONGEST_RUN_UP = 12  # road widths of straight; more makes no better start


def started(track: Track, wanted: Array | None = None) -> Track:
    """Return the track with its start at the clear place nearest `wanted` (2,), in metres.

    Without `wanted`, a loop starts on its best straight. A sprint always starts near an end.
    """
    if not track.closed and wanted is not None:
        first, last = np.hypot(*(track.centre[[0, -1]] - wanted).T)
        track = track.reversed() if last < first else track
    if not track.closed:
        score = -track.along
    elif wanted is None:
        score = _straight_ahead(track) + 2 * LONGEST_RUN_UP * _between_walls(track)
    else:
        score = -np.hypot(*(track.centre - wanted).T)
    for point in np.argsort(-score, kind="stable"):
        if _can_start(track, int(point)):
            return track.started_at(*track.centre[point])
    raise CornRacerError(f"The {track.car} car has no room to start anywhere on this road.")


def _can_start(track: Track, point: int) -> bool:
    """Return whether the car has room at a centre point, and for two car lengths ahead."""
    car, place, heading = track.car, track.centre[point], track.headings[point]
    if track.widths[point] < 2 * car.radius:
        return False
    ahead = place + 2 * car.length * np.array([np.cos(heading), np.sin(heading)])
    return track.tarmac.contains(shapely.LineString([place, ahead]).buffer(car.width))


def _straight_ahead(track: Track) -> Array:
    """Return the road widths of straight (n,) ahead of each point that has a little behind it."""
    ahead = tangents(track.centre, closed=True)
    straight, run = np.ones(len(ahead), bool), np.zeros(len(ahead))
    for step in range(-POINTS_PER_WIDTH, LONGEST_RUN_UP * POINTS_PER_WIDTH):
        straight &= (np.roll(ahead, -step, axis=0) * ahead).sum(axis=1) > 0.97
        run += straight
    return run / POINTS_PER_WIDTH


def _between_walls(track: Track) -> Array:
    """Return 1 where a start line would reach from the outer wall to the infield, else 0."""
    across = left_normals(track.centre, closed=True) * track.widths[:, None] * 0.7
    lines = shapely.linestrings(np.stack([track.centre - across, track.centre + across], axis=1))
    outer = track.tarmac.exterior
    inner = max(track.tarmac.interiors, key=lambda ring: ring.length, default=outer)
    shapely.prepare([outer, inner])
    return 1.0 * (shapely.intersects(outer, lines) & shapely.intersects(inner, lines))
