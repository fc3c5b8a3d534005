"""Moves a track's start to a place and a direction that the user gives."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.track.clearance import fits_at_start
from cornracer.track.model import Track

MAX_SLANT = math.radians(75)  # a heading further than this from the road's says neither way


def with_start(track: Track, pose: Sequence[float]) -> Track:
    """Return the track with its start in the middle of the road beside `pose`.

    `pose` is x and y in the track's metres, and a heading in rad that chooses the direction.
    """
    x, y, heading = pose
    if not (math.isfinite(x) and math.isfinite(y) and abs(heading) <= math.tau + 0.01):
        raise CornRacerError("A start needs X and Y in metres, and a heading in radians (±6.28).")
    point = _centre_point(track, x, y, heading)
    agreement = math.cos(heading - track.headings[point])
    if abs(agreement) < math.cos(MAX_SLANT):
        along = float(track.headings[point]) % math.pi
        raise CornRacerError(
            f"The start's heading of {heading:g} rad points across the road, which runs at "
            f"{along:.2f} or {along - math.pi:.2f} rad there."
        )
    place = track.centre[point]
    started = (track if agreement > 0 else track.reversed()).started_at(*place)
    if (started.centre[0] != place).any():
        raise CornRacerError(f"The start ({x:g}, {y:g}) is too near the finish that it heads for.")
    if not fits_at_start(started, track.car):
        raise CornRacerError(f"The {track.car} car has no room to start at ({x:g}, {y:g}).")
    _ = started.road, started.gates  # refuse an undrivable result now
    return started


def _centre_point(track: Track, x: float, y: float, heading: float) -> int:
    """Return the index of the centre point beside (x, y). At a crossing the heading chooses."""
    distances = np.hypot(*(track.centre - (x, y)).T)
    if not shapely.intersects_xy(track.tarmac, x, y):
        near_x, near_y = track.centre[distances.argmin()]
        raise CornRacerError(
            f"The start ({x:g}, {y:g}) is off the road. The middle of the road is nearest at "
            f"({near_x:.2f}, {near_y:.2f})."
        )
    around = np.pad(distances, 1, "wrap" if track.closed else "edge")
    passes = np.flatnonzero((distances <= around[:-2]) & (distances <= around[2:]))
    sights = shapely.linestrings([[(x, y), place] for place in track.centre[passes]])
    in_sight = passes[shapely.covers(track.tarmac, sights)]  # and not behind a thin wall
    passes = in_sight if len(in_sight) else passes
    lanes = passes[distances[passes] <= track.widths[passes] / 2]
    if len(lanes):
        return int(lanes[abs(np.cos(heading - track.headings[lanes])).argmax()])
    return int(passes[distances[passes].argmin()])
