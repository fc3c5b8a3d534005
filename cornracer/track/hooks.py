"""Removal of hooks: the ends where a stroke doubles back as the hand presses or lets go."""

import numpy as np
import shapely

from cornracer.track.line import Array, enclosed_faces, resample, tangents

MIN_LANE_DISTANCE = 1.1  # road widths between the middles of two lanes that have a wall between


def without_hooks(line: Array, width: float) -> Array:
    """Return a sprint's evenly spaced `line` without any end that doubles back on its own road.

    A car would start facing a dead end, or have to pass the finish line and turn round. Rows begin
    with x and y, which like `width` are in metres.
    """
    for _ in ("finish", "start"):
        while (first := _hook(line, width)) is not None:
            line = np.concatenate([line[:first], outward_part(line[first:])])
        line = line[::-1]
    return line


def _hook(line: Array, width: float) -> int | None:
    """Return the index from which the line goes out and comes back beside itself, if any."""
    ahead = tangents(line[:, :2], closed=False)
    beside = np.hypot(*(line[:, :2] - line[-1, :2]).T) < MIN_LANE_DISTANCE * width
    opposed = np.flatnonzero(beside & (ahead @ ahead[-1] < 0))
    if not len(opposed) or len(line) < 4 or encloses_infield(line[opposed[-1] :], width):
        return None
    return int(opposed[-1])


def outward_part(there_and_back: Array) -> Array:
    """Return the first three quarters of a line that goes out and comes back.

    The far end is only roughly in the middle, so callers approach it in steps.
    """
    return there_and_back[: 3 * len(there_and_back) // 4]


def encloses_infield(loop: Array, width: float) -> bool:
    """Return whether a road `width` metres wide along `loop` leaves ground inside it."""
    ring = shapely.LinearRing(resample(loop[:, :2], width / 2, closed=True))
    ground = shapely.buffer(enclosed_faces(ring), -MIN_LANE_DISTANCE / 2 * width, quad_segs=2)
    return not shapely.is_empty(ground).all()
